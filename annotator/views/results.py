"""The live rule's scores and records."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotator.access import in_project
from annotator.models import Project, RuleVersion
from annotator.services.results import rows_of
from annotator.views.live_rule import Column, version_context
from learner.dataset.record import Record, SlotPath, Value

RECORDS_SHOWN = 50
MISFITS_SHOWN = 20


@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    context = version_context(project)
    if version := project.live_rule:
        paging = Paginator(rows_of(version), RECORDS_SHOWN).get_page(request.GET.get("page"))
        misfits = version.results.filter(fits=False).select_related("page").order_by("page_id")
        context |= {
            "scores": _scores(version, context["columns"]),
            "paging": paging,
            "rows": [(row.result.page, _cells(row.record, context["columns"])) for row in paging],
            "page_count": version.results.filter(record_count__gt=0).count(),
            "misfits": misfits[:MISFITS_SHOWN],
            "misfit_count": misfits.count(),
        }
    return render(request, "results/results.html", context)


def _scores(version: RuleVersion, columns: list[Column]) -> list[tuple[Column, object]]:
    counts = {score.slot: score.counts for score in version.validation.slots} if version.validation else {}
    return [(column, counts[column.path]) for column in columns if column.path in counts]


def _cells(record: Record, columns: list[Column]) -> list[list[Value]]:
    cells: dict[SlotPath, list[Value]] = {column.path: [] for column in columns}
    for slot, value in record.walk():
        cells[slot].append(value)
    return list(cells.values())


urlpatterns = [path("results/", show, name="results")]
