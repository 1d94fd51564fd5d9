"""The Scores screen: the live rule's scores and mistakes or, until it has scores, what is known of it."""

from collections import defaultdict
from typing import Any, NamedTuple

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotator.access import in_project, site_of
from annotator.models import DrawnPage, Project, RuleVersion
from annotator.reporting import cells, charts
from annotator.schema import Schema
from annotator.services.rules import record_table, signs
from annotator.services.rules.learner_choice import locale_choices
from annotator.services.rules.results import rows_of
from annotator.services.runs.lifecycle import runs_of
from annotator.services.runs.sample.figures import SampleCheck
from annotator.services.studio.annotations import PageState, page_states
from annotator.views.check import figures_context
from annotator.views.live_rule import ResultColumn, version_context
from learner.dataset.record import SlotPath, path_name
from learner.validation.agreement import Agreement
from learner.validation.cross_validation import Mistake
from learner.validation.learning_curve import Point
from learner.validation.measures import Counts

MISFITS_SHOWN = 20
MISTAKES_SHOWN = 25
"""Pages for each slot."""


class ScoreRow(NamedTuple):
    """One slot's row in the table of scores."""

    column: ResultColumn
    counts: Counts | None
    fill: record_table.Fill
    curve: charts.Curve | None


@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    context = version_context(site_of(request))
    if version := site_of(request).live_rule:
        misfits = version.results.filter(fits=False).select_related("page").order_by("page_id")
        states = page_states(version.site.pages.exclude(annotation=None), Schema(project))
        context |= {
            "record_count": rows_of(version).count(),
            "page_count": version.results.filter(record_count__gt=0).count(),
            "misfits": misfits[:MISFITS_SHOWN],
            "misfit_count": misfits.count(),
            "warnings": [cells.for_the_screen(warning) for warning in version.warnings],
            "mistakes": _mistakes(version, context["columns"]),
            **(_scores if version.validation else _signs)(version, context["columns"], states),
        }
        context |= _on_the_site(version)
        if unsettled := record_table.unsettled_value(version):
            slot, value = unsettled
            context["question"] = {"slot": path_name(slot), "text": value.text, "doubt": cells.doubt(value)}
            context["locales"] = locale_choices(version.site)
    return render(request, "results/results.html", context)


def _on_the_site(version: RuleVersion) -> dict[str, Any]:
    """The figures of the rule's newest check, and whether its newest run has pages to check."""
    runs = runs_of(version.site).filter(version=version)
    begun = runs.filter(pk__in=DrawnPage.objects.filter(run__version=version, ready=True).values("run")).first()
    newest = runs.exclude(outcome="").first()
    checkable = newest if newest and newest.drawn.exists() else None
    return (figures_context(SampleCheck(begun)) if begun else {}) | {"checkable": checkable}


def _signs(version: RuleVersion, columns: list[ResultColumn], states: list[PageState]) -> dict[str, Any]:
    pages, empty, fills = record_table.coverage(version, ())
    agreement = {one.slot: one for one in msgspec.json.decode(version.agreement, type=list[Agreement])}
    doubtful, are_more = signs.doubtful_values(version)
    return {
        "signs": [
            (one, fills[version.slot_ids[one.path]], agreement.get(one.path), doubtful[one.path]) for one in columns
        ],
        "more_doubts": are_more,
        "step": signs.step_to_a_score(version, states),
        "stored_count": pages,
        "empty_count": empty,
    }


def _scores(version: RuleVersion, columns: list[ResultColumn], states: list[PageState]) -> dict[str, Any]:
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


urlpatterns = [path("results/", show, name="results")]
