"""Pins labels: decides which occurrence of a value is the one that its label means.

A value may occur many times: in a heading and a breadcrumb, or as "2" in every other row. In a list, each record first
gets an anchor: an occurrence of its most distinctive slot. Every other value then takes the occurrence that lies from
its anchor as most values of its slot do. On pages with one record, it takes the one whose markup most pages agree on.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.occurrences import Occurrence, locator_of, occurrences_of
from learner.dataset.page.document import Page
from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.record import Record, SlotPath, Value, walk

_SAMPLE = 25
"""The most records of a list on which the possible anchors are tried."""
_OCCURRENCES = 200
_RECORD_TAGS = ("tr", "li", "div", "article", "section", "table")
_NEARBY = 12
"""Occurrences on each side of an anchor that are considered."""


@dataclass(eq=False)
class PinnedLabel:
    """A labelled value with all its occurrences, and the one that it is taken to mean."""

    value: Value
    occurrences: list[Occurrence]
    chosen: Occurrence
    guessed: bool = False
    """Whether a learner added it, for a node like a labelled one. Its occurrence is then all of that node's text."""


@dataclass(eq=False)
class PinnedRecord:
    """A labelled record, less the values that are not on its page."""

    labels: dict[str, list[PinnedLabel]]
    nested: dict[str, list["PinnedRecord"]]
    anchor: int = -1
    """A node that is this record's and no other's."""
    lost: frozenset[str] = frozenset()
    """The slots of which a value was not found, so that no other node counts against them."""
    guessed: bool = False
    """Whether a learner added the whole record."""
    searched: bool = False
    """Whether a learner has looked in it for the slots that it has no label for."""

    def walk(self, prefix: SlotPath = ()) -> Iterator[tuple[SlotPath, PinnedLabel]]:
        for slot, labels in self.labels.items():
            for label in labels:
                yield (*prefix, slot), label
        for slot, records in self.nested.items():
            for record in records:
                yield from record.walk((*prefix, slot))


@dataclass
class _List:
    """Sibling records: a page's, or those nested in one slot of one record."""

    outline: Outline
    records: list[PinnedRecord]
    spans: list[range] = field(default_factory=list)
    """The ranges of nodes in which to look for their values, the likeliest first."""

    def occurrences(self, label: PinnedLabel) -> list[Occurrence]:
        return next(filter(None, (within(label.occurrences, span) for span in self.spans)), label.occurrences)


class _Position(NamedTuple):
    """The position of an occurrence relative to its record's anchor."""

    path: Hashable
    climb: int
    """Levels up from the anchor to their common ancestor."""
    distance: int = 0
    """1 if it is in a neighbouring record's element, 2 if other records stand between them."""
    before: bool = False
    column: int = 0


class _Undecided(NamedTuple):
    """A label whose occurrence is still to be chosen."""

    outline: Outline
    anchor: int
    label: PinnedLabel
    positions: dict[_Position, list[Occurrence]]
    listed_before: bool
    """Whether the record names its slot before the anchor's. People mostly name slots in the page's order."""


def within(occurrences: list[Occurrence], span: range) -> list[Occurrence]:
    return occurrences[bisect_left(occurrences, (span.start,)) : bisect_left(occurrences, (span.stop,))]


def pin(labelled: Sequence[tuple[Page, Annotation]]) -> list[list[PinnedRecord]]:
    """Each page's records, with an occurrence chosen for every value."""
    lists = [_List(outline_of(page), _found(page, annotation.records)) for page, annotation in labelled]
    _pin_level(lists)
    return [one.records for one in lists]


def as_found(labelled: Sequence[tuple[Page, Annotation]]) -> Iterator[tuple[Page, Annotation]]:
    """The pages, of which one that lacks a labelled value is not complete: a mistyped value may be anywhere."""
    for page, one in labelled:
        found = (occurrences_of(page, value) for _, value in walk(one.records))
        yield page, replace(one, complete=one.complete and all(found))


def pinned(dataset: Dataset) -> Dataset:
    """The dataset with a locator on every value, and without the values that are not on their page."""

    def located(page: Page, label: PinnedLabel) -> Value:
        return replace(label.value, locator=locator_of(page, label.chosen))

    def record_of(page: Page, record: PinnedRecord) -> Record:
        nested = {slot: [record_of(page, one) for one in records] for slot, records in record.nested.items()}
        return Record({slot: [located(page, one) for one in labels] for slot, labels in record.labels.items()}, nested)

    examples = [
        Example(page, replace(annotation, records=tuple(record_of(page, record) for record in records)))
        for (page, annotation), records in zip(dataset.labelled, pin(dataset.labelled), strict=True)
    ]
    return Dataset((*examples, *map(Example, dataset.unlabelled)), dataset.ontology)


def _found(page: Page, records: Iterable[Record]) -> list[PinnedRecord]:
    found = []
    for record in records:
        labels = {slot: list(_found_labels(page, values)) for slot, values in record.values.items()}
        nested = {slot: _found(page, children) for slot, children in record.nested.items()}
        one = PinnedRecord({s: ls for s, ls in labels.items() if ls}, {s: rs for s, rs in nested.items() if rs})
        lost = [slot for slot, values in record.values.items() if len(labels[slot]) < len(values)]
        one.lost = frozenset(lost + [slot for slot, some in record.nested.items() if len(nested[slot]) < len(some)])
        if one.labels or one.nested:
            found.append(one)
    return found


def _found_labels(page: Page, values: list[Value]) -> Iterator[PinnedLabel]:
    return (PinnedLabel(value, found, found[0]) for value in values if (found := occurrences_of(page, value)))


def _pin_level(lists: list[_List]) -> None:
    if any(len(one.records) > 1 for one in lists):
        samples = [_List(one.outline, one.records[:_SAMPLE], one.spans) for one in lists]
        keys = _anchor_keys(samples)
        best = max(keys[:4], key=lambda key: _pin_lists(samples, key))
        _pin_lists(lists, best)
    else:
        _pin_single_records(lists)
    children = defaultdict(list)
    for one in lists:
        for record, spans in _spans(one):
            for slot, records in record.nested.items():
                children[slot].append(_List(one.outline, records, spans))
    for nested in children.values():
        _pin_level(nested)


def _spans(one: _List) -> Iterator[tuple[PinnedRecord, list[range]]]:
    outline, anchors = one.outline, sorted({record.anchor for record in one.records})
    for record in one.records:
        if len(anchors) == 1:
            yield record, one.spans
            continue
        at = bisect_left(anchors, record.anchor)
        previous, following = anchors[at - 1] if at else -1, anchors[at + 1] if at + 1 < len(anchors) else 1 << 60
        own = record.anchor
        while outline.parents[own] > previous and outline.ends[outline.parents[own]] <= following:
            own = outline.parents[own]
        yield record, [range(own, outline.ends[own]), range(own, following), range(previous + 1, own)]


def prominence(outline: Outline, occurrence: Occurrence) -> int:
    """How likely it is that a reader took the value from this occurrence: a visible, whole text scores highest."""
    if occurrence.attribute or outline.tags[outline.parents[occurrence.first]] == "option":
        return 2 * occurrence.whole
    return (3 if outline.veils[occurrence.first] < 0 else 1) + 2 * occurrence.whole


def _path(outline: Outline, occurrence: Occurrence) -> Hashable:
    return outline.paths[occurrence.first], occurrence.attribute, occurrence.whole


def _anchor_keys(lists: list[_List]) -> list[tuple[SlotPath, Hashable]]:
    """The (slot, path) pairs that could give anchors, first those that have just one occurrence in each record."""
    worth: dict[tuple[SlotPath, Hashable], float] = defaultdict(float)
    for one in lists:
        for record in one.records:
            for slot, label in _first_labels(record).items():
                by_path = defaultdict(list)
                for occurrence in one.occurrences(label)[:_OCCURRENCES]:
                    by_path[_path(one.outline, occurrence)].append(occurrence)
                for path, some in by_path.items():
                    worth[slot, path] += (0.5 + 0.5 / len(some)) * (1 + prominence(one.outline, some[0]) / 20)
    return sorted(worth, key=lambda key: -worth[key])


def _first_labels(record: PinnedRecord) -> dict[SlotPath, PinnedLabel]:
    return dict(reversed(list(record.walk())))


def _pin_lists(lists: list[_List], key: tuple[SlotPath, Hashable]) -> float:
    """Anchors the records by `key` and pins their values. Returns how well the values then agree."""
    options: dict[str, list[_Undecided]] = defaultdict(list)
    for one in lists:
        _anchor(one, *key)
        anchors = sorted(record.anchor for record in one.records)
        for record in one.records:
            earlier = set(takewhile(key[0][0].__ne__, record.labels))
            for slot, labels in record.labels.items():
                for label in labels:
                    positions = defaultdict(list)
                    for occurrence in _nearby(one.occurrences(label), record.anchor, anchors):
                        positions[_position(one.outline, occurrence, record.anchor, anchors)].append(occurrence)
                    options[slot].append(_Undecided(one.outline, record.anchor, label, positions, slot in earlier))
    return _choose(options)


def _anchor(one: _List, slot: SlotPath, path: Hashable) -> None:
    """Chooses each record's anchor. Records are taken to be in the page's order wherever their values allow it."""
    previous, taken = -1, set()
    for record in one.records:
        labels = _first_labels(record)
        label = labels.get(slot) or min(labels.values(), key=lambda label: len(label.occurrences))
        occurrences = one.occurrences(label)
        at = bisect_left(occurrences, (previous + 1,))
        later = occurrences[at : at + _OCCURRENCES]
        occurrence = next((p for p in later if _path(one.outline, p) == path and p.first not in taken), None) or max(
            [*later[:20], *occurrences[:20]],
            key=lambda p: (p.first not in taken, _path(one.outline, p) == path, prominence(one.outline, p)),
        )
        record.anchor = previous = occurrence.first
        taken.add(occurrence.first)


def _nearby(occurrences: list[Occurrence], anchor: int, anchors: list[int]) -> list[Occurrence]:
    """The two nearest occurrences on each side of an anchor, and further ones up to two records away."""
    at, mine = bisect_left(occurrences, (anchor,)), bisect_left(anchors, anchor)
    low, high = anchors[mine - 2] if mine > 1 else 0, anchors[mine + 2] if mine + 2 < len(anchors) else inf
    sides = occurrences[at : at + _NEARBY], occurrences[max(at - _NEARBY, 0) : at][::-1]
    return [one for side in sides for rank, one in enumerate(side) if rank < 2 or low <= one.first < high]


def _position(outline: Outline, occurrence: Occurrence, anchor: int, anchors: list[int]) -> _Position:
    node, meeting = occurrence.first, outline.meeting(anchor, occurrence.first)
    mine, theirs = bisect_left(anchors, anchor), bisect_left(anchors, node)
    nearness = max(outline.depths[outline.meeting(other, node)] for other in anchors[max(theirs - 1, 0) : theirs + 1])
    between = bisect_left(anchors, node + 1) - 1 - mine if node >= anchor else mine - theirs
    is_neighbours = nearness > outline.depths[meeting] and len(anchors) > 1
    distance = 2 if between else int(is_neighbours or _is_in_other_record(outline, anchor, node, meeting))
    column = outline.ranks[outline.above(node, outline.depths[meeting] + 1)] if outline.tags[meeting] == "tr" else 0
    row = outline.meeting(anchors[0], anchors[-1])
    if outline.tags[meeting] in ("table", "tbody") and outline.tags[row] == "tr":  # the records are a table's columns
        cells = [outline.above(one, outline.depths[row] + 1) for one in (anchor, node)]
        to_the_right = {outline.children(outline.parents[cell])[::-1].index(cell) for cell in cells}
        distance = 0 if len(to_the_right) == 1 else 2
    climb = outline.depths[anchor] - outline.depths[meeting]
    return _Position(_path(outline, occurrence), climb, distance, node < anchor, column)


def _is_in_other_record(outline: Outline, anchor: int, node: int, meeting: int) -> bool:
    """Whether the node lies in a block like the anchor's, and so in a record that has no labels."""
    ours, theirs = (outline.above(one, outline.depths[meeting] + 1) for one in (anchor, node))
    is_like = ours != theirs and outline.tags[ours] == outline.tags[theirs] and outline.tags[ours] in _RECORD_TAGS
    return is_like and outline.paths[anchor] in outline.paths[theirs : min(outline.ends[theirs], theirs + _OCCURRENCES)]


def _pin_single_records(lists: list[_List]) -> None:
    """Pins pages with one record. Occurrences are ranked over all pages, so that each takes, say, its heading."""
    labelled: dict[str, list[tuple[_List, int, PinnedLabel]]] = defaultdict(list)
    for one in lists:
        for record in one.records:
            outline, labels = one.outline, [label for _, label in record.walk()]
            surest = min(labels, key=lambda label: sum(prominence(outline, at) > 2 for at in label.occurrences) or 9)
            record.anchor = max(one.occurrences(surest), key=lambda occurrence: prominence(outline, occurrence)).first
            if row := _row_with_all(one, surest, labels):
                one.spans, record.anchor = [row], within(surest.occurrences, row)[0].first
            for slot, labels in record.labels.items():
                labelled[slot] += [(one, record.anchor, label) for label in labels]
    taken: set[tuple[Outline, Occurrence]] = set()
    for entries in labelled.values():
        worth: dict[Hashable, float] = defaultdict(float)
        contexts = []
        for one, anchor, label in entries:
            outline, own = one.outline, dict[Hashable, float]()
            occurrences = {at: _contexts(outline, at) for at in one.occurrences(label)[:_OCCURRENCES]}
            for occurrence, keys in occurrences.items():
                climb = outline.depths[anchor] - outline.depths[outline.meeting(anchor, occurrence.first)]
                merit = 1 + prominence(outline, occurrence) - climb / 20 - ((outline, occurrence) in taken)
                own.update({key: max(merit, own.get(key, 0)) for key in keys})
            for key, merit in own.items():
                worth[key] += merit
            contexts.append(occurrences)
        for (one, anchor, label), occurrences in zip(entries, contexts, strict=True):
            merits = {}
            for at, keys in occurrences.items():
                nearness = one.outline.meeting(anchor, at.first), -abs(at.first - anchor)
                merits[at] = sum(worth[key] for key in keys), (one.outline, at) not in taken, nearness
            label.chosen = max(merits, key=merits.__getitem__)
            taken.add((one.outline, label.chosen))


def _contexts(outline: Outline, occurrence: Occurrence) -> tuple[Hashable, Hashable]:
    """An occurrence's contexts: the tags above it, and those with their classes."""
    nodes = (outline.up(occurrence.first, up) for up in (1, 2, 3, 4))
    path = _path(outline, occurrence)
    return path, (path, *(outline.nodes[node].attributes.get("class") for node in nodes))


def _row_with_all(one: _List, surest: PinnedLabel, labels: list[PinnedLabel]) -> range | None:
    """A row or list item with all the values, most of which occur nowhere else: a list of just one record."""
    outline = one.outline
    for occurrence in one.occurrences(surest)[:10] if len(labels) > 1 else ():
        row = outline.row_around(occurrence.first)
        span = range(row, outline.ends[row]) if row is not None else range(0)
        shown = [[other.first in span for other in label.occurrences if not other.attribute] for label in labels]
        if all(map(any, shown)) and 2 * sum(map(all, shown)) > len(labels):
            return span
    return None


def _choose(options: dict[str, list[_Undecided]]) -> float:
    """Gives each label the position that most labels of its slot share. Returns the sum of those shares."""
    agreement, taken = 0.0, set()
    for labels in options.values():
        votes = Counter(position for one in labels for position in one.positions)
        for outline, anchor, label, positions, listed_before in labels:
            worth = {}
            for position, occurrences in positions.items():
                for occurrence in occurrences:
                    share = votes[position] / len(labels) * (1, 0.6, 0.4)[position.distance]
                    reuse = (id(outline), occurrence) in taken and not position.distance
                    gap = min(abs(occurrence.first - anchor), 100) / 5000 + (position.before != listed_before) / 500
                    merit = share + prominence(outline, occurrence) / 8
                    worth[occurrence] = merit - position.climb / 100 - reuse / 10 - gap
            label.chosen = max(worth, key=worth.__getitem__)
            taken.add((id(outline), label.chosen))
            agreement += worth[label.chosen]
    return agreement
