"""The list of a site's runs, and the screen of one."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from annotator.access import in_project, site_of
from annotator.downloads import CHANGE_FORMATS, changes_file, run_file, run_picture
from annotator.models import Project, Run, RunChange
from annotator.models.runs import PAGE_ADDRESS
from annotator.schema import Schema
from annotator.services.runs import checks, lifecycle, schedules
from annotator.services.runs.repairs import repair_of
from annotator.services.site_steps import inputs_of, steps_of
from annotator.views.feedback import showing_errors
from annotator.views.run_tables import ChangeTable
from learner.dataset.export import FORMATS

RUNS_SHOWN = 20
ROWS_SHOWN = 50


def run_of(project: Project, number: int) -> Run:
    return get_object_or_404(lifecycle.runs_of(project), number=number)


def _mark(run: Run | None) -> str:
    """Changes when a screen that shows the run has more to change than its progress."""
    return f"{run.number}-{'active' if run.active else run.state}" if run else ""


def _key_names(project: Project, key: list[int]) -> list[str]:
    names = {PAGE_ADDRESS: "page address"} | {one.slot.pk: one.path for one in Schema(project).entries()}
    return [names[slot] for slot in key if slot in names]


def standing_context(run: Run) -> dict[str, Any]:
    """What runs/standing.html says of a run that is under way or in trouble."""
    gaps = {one.kind for one in run.ended.shortfalls} if run.ended else set()
    return {
        "run": run,
        "mark": _mark(run),
        "alarms": checks.alarms_of(run),
        "repair": repair_of(run),
        "can_accept": not checks.why_not_accept(run),
        "has_picture": bool(run.picture),
        "may_be_the_rule": bool(run.alarms) or bool(gaps - {"unread", "details"}) or gaps == {"details"},
        "can_resume": lifecycle.can_resume(run),
    }


def _back(request: HttpRequest) -> HttpResponse:
    """Returns to the Data screen if the form was there, and else to the list of runs."""
    return redirect("data" if request.POST.get("back_to") == "data" else "runs", site_of(request).address)


@in_project
def index(request: HttpRequest, project: Project) -> HttpResponse:
    site = site_of(request)
    newest, steps = lifecycle.runs_of(site).first(), steps_of(site)
    context = {
        "project": project,
        "key": _key_names(project, site.key or [slot.pk for slot in Schema(project).key(None)]),
        "step_count": len(steps.sign_in) + len(steps.steps),
        "input_count": len(inputs_of(site)),
        "schedule": schedules.in_words(site),
        "paging": Paginator(lifecycle.runs_of(site), RUNS_SHOWN).get_page(request.GET.get("page")),
        "good": lifecycle.last_good_run(site_of(request)),
    }
    return render(request, "runs/index.html", context | (standing_context(newest) if newest else {}))


@in_project
def progress(request: HttpRequest, project: Project) -> HttpResponse:
    newest = lifecycle.runs_of(site_of(request)).first()
    if request.GET.get("mark", "") != _mark(newest):
        return HttpResponse(headers={"HX-Refresh": "true"})
    return render(request, "runs/progress.html", {"run": newest}) if newest and newest.active else HttpResponse()


@require_POST
@in_project
def start(request: HttpRequest, project: Project) -> HttpResponse:
    with showing_errors(request):
        lifecycle.start_run(site_of(request))
    return redirect("runs", site_of(request).address)


@in_project
def show(request: HttpRequest, project: Project, number: int) -> HttpResponse:
    run, shown = run_of(project, number), request.GET.get("show")
    if shown == "records":
        return redirect(f"{reverse('data', args=[run.site.address])}?from={number}")
    if shown not in (*RunChange.Kind.values, "failed"):
        counts = {"changed": run.changed, "added": run.added, "removed": run.removed, "unseen": run.unseen}
        shown = next((kind for kind, count in counts.items() if count), "failed")
    table, failures = ChangeTable(run.version, run.input_columns), run.failures.all()
    listed: Any = failures if shown == "failed" else run.changes.filter(kind=shown)
    paging = Paginator(listed, ROWS_SHOWN).get_page(request.GET.get("page"))
    rows = []
    if shown != "failed":
        rows = [
            table.row(one.detail or one.page, one.old and one.old.plain(), one.new and one.new.plain())._replace(
                history=f"change={one.pk}"
            )
            for one in paging
        ]
    context = {
        "project": project,
        "good": lifecycle.last_good_run(site_of(request)),
        "shown": shown,
        "paging": paging,
        "columns": table.columns,
        "rows": rows,
        "has_history": shown == RunChange.Kind.CHANGED,
        "change_formats": {name: FORMATS[name] for name in CHANGE_FORMATS},
        "failure_count": failures.count(),
        "key": _key_names(project, run.key),
        "formats": FORMATS,
    }
    return render(request, "runs/run.html", context | standing_context(run))


@require_POST
@in_project
def cancel(request: HttpRequest, project: Project, number: int) -> HttpResponse:
    lifecycle.cancel_run(run_of(project, number))
    return _back(request)


@require_POST
@in_project
def resume(request: HttpRequest, project: Project, number: int) -> HttpResponse:
    with showing_errors(request):
        lifecycle.resume_run(run_of(project, number))
    return _back(request)


@require_POST
@in_project
def accept(request: HttpRequest, project: Project, number: int) -> HttpResponse:
    with showing_errors(request):
        checks.accept_run(run_of(project, number))
    return _back(request) if request.POST.get("back_to") else redirect("run", project.pk, number)


@require_POST
@in_project
def delete(request: HttpRequest, project: Project, number: int) -> HttpResponse:
    with showing_errors(request):
        lifecycle.delete_run(run_of(project, number))
        messages.success(request, f"Deleted run {number}.")
    return redirect("runs", site_of(request).address)


@in_project
def export(request: HttpRequest, project: Project, number: int, format: str) -> HttpResponseBase:
    with showing_errors(request):
        return run_file(run_of(project, number), format, details="details" in request.GET)
    return redirect("run", project.pk, number)


@in_project
def export_changes(request: HttpRequest, project: Project, number: int, format: str) -> HttpResponseBase:
    with showing_errors(request):
        return changes_file(run_of(project, number), format)
    return redirect("run", project.pk, number)


@in_project
def picture(request: HttpRequest, project: Project, number: int) -> HttpResponse:
    return run_picture(run_of(project, number))


urlpatterns = [
    path("runs/", index, name="runs"),
    path("runs/progress", progress, name="run-progress"),
    path("runs/start", start, name="start-run"),
    path("runs/<int:number>/", show, name="run"),
    path("runs/<int:number>/picture", picture, name="run-picture"),
    path("runs/<int:number>/cancel", cancel, name="cancel-run"),
    path("runs/<int:number>/resume", resume, name="resume-run"),
    path("runs/<int:number>/accept", accept, name="accept-run"),
    path("runs/<int:number>/delete", delete, name="delete-run"),
    path("runs/<int:number>/export/<str:format>", export, name="export-run"),
    path("runs/<int:number>/changes/<str:format>", export_changes, name="export-changes"),
]
