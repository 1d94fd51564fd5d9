"""Assigns the nodes of values to the records that they belong to."""

from functools import cached_property
from typing import Literal

from selectolax.lexbor import LexborNode

from learner.features.reading import Reading
from learner.features.tables import table_column

Placement = Literal["inside", "after", "before", "shared", "column"]
"""Where values stand relative to their record's node. "after" and "before" also allow its siblings, up to the next
record on that side. A "shared" value serves several records, as a heading does. "column" is for a table that has a
column for each record."""

Matches = list[tuple[int, LexborNode]]
"""Nodes, each after the number of the record that it belongs to."""

APART: tuple[Placement, ...] = ("shared", "column")
"""Values so placed are looked for on the whole page."""


class Owners:
    """The record nodes of one level of a page, in document order. A value's owner is the number of its record."""

    def __init__(self, nodes: list[LexborNode]) -> None:
        self.nodes = nodes
        self._numbers = {node.mem_id: number for number, node in enumerate(nodes)}
        self._memos: dict[tuple[bool, bool], dict[int, int | None]] = {}

    @cached_property
    def _holders(self) -> dict[int, int]:
        """Each ancestor of a record node, with the last record in it."""
        holders: dict[int, int] = {}
        for number in reversed(range(len(self.nodes))):
            at = self.nodes[number].parent
            while at is not None and holders.setdefault(at.mem_id, number) == number:
                at = at.parent
        return holders

    @cached_property
    def region(self) -> LexborNode | None:
        """The parent of all the record nodes, if they have one: nothing outside it need be searched."""
        first, last = self.nodes[0].parent, self.nodes[-1].parent
        return first if first is not None and last is not None and first.mem_id == last.mem_id else None

    def assign(self, nodes: list[LexborNode], placement: Placement) -> Matches:
        if placement == "shared":
            return self._share(nodes)
        if placement == "column":
            columns = {column: number for number, node in enumerate(self.nodes) if (column := table_column(node))}
            return [(columns[column], node) for node in nodes if (column := table_column(node)) and column in columns]
        if placement != "inside":
            return self._beside(nodes, forward=placement == "before")
        numbers, pairs = self._numbers, []
        for node in nodes:
            at: LexborNode | None = node
            while at is not None:
                if (owner := numbers.get(at.mem_id)) is not None:
                    pairs.append((owner, node))
                    break
                at = at.parent
        return pairs

    def _beside(self, nodes: list[LexborNode], *, forward: bool, anywhere: bool = False) -> Matches:
        """For each node, the nearest record among itself, its siblings on one side, its ancestors and theirs."""
        holders, pairs = self._holders, []
        if (known := self._memos.get((forward, anywhere))) is None:
            known = self._memos[forward, anywhere] = dict(self._numbers)
        for node in nodes:
            at: LexborNode | None = node
            passed, owner, sibling = [], None, None
            while at is not None:
                if (key := at.mem_id) in known:
                    owner = known[key]
                    break
                if key not in holders:
                    passed.append(key)
                elif sibling is not None:
                    owner = holders[key] if anywhere else None
                    break
                sibling = at.next if forward else at.prev
                at = at.parent if sibling is None else sibling
            for key in passed:
                known[key] = owner
            if owner is not None:
                pairs.append((owner, node))
        return pairs

    def _share(self, nodes: list[LexborNode]) -> Matches:
        """Each record gets the value in it or else the nearest before it. A lone value after them all is for all."""
        nearest = Owners(nodes)._beside(self.nodes, forward=False, anywhere=True)
        before, own = {record.mem_id: nodes[at] for at, record in nearest}, dict(self.assign(nodes, "inside"))
        found = ((number, own.get(number) or before.get(record.mem_id)) for number, record in enumerate(self.nodes))
        pairs = [(number, node) for number, node in found if node is not None]
        if not pairs and len(nodes) == 1:
            return [(number, nodes[0]) for number in range(len(self.nodes))]
        return pairs


def document_order(node: LexborNode, reading: Reading) -> int:
    numbers = reading.memos["order"]
    if not numbers:
        numbers.update((one.mem_id, at) for at, one in enumerate(reading.page.root.traverse(include_text=True)))
    return int(numbers[node.mem_id])
