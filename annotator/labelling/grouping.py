"""The grouping of labels into records, by where they stand in the page's tree and whatever the order of the clicks.

Going down from the element that holds all the labels, its children are taken in order, and a new record starts where a
slot comes round again. Values of one slot that stand side by side are several values of one record. A value that
stands outside the records, and has no counterpart in them, belongs to them all.
Embedded JSON counts as a tree below its script.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, count, groupby
from operator import eq
from typing import NamedTuple

from msgspec.structs import replace

from annotator.labelling.labels import EVERY_RECORD, Label, by_slot
from annotator.labelling.places import tree_index_of
from annotator.models import Slot
from annotator.schema import Schema
from learner.dataset.page.document import Page
from learner.dataset.page.embedded_json import is_pointer
from learner.dataset.page.text import attribute_text, reader_text

_Node = int | str
"""An element's number, or a JSON Pointer in the script before it."""


class _Branch(NamedTuple):
    """The labels under one child of an element. A label on the element's own text is a branch with no child."""

    child: _Node | None
    labels: list[Label]
    slots: frozenset[int]


def grouped(labels: list[Label], schema: Schema, page: Page, first_number: int = 1) -> list[Label]:
    """The labels, which come in the page's order, each with its records."""
    first_try = _Grouping(labels, schema, page, first_number)
    formed = list(first_try.assign(labels, ()))
    if outside := first_try.outside_records(formed):
        inside = [label for label in labels if label.slot not in outside]
        records = list(_Grouping(inside, schema, page, first_number).assign(inside, ()))
        if records[0].records[0] != records[-1].records[0]:
            return [*(replace(label, records=EVERY_RECORD) for label in labels if label.slot in outside), *records]
    return formed


class _Grouping:
    def __init__(self, labels: list[Label], schema: Schema, page: Page, first_number: int) -> None:
        self._schema, self._page, self._numbers = schema, page, count(first_number)
        self._parents = tree_index_of(page).parents
        self._lineage = {label.id: self._nodes_down_to(label) for label in labels}

    def _nodes_down_to(self, label: Label) -> list[_Node]:
        pointer = label.locator.attribute or ""
        keys = pointer.split("/")[1:] if is_pointer(pointer) else []
        return [*self._ancestors(label.locator.node), *accumulate(f"/{key}" for key in keys)]

    def _ancestors(self, number: int) -> list[int]:
        numbers = [number]
        while (number := self._parents[number]) >= 0:
            numbers.append(number)
        return numbers[::-1]

    def assign(self, labels: list[Label], outer: tuple[int, ...]) -> Iterator[Label]:
        for record in self._split(labels, len(outer), accompanied=False) if labels else ():
            records = (*outer, next(self._numbers))
            for slot, own in by_slot(record, self._schema, len(outer)).items():
                if self._schema.slots[slot].holds_records:
                    yield from self.assign(own, records)
                else:
                    yield from (replace(label, records=records) for label in own)

    def outside_records(self, formed: list[Label]) -> set[int]:
        """The slots that have come up in one record only, and whose values stand outside the list of records."""
        chains = self._schema.chains
        records_with = Counter(slot for slot, _ in {(chains[one.slot][0].pk, one.records[0]) for one in formed})
        once = [one for one in formed if records_with[one.slot] == 1]
        repeated = [self._lineage[one.id] for one in formed if records_with[chains[one.slot][0].pk] > 1]
        if not once or not repeated:
            return set()
        depth = sum(map(eq, min(repeated), max(repeated)))
        holder = repeated[0][:depth]
        items = {self._shape(nodes[: depth + 1]) for nodes in repeated}
        inside = {one.slot for one in once if self._is_in_list(self._lineage[one.id], holder, items)}
        return {one.slot for one in once} - inside

    def _is_in_list(self, nodes: list[_Node], holder: list[_Node], items: set[tuple[str, ...]]) -> bool:
        """Whether a node is in something like the list's items, or has a counterpart in the list."""
        if any(self._shape(nodes[: len(item)]) == item for item in items):
            return True
        if isinstance(start := holder[-1], str) or isinstance(own := nodes[-1], str):
            return False
        elements, shape = self._page.elements, self._shape(nodes)
        alike = (
            one for one in range(start, tree_index_of(self._page).ends[start]) if elements[one].tag == elements[own].tag
        )
        return any(one != own and self._shape(self._ancestors(one)) == shape for one in alike)

    def _shape(self, nodes: Sequence[_Node]) -> tuple[str, ...]:
        """The tag and first class of each element, and the key of each JSON value, without their digits."""

        def look(node: _Node) -> str:
            if isinstance(node, str):
                return re.sub(r"\d", "", node)
            element = self._page.elements[node]
            return f"{element.tag}." + re.sub(r"\d| .*", "", attribute_text(element, "class"))

        return tuple(map(look, nodes))

    def _split(self, labels: list[Label], depth: int, *, accompanied: bool) -> list[list[Label]]:
        """Splits labels into records. `accompanied` says that the record has other slots outside their element."""
        if len(labels) == 1:
            return [labels.copy()]
        records = []
        for run in self._runs(self._branches(labels, depth), depth, accompanied):
            slots = frozenset[int]().union(*(branch.slots for branch in run))
            parts = [
                self._split(branch.labels, depth, accompanied=accompanied or branch.slots < slots) for branch in run
            ]
            merged = parts[0]
            for part in parts[1:]:
                merged[-1] += part[0]
                merged += part[1:]
            records += merged
        return records

    def _branches(self, labels: list[Label], depth: int) -> list[_Branch]:
        lineages = [self._lineage[label.id] for label in labels]
        shared = sum(map(eq, min(lineages), max(lineages)))  # what holds the first and the last holds them all

        def child_of(label: Label) -> _Node | None:
            lineage = self._lineage[label.id]
            return lineage[shared] if shared < len(lineage) else None

        branches, chains = [], self._schema.chains
        for child, members in groupby(labels, child_of):
            for own in [list(members)] if child is not None else [[label] for label in members]:
                branches.append(_Branch(child, own, frozenset(chains[label.slot][depth].pk for label in own)))
        if any(branch.child is None for branch in branches) and isinstance(holder := lineages[0][shared - 1], int):
            offsets = self._offsets(holder)
            branches.sort(
                key=lambda one: offsets[one.child] if isinstance(one.child, int) else one.labels[0].position[2]
            )
        return branches

    def _offsets(self, number: int) -> dict[int, int]:
        """Where each child element starts in an element's text, to order it among the labels on that text."""
        element = self._page.elements[number]
        text, at, offsets = reader_text(element), 0, {}
        for child in element.iter(include_text=True):
            own = reader_text(child)
            found = text.find(own, at)
            if child.is_element_node:
                offsets[self._page.number(child)] = max(found, at)
            at = found + len(own) if found >= 0 else at
        return offsets

    def _runs(self, branches: list[_Branch], depth: int, accompanied: bool) -> list[list[_Branch]]:
        if self._are_records(branches):
            return [[branch] for branch in branches]
        runs, seen = [[branches[0]]], set(branches[0].slots)
        for branch in branches[1:]:
            previous = runs[-1][-1]
            if seen.isdisjoint(branch.slots) or (
                len(branch.slots) == 1
                and branch.slots == previous.slots
                and self._are_values([previous, branch], depth, accompanied or len(seen) > 1)
            ):
                runs[-1].append(branch)
                seen |= branch.slots
            else:
                runs.append([branch])
                seen = set(branch.slots)
        return runs

    def _are_records(self, branches: list[_Branch]) -> bool:
        """Children that look alike, one of which has several slots that come again in others, are a record each."""
        if any(branch.child is None for branch in branches):
            return False
        elements = [self._page.elements[branch.child] for branch in branches if isinstance(branch.child, int)]
        fullest = max(branches, key=lambda branch: len(branch.slots))
        return (
            len({element.tag for element in elements}) <= 1
            and len(fullest.slots) > 1
            and all(branch.slots <= fullest.slots for branch in branches)
        )

    def _are_values(self, pair: list[_Branch], depth: int, accompanied: bool) -> bool:
        """Whether neighbours of one slot belong to one record."""
        slot: Slot = self._schema.chains[pair[0].labels[0].slot][depth]
        if slot.many is False:
            return False
        if accompanied or slot.holds_records:
            return True
        parent = self._schema.slots[slot.parent_id] if slot.parent_id else None
        if not slot.many and (depth or len(self._schema.children(parent)) == 1):
            return False
        return all(map(self._is_bare, pair))

    def _is_bare(self, branch: _Branch) -> bool:
        """Whether the branch holds no words besides its labels, and so has no room for a record's other slots."""
        if branch.child is None:
            return True
        if isinstance(branch.child, str):
            return all(label.locator.attribute == branch.child for label in branch.labels)
        labelled = (reader_text(self._page.elements[label.locator.node]) for label in branch.labels)
        whole = reader_text(self._page.elements[branch.child])
        return sum(map(str.isalnum, whole)) <= sum(map(str.isalnum, chain.from_iterable(labelled)))
