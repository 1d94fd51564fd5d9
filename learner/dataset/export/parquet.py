"""Parquet: a row for each record, shaped as in JSON, with a list for each slot."""

from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Context, Decimal, DecimalException, Inexact, InvalidOperation
from itertools import islice
from typing import Any, BinaryIO

import pyarrow as arrow
from pyarrow.parquet import ParquetWriter

from learner.dataset.export import filled_slots
from learner.dataset.export.problems import with_problems
from learner.dataset.ontology import Datatype, Ontology, RecordClass
from learner.dataset.record import Extraction, Record, SlotPath, Value, path_name

_ROWS_A_GROUP = 10_000
_DIGITS, _PLACES = 38, 18
_EXACT = Context(prec=_DIGITS, traps=[Inexact, InvalidOperation])
_DECIMAL = arrow.decimal128(_DIGITS, _PLACES)
# A date and time stays ISO text: a column has one zone or none, and pages mix them.
_TYPES = {
    "integer": arrow.int64(),
    "decimal": _DECIMAL,
    "price": arrow.struct({"amount": _DECIMAL, "currency": arrow.string()}),
    "date": arrow.date32(),
    "boolean": arrow.bool_(),
}


def write(extractions: Iterable[Extraction], ontology: Ontology, stream: BinaryIO, details: bool) -> None:
    page, url, number, problems = (_own(name, ontology.root) for name in ("page", "page url", "record", "problems"))
    columns = {page: arrow.string(), url: arrow.string(), number: arrow.int32(), **_fields(ontology.root)}

    def rows() -> Iterator[dict[str, Any]]:
        for extraction in extractions:
            for count, record in enumerate(extraction.records, 1):
                found: list[str] = []
                row = _row(record, ontology.root, (), found)
                yield row | {page: extraction.page, url: extraction.url, number: count, problems: found}

    has_problems, waiting = with_problems(rows(), problems, ontology)
    schema = arrow.schema(columns | ({problems: arrow.list_(arrow.string())} if has_problems else {}))
    writer = ParquetWriter(stream, schema, compression="zstd")
    while group := list(islice(waiting, _ROWS_A_GROUP)):
        writer.write_table(arrow.Table.from_pylist(group, schema))
    writer.close()


def _own(name: str, record_class: RecordClass) -> str:
    """The user's slots keep their names, and a column of ours gives way."""
    return _own(f"_{name}", record_class) if record_class.slot(name) else name


def _fields(record_class: RecordClass) -> dict[str, Any]:
    return {
        slot.name: arrow.list_(
            arrow.struct(_fields(slot.record)) if slot.record else _TYPES.get(slot.datatype, arrow.string())
        )
        for slot in record_class.slots
        if not slot.record or any(slot.record.attributes())  # Parquet has no empty structure
    }


def _row(record: Record, record_class: RecordClass, prefix: SlotPath, problems: list[str]) -> dict[str, Any]:
    row: dict[str, list[Any]] = {slot.name: [] for slot in record_class.slots}
    for slot, values in filled_slots.attributes(record, record_class):
        for value in values:
            cell = _cell(value, slot.datatype)
            row[slot.name].append(cell)
            if value.problem or cell is None:
                cause = value.problem or "it does not fit the column's type"
                problems.append(f"{path_name((*prefix, slot.name))}: {value.text!r}: {cause}")
    for slot, nested_class, records in filled_slots.nested(record, record_class):
        row[slot.name] = [_row(one, nested_class, (*prefix, slot.name), problems) for one in records]
    return row


def _cell(value: Value, datatype: Datatype) -> Any:
    if value.typed is None:
        return None if datatype in _TYPES else value.text
    try:
        match datatype:
            case "integer":
                return int(value.typed) if abs(int(value.typed)) < 2**63 else None
            case "decimal":
                return _exact(value.typed)
            case "price":
                return {"amount": _exact(value.typed["amount"]), "currency": value.typed["currency"]}
            case "date":
                return date.fromisoformat(value.typed)
    except (DecimalException, ValueError):
        return None
    return value.typed


def _exact(number: object) -> Decimal:
    return Decimal(str(number)).quantize(Decimal(10) ** -_PLACES, context=_EXACT)
