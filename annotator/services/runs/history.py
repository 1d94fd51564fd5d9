"""A record's past, read backwards from the changes of the runs that are kept."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q

from annotator.batches import as_json, each
from annotator.models import Run, RunChange
from annotator.models.runs import PAGE_ADDRESS
from annotator.services.runs.changes import renaming
from annotator.services.runs.lifecycle import runs_of
from learner.dataset.record import Record
from learner.dataset.record_diff import fingerprint
from learner.feeds.crawling.journal import key_of


class Sighting(NamedTuple):
    """A record in one run and, if that changed it, what it was before. `kind` is empty if it stayed the same."""

    run: int
    at: datetime
    page: str
    kind: str
    before: Record | None
    record: Record


def history_of(run: Run, record: Record, page: str) -> Iterator[Sighting]:
    """Newest first, in the run's columns, back to where the record was added or the kept runs end.

    It follows the pairs that the comparisons made, so it links no records that a key left in doubt.
    """
    runs = {one.number: one for one in runs_of(run.site).filter(number__lte=run.number)}
    number: int | None = run.number
    while number and (earlier := runs.get(number)):
        renamed, number = renaming(earlier.column_ids, run.column_ids), earlier.compared_with
        change = _change_to(record, page, earlier, renamed)
        if change and change.kind == RunChange.Kind.UNSEEN:
            continue
        before = renamed(change.old) if change and change.old else None
        yield Sighting(earlier.number, earlier.created, page, change.kind if change else "", before, record)
        if change and before is None:
            return
        record = before or record


def _change_to(record: Record, page: str, run: Run, renamed: Callable[[Record], Record]) -> RunChange | None:
    """The run's change that ended in the record, or its note that it did not see the record."""
    # A converted value may have been spelt otherwise in that run, so only plain text narrows the search.
    texts = [as_json(value.text) for _, value in record.walk() if value.typed is None]
    text, wanted = max(texts, key=len, default=""), fingerprint(record)
    narrowed = Q(after__contains=text) | Q(kind=RunChange.Kind.UNSEEN, before__contains=text)
    changes = each(run.changes.filter(narrowed).exclude(kind=RunChange.Kind.REMOVED))
    equal = [one for one in changes if fingerprint(renamed(one.new or one.old or Record())) == wanted]
    at_home = [one for one in equal if key_of(one.detail or one.page) == key_of(page)]
    return next(iter(at_home or ([] if PAGE_ADDRESS in run.key else equal)), None)
