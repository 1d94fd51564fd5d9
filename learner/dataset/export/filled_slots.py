"""Pairs a record's contents with the ontology's slots, for formats whose shape the ontology fixes."""

from collections.abc import Iterator

from learner.dataset.ontology import RecordClass, Slot
from learner.dataset.record import Record, Value
from learner.errors import RollerError


def attributes(record: Record, record_class: RecordClass) -> Iterator[tuple[Slot, list[Value]]]:
    for name, values in record.values.items():
        slot = record_class.slot(name)
        if slot is None or slot.record:
            raise RollerError(f"the records have text in {name!r}, but {record_class.name} has no such slot")
        yield slot, values


def nested(record: Record, record_class: RecordClass) -> Iterator[tuple[Slot, RecordClass, list[Record]]]:
    for name, records in record.nested.items():
        slot = record_class.slot(name)
        if slot is None or slot.record is None:
            raise RollerError(f"the records have nested records in {name!r}, but {record_class.name} has no such slot")
        yield slot, slot.record, records
