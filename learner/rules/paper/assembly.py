"""Puts classified nodes together into records. The paper has a Record slot, and leaves the rest open."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

from learner.dataset.page.outline import Outline
from learner.dataset.record import Record, SlotPath, Value

_REPETITION = 3
"""Values of one list meet within this many steps up the tree."""


class ClassifiedNode(NamedTuple):
    """A node of the outline, with the label that the classifier gave it."""

    node: int
    label: str
    value: Value | None
    """None for a Record node."""


class Field(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A slot of a record."""

    name: str
    label: str | None = None
    """The classifier's label for the slot's nodes. None if the slot holds `records`."""
    records: "RecordLevel | None" = None
    many: bool | None = None
    """None if the examples had one value each, but the ontology allows more."""
    opens: bool = False
    """Whether an example record began with this slot."""
    shared: bool = False
    """Whether one node serves the records that follow it, as a heading does."""

    def __post_init__(self) -> None:
        if (self.label is None) == (self.records is None):
            raise ValueError(f"slot {self.name!r} needs either a label or records")

    def labels(self) -> Iterator[str]:
        return self.records.labels() if self.records else iter([self.label or ""])


class RecordLevel(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The records of a page, or those in one slot of a record."""

    grouping: Literal["one", "node", "run"]
    """All values make one record; each Record node makes one; or one ends where its slots start over."""
    fields: tuple[Field, ...]
    """In the order in which they stand on the page."""
    label: str | None = None
    """The classifier's label for the Record nodes."""

    def __post_init__(self) -> None:
        if (self.grouping == "node") != (self.label is not None):
            raise ValueError('records have a label if, and only if, their grouping is "node"')

    def labels(self) -> Iterator[str]:
        return (part.label for _, part in self.walk() if part.label is not None)

    def walk(self, path: SlotPath = ()) -> Iterator[tuple[SlotPath, "RecordLevel | Field"]]:
        """This level, and each level and slot of text below it."""
        yield path, self
        for field in self.fields:
            yield from field.records.walk((*path, field.name)) if field.records else [((*path, field.name), field)]

    def assemble(self, outline: Outline, found: list[ClassifiedNode]) -> list[Record]:
        """The records made of the classified nodes, which are in document order."""
        ranks = {label: rank for rank, field in enumerate(self.fields) for label in field.labels()}
        shared = [one for one in found if one.label in ranks and self.fields[ranks[one.label]].shared]
        own = [one for one in found if one.label in ranks and not self.fields[ranks[one.label]].shared]
        if self.grouping == "node":
            groups = _by_node(outline, [one.node for one in found if one.label == self.label], own)
        else:
            groups = self._by_run(own, ranks) if self.grouping == "run" else [own]
        records, headings, waiting = [], {}, shared[::-1]
        for group in filter(None, groups):
            while waiting and waiting[-1].node < group[-1].node:
                headings[waiting[-1].label] = waiting[-1]
                waiting.pop()
            by_field = defaultdict(list)
            for one in (*headings.values(), *group):
                by_field[ranks[one.label]].append(one)
            record = self._record(outline, by_field)
            if record.values or record.nested:
                records.append(record)
        return records

    def _by_run(self, found: list[ClassifiedNode], ranks: dict[str, int]) -> list[list[ClassifiedNode]]:
        groups: list[list[ClassifiedNode]] = [[]]
        seen: set[int] = set()
        for one in found:
            rank = ranks[one.label]
            field = self.fields[rank]
            again = rank in seen and not field.many and field.records is None
            if again or (field.opens and rank < max(seen, default=0)):
                groups.append([])
                seen.clear()
            groups[-1].append(one)
            seen.add(rank)
        return groups

    def _record(self, outline: Outline, by_field: dict[int, list[ClassifiedNode]]) -> Record:
        record = Record({}, {})
        for rank, found in sorted(by_field.items()):
            field = self.fields[rank]
            if field.records is None:
                if values := _values(outline, found, field.many):
                    record.values[field.name] = values
            elif nested := field.records.assemble(outline, found):
                record.nested[field.name] = nested
        return record


def _by_node(outline: Outline, record_nodes: list[int], found: list[ClassifiedNode]) -> list[list[ClassifiedNode]]:
    """Groups values by the nearest Record node above them. A value that has none is left out."""
    groups: dict[int, list[ClassifiedNode]] = {node: [] for node in record_nodes}
    for one in found:
        node = one.node
        while node >= 0 and node not in groups:
            node = outline.parents[node]
        if node >= 0:
            groups[node].append(one)
    return list(groups.values())


def _values(outline: Outline, found: list[ClassifiedNode], many: bool | None) -> list[Value]:
    """A slot's values. Where one is expected and several are equally likely there is none, unless they form a list."""
    values: dict[int, Value] = {}
    last = -1
    for node, _, value in found:
        if value and not (values and outline.holds(last, node) and values[last].text == value.text):
            values[last := node] = value
    if many or not values:
        return list(values.values())
    surest = max(value.confidence or 0 for value in values.values())
    first_with_text = {value.text: node for node, value in reversed(values.items()) if value.confidence == surest}
    nodes = sorted(first_with_text.values())
    listed = (
        many is None
        and len({outline.paths[node] for node in nodes}) == 1
        and outline.depths[nodes[0]] - outline.depths[outline.meeting(nodes[0], nodes[-1])] <= _REPETITION
    )
    return [values[node] for node in nodes] if len(nodes) == 1 or listed else []
