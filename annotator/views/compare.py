"""The Compare screen: learners compared over the user's projects, and the paper's search step by step."""

from contextlib import suppress
from io import BytesIO
from typing import Any

from django.db import transaction
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotator.access import in_project, projects_of, site_of, user_of
from annotator.jobs import queue
from annotator.models import Comparison, Project
from annotator.models.sites import PAPER_LEARNER
from annotator.reporting import charts, search_steps
from annotator.services.rules import comparing, learner_choice
from annotator.services.rules.comparing import trace_of
from annotator.services.rules.learning import check_ready, start_learning
from annotator.views.compare_form import PlanForm
from annotator.views.feedback import action, showing_errors
from learner.errors import RollerError
from learner.learners.factory import OWN
from learner.validation import laboratory
from learner.validation.laboratory import Protocol, Variant


@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    user = user_of(request)
    comparison = comparing.comparison_of(project, user)
    pages = {one: max(comparing.complete_pages(one).values(), default=0) for one in projects_of(user).order_by("id")}
    offered = [(one, count) for one, count in pages.items() if count > 1 or one == project]
    form = PlanForm(
        request.POST or None, offered, comparing.plan_of(comparison) or _first_plan(project, pages[project])
    )
    if request.method == "POST":
        with showing_errors(request), transaction.atomic():
            queue.start(site_of(request), "compare", comparison=comparing.set_plan(project, user, form.plan()).pk)
            return redirect("compare", site_of(request).address)
    context = {"form": form, "too_few": not any(count > 1 for count in pages.values())}
    return render(request, "compare/compare.html", context | _findings(comparison))


def _first_plan(project: Project, pages: int) -> comparing.Plan:
    """The learners that need no browser, on this project."""
    variants = tuple(Variant(name) for name in OWN if name != PAPER_LEARNER)
    protocol = Protocol(max(min(Protocol().training_pages, pages // 2), 1), splits=5)
    return comparing.Plan(
        (project.pk,), variants, protocol, jobs=min(max(comparing.MAX_JOBS - 1, 2), comparing.MAX_JOBS)
    )


@in_project
def findings(request: HttpRequest, project: Project) -> HttpResponse:
    return render(request, "compare/findings.html", _findings(comparing.comparison_of(project, user_of(request))))


def _findings(comparison: Comparison) -> dict[str, Any]:
    project, plan, runs = comparison.project, comparing.plan_of(comparison), comparing.runs_of(comparison)
    context: dict[str, Any] = {
        "project": project,
        "comparison": comparison,
        "done": len(runs),
        "running": comparing.active_job(comparison),
        "finished": bool(runs) and len(runs) == comparison.total,
    }
    if plan:
        with suppress(RollerError):  # no split has been run by every learner yet
            report = laboratory.report_of(runs, plan.weights)
            *tables, ranking = laboratory.tables_of(report)
            winners = {report.most_accurate: "the highest F1", report.winner: "the highest K"}
            if report.winner == report.most_accurate:
                winners[report.winner] = "the highest K and F1"
            options = project.first_site.options
            in_use = Variant(project.learner, options.base_learner, options.scorer)
            context |= {
                "report": report,
                "outdated": not context["running"] and comparing.is_outdated(comparison, plan),
                "verdict": laboratory.verdict(report),
                "winners": [(one, why, one == in_use) for one, why in winners.items() if one],
                "ranking": ranking,
                "tables": tables,
                "plots": charts.box_plots(report),
            }
    return context


@action("compare")
def resume(request: HttpRequest, project: Project) -> None:
    user = user_of(request)
    with transaction.atomic():
        if plan := comparing.plan_of(comparing.comparison_of(project, user)):
            queue.start(site_of(request), "compare", comparison=comparing.set_plan(project, user, plan).pk)


@action("compare")
def adopt(request: HttpRequest, project: Project) -> None:
    """Makes the variant the project's learner, and starts learning with it."""
    with transaction.atomic():
        variant, *others = laboratory.parse_variants([request.POST.get("variant", "")])
        if others:
            raise RollerError("A project has one learner.")
        learner_choice.choose_learner(project, variant)
        start_learning(site_of(request))


@in_project
def download(request: HttpRequest, project: Project) -> FileResponse:
    file = BytesIO()
    laboratory.write_csv(comparing.runs_of(comparing.comparison_of(project, user_of(request))), file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename="comparison.csv", content_type="text/csv; charset=utf-8")


@in_project
def search(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        with showing_errors(request):
            points: dict[str, Any] = {name: request.POST.get(name) or None for name in ("base_learner", "scorer")}
            Variant(PAPER_LEARNER, **points).check()
            check_ready(site_of(request))
            comparison, _ = project.comparisons.get_or_create(user=user_of(request))
            queue.start(site_of(request), "trace-search", comparison=comparison.pk, **points)
        return redirect("search", site_of(request).address)
    context: dict[str, Any] = {"project": project, "chosen": project, **learner_choice.variation_points()}
    comparison = comparing.comparison_of(project, user_of(request))
    if trace := trace_of(comparison):
        searches = [(name, list(map(search_steps.drawn, steps))) for name, steps in trace.searches]
        context |= {"trace": trace, "chosen": trace.variant, "searches": searches}
    if job := comparing.active_job(comparison, "trace-search"):
        context["chosen"] = job.arguments
    return render(request, "compare/search.html", context)


urlpatterns = [
    path("compare/", show, name="compare"),
    path("compare/findings", findings, name="findings"),
    path("compare/resume", resume, name="resume-comparison"),
    path("compare/adopt", adopt, name="adopt-learner"),
    path("compare/runs.csv", download, name="comparison-csv"),
    path("compare/search", search, name="search"),
]
