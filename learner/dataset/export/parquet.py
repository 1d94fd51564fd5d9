"""Parquet: a row for each record, shaped as in JSON, with a list for each slot."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Context, Decimal, DecimalException, Inexact, InvalidOperation
from functools import partial
from io import RawIOBase
from tempfile import TemporaryFile
from typing import Any, BinaryIO, cast

import msgspec
from arro3.core import DataType, Field, RecordBatchReader, Schema
from arro3.io import read_json, write_parquet

from learner.dataset.export import filled_slots
from learner.dataset.export.table import converts_values
from learner.dataset.ontology import Datatype, Ontology, RecordClass
from learner.dataset.record import Extraction, Record, SlotPath, Value, path_name

_ROWS_A_GROUP = 10_000
_DIGITS, _PLACES = 38, 18
_EXACT = Context(prec=_DIGITS, traps=[Inexact, InvalidOperation])
_TEXT, _DECIMAL = DataType.string(), DataType.decimal128(_DIGITS, _PLACES)
# A date and time stays ISO text: a column has one zone or none, and pages mix them.
_TYPES = {
    "integer": DataType.int64(),
    "decimal": _DECIMAL,
    "price": DataType.struct([Field("amount", _DECIMAL), Field("currency", _TEXT)]),
    "date": DataType.date32(),
    "boolean": DataType.bool(),
}


def write(extractions: Iterable[Extraction], ontology: Ontology, stream: BinaryIO, details: bool) -> None:
    """The rows wait in a temporary JSON Lines file, as arro3 streams from files but not from Python objects."""
    page, url, number, problems = (_unused(name, ontology.root) for name in ("page", "page url", "record", "problems"))
    columns = [Field(page, _TEXT), Field(url, _TEXT), Field(number, DataType.int32()), *_fields(ontology.root)]
    fetched = _unused("fetched", ontology.root)
    columns[2:2] = [Field(fetched, _TEXT)] * details
    has_problems = converts_values(ontology)
    with TemporaryFile() as rows:
        for extraction in extractions:
            for count, record in enumerate(extraction.records, extraction.first_number):
                found: list[str] = []
                row = _row(record, ontology.root, (), found)
                row |= {page: extraction.page, url: extraction.url, number: count, problems: found}
                row |= {fetched: extraction.fetched} if details else {}
                rows.write(msgspec.json.encode(row) + b"\n")
                has_problems |= bool(found)
        rows.seek(0)
        schema = Schema([*columns, _list(problems, _TEXT)] if has_problems else columns)
        _Output(stream).write_all(read_json(rows, schema))


class _Output(RawIOBase):
    """The stream that arro3 writes to. It shields arro3 from exceptions, which would make its Rust code panic."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._error: Exception | None = None

    def write_all(self, batches: RecordBatchReader) -> None:
        write = partial(write_parquet, compression="zstd(1)", max_row_group_size=_ROWS_A_GROUP)
        with ThreadPoolExecutor(1) as thread:  # Ctrl-C is raised in the main thread only
            thread.submit(write, batches, cast(BinaryIO, self)).result()
        if self._error:
            raise self._error

    def write(self, data: Any) -> int:
        try:
            if not self._error:
                self._stream.write(data)
        except Exception as error:
            self._error = error
        return len(data)


def _unused(name: str, record_class: RecordClass) -> str:
    """The name of one of Roller's own columns, with underscores before it until no slot has that name."""
    return _unused(f"_{name}", record_class) if record_class.slot(name) else name


def _list(name: str, item: DataType) -> Field:
    return Field(name, DataType.list(Field("element", item)))


def _fields(record_class: RecordClass) -> list[Field]:
    return [
        _list(slot.name, DataType.struct(_fields(slot.record)) if slot.record else _TYPES.get(slot.datatype, _TEXT))
        for slot in record_class.slots
        if not slot.record or any(slot.record.attributes())  # Parquet has no empty structure
    ]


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
