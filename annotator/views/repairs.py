"""The screen that offers a repaired rule."""

from collections import Counter
from contextlib import suppress
from itertools import groupby, zip_longest
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotator.access import in_project, site_of, user_of
from annotator.models import Project, Repair
from annotator.services.runs import repairs
from annotator.services.runs.lifecycle import start_run
from annotator.views.feedback import action, showing_errors
from annotator.views.live_rule import kind_of
from annotator.views.run_tables import ChangeTable
from annotator.views.runs import ROWS_SHOWN, run_of
from learner.dataset.record_diff import RecordChange
from learner.errors import RollerError


def _offer(project: Project, number: int) -> Repair:
    if (repair := repairs.repair_of(run_of(project, number))) is None:
        raise Http404
    return repair


def _page_by_page(changes: list[RecordChange]) -> list[RecordChange]:
    """The changes, one from each page in turn, or a long list would hide what the detail pages give."""
    pages = [list(some) for _, some in groupby(changes, lambda one: one.page)]
    return [one for turn in zip_longest(*pages) for one in turn if one]


@in_project
def show(request: HttpRequest, project: Project, number: int) -> HttpResponse:
    if request.method == "POST":
        with showing_errors(request):
            repairs.start_repair(run_of(project, number))
            return redirect("repair", project.pk, number)
        return redirect("run", project.pk, number)
    repair = _offer(project, number)
    context: dict[str, Any] = {"project": project, "run": repair.run, "repair": repair}
    if repair.version and not repair.job.active:
        changes, table = _page_by_page(repairs.changes_of(repair)), ChangeTable(repair.version)
        paging = Paginator(changes, ROWS_SHOWN).get_page(request.GET.get("page"))
        context |= {
            "paging": paging,
            "columns": table.columns,
            "rows": [table.row(one.page, one.before, one.after, kind_of(one)) for one in paging],
            "counts": dict(Counter(map(kind_of, changes))),
        }
    return render(request, "runs/repair.html", context)


@in_project
def progress(request: HttpRequest, project: Project, number: int) -> HttpResponse:
    job = _offer(project, number).job
    if not job.active:
        return HttpResponse(headers={"HX-Refresh": "true"})
    return render(request, "jobs/progress.html", {"job": job, "title": "Repairing"})


@action("runs")
def adopt(request: HttpRequest, project: Project, number: int) -> None:
    repairs.adopt_repair(_offer(project, number), user_of(request))
    messages.success(request, "The repaired rule is live.")
    with suppress(RollerError):  # a run is under way, which the screen shows
        start_run(site_of(request))


urlpatterns = [
    path("runs/<int:number>/repair/", show, name="repair"),
    path("runs/<int:number>/repair/progress", progress, name="repair-progress"),
    path("runs/<int:number>/repair/adopt", adopt, name="adopt-repair"),
]
