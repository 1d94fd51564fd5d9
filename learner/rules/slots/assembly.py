"""Assigns the nodes of values to the records that they belong to."""

from functools import cached_property
from typing import Literal

from selectolax.lexbor import LexborNode

from learner.features.reading import Reading
from learner.features.tables import table_column
from learner.utilities.html.tree_walks import upwards

Placement = Literal["inside", "after", "before", "shared", "column"]
"""Where values stand relative to their record's node. "after" and "before" also allow its siblings, up to the next
record on that side. A "shared" value serves several records, as a heading does. "column" is for a table that has a
column for each record."""

Matches = list[tuple[int, LexborNode]]
"""Nodes, each after the number of the record that it belongs to."""

_SHORT_WALK = 8

APART: tuple[Placement, ...] = ("shared", "column")
"""Values so placed are looked for on the whole page."""


class Owners:
    """The record nodes of one level of a page, in document order. A value's owner is the number of its record."""

    def __init__(self, nodes: list[LexborNode]) -> None:
        self.nodes = nodes
        self._numbers = {node.mem_id: number for number, node in enumerate(nodes)}
        self._memos: list[dict[int, int | None]] = [{}, {}, {}]

    @cached_property
    def _holders(self) -> dict[int, int]:
        """Each ancestor of a record node, with the last record in it."""
        holders: dict[int, int] = {}
        for number in reversed(range(len(self.nodes))):
            for ancestor in upwards(self.nodes[number].parent):
                if holders.setdefault(ancestor.mem_id, number) != number:
                    break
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
            beside, forward = self._beside, placement == "before"
            return [(owner, node) for node in nodes if (owner := beside(node, forward)) is not None]
        numbers, pairs = self._numbers, []
        for node in nodes:
            at: LexborNode | None = node
            while at is not None:
                if (owner := numbers.get(at.mem_id)) is not None:
                    pairs.append((owner, node))
                    break
                at = at.parent
        return pairs

    def _beside(self, node: LexborNode, forward: bool, anywhere: bool = False) -> int | None:
        """The nearest record among the node, its siblings on one side, its ancestors and theirs."""
        numbers, holders, memo = self._numbers, self._holders, self._memos[forward + 2 * anywhere]
        at: LexborNode | None = node
        passed, owner, sideways = [], None, False
        while at is not None:
            key = at.mem_id
            if (owner := numbers.get(key)) is not None:
                break
            if key in holders:
                if sideways:
                    owner = holders[key] if anywhere else None
                    break
            elif key in memo:
                owner = memo[key]
                break
            passed.append(key)
            sibling = at.next if forward else at.prev
            sideways = sibling is not None
            at = sibling if sideways else at.parent
        if len(passed) > _SHORT_WALK:
            memo.update(dict.fromkeys(passed, owner))
        return owner

    def _share(self, nodes: list[LexborNode]) -> Matches:
        """Each record gets the value in it or else the nearest before it. A lone value after them all is for all."""
        own, values, pairs = dict(self.assign(nodes, "inside")), Owners(nodes), []
        for number, record in enumerate(self.nodes):
            if number in own:
                pairs.append((number, own[number]))
            elif (nearest := values._beside(record, forward=False, anywhere=True)) is not None:
                pairs.append((number, nodes[nearest]))
        if not pairs and len(nodes) == 1:
            return [(number, nodes[0]) for number in range(len(self.nodes))]
        return pairs


def document_order(node: LexborNode, reading: Reading) -> int:
    numbers = reading.memos["order"]
    if not numbers:
        numbers.update((one.mem_id, at) for at, one in enumerate(reading.page.root.traverse(include_text=True)))
    return int(numbers[node.mem_id])
