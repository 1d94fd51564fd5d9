"""What is said of a run that has ended, and whether the project wants to hear it."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

import msgspec
from django.conf import settings

from annotator.models import Project, Run, RunChange
from annotator.services.runs import conditions
from annotator.services.runs.checks import alarms_of
from learner.dataset.record import path_name

MOST_RECORDS, MOST_BYTES = 50, 100_000
"""In each of a report's lists of records."""


def report_of(run: Run) -> dict[str, Any] | None:
    """None for a good run that the project does not want to be told of."""
    project, Kind = run.project, RunChange.Kind
    count = run.added + run.changed + run.removed
    changes = chain(
        *(run.changes.filter(kind=kind)[:MOST_RECORDS] for kind in (Kind.CHANGED, Kind.ADDED, Kind.REMOVED))
    )
    report = _described(run) | {"changes": (listed := _bounded(changes)), "changes_left_out": count - len(listed)}
    is_news = project.tell_when == Project.When.ALWAYS or count > 0 or not run.compared_with
    if run.outcome == Run.Outcome.GOOD and (condition := conditions.condition_of(project)):
        report["condition"] = tested = _tested(run, condition)
        is_news = tested["met"] != 0
    return report if is_news or run.outcome != Run.Outcome.GOOD else None


def _tested(run: Run, condition: conditions.Condition) -> dict[str, Any]:
    """`met` is None if the condition cannot be tested, which is news: silence would say that no record meets it."""
    words = conditions.in_words(condition, run.project)
    if (path := conditions.path_in(run, condition)) is None:
        return {"text": words, "met": None, "records": []}
    met = conditions.newly_met(run, condition, path)
    first = list(islice(met, MOST_RECORDS))
    return {"text": words, "met": len(first) + sum(1 for _ in met), "records": _bounded(first)}


def _bounded(changes: Iterable[RunChange]) -> list[dict[str, Any]]:
    """Whole records only: one that there is no room for is left out."""
    listed, room = [], MOST_BYTES
    for change in islice(changes, MOST_RECORDS):
        before, after = change.old and change.old.plain(), change.new and change.new.plain()
        entry = {"kind": change.kind, "page": change.detail or change.page, "before": before, "after": after}
        if (size := len(msgspec.json.encode(entry))) <= room:
            listed.append(entry)
            room -= size
    return listed


def _described(run: Run) -> dict[str, Any]:
    counts = ("complete", "pages_read", "pages_failed", "compared_with", "added", "changed", "removed", "unseen")
    return {
        "run": run.number,
        "site": run.site_id,
        "site_name": run.site.name,
        "url": f"{settings.PUBLIC_URL.rstrip('/')}/projects/{run.project_id}/runs/{run.number}/",
        "rule": run.version.number,
        "unconfirmed": run.version.guessed,
        "records": run.record_count,
        **{name: getattr(run, name) for name in counts},
        "summary": run.ended and run.ended.summary,
        "paused": run.paused,
        "needs_sign_in": run.needs_sign_in,
        "alarms": [
            {"kind": one.kind, "slot": path_name(one.slot) or None, "message": one.message, "pages": one.pages}
            for one in alarms_of(run)
        ],
        "error": None if run.outcome else run.job.message,
    }
