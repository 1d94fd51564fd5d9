"""Decides which occurrence of a value is the one that its label means.

A value may stand in many places: a heading and a breadcrumb, or "2" in every other row. In a list, each record is first
anchored by its most telling slot. Every other value then goes to the place that lies the same way from its anchor as
most values of its slot do. On pages with one record, it goes to the place that most pages agree on.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.occurrences import Occurrence, locator_of, occurrences_of
from learner.dataset.page.document import Page
from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.record import Record, SlotPath, Value, walk

_SAMPLE = 25
"""Records of a list on which the possible anchors are tried."""
_OCCURRENCES = 200
_RECORD_TAGS = ("tr", "li", "div", "article", "section", "table")
_NEARBY = 12
"""Occurrences on each side of an anchor that are considered."""


@dataclass(eq=False)
class PinnedLabel:
    value: Value
    occurrences: list[Occurrence]
    chosen: Occurrence
    guessed: bool = False
    """Whether a learner added it, for a node like a labelled one. Its place then spans all of that node's text."""


@dataclass(eq=False)
class PinnedRecord:
    """A labelled record, less the values that are not on its page."""

    labels: dict[str, list[PinnedLabel]]
    nested: dict[str, list["PinnedRecord"]]
    anchor: int = -1
    """A node that is this record's and no other's."""
    lost: frozenset[str] = frozenset()
    """The slots of which a value was not found, so that nothing is known about their other places."""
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
    zones: list[range] = field(default_factory=list)
    """Where to look for their values, the likeliest stretch first."""

    def occurrences(self, label: PinnedLabel) -> list[Occurrence]:
        return next(filter(None, (within(label.occurrences, zone) for zone in self.zones)), label.occurrences)


class _Way(NamedTuple):
    """How a place lies from its record's anchor."""

    path: Hashable
    climb: int
    """Levels up from the anchor to their common ancestor."""
    distance: int = 0
    """1 if it is in a neighbouring record's element, 2 if other records stand between them."""
    before: bool = False
    column: int = 0


class _Open(NamedTuple):
    """A label whose place is still to be chosen."""

    outline: Outline
    anchor: int
    label: PinnedLabel
    ways: dict[_Way, list[Occurrence]]
    listed_before: bool
    """Whether the record names its slot before the anchor's. People mostly name slots in the page's order."""


def within(occurrences: list[Occurrence], zone: range) -> list[Occurrence]:
    return occurrences[bisect_left(occurrences, (zone.start,)) : bisect_left(occurrences, (zone.stop,))]


def pin(labelled: Sequence[tuple[Page, Annotation]]) -> list[list[PinnedRecord]]:
    """Each page's records, with a place chosen for every value."""
    lists = [_List(outline_of(page), _found(page, annotation.records)) for page, annotation in labelled]
    _pin_level(lists)
    return [one.records for one in lists]


def as_found(labelled: Sequence[tuple[Page, Annotation]]) -> list[tuple[Page, Annotation]]:
    """A page does not count as complete if a value is not found on it, since a mistyped one may stand anywhere."""
    return [
        (
            page,
            replace(one, complete=one.complete and all(occurrences_of(page, value) for _, value in walk(one.records))),
        )
        for page, one in labelled
    ]


def pinned(dataset: Dataset) -> Dataset:
    """The dataset with a locator on every value, and without the values that are not on their page."""

    def record_of(page: Page, record: PinnedRecord) -> Record:
        return Record(
            {
                slot: [replace(label.value, locator=locator_of(page, label.chosen)) for label in labels]
                for slot, labels in record.labels.items()
            },
            {slot: [record_of(page, one) for one in records] for slot, records in record.nested.items()},
        )

    examples = [
        Example(page, replace(annotation, records=tuple(record_of(page, record) for record in records)))
        for (page, annotation), records in zip(dataset.labelled, pin(dataset.labelled), strict=True)
    ]
    return Dataset((*examples, *map(Example, dataset.unlabelled)), dataset.ontology)


def _found(page: Page, records: Iterable[Record]) -> list[PinnedRecord]:
    found = []
    for record in records:
        labels = {
            slot: [
                PinnedLabel(value, occurrences, occurrences[0])
                for value in values
                if (occurrences := occurrences_of(page, value))
            ]
            for slot, values in record.values.items()
        }
        nested = {slot: _found(page, children) for slot, children in record.nested.items()}
        one = PinnedRecord({s: ls for s, ls in labels.items() if ls}, {s: rs for s, rs in nested.items() if rs})
        lost = [slot for slot, values in record.values.items() if len(labels[slot]) < len(values)]
        one.lost = frozenset(lost + [slot for slot, some in record.nested.items() if len(nested[slot]) < len(some)])
        if one.labels or one.nested:
            found.append(one)
    return found


def _pin_level(lists: list[_List]) -> None:
    if any(len(one.records) > 1 for one in lists):
        samples = [_List(one.outline, one.records[:_SAMPLE], one.zones) for one in lists]
        keys = _anchor_keys(samples)
        best = max(keys[:4], key=lambda key: _pin_lists(samples, key))
        _pin_lists(lists, best)
    else:
        _pin_single_records(lists)
    children = defaultdict(list)
    for one in lists:
        for record, zones in _zones(one):
            for slot, records in record.nested.items():
                children[slot].append(_List(one.outline, records, zones))
    for nested in children.values():
        _pin_level(nested)


def _zones(one: _List) -> Iterator[tuple[PinnedRecord, list[range]]]:
    outline, anchors = one.outline, sorted({record.anchor for record in one.records})
    for record in one.records:
        if len(anchors) == 1:
            yield record, one.zones
            continue
        at = bisect_left(anchors, record.anchor)
        previous, following = anchors[at - 1] if at else -1, anchors[at + 1] if at + 1 < len(anchors) else 1 << 60
        own = record.anchor
        while outline.parents[own] > previous and outline.ends[outline.parents[own]] <= following:
            own = outline.parents[own]
        yield record, [range(own, outline.ends[own]), range(own, following), range(previous + 1, own)]


def prominence(outline: Outline, occurrence: Occurrence) -> int:
    """How much a place looks like where a reader would have taken the value from."""
    if occurrence.attribute:
        return 2 * occurrence.whole
    if outline.tags[outline.parents[occurrence.first]] == "option":
        return 2 * occurrence.whole
    return (3 if outline.veils[occurrence.first] < 0 else 1) + 2 * occurrence.whole


def _path(outline: Outline, occurrence: Occurrence) -> Hashable:
    return outline.paths[occurrence.first], occurrence.attribute, occurrence.whole


def _anchor_keys(lists: list[_List]) -> list[tuple[SlotPath, Hashable]]:
    """(slot, path) pairs, first those that lead to one place for each record and to a different place for each."""
    worth: dict[tuple[SlotPath, Hashable], float] = defaultdict(float)
    for one in lists:
        for record in one.records:
            for slot, label in _first_labels(record).items():
                by_path = defaultdict(list)
                for occurrence in one.occurrences(label)[:_OCCURRENCES]:
                    by_path[_path(one.outline, occurrence)].append(occurrence)
                for path, occurrences in by_path.items():
                    worth[slot, path] += (0.5 + 0.5 / len(occurrences)) * (
                        1 + prominence(one.outline, occurrences[0]) / 20
                    )
    return sorted(worth, key=lambda key: -worth[key])


def _first_labels(record: PinnedRecord) -> dict[SlotPath, PinnedLabel]:
    return dict(reversed(list(record.walk())))


def _pin_lists(lists: list[_List], key: tuple[SlotPath, Hashable]) -> float:
    """Anchors the records by `key` and places their values. Returns how well the values then agree."""
    options: dict[str, list[_Open]] = defaultdict(list)
    for one in lists:
        _anchor(one, *key)
        anchors = sorted(record.anchor for record in one.records)
        for record in one.records:
            earlier = set(takewhile(key[0][0].__ne__, record.labels))
            for slot, labels in record.labels.items():
                for label in labels:
                    ways = _ways(one.outline, one.occurrences(label), record.anchor, anchors)
                    options[slot].append(_Open(one.outline, record.anchor, label, ways, slot in earlier))
    return _choose(options)


def _anchor(one: _List, slot: SlotPath, path: Hashable) -> None:
    """Records are taken to be listed in the page's order wherever their values allow it."""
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


def _ways(
    outline: Outline, occurrences: list[Occurrence], anchor: int, anchors: list[int]
) -> dict[_Way, list[Occurrence]]:
    """The places near an anchor, by how each lies from it."""
    at, mine = bisect_left(occurrences, (anchor,)), bisect_left(anchors, anchor)
    ways: dict[_Way, list[Occurrence]] = defaultdict(list)
    low, high = (
        anchors[max(mine - 2, 0)] * (mine > 1),
        anchors[mine + 2] if mine + 2 < len(anchors) else len(outline.nodes),
    )
    sides = occurrences[at : at + _NEARBY], occurrences[max(at - _NEARBY, 0) : at][::-1]
    for occurrence in (
        occurrence for side in sides for n, occurrence in enumerate(side) if n < 2 or low <= occurrence.first < high
    ):
        meeting = outline.meeting(anchor, occurrence.first)
        theirs = bisect_left(anchors, occurrence.first)
        others = anchors[max(theirs - 1, 0) : theirs + 1]
        nearness = max(outline.depths[outline.meeting(other, occurrence.first)] for other in others)
        between = bisect_left(anchors, occurrence.first + 1) - 1 - mine if occurrence.first >= anchor else mine - theirs
        if nearness > outline.depths[meeting] and between == 0 and len(anchors) > 1:
            distance = 1
        else:
            distance = 2 if between else int(_is_in_a_twin(outline, anchor, occurrence.first, meeting))
        column = outline.ranks[outline.above(occurrence.first, outline.depths[meeting] + 1)] * (
            outline.tags[meeting] == "tr"
        )
        if outline.tags[meeting] in ("table", "tbody") and _side_by_side(outline, anchors):
            depth = outline.depths[outline.meeting(anchors[0], anchors[-1])] + 1
            cells = [outline.above(node, depth) for node in (anchor, occurrence.first)]
            to_the_right = {outline.children(outline.parents[cell])[::-1].index(cell) for cell in cells}
            distance = 0 if len(to_the_right) == 1 else 2
        climb = outline.depths[anchor] - outline.depths[meeting]
        ways[_Way(_path(outline, occurrence), climb, distance, occurrence.first < anchor, column)].append(occurrence)
    return ways


def _is_in_a_twin(outline: Outline, anchor: int, node: int, meeting: int) -> bool:
    """Whether the node lies in a block like the anchor's, and so in a record that has no labels."""
    ours, theirs = (outline.above(one, outline.depths[meeting] + 1) for one in (anchor, node))
    is_like = ours != theirs and outline.tags[ours] == outline.tags[theirs] and outline.tags[ours] in _RECORD_TAGS
    return is_like and outline.paths[anchor] in outline.paths[theirs : min(outline.ends[theirs], theirs + _OCCURRENCES)]


def _side_by_side(outline: Outline, anchors: list[int]) -> bool:
    """Whether the records are the columns of a table."""
    return outline.tags[outline.meeting(anchors[0], anchors[-1])] == "tr"


def _pin_single_records(lists: list[_List]) -> None:
    """Each slot's places are ranked over all the pages, so that every page takes the same heading or breadcrumb."""
    labelled: dict[str, list[tuple[_List, int, PinnedLabel]]] = defaultdict(list)
    for one in lists:
        for record in one.records:
            outline, labels = one.outline, [label for _, label in record.walk()]
            surest = min(
                labels,
                key=lambda label: sum(prominence(outline, occurrence) > 2 for occurrence in label.occurrences) or 9,
            )
            record.anchor = max(one.occurrences(surest), key=lambda occurrence: prominence(outline, occurrence)).first
            if row := _row_with_all(one, surest, labels):
                one.zones, record.anchor = [row], within(surest.occurrences, row)[0].first
            for slot, labels in record.labels.items():
                labelled[slot] += [(one, record.anchor, label) for label in labels]
    taken: set[tuple[Outline, Occurrence]] = set()
    for entries in labelled.values():
        worth: dict[Hashable, float] = defaultdict(float)
        settings = []
        for one, anchor, label in entries:
            outline, own = one.outline, dict[Hashable, float]()
            occurrences = {
                occurrence: _settings(outline, occurrence) for occurrence in one.occurrences(label)[:_OCCURRENCES]
            }
            for occurrence, keys in occurrences.items():
                climb = outline.depths[anchor] - outline.depths[outline.meeting(anchor, occurrence.first)]
                merit = 1 + prominence(outline, occurrence) - climb / 20 - ((outline, occurrence) in taken)
                own.update({key: max(merit, own.get(key, 0)) for key in keys})
            for key, merit in own.items():
                worth[key] += merit
            settings.append(occurrences)
        for (one, anchor, label), occurrences in zip(entries, settings, strict=True):
            outline = one.outline
            merits = {
                occurrence: (
                    sum(worth[key] for key in keys),
                    (outline, occurrence) not in taken,
                    outline.meeting(anchor, occurrence.first),
                    -abs(occurrence.first - anchor),
                )
                for occurrence, keys in occurrences.items()
            }
            label.chosen = max(merits, key=merits.__getitem__)
            taken.add((one.outline, label.chosen))


def _settings(outline: Outline, occurrence: Occurrence) -> tuple[Hashable, Hashable]:
    """Where a place stands: by the tags above it, and by their classes too."""
    nodes = (outline.above(occurrence.first, max(outline.depths[occurrence.first] - up, 0)) for up in (1, 2, 3, 4))
    path = _path(outline, occurrence)
    return path, (path, *(outline.nodes[node].attributes.get("class") for node in nodes))


def _row_with_all(one: _List, surest: PinnedLabel, labels: list[PinnedLabel]) -> range | None:
    """A row or an item with all the values, most of which stand nowhere else: a list that has just one record."""
    outline = one.outline
    for occurrence in one.occurrences(surest)[:10] if len(labels) > 1 else ():
        row = outline.row_around(occurrence.first)
        span = range(row, outline.ends[row]) if row is not None else range(0)
        shown = [[other.first in span for other in label.occurrences if not other.attribute] for label in labels]
        if all(map(any, shown)) and 2 * sum(map(all, shown)) > len(labels):
            return span
    return None


def _choose(options: dict[str, list[_Open]]) -> float:
    """Gives each label the way that most labels of its slot share. Returns the sum of those shares."""
    agreement, taken = 0.0, set()
    for labels in options.values():
        votes = Counter(way for one in labels for way in one.ways)
        for outline, anchor, label, ways, listed_before in labels:
            worth = {}
            for way, occurrences in ways.items():
                for occurrence in occurrences:
                    share = votes[way] / len(labels) * (1, 0.6, 0.4)[way.distance]
                    reuse = (id(outline), occurrence) in taken and not way.distance
                    gap = min(abs(occurrence.first - anchor), 100) / 5000 + (way.before != listed_before) / 500
                    worth[occurrence] = share + prominence(outline, occurrence) / 8 - way.climb / 100 - reuse / 10 - gap
            label.chosen = max(worth, key=worth.__getitem__)
            taken.add((id(outline), label.chosen))
            agreement += worth[label.chosen]
    return agreement
