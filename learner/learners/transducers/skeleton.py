"""The skeleton creator: a transducer's states and transitions, read off the annotations, still without conditions.

Each page is a walk through the states, in the order in which its values stand. So an optional slot shows as a
transition that passes it by, a repeated one as a loop, and a nested record in how many records a transition keeps open.
"""

import re
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from learner.dataset.annotation import Dataset
from learner.dataset.occurrences import Occurrence, occurrence_at
from learner.dataset.page.document import Page
from learner.dataset.pinning import PinnedLabel, PinnedRecord, as_found, pin
from learner.dataset.record import SlotPath
from learner.dataset.text_view import Shown, TextView, shown_for
from learner.progress import Monitor
from learner.rules.transducer.transducer import State, Transition

_EMPHASIS = frozenset({"a", "b", "em", "i", "mark", "strong", "sub", "sup", "u", "wbr"})
_INLINE = _EMPHASIS | {"abbr", "br", "code", "font", "small", "span"}
_TAG_NAME = re.compile(r"</?+([^@ >][^ >]*)")


class Stretch(NamedTuple):
    """A part of a page's text view."""

    text: str
    start: int
    end: int


class Gap(NamedTuple):
    """The text between two values, before the first or after the last, with the transition that skips it."""

    stretch: Stretch
    transition: Transition
    certain: bool
    """False if unlabelled records may lie in it."""


@dataclass
class Skeleton:
    """A transducer's states and transitions, with the stretches of the example pages that each of them reads."""

    states: list[State]
    gaps: list[Gap]
    values: list[list[tuple[Stretch, Stretch]]]
    """For each state, its values and the gap after each."""
    shown: tuple[Shown, ...]
    repeating: set[SlotPath]
    """The kinds of record of which several may follow one another. The empty path stands for the page's records."""
    rejected: dict[SlotPath, list[Stretch]] = field(default_factory=dict)
    """For each slot, the text up to each occurrence that the user has rejected."""

    @property
    def transitions(self) -> list[Transition]:
        """The transitions that the examples take, the commonest first."""
        return [transition for transition, _ in Counter(gap.transition for gap in self.gaps).most_common()]

    def shortcut(self, source: int | None, target: int) -> Transition | None:
        """The transition that a page would take if slots were missing or in another order than in the examples."""
        if source is None:
            return Transition(None, target)
        old, new = self.states[source].slot[:-1], self.states[target].slot[:-1]
        levels = 1 + next((at for at, name in enumerate(new) if old[at : at + 1] != (name,)), len(new))
        if target == source and self.states[target].many:
            return None
        if target <= source:
            for level in reversed(range(levels)):
                if new[:level] in self.repeating:
                    return Transition(source, target, level)
        return None if target == source else Transition(source, target, levels)


_Key = tuple[SlotPath, str | None, bool]
"""What tells states apart: the slot, the attribute and whether the value is a link."""


class _Visit(NamedTuple):
    start: int
    end: int
    slot: SlotPath
    occurrence: Occurrence
    lineage: tuple[PinnedRecord, ...]

    @property
    def key(self) -> _Key:
        return self.slot, self.occurrence.attribute, self.occurrence.link


def create_skeleton(dataset: Dataset, monitor: Monitor | None = None) -> Skeleton:
    monitor, labelled = monitor or Monitor(), list(as_found(dataset.labelled))
    pinned = pin(labelled)
    pages = list(zip(labelled, pinned, strict=True))
    labels = [(page, one) for (page, _), records in pages for one in _labels(records)]
    shown = {attribute for page, (_, label, _) in labels if (attribute := shown_for(page, label.chosen))}
    walks = []
    rejected: dict[SlotPath, list[Stretch]] = {}
    for number, ((page, annotation), records) in enumerate(pages):
        monitor.progress(number / len(labelled), f"Reading {page.name}")
        view = TextView(page, shown)
        walks.append((view.text, _visits(page, view, records), annotation.complete))
        for rejection in annotation.rejected:
            if (occurrence := occurrence_at(page, rejection.locator)) and (span := view.span(page, occurrence)):
                rejected.setdefault(rejection.slot, []).append(Stretch(view.text, 0, span[0]))
    keys = _in_page_order([visits for _, visits, _ in walks])
    numbers = {key: number for number, key in enumerate(keys)}
    skeleton = Skeleton([], [], [[] for _ in keys], tuple(sorted(shown)), _repeating(dataset, pinned), rejected)
    for text, visits, complete in walks:
        for last, following in pairwise([None, *visits, None]):
            keeps = _shared_levels(last, following)
            source, target = (None if visit is None else numbers[visit.key] for visit in (last, following))
            between = Stretch(text, last.end if last else 0, following.start if following else len(text))
            skeleton.gaps.append(Gap(between, Transition(source, target, keeps), complete or keeps > 0))
            if last:
                skeleton.values[numbers[last.key]].append((Stretch(text, last.start, last.end), between))
    all_labels = [one for _, one in labels]
    met = Counter(visit.slot for _, visits, _ in walks for visit in visits)
    for key, values in zip(keys, skeleton.values, strict=True):
        skeleton.states.append(_state(dataset, key, [value for value, _ in values], all_labels, met[key[0]]))
    return skeleton


def _repeating(dataset: Dataset, pinned: list[list[PinnedRecord]]) -> set[SlotPath]:
    repeating = set[SlotPath]()
    for slot, _, lineage in (one for records in pinned for one in _labels(records)):
        repeating.update(slot[: at + 1] for at, name in enumerate(slot[:-1]) if len(lineage[at].nested[name]) > 1)
    if any(len(records) > 1 for records in pinned) or not any(one.complete for _, one in dataset.labelled):
        repeating.add(())
    return repeating


_Labelled = tuple[SlotPath, PinnedLabel, tuple[PinnedRecord, ...]]


def _labels(
    records: list[PinnedRecord], prefix: SlotPath = (), above: tuple[PinnedRecord, ...] = ()
) -> Iterator[_Labelled]:
    for record in records:
        for slot, labels in record.labels.items():
            for label in labels:
                yield (*prefix, slot), label, (*above, record)
        for slot, nested in record.nested.items():
            yield from _labels(nested, (*prefix, slot), (*above, record))


def _visits(page: Page, view: TextView, records: list[PinnedRecord]) -> list[_Visit]:
    """The page's values in order. A transducer reads a character once, so an overlapping value moves if it can."""
    visits: list[_Visit] = []
    seen = set()
    for slot, label, lineage in _labels(records):
        if (slot, label.chosen) in seen and label is lineage[-1].labels[slot[-1]][0]:
            continue
        seen.add((slot, label.chosen))
        for occurrence in _nearby(label):
            if span := view.span(page, occurrence):
                at = bisect_left(visits, span[1], key=lambda visit: visit.start)
                if not at or visits[at - 1].end <= span[0]:
                    insort(visits, _Visit(*span, slot, occurrence, lineage), key=lambda visit: visit.start)
                    break
    return visits


def _nearby(label: PinnedLabel) -> Iterator[Occurrence]:
    yield label.chosen
    others = [occurrence for occurrence in label.occurrences if occurrence.attribute == label.chosen.attribute]
    yield from sorted(others, key=lambda occurrence: abs(occurrence.first - label.chosen.first))[:3]


def _in_page_order(walks: list[list[_Visit]]) -> list[_Key]:
    """The states, ordered as the fullest records have them."""
    records: dict[PinnedRecord, dict[_Key, None]] = {}
    for visits in walks:
        for visit in visits:
            records.setdefault(visit.lineage[0], {})[visit.key] = None
    order: list[_Key] = []
    for keys in sorted(records.values(), key=len, reverse=True):
        at = 0
        for key in keys:
            if key not in order:
                order.insert(at, key)
            at = order.index(key) + 1
    return order


def _shared_levels(last: _Visit | None, following: _Visit | None) -> int:
    if last is None or following is None:
        return 0
    return sum(ours is theirs for ours, theirs in zip(last.lineage, following.lineage, strict=False))


def _state(dataset: Dataset, key: _Key, values: list[Stretch], labels: list[_Labelled], visits: int) -> State:
    slot, attribute, link = key
    tags = {name for text, start, end in values for name in _TAG_NAME.findall(text, start, end)}
    own = [(label, lineage[-1]) for path, label, lineage in labels if path == slot]
    many = any(len(record.labels[slot[-1]]) > 1 for _, record in own)
    declared = dict(dataset.ontology.root.attributes())[slot].many
    peers = {lineage[-1] for path, _, lineage in labels if path[:-1] == slot[:-1]}
    shared = not many and len(own) == len(peers) and visits <= 0.8 * len(own)
    allowed = () if attribute else tuple(sorted(tags | (_INLINE if tags else _EMPHASIS)))
    many = many if declared is None else declared
    return State(slot, attribute=attribute, link=link, tags=allowed, many=many, shared=shared)
