"""What a rule found on a page, set against the page's labels: the rest is suggested.

The browser holds what was found and sends it with each edit, so that what is accepted is what was shown.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from annotator.labelling.labels import Label, Labels
from annotator.labelling.places import element_of, overlap
from annotator.schema import Schema
from learner.dataset.locator import Locator, locate
from learner.dataset.page import Page
from learner.dataset.record import Record, SlotPath
from learner.dataset.text import squeezed


class Found(Struct, frozen=True, array_like=True):
    slot: int
    node: int
    attribute: str | None
    span: tuple[int, int] | None
    records: tuple[int, ...]
    """As a label has them, in the rule's own numbering."""
    confidence: float


class Suggestion(NamedTuple):
    number: int
    """Its place among what was found."""
    label: Label
    confidence: float


def found_in(records: Sequence[Record], schema: Schema) -> tuple[Found, ...]:
    """From records whose values have locators."""
    slots, numbers = {schema.path(slot): slot for slot in schema.attributes}, count(1)

    def values(record: Record, path: SlotPath, chain: tuple[int, ...]) -> Iterator[Found]:
        chain = (*chain, next(numbers))
        for name, own in record.values.items():
            for value in own:
                if at := value.locator:
                    yield Found(slots[*path, name], at.node, at.attribute, at.span, chain, value.confidence or 1)
        for name, nested in record.nested.items():
            for one in nested:
                yield from values(one, (*path, name), chain)

    return tuple(one for record in records for one in values(record, (), ()))


def suggestions(found: Sequence[Found], labels: Labels, schema: Schema, page: Page) -> list[Suggestion]:
    """What the user has not yet spoken on, each in the labelled record that it goes with or in a new one."""
    settled = {*labels.absent, *(labels.checked or ())}
    live = labels.live(schema)
    candidates = list(_candidates(found, schema, page))
    nearby = _Nearby(live, page)
    matches = {one.number: nearby.labels_at(one.label) for one in candidates}
    numbers = _record_numbers(candidates, matches, labels)
    shared = Counter((one.label.slot, one.label.locator) for one in candidates)
    said = {(label.slot, label.records, squeezed(label.locator.quote)) for label in live}
    offered = []
    for one in candidates:
        label = replace(one.label, records=tuple(numbers[number] for number in one.label.records))
        # A heading that several records share is labelled in one of them, and still to be confirmed in the others.
        repeats = shared[label.slot, label.locator] > 1
        labelled = any(not repeats or match.records == label.records for match in matches[one.number])
        elsewhere = (label.slot, label.records, squeezed(label.locator.quote)) in said
        if not (labelled or elsewhere or label.slot in settled or _is_rejected(label, labels, page)):
            offered.append(one._replace(label=label))
    return offered


def _candidates(found: Sequence[Found], schema: Schema, page: Page) -> Iterator[Suggestion]:
    wholes: dict[tuple[int, str | None], Locator] = {}
    for index, one in enumerate(found):
        if one.slot not in schema.attributes or len(one.records) != len(schema.chains[one.slot]):
            continue
        if (one.node, one.attribute) not in wholes:
            wholes[one.node, one.attribute] = locate(page, element_of(page, one.node), attribute=one.attribute)
        locator = wholes[one.node, one.attribute]
        if one.span:
            locator = replace(locator, quote=locator.quote[slice(*one.span)], span=one.span)
        if locator.quote:
            yield Suggestion(index, Label(0, one.slot, locator, one.records, accepted=True), one.confidence)


class _Nearby:
    """Finds the labels that overlap a place without trying them all."""

    def __init__(self, labels: list[Label], page: Page) -> None:
        self._page = page
        self._at: dict[tuple[int, str], list[Label]] = defaultdict(list)
        self._below: dict[tuple[int, str], list[Label]] = defaultdict(list)
        for label in labels:
            self._at[label.slot, label.locator.xpath].append(label)
            for path in _paths_above(label.locator):
                self._below[label.slot, path].append(label)

    def labels_at(self, label: Label) -> list[Label]:
        slot, locator = label.slot, label.locator
        near = [one for path in (locator.xpath, *_paths_above(locator)) for one in self._at.get((slot, path), ())]
        near += self._below.get((slot, locator.xpath), ())
        return [one for one in near if overlap(one.locator, locator, self._page)]


def _paths_above(locator: Locator) -> Iterator[str]:
    path = locator.xpath
    while path := path.rpartition("/")[0]:
        yield path


def _record_numbers(candidates: list[Suggestion], matches: dict[int, list[Label]], labels: Labels) -> dict[int, int]:
    """Each found record is the labelled record with which it has most values in common, or else a new one."""
    votes: Counter[tuple[int, int]] = Counter()
    ours: dict[int, int] = {}
    theirs: dict[int, int] = {}
    for one in candidates:
        ours |= zip(one.label.records[1:], one.label.records, strict=False)
        for match in matches[one.number]:
            votes.update(zip(one.label.records, match.records, strict=True))
            theirs |= zip(match.records[1:], match.records, strict=False)
    numbers: dict[int, int] = {}
    taken = set()
    # Outer records first: a nested record can only be one in its own parent.
    for own, labelled in sorted(votes, key=lambda pair: (_depth(pair[0], ours), -votes[pair])):
        if (
            own not in numbers
            and labelled not in taken
            and (own not in ours or numbers.get(ours[own]) == theirs.get(labelled))
        ):
            numbers[own] = labelled
            taken.add(labelled)
    unused = count(max((number for label in labels.labels for number in label.records), default=0) + 1)
    every = dict.fromkeys(number for one in candidates for number in one.label.records)
    return {number: numbers.get(number) or next(unused) for number in every}


def _depth(record: int, parents: dict[int, int]) -> int:
    depth = 0
    while record in parents and depth < len(parents):
        record, depth = parents[record], depth + 1
    return depth


def _is_rejected(label: Label, labels: Labels, page: Page) -> bool:
    return any(one.slot == label.slot and overlap(one.locator, label.locator, page) for one in labels.rejected)
