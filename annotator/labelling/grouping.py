"""The grouping of labels into records, by where they stand in the page's tree and whatever the order of the clicks.

Going down from the element that holds all the labels, its children are taken in order, and a new record starts where a
slot comes round again. Values of one slot that stand side by side are several values of one record.
"""

from collections.abc import Iterator
from itertools import chain, count, groupby
from operator import eq
from typing import NamedTuple

from msgspec.structs import replace

from annotator.labelling.labels import Label, by_slot
from annotator.labelling.places import tree_index_of
from annotator.models import Slot
from annotator.schema import Schema
from learner.dataset.page.document import Page
from learner.dataset.page.text import reader_text


class _Branch(NamedTuple):
    """The labels under one child of an element. A label on the element's own text is a branch with no child."""

    child: int | None
    labels: list[Label]
    slots: frozenset[int]


def grouped(labels: list[Label], schema: Schema, page: Page, first_number: int = 1) -> list[Label]:
    """The labels, which come in the page's order, each with its records."""
    return list(_Grouping(labels, schema, page, first_number).assign(labels, ()))


class _Grouping:
    def __init__(self, labels: list[Label], schema: Schema, page: Page, first_number: int) -> None:
        self._schema, self._page, self._numbers = schema, page, count(first_number)
        self._parents = tree_index_of(page).parents
        self._lineage = {label.id: self._ancestors(label.locator.node) for label in labels}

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

        def child_of(label: Label) -> int | None:
            lineage = self._lineage[label.id]
            return lineage[shared] if shared < len(lineage) else None

        branches, chains = [], self._schema.chains
        for child, members in groupby(labels, child_of):
            for own in [list(members)] if child is not None else [[label] for label in members]:
                branches.append(_Branch(child, own, frozenset(chains[label.slot][depth].pk for label in own)))
        if any(branch.child is None for branch in branches):
            offsets = self._offsets(lineages[0][shared - 1])
            branches.sort(key=lambda one: one.labels[0].position[1] if one.child is None else offsets[one.child])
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
        elements = [self._page.elements[branch.child] for branch in branches if branch.child is not None]
        fullest = max(branches, key=lambda branch: len(branch.slots))
        return (
            len({element.tag for element in elements}) == 1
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
        labelled = (reader_text(self._page.elements[label.locator.node]) for label in branch.labels)
        whole = reader_text(self._page.elements[branch.child])
        return sum(map(str.isalnum, whole)) <= sum(map(str.isalnum, chain.from_iterable(labelled)))
