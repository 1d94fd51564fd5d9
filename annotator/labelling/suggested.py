"""Suggestions: the values that a rule found on a page, less those that the user has labelled or rejected.

The browser holds what was found and sends it with each edit, so that what is accepted is what was shown.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from annotator.labelling.labels import EVERY_RECORD, Label, Labels, shared_once
from annotator.labelling.place_index import PlaceIndex
from annotator.labelling.places import element_of
from annotator.labelling.records import placed, regrouped
from annotator.schema import Schema
from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator, locate
from learner.dataset.page.text import squeezed
from learner.dataset.record import Record, SlotPath

_MOST_RECORDS_SHARING = 20
"""A place that is labelled in more records than this says nothing about which of them a found record is."""


class FoundValue(Struct, frozen=True, array_like=True):
    """A value that a rule found on a page. Its `records` are like a label's, in the rule's own numbering."""

    slot: int
    node: int
    attribute: str | None
    span: tuple[int, int] | None
    records: tuple[int, ...]
    confidence: float


class Suggestion(NamedTuple):
    """A found value as the label that it would become. `number` is its index among the found values."""

    number: int
    label: Label
    confidence: float


def found_in(records: Sequence[Record], slots: Mapping[SlotPath, int]) -> tuple[FoundValue, ...]:
    """The values of the records that have locators. `slots` has the ids of their slots."""
    numbers = count(1)

    def values(record: Record, path: SlotPath, chain: tuple[int, ...]) -> Iterator[FoundValue]:
        chain = (*chain, next(numbers))
        for name, own in record.values.items():
            for value in own:
                if at := value.locator:
                    yield FoundValue(slots[*path, name], at.node, at.attribute, at.span, chain, value.confidence or 1)
        for name, nested in record.nested.items():
            for one in nested:
                yield from values(one, (*path, name), chain)

    return tuple(one for record in records for one in values(record, (), ()))


def with_guesses(
    found: tuple[FoundValue, ...], guessed: tuple[FoundValue, ...], schema: Schema, page: Page
) -> tuple[FoundValue, ...]:
    """A rule's values, and guesses for other slots in the records of the rule. A value that it has is not guessed."""
    if not guessed or not (found or any(len(one.records) > 1 for one in guessed)):
        return found or guessed
    every = (*found, *guessed)
    labels = list(_labels(every, schema, page))
    ruled = shared_once(one for one in labels if one.id < len(found))
    taken = PlaceIndex(((0, one.locator) for one in ruled), page)
    new = shared_once(one for one in labels if one.id >= len(found) and not taken.overlapping(0, one.locator))
    together, own = Labels((*ruled, *new)), [one for one in new if not one.is_shared]
    # A guess is a flat table, whose rows do not tell nested records from the outermost ones.
    joined = (placed(together, own, schema, page) if ruled else regrouped(together, schema, page)).labels
    return tuple(replace(every[one.id], records=one.records) for one in joined)


def suggestions(found: Sequence[FoundValue], labels: Labels, schema: Schema, page: Page) -> list[Suggestion]:
    """The found values that are neither labelled nor rejected, each in its labelled record or in a new one."""
    settled = {*labels.absent, *(labels.checked or ())}
    if not found or settled >= schema.attributes.keys():
        return []
    candidates = [
        Suggestion(one.id, one, found[one.id].confidence) for one in shared_once(_labels(found, schema, page))
    ]
    records_at: dict[tuple[int, Locator], dict[tuple[int, ...], None]] = defaultdict(dict)
    said = set()
    in_every = {(label.slot, squeezed(label.locator.quote)) for label in labels.labels if label.is_shared}
    for label in labels.live(schema):
        records_at[label.slot, label.locator][label.records] = None
        said.add((label.slot, label.records, squeezed(label.locator.quote)))
    labelled = PlaceIndex(records_at, page)
    rejected = PlaceIndex(((one.slot, one.locator) for one in labels.rejected), page)
    matches = [
        [records_at[label.slot, at] for at in labelled.overlapping(label.slot, label.locator)]
        for _, label, _ in candidates
    ]
    numbers = _record_numbers(candidates, matches, labels)
    shared = Counter((label.slot, label.locator) for _, label, _ in candidates)
    offered = []
    for (number, label, confidence), matched in zip(candidates, matches, strict=True):
        slot, locator = label.slot, label.locator
        # A heading that several records share is labelled in one of them, and still to be confirmed in the others.
        is_in_one = shared[slot, locator] == 1 and not label.is_shared
        if slot in settled or (matched and is_in_one) or rejected.overlapping(slot, locator):
            continue
        records = tuple(map(numbers.__getitem__, label.records))
        quote, is_there = squeezed(locator.quote), any(records in some or EVERY_RECORD in some for some in matched)
        if (slot, records, quote) not in said and (slot, quote) not in in_every and not is_there:
            offered.append(Suggestion(number, replace(label, records=records), confidence))
    return offered


_LOCATORS: WeakKeyDictionary[Page, dict[tuple[int, str | None], Locator]] = WeakKeyDictionary()
"""The locators of whole elements and attributes, cached as each click asks about the same places again."""


def _labels(found: Sequence[FoundValue], schema: Schema, page: Page) -> Iterator[Label]:
    """The found values as labels, whose ids are their indexes."""
    wholes, depths = _LOCATORS.setdefault(page, {}), {slot: len(schema.chains[slot]) for slot in schema.attributes}
    for index, one in enumerate(found):
        if len(one.records) != depths.get(one.slot):
            continue
        if (locator := wholes.get((one.node, one.attribute))) is None:
            locator = locate(page, element_of(page, one.node), attribute=one.attribute)
            if locator.quote:
                wholes[one.node, one.attribute] = locator
        if one.span:
            locator = replace(locator, quote=locator.quote[slice(*one.span)], span=one.span)
        if locator.quote:
            yield Label(index, one.slot, locator, one.records, True)


def _record_numbers(
    candidates: list[Suggestion], matches: list[list[dict[tuple[int, ...], None]]], labels: Labels
) -> dict[int, int]:
    """Each found record is the labelled record with which it has most values in common, or else a new one."""
    pairs = Counter(
        (one.label.records, records)
        for one, matched in zip(candidates, matches, strict=True)
        for some in matched
        if len(some) <= _MOST_RECORDS_SHARING
        for records in some
        if EVERY_RECORD not in (records, one.label.records)
    )
    chains = dict.fromkeys(one.label.records for one in candidates)
    ours = {inner: outer for chain in chains for outer, inner in pairwise(chain)}
    theirs = {inner: outer for _, chain in pairs for outer, inner in pairwise(chain)}
    votes: Counter[tuple[int, int]] = Counter()
    for (found, given), times in pairs.items():
        for pair in zip(found, given, strict=True):
            votes[pair] += times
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
    unused = count(labels.unused_record())
    every = dict.fromkeys(number for chain in chains for number in chain)
    return {number: numbers.get(number) or next(unused) for number in every} | {EVERY_RECORD[0]: EVERY_RECORD[0]}


def _depth(record: int, parents: dict[int, int]) -> int:
    depth = 0
    while record in parents and depth < len(parents):
        record, depth = parents[record], depth + 1
    return depth
