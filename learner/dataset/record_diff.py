"""The differences between two sets of records for one page."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec

from learner.dataset.record import Record

Plain = dict[str, list[Any]]


class RecordChange(msgspec.Struct, frozen=True):
    """A record that was added (no `before`), removed (no `after`) or changed."""

    page: str
    before: Plain | None
    after: Plain | None


def changes(page: str, before: Sequence[Record], after: Sequence[Record]) -> list[RecordChange]:
    """The added, removed and changed records. One counts as changed if a new one shares values with it."""
    gone, come = _lacking(before, after), _lacking(after, before)
    facts = [_facts(record) for record in come]
    found = []
    for record in gone:
        ours = _facts(record)
        shared = [len(ours & theirs) for theirs in facts[:50]]
        if any(shared) or len(before) == len(after) == 1:
            del facts[at := shared.index(max(shared))]
            found.append(RecordChange(page, record.plain(), come.pop(at).plain()))
        else:
            found.append(RecordChange(page, record.plain(), None))
    return found + [RecordChange(page, None, record.plain()) for record in come]


def _facts(record: Record) -> frozenset[tuple[tuple[str, ...], str]]:
    return frozenset((slot, value.text) for slot, value in record.walk())


def _lacking(records: Sequence[Record], others: Sequence[Record]) -> list[Record]:
    left, lacking = Counter(fingerprint(other) for other in others), []
    for record in records:
        left[key := fingerprint(record)] -= 1
        if left[key] < 0:
            lacking.append(record)
    return lacking


def fingerprint(record: Record) -> bytes:
    return msgspec.json.encode(record.plain(), order="sorted")
