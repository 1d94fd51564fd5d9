"""Cross-validation within one list: each half of its records is scored by a rule that had only the other's labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from learner.dataset.annotation import Annotation
from learner.dataset.page.text import squeezed
from learner.dataset.record import Record, SlotPath, Value, pruned, walk

RECORD_FOLDS = 2
"""Halves in the page's order, as neighbours are alike. More folds would take longer, and ask less of the rule."""
MIN_RECORDS = 4
"""A single labelled record does not show that its page is a list."""

Fact = tuple[SlotPath, str]


def held_out_records(
    labels: Annotation, find: Callable[[int, Annotation], list[Record]]
) -> tuple[Annotation, list[Record]]:
    """The labels to score, and the records that were found for them by rules that did not learn from them.

    `labels` must be pinned. `find` takes a fold's number and the labels to learn from, and returns all that the rule
    finds on the page. A value that both halves share, such as a heading, is learnt from and so is left out.
    """
    records, middle = labels.records, len(labels.records) // 2
    halves = range(middle), range(middle, len(records))
    found: list[Record] = []
    strays: dict[frozenset[Fact], list[Record]] = {}
    for fold, held_out in enumerate(halves):
        known = tuple(record for at, record in enumerate(records) if at not in held_out)
        extracted, own = find(fold, replace(labels, records=known, complete=False)), defaultdict(list)
        for record, at in zip(extracted, _counterparts(extracted, records), strict=True):
            if at is None:
                own[_facts(record)].append(record)
            elif at in held_out:
                found.append(record)
        strays |= {facts: some for facts, some in own.items() if len(some) > len(strays.get(facts, ()))}
    found += [record for some in strays.values() for record in some]
    first, second = (
        {(slot, squeezed(value.text), value.locator) for slot, value in walk(half) if value.locator}
        for half in (records[:middle], records[middle:])
    )
    shared = {(slot, text) for slot, text, _ in first & second}
    return replace(labels, records=tuple(_without(records, shared))), _without(found, shared)


def _facts(record: Record) -> frozenset[Fact]:
    return frozenset((slot, squeezed(value.text)) for slot, value in record.walk())


def _counterparts(found: Sequence[Record], labelled: Sequence[Record]) -> list[int | None]:
    """For each found record, the labelled one that equals it, or else the free one that has most of its values."""
    equal, ours = defaultdict(list), list(map(_facts, found))
    for at in reversed(range(len(labelled))):
        equal[_facts(labelled[at])].append(at)
    matched = [equal[facts].pop() if equal.get(facts) else None for facts in ours]
    holders: dict[Fact, list[int]] = defaultdict(list)
    for facts, free in equal.items():
        for fact in facts:
            holders[fact] += free
    taken = set()
    for number, facts in enumerate(ours):
        if matched[number] is None:
            votes = Counter(at for fact in facts for at in holders[fact] if at not in taken)
            matched[number] = max(sorted(votes), key=votes.__getitem__, default=None)
            taken.add(matched[number])
    return matched


def _without(records: Sequence[Record], facts: set[Fact]) -> list[Record]:
    def blanked(slot: SlotPath, value: Value) -> Value:
        return Value("") if (slot, squeezed(value.text)) in facts else value

    return pruned((record.mapped(blanked) for record in records), lambda value: bool(value.text))
