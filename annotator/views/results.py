"""The Results screen: the live rule's scores and records."""

from collections import defaultdict
from typing import Any, NamedTuple

import msgspec
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotator.access import in_project, site_of
from annotator.models import Project, RuleVersion
from annotator.reporting import cells, charts
from annotator.schema import Schema
from annotator.services.rules import record_table
from annotator.services.rules.learner_choice import locale_choices
from annotator.services.rules.results import rows_of
from annotator.services.studio.annotations import page_states
from annotator.views.live_rule import ResultColumn, version_context
from learner.dataset.record import Record, SlotPath, Value, path_name
from learner.validation.cross_validation import Mistake
from learner.validation.learning_curve import Point
from learner.validation.measures import Counts

RECORDS_SHOWN = 50
MISFITS_SHOWN = 20
MISTAKES_SHOWN = 25
"""Pages for each slot."""


class ScoreRow(NamedTuple):
    """One slot's row in the table of scores."""

    column: ResultColumn
    counts: Counts | None
    fill: record_table.Fill
    curve: charts.Curve | None


class ShownValue(NamedTuple):
    """A value in the table of records, with the reason to doubt it and its converted form."""

    value: Value
    doubt: str | None
    reading: str | None


@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    context = version_context(site_of(request))
    if version := site_of(request).live_rule:
        misfits = version.results.filter(fits=False).select_related("page").order_by("page_id")
        context |= {
            "record_count": rows_of(version).count(),
            "page_count": version.results.filter(record_count__gt=0).count(),
            "misfits": misfits[:MISFITS_SHOWN],
            "misfit_count": misfits.count(),
            "warnings": [cells.for_the_screen(warning) for warning in version.warnings],
            "mistakes": _mistakes(version, context["columns"]),
            **_scores(version, context["columns"]),
            **_records(request, version, context["columns"]),
        }
        if unsettled := record_table.unsettled_value(version):
            slot, value = unsettled
            context["question"] = {"slot": path_name(slot), "text": value.text, "doubt": cells.doubt(value)}
            context["locales"] = locale_choices(version.site)
    return render(request, "results/results.html", context)


def _scores(version: RuleVersion, columns: list[ResultColumn]) -> dict[str, Any]:
    states = page_states(version.site.pages.exclude(annotation=None), Schema(version.project))
    pages, empty, fills = record_table.coverage(version, {one.page.pk for one in states if one.state != "unlabelled"})
    counts = {score.slot: score.counts for score in version.validation.slots} if version.validation else {}
    points = msgspec.json.decode(version.curve, type=list[Point])
    growth = defaultdict(list)
    for point in points:
        for score in point.slots:
            growth[score.slot].append((point.pages, score.counts.f1))
    return {
        "scores": [
            ScoreRow(one, counts.get(one.path), fills[version.slot_ids[one.path]], charts.curve(growth[one.path]))
            for one in columns
        ],
        "records_curve": charts.curve([(point.pages, point.records.f1) for point in points]),
        "unlabelled_count": pages,
        "empty_count": empty,
    }


def _mistakes(version: RuleVersion, columns: list[ResultColumn]) -> list[dict[str, Any]]:
    by_slot: dict[SlotPath, list[Mistake]] = defaultdict(list)
    for mistake in version.validation.mistakes if version.validation else ():
        by_slot[mistake.slot].append(mistake)
    names = {mistake.page for mistakes in by_slot.values() for mistake in mistakes[:MISTAKES_SHOWN]}
    pages = {page.name: page for page in version.site.pages.filter(name__in=names)}
    return [
        {
            "column": column,
            "wrong": sum(len(one.wrong) for one in mistakes),
            "missed": sum(len(one.missed) for one in mistakes),
            "count": len(mistakes),
            "shown": [(pages.get(one.page), one) for one in mistakes[:MISTAKES_SHOWN]],
        }
        for column in columns
        if (mistakes := by_slot[column.path])
    ]


def _records(request: HttpRequest, version: RuleVersion, columns: list[ResultColumn]) -> dict[str, Any]:
    """The context of the table of records. `sort` is a slot's id or "page", after a minus for the reverse order."""
    words, sort, doubtful = request.GET.get("q", ""), request.GET.get("sort") or "page", "doubtful" in request.GET
    ids = {str(version.slot_ids[column.path]): version.slot_ids[column.path] for column in columns}
    found = record_table.find_rows(
        version, words, doubtful=doubtful, by=ids.get(sort.removeprefix("-")), descending=sort.startswith("-")
    )
    paging = Paginator(found, RECORDS_SHOWN).get_page(request.GET.get("page"))
    orders = {sort.removeprefix("-"): "descending" if sort.startswith("-") else "ascending"}
    return {
        "paging": paging,
        "rows": [(row.result.page, _cells(row.record, columns)) for row in paging],
        "headings": [
            (column, orders.get(key), f"-{key}" if sort == key else key)
            for column, key in zip((*columns, None), (*ids, "page"), strict=True)
        ],
        "words": words,
        "sort": sort,
        "doubtful": doubtful,
        "doubtful_count": rows_of(version).filter(doubtful=True).count(),
    }


def _cells(record: Record, columns: list[ResultColumn]) -> list[tuple[ResultColumn, list[ShownValue | None]]]:
    lines = {
        slot: [None if one is None else ShownValue(one, cells.doubt(one), cells.reading(one)) for one in values]
        for slot, values in cells.aligned(record).items()
    }
    return [(column, lines.get(column.path, [])) for column in columns]


urlpatterns = [path("results/", show, name="results")]
