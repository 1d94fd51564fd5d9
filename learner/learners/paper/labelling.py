"""The paper's annotation, which gives each node one slot, from what a user has labelled.

A value's node is the element that it fills, or its text node where the slot's other values share their elements with
more text. A value that is part of a node's text, or an attribute, has no node: the paper cannot express it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from statistics import fmean, mode
from typing import Literal

from learner.dataset.annotation import Annotation, Dataset
from learner.dataset.occurrences import Occurrence, occurrence_at
from learner.dataset.ontology import RecordClass
from learner.dataset.page.document import Page
from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.page.text import TEXT, reader_text, squeezed
from learner.dataset.pinning import PinnedLabel, PinnedRecord, as_found, pin, prominence
from learner.dataset.record import SlotPath, path_name
from learner.learners.paper.heartbeat import with_pulse
from learner.progress import Monitor
from learner.rules.paper.assembly import Field, RecordLevel
from learner.utilities.characters import shortened


@dataclass(eq=False)
class PageNodeLabels:
    """A page's part of the annotation. A node that is not mentioned is of the null slot."""

    document: Page
    annotation: Annotation
    outline: Outline
    slots: dict[int, str] = field(default_factory=dict)
    unknown: set[int] = field(default_factory=set)
    """Nodes that may well have a slot, though no label says so. They are left out of the training set."""
    rejected: set[int] = field(default_factory=set)


Siblings = tuple[PageNodeLabels, list[PinnedRecord]]
"""The records of a page, or of one slot of one record."""


class NodeLabels:
    """The slot of each node of the example pages, and how those nodes group into records."""

    def __init__(self, dataset: Dataset, monitor: Monitor) -> None:
        self.pages = [PageNodeLabels(page, labels, outline_of(page)) for page, labels in as_found(dataset.labelled)]
        self._monitor = monitor
        self._nodes: dict[PinnedLabel, int] = {}
        self._labels: dict[SlotPath, str] = {}
        self._names: set[str] = set()
        pulse = partial(monitor.progress, 0, "Finding the labelled nodes")
        pages = list(zip(self.pages, with_pulse(partial(pin, dataset.labelled), pulse), strict=True))
        by_slot = defaultdict(list)
        for page, records in pages:
            for record in records:
                for path, label in record.walk():
                    by_slot[path].append((page, label))
        for path, labels in by_slot.items():
            pulse()
            if len(path) == 1 and all(len(records) <= 1 and one.annotation.complete for one, records in pages):
                _prefer_whole_nodes(labels)
            self._assign_nodes(path, labels)
        unsure = not any(page.annotation.complete and records for page, records in pages)
        self.records = self._level((), dataset.ontology.root, pages, several=unsure or None)
        for page, records in pages:
            self._mark_unknown_and_rejected(page, records)

    def _new_label(self, name: str) -> str:
        while name in self._names:
            name += "'"
        self._names.add(name)
        return name

    def _assign_nodes(self, path: SlotPath, labels: list[tuple[PageNodeLabels, PinnedLabel]]) -> None:
        choices = {label: _nodes_at(page.outline, label.chosen) for page, label in labels}
        bare = any(len(found := choices[label]) == 1 and s.outline.tags[found[0]] == TEXT for s, label in labels)
        for page, label in labels:
            free = [node for node in choices[label] if page.slots.get(node) is None]
            choices[label] = free if bare else free[::-1]
        lost = [(page, label) for page, label in labels if not choices[label]]
        if lost:
            self._warn(path, lost, len(labels))
        if 2 * len(lost) >= len(labels):
            self._monitor.leave_out(path)
            return
        name = self._labels[path] = self._new_label(path_name(path))
        for page, label in labels:
            if choices[label]:
                self._nodes[label] = choices[label][0]
                page.slots[choices[label][0]] = name

    def _warn(self, path: SlotPath, lost: list[tuple[PageNodeLabels, PinnedLabel]], total: int) -> None:
        page, label = lost[0]
        if label.chosen.attribute:
            cause = "is in an attribute"
        elif _nodes_at(page.outline, label.chosen):
            cause = "is on a node that has another slot"
        else:
            cause = "is only a part of a node's text"
        text = shortened(label.value.text)
        left_out = "the slot" if 2 * len(lost) >= total else f"{len(lost)} of the slot's {total} values"
        self._monitor.warn(
            f"{page.document.name}: {path_name(path)}: {text!r} {cause}; roller-paper gives slots to whole nodes, one "
            f"each, so it leaves out {left_out}. The learner roller has no such limit"
        )

    def _held(self, record: PinnedRecord) -> Iterator[tuple[str, int]]:
        """The nodes of a record's values, each with the record's slot that it belongs to."""
        return ((path[0], self._nodes[label]) for path, label in record.walk() if label in self._nodes)

    def _level(self, path: SlotPath, kind: RecordClass, lists: list[Siblings], *, several: bool | None) -> RecordLevel:
        """How one class of records is assembled. `several` is whether they form lists; None asks the examples."""
        lists = [(page, [record for record in records if any(self._held(record))]) for page, records in lists]
        held = {record: (page, dict.fromkeys(self._held(record))) for page, records in lists for record in records}
        uses = Counter((page, *one) for page, some in held.values() for one in some)
        shared = {name for (_, name, _), count in uses.items() if count > 1}
        if shared == {name for _, name, _ in uses}:
            shared = set()
        own = {one: sorted((node, name) for name, node in self._held(one) if name not in shared) for one in held}
        grouping: Literal["one", "node", "run"] = "one"
        label = None
        if several or (several is None and any(len(records) > 1 for _, records in lists)):
            nodes = _record_nodes(lists, own) if any(len(records) > 1 for _, records in lists) else None
            grouping = "node" if nodes else "run"
            if nodes:
                label = self._new_label(path_name((*path, "Record")))
                for page, node in nodes:
                    page.slots[node] = label
        fields = []
        for name in _page_order(list(own.values()), [name for _, name, _ in uses]):
            slot = kind.slot(name)
            assert slot is not None  # training has checked the examples against the ontology
            opens = any(nodes[0][1] == name for nodes in own.values() if nodes)
            if slot.record:
                below = [(page, record.nested.get(name, [])) for page, records in lists for record in records]
                level = self._level((*path, name), slot.record, below, several=slot.many is not False)
                fields.append(Field(name, records=level, opens=opens))
            else:
                seen = any(len(record.labels.get(name, ())) > 1 for record in own) or None
                many = seen if slot.many is None else slot.many
                fields.append(Field(name, self._labels[*path, name], many=many, opens=opens, shared=name in shared))
        return RecordLevel(grouping, tuple(fields), label)

    def _mark_unknown_and_rejected(self, page: PageNodeLabels, records: list[PinnedRecord]) -> None:
        outline = page.outline
        if not page.annotation.complete:
            page.unknown = self._unlabelled_lookalikes(page, records)
        for rejection in page.annotation.rejected:
            if occurrence := occurrence_at(page.document, rejection.locator):
                page.rejected.update(_nodes_at(outline, occurrence))
        page.rejected -= page.slots.keys()
        page.unknown -= page.rejected | page.slots.keys()

    def _unlabelled_lookalikes(self, page: PageNodeLabels, records: list[PinnedRecord]) -> set[int]:
        """Nodes under the same tags as a slot's, except in a record that has its value for that slot."""
        outline, unknown = page.outline, set()
        paths_of = defaultdict(set)
        for other in self.pages:
            for node, label in other.slots.items():
                paths_of[label].add(other.outline.paths[node])
        absent = page.annotation.absent
        missing = {label for path, label in self._labels.items() if any(path[: len(slot)] == slot for slot in absent)}
        many = {part.label for _, part in self.records.walk() if isinstance(part, Field) and part.many}
        settled: dict[str, set[int]] = defaultdict(set)
        for record in records:
            if nodes := [node for _, node in self._held(record)]:
                top = outline.meeting(min(nodes), max(nodes))
                if self.records.grouping == "one":
                    top = 0
                elif self.records.grouping == "run" and len(records) > 1:
                    top = -1
                extent = range(top, outline.ends[top]) if top >= 0 else range(min(nodes), max(nodes))
                for name in record.labels:
                    if (label := self._labels.get((name,), "")) not in many:
                        settled[label].update(extent)
        for label, paths in paths_of.items():
            if label not in missing:
                unknown |= {node for node, path in enumerate(outline.paths) if path in paths} - settled[label]
        return unknown


def _nodes_at(outline: Outline, occurrence: Occurrence) -> list[int]:
    """The nodes whose whole text is the occurrence: the lowest and, if that is a text node, its element."""
    if occurrence.attribute or not occurrence.whole:
        return []
    lowest = outline.meeting(occurrence.first, occurrence.last)
    nodes = [lowest, outline.parents[lowest]] if outline.tags[lowest] == TEXT else [lowest]
    return [node for node in nodes if squeezed(reader_text(outline.nodes[node])) == occurrence.text]


def _prefer_whole_nodes(labels: list[tuple[PageNodeLabels, PinnedLabel]]) -> None:
    """Moves each label to an occurrence that is a whole node. On a page with one record, any occurrence will do."""
    whole = {label: [one for one in label.occurrences if _nodes_at(page.outline, one)] for page, label in labels}
    votes = Counter(path for page, label in labels for path in {page.outline.paths[one.first] for one in whole[label]})
    for page, label in labels:
        if whole[label] and label.chosen not in whole[label]:
            worth = {one: (votes[page.outline.paths[one.first]], prominence(page.outline, one)) for one in whole[label]}
            label.chosen = max(worth, key=worth.__getitem__)


def _page_order(records: list[list[tuple[int, str]]], names: list[str]) -> list[str]:
    positions = defaultdict(list)
    for held in records:
        order = list(dict.fromkeys(name for _, name in held))
        for at, name in enumerate(order):
            positions[name].append((at + 0.5) / len(order))
    return sorted(dict.fromkeys(names), key=lambda name: fmean(positions[name] or [0]))


def _record_nodes(
    lists: list[Siblings], own: dict[PinnedRecord, list[tuple[int, str]]]
) -> list[tuple[PageNodeLabels, int]] | None:
    """Each record's lowest common ancestor, or None if some record has none to itself.

    A record that lacks a value has a lower ancestor than the others, and gets the one at their depth.
    """
    spans = ((page, own[record]) for page, records in lists for record in records if own[record])
    lowest = [(page, page.outline.meeting(nodes[0][0], nodes[-1][0])) for page, nodes in spans]
    depths = [page.outline.depths[node] for page, node in lowest if node not in page.slots]
    if not depths:
        return None
    for depth in (mode(depths), max(page.outline.depths[node] for page, node in lowest)):
        nodes = [(page, page.outline.above(node, depth)) for page, node in lowest]
        ordered = sorted(nodes, key=lambda pair: (id(pair[0]), pair[1]))
        overlap = any(s is t and s.outline.holds(a, b) for (s, a), (t, b) in pairwise(ordered))
        if not overlap and not any(node in page.slots for page, node in nodes):
            return nodes
    return None
