"""Whether a run is good: its pages against the rule's norms, and its records against the last good run's."""

from collections.abc import Iterator

import msgspec
from django.db import transaction

from annotator.jobs import queue
from annotator.models import Run
from annotator.services.sources import locked_source
from learner.dataset.record import path_name
from learner.errors import RollerError
from learner.feeds.checking import Alarm

_SAMPLES = 3
_ENOUGH_RECORDS = 10
_SHRUNK = 0.5
_SHRUNK_BY_FAILURE = 0.9


def alarms_of(run: Run) -> list[Alarm]:
    return msgspec.convert(run.alarms, list[Alarm])


def losses(run: Run, baseline: Run | None, last_pages: tuple[str, ...]) -> Iterator[Alarm]:
    """Where a link no longer works, every page that is still reached may look as it should."""
    if baseline is None or baseline.record_count < _ENOUGH_RECORDS:
        return
    if (run.urls, run.sitemap) != (baseline.urls, baseline.sitemap) or run.max_pages < baseline.max_pages:
        return
    lost_the_way = baseline.complete and not run.complete and not run.pages_waiting
    if run.record_count < (_SHRUNK_BY_FAILURE if lost_the_way else _SHRUNK) * baseline.record_count:
        message = f"records: {run.record_count:,} in all, where run {baseline.number} had {baseline.record_count:,}."
        failed = tuple(run.failures.values_list("page", flat=True)[:_SAMPLES])
        yield Alarm("records", message, failed if lost_the_way and failed else last_pages)
        return
    before, now = dict(baseline.filled), dict(run.filled)
    for path, slot in run.version.slot_ids.items():
        usual, filled = before.get(slot, 0) / baseline.record_count, now.get(slot, 0)
        if usual >= _SHRUNK and filled < _SHRUNK * usual * run.record_count:
            words = f"in {filled:,} of {run.record_count:,} records, and in {usual:.0%} in run {baseline.number}"
            yield Alarm("missing", f"{path_name(path)}: {words}.", last_pages, path)


def can_accept(run: Run) -> bool:
    superseded = run.project.runs.filter(number__gt=run.number).exists()
    return run.outcome == Run.Outcome.BROKEN and run.record_count > 0 and not superseded


@transaction.atomic
def accept_run(run: Run) -> None:
    """For a site that has really changed its content: the broken run's records become the current data."""
    locked_source(run.project)
    run.refresh_from_db()
    if not can_accept(run):
        raise RollerError(f"Run {run.number} cannot be accepted: only the newest run can, if broken and not empty.")
    run.outcome, run.announced = Run.Outcome.GOOD, False
    run.save(update_fields=["outcome", "announced"])
    queue.start(run.project, "rekey", run=run.number)  # what it did not see now counts as removed
