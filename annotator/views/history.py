"""The screen of one record's history."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from annotator.access import in_project
from annotator.models import Project, Run, RunChange
from annotator.reporting import charts
from annotator.services.runs.history import Sighting, history_of
from annotator.views.live_rule import ResultColumn, number_in
from annotator.views.run_tables import ChangeTable
from annotator.views.runs import run_of
from learner.dataset.record import Record


@in_project
def show(request: HttpRequest, project: Project, number: int) -> HttpResponse:
    """Of the run's record at the position `record`, or the one that its change with the id `change` ended in."""
    run = run_of(project, number)
    if not run.outcome:
        raise Http404("The run has not been compared with the one before.")
    sightings = list(history_of(run, *_chosen(request, run)))
    table = ChangeTable(run.version, run.input_columns)
    context = {
        "project": project,
        "run": run,
        "columns": table.columns,
        "count": len(sightings),
        "rows": [
            (one, table.row(one.page, one.before.plain() if one.before else None, one.record.plain()))
            for one in sightings
            if one.kind or one is sightings[0] or one is sightings[-1]
        ],
        "trends": [trend for column in table.columns if (trend := _trend(column, sightings))],
    }
    return render(request, "runs/history.html", context)


def _chosen(request: HttpRequest, run: Run) -> tuple[Record, str]:
    if (change_id := number_in(request.GET.get("change"))) is not None:
        change = get_object_or_404(run.changes, pk=change_id, kind=RunChange.Kind.CHANGED)
        return change.new or Record(), change.detail or change.page
    row = get_object_or_404(run.records, position=number_in(request.GET.get("record")) or 0, partial=False)
    return row.record, row.detail or row.page


def _trend(column: ResultColumn, sightings: list[Sighting]) -> charts.Trend | None:
    """None for a slot that has had several values at once, of which nothing says which became which."""
    held = [
        (one.at, [value for slot, value in one.record.walk() if slot == column.path]) for one in reversed(sightings)
    ]
    if any(len(values) > 1 for _, values in held):
        return None
    return charts.trend(column.name, [(at, values[0]) for at, values in held if values])


urlpatterns = [path("runs/<int:number>/history", show, name="history")]
