"""The ontology: the class of the records that the user wants, its slots, and the classes nested in it."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from learner.dataset.record import Record, SlotPath
from learner.errors import RollerError

Datatype = Literal["text", "integer", "decimal", "price", "date", "datetime", "boolean", "url"]


class Slot(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A field of a record. In OWL it is a data property or, with `record`, an object property for nested records."""

    name: str
    iri: str | None = None
    datatype: Datatype = "text"
    many: bool | None = None
    """Whether a record may have several values. None leaves that to the pages."""
    record: "RecordClass | None" = None
    range: str | None = None
    """The IRI of the datatype that the user's ontology gives the property. OWL output keeps to it."""
    key: bool = False
    """Whether it is part of its class's key. Records that agree on all such slots are one individual."""


class RecordClass(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A kind of record, such as Product, with its slots."""

    name: str
    slots: tuple[Slot, ...] = ()
    iri: str | None = None

    def slot(self, name: str) -> Slot | None:
        return next((slot for slot in self.slots if slot.name == name), None)

    @property
    def key(self) -> tuple[Slot, ...]:
        return tuple(slot for slot in self.slots if slot.key and not slot.record)

    def attributes(self, prefix: SlotPath = ()) -> Iterator[tuple[SlotPath, Slot]]:
        """Every slot that holds text, at any depth."""
        for slot in self.slots:
            if slot.record:
                yield from slot.record.attributes((*prefix, slot.name))
            else:
                yield (*prefix, slot.name), slot


class Ontology(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The class of a page's records, and the namespace for classes and slots that have no IRI of their own."""

    root: RecordClass
    namespace: str = "urn:roller:terms:"

    @classmethod
    def describing(cls, records: Iterable[Record]) -> "Ontology":
        """The ontology that the records imply, for examples that come without one."""
        return cls(_class_of("Record", list(records)))


def _class_of(name: str, records: list[Record]) -> RecordClass:
    attributes = dict.fromkeys(slot for record in records for slot in record.values)
    nested = dict.fromkeys(slot for record in records for slot in record.nested)
    slots = [Slot(slot) for slot in attributes]
    for slot in nested:
        if slot in attributes:
            raise RollerError(f"slot {slot!r} holds text in one record and nested records in another")
        children = [child for record in records for child in record.nested.get(slot, ())]
        slots.append(Slot(slot, record=_class_of(slot[:1].upper() + slot[1:], children)))
    return RecordClass(name, tuple(slots))
