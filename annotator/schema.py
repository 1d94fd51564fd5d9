"""A project's slots as a tree, read in one query."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, cast

from annotator.models import Project, Slot
from learner.dataset.ontology import Datatype, Ontology, RecordClass
from learner.dataset.ontology import Slot as Described
from learner.dataset.record import SlotPath, path_name


class ListedSlot(NamedTuple):
    """A slot with its place in the tree, as lists show it."""

    slot: Slot
    path: str
    depth: int
    key: int | None
    """The number key that chooses it."""


class Schema:
    """A project's slots as a tree, by default without the deleted ones."""

    def __init__(self, project: Project, *, with_deleted: bool = False) -> None:
        self.project = project
        self._children: dict[int | None, list[Slot]] = defaultdict(list)
        for slot in project.slots.all() if with_deleted else project.slots.filter(deleted=False):
            self._children[slot.parent_id].append(slot)
        self.chains = {chain[-1].pk: chain for chain in self._walk(())}
        """By id and in the order shown: each slot with the slots that it is nested in, outermost first."""
        self.slots = {number: chain[-1] for number, chain in self.chains.items()}
        self.attributes = {number: slot for number, slot in self.slots.items() if not slot.holds_records}
        """The slots that hold text."""

    @cached_property
    def with_deleted(self) -> "Schema":
        """The same project's slots, the deleted ones too."""
        return Schema(self.project, with_deleted=True)

    @cached_property
    def ids(self) -> dict[SlotPath, int]:
        """The ids of the slots that hold text, by their paths."""
        return {self.path(slot): slot for slot in self.attributes}

    def _walk(self, chain: tuple[Slot, ...]) -> Iterator[tuple[Slot, ...]]:
        for slot in self.children(chain[-1] if chain else None):
            yield *chain, slot
            yield from self._walk((*chain, slot))

    def children(self, parent: Slot | None) -> list[Slot]:
        return self._children[parent.pk if parent else None]

    def key(self, parent: Slot | None) -> list[Slot]:
        """The slots that identify a top record, or one nested in `parent`."""
        return [slot for slot in self.children(parent) if slot.key]

    def path(self, slot_id: int) -> SlotPath:
        return tuple(slot.name for slot in self.chains[slot_id])

    def entries(self) -> list[ListedSlot]:
        keys = dict(zip(self.attributes, range(1, 10), strict=False))
        return [
            ListedSlot(chain[-1], path_name(self.path(number)), len(chain) - 1, keys.get(number))
            for number, chain in self.chains.items()
        ]

    def ontology(self) -> Ontology:
        project = self.project
        root = RecordClass(project.class_name, self._described(None), project.class_iri or None)
        return Ontology(root, project.namespace) if project.namespace else Ontology(root)

    def _described(self, parent: Slot | None) -> tuple[Described, ...]:
        return tuple(
            Described(
                slot.name,
                slot.iri or None,
                cast(Datatype, sys.intern(slot.datatype)),  # msgspec leaves out a default only if it is that object
                slot.many,
                RecordClass(slot.class_name, self._described(slot), slot.class_iri or None)
                if slot.holds_records
                else None,
                slot.range or None,
                slot.key,
            )
            for slot in self.children(parent)
        )
