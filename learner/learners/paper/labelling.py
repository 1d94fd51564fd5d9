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
from learner.learners.paper.heartbeat import patiently
from learner.progress import Monitor
from learner.rules.paper.assembly import Field, RecordLevel


@dataclass(eq=False)
class PageNodeLabels:
    """A page's part of the annotation. A node that is not mentioned is of the null slot."""

    page: Page
    annotation: Annotation
    outline: Outline
    slots: dict[int, str] = field(default_factory=dict)
    unknown: set[int] = field(default_factory=set)
    """Nodes that may well have a slot, though no label says so. They are left out of the training set."""
    rejected: set[int] = field(default_factory=set)


Siblings = tuple[PageNodeLabels, list[PinnedRecord]]
"""The records of a page, or of one slot of one record."""


class NodeLabels:
    def __init__(self, dataset: Dataset, monitor: Monitor) -> None:
        self.sheets = [
            PageNodeLabels(page, annotation, outline_of(page)) for page, annotation in as_found(dataset.labelled)
        ]
        self._monitor = monitor
        self._nodes: dict[PinnedLabel, int] = {}
        self._labels: dict[SlotPath, str] = {}
        self._names: set[str] = set()
        pulse = partial(monitor.progress, 0, "Finding the labelled nodes")
        pages = list(zip(self.sheets, patiently(partial(pin, dataset.labelled), pulse), strict=True))
        by_slot = defaultdict(list)
        for sheet, records in pages:
            for record in records:
                for path, label in record.walk():
                    by_slot[path].append((sheet, label))
        for path, labels in by_slot.items():
            pulse()
            if len(path) == 1 and all(len(records) <= 1 and one.annotation.complete for one, records in pages):
                _prefer_whole_nodes(labels)
            self._place(path, labels)
        unsure = not any(sheet.annotation.complete and records for sheet, records in pages)
        self.records = self._level((), dataset.ontology.root, pages, several=unsure or None)
        for sheet, records in pages:
            self._doubt(sheet, records)

    def _new_label(self, name: str) -> str:
        while name in self._names:
            name += "'"
        self._names.add(name)
        return name

    def _place(self, path: SlotPath, labels: list[tuple[PageNodeLabels, PinnedLabel]]) -> None:
        choices = {label: _nodes_at(sheet.outline, label.chosen) for sheet, label in labels}
        bare = any(len(found := choices[label]) == 1 and s.outline.tags[found[0]] == TEXT for s, label in labels)
        for sheet, label in labels:
            free = [node for node in choices[label] if sheet.slots.get(node) is None]
            choices[label] = free if bare else free[::-1]
        lost = [(sheet, label) for sheet, label in labels if not choices[label]]
        if lost:
            self._warn(path, lost, len(labels))
        if 2 * len(lost) >= len(labels):
            self._monitor.leave_out(path)
            return
        name = self._labels[path] = self._new_label(path_name(path))
        for sheet, label in labels:
            if choices[label]:
                self._nodes[label] = choices[label][0]
                sheet.slots[choices[label][0]] = name

    def _warn(self, path: SlotPath, lost: list[tuple[PageNodeLabels, PinnedLabel]], total: int) -> None:
        sheet, label = lost[0]
        if label.chosen.attribute:
            cause = "is in an attribute"
        elif _nodes_at(sheet.outline, label.chosen):
            cause = "is on a node that has another slot"
        else:
            cause = "is only a part of a node's text"
        text = label.value.text if len(label.value.text) <= 60 else label.value.text[:59] + "…"
        left_out = "the slot" if 2 * len(lost) >= total else f"{len(lost)} of the slot's {total} values"
        self._monitor.warn(
            f"{sheet.page.name}: {path_name(path)}: {text!r} {cause}; roller-paper gives slots to whole nodes, one "
            f"each, so it leaves out {left_out}. The learner roller has no such limit"
        )

    def _held(self, record: PinnedRecord) -> Iterator[tuple[str, int]]:
        """The nodes of a record's values, each with the slot of this record that it belongs to."""
        return ((path[0], self._nodes[label]) for path, label in record.walk() if label in self._nodes)

    def _level(self, path: SlotPath, kind: RecordClass, lists: list[Siblings], *, several: bool | None) -> RecordLevel:
        """`several` is whether there may be several records side by side; None leaves that to the examples."""
        lists = [(sheet, [record for record in records if any(self._held(record))]) for sheet, records in lists]
        uses = Counter(
            (s, *held) for s, records in lists for record in records for held in dict.fromkeys(self._held(record))
        )
        shared = {name for (_, name, _), count in uses.items() if count > 1}
        if shared == {name for _, name, _ in uses}:
            shared = set()
        own = {
            record: sorted((node, name) for name, node in self._held(record) if name not in shared)
            for _, records in lists
            for record in records
        }
        grouping: Literal["one", "node", "run"] = "one"
        label = None
        if several or (several is None and any(len(records) > 1 for _, records in lists)):
            nodes = _record_nodes(lists, own) if any(len(records) > 1 for _, records in lists) else None
            grouping = "node" if nodes else "run"
            if nodes:
                label = self._new_label(path_name((*path, "Record")))
                for sheet, node in nodes:
                    sheet.slots[node] = label
        fields = []
        for name in _page_order(list(own.values()), [name for _, name, _ in uses]):
            slot = kind.slot(name)
            assert slot is not None  # training has checked the examples against the ontology
            opens = any(held[0][1] == name for held in own.values() if held)
            if slot.record:
                below = [(sheet, record.nested.get(name, [])) for sheet, records in lists for record in records]
                level = self._level((*path, name), slot.record, below, several=slot.many is not False)
                fields.append(Field(name, records=level, opens=opens))
            else:
                seen = any(len(record.labels.get(name, ())) > 1 for record in own) or None
                many = seen if slot.many is None else slot.many
                fields.append(Field(name, self._labels[*path, name], many=many, opens=opens, shared=name in shared))
        return RecordLevel(grouping, tuple(fields), label)

    def _doubt(self, sheet: PageNodeLabels, records: list[PinnedRecord]) -> None:
        outline = sheet.outline
        if not sheet.annotation.complete:
            sheet.unknown = self._unlabelled_lookalikes(sheet, records)
        for rejection in sheet.annotation.rejected:
            if occurrence := occurrence_at(sheet.page, rejection.locator):
                sheet.rejected.update(_nodes_at(outline, occurrence))
        sheet.rejected -= sheet.slots.keys()
        sheet.unknown -= sheet.rejected | sheet.slots.keys()

    def _unlabelled_lookalikes(self, sheet: PageNodeLabels, records: list[PinnedRecord]) -> set[int]:
        """Nodes under the same tags as a slot's, except in a record that has its value for that slot."""
        outline, unknown = sheet.outline, set()
        homes = defaultdict(set)
        for other in self.sheets:
            for node, label in other.slots.items():
                homes[label].add(other.outline.paths[node])
        absent = {
            label
            for path, label in self._labels.items()
            if any(path[: len(slot)] == slot for slot in sheet.annotation.absent)
        }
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
        for label, paths in homes.items():
            if label not in absent:
                unknown |= {node for node, path in enumerate(outline.paths) if path in paths} - settled[label]
        return unknown


def _nodes_at(outline: Outline, occurrence: Occurrence) -> list[int]:
    """The nodes whose whole text the place is: the lowest and, if that is a text node, its element."""
    if occurrence.attribute or not occurrence.whole:
        return []
    lowest = outline.meeting(occurrence.first, occurrence.last)
    nodes = [lowest, outline.parents[lowest]] if outline.tags[lowest] == TEXT else [lowest]
    return [node for node in nodes if squeezed(reader_text(outline.nodes[node])) == occurrence.text]


def _prefer_whole_nodes(labels: list[tuple[PageNodeLabels, PinnedLabel]]) -> None:
    """On a page with one record any occurrence of a value will do, so one that is a node replaces one that is not."""
    whole = {
        label: [occurrence for occurrence in label.occurrences if _nodes_at(sheet.outline, occurrence)]
        for sheet, label in labels
    }
    votes = Counter(
        path for s, label in labels for path in {s.outline.paths[occurrence.first] for occurrence in whole[label]}
    )
    for sheet, label in labels:
        if whole[label] and label.chosen not in whole[label]:
            worth = {p: (votes[sheet.outline.paths[p.first]], prominence(sheet.outline, p)) for p in whole[label]}
            label.chosen = max(worth, key=worth.__getitem__)


def _page_order(records: list[list[tuple[int, str]]], names: list[str]) -> list[str]:
    places = defaultdict(list)
    for held in records:
        order = list(dict.fromkeys(name for _, name in held))
        for at, name in enumerate(order):
            places[name].append((at + 0.5) / len(order))
    return sorted(dict.fromkeys(names), key=lambda name: fmean(places[name] or [0]))


def _record_nodes(
    lists: list[Siblings], own: dict[PinnedRecord, list[tuple[int, str]]]
) -> list[tuple[PageNodeLabels, int]] | None:
    """Each record's lowest common ancestor, or None if some record has none to itself.

    A record that lacks a value has a lower ancestor than the others, and gets the one at their depth.
    """
    lowest = [
        (sheet, record, sheet.outline.meeting(own[record][0][0], own[record][-1][0]))
        for sheet, records in lists
        for record in records
        if own[record]
    ]
    depths = [sheet.outline.depths[node] for sheet, _, node in lowest if node not in sheet.slots]
    if not depths:
        return None
    for depth in (mode(depths), max(sheet.outline.depths[node] for sheet, _, node in lowest)):
        nodes = [(sheet, sheet.outline.above(node, depth)) for sheet, _, node in lowest]
        ordered = sorted(nodes, key=lambda pair: (id(pair[0]), pair[1]))
        overlap = any(s is t and s.outline.holds(a, b) for (s, a), (t, b) in pairwise(ordered))
        if not overlap and not any(node in sheet.slots for sheet, node in nodes):
            return nodes
    return None
