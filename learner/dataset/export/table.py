"""Records as rows, for CSV and Excel.

A record is a row. Where it has several nested records, each of those is a row that repeats the values around it, and
a column of numbers for each level tells which rows belong together. Two nested lists stand one below the other: a
cross product, or setting them side by side, would pair records that the page never paired.
"""

import pickle
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, islice
from tempfile import SpooledTemporaryFile

from learner.dataset.export import filled_slots
from learner.dataset.ontology import Datatype, Ontology, RecordClass
from learner.dataset.record import Extraction, Record, SlotPath, Value, path_name
from learner.utilities.limits import MEGABYTE

Cell = str | bool | int | Decimal | date | None
_Column = tuple[SlotPath, str]
"""A slot's path, with "" for the column of its values, or a word such as "currency" for a column about them."""
_Row = dict[_Column, Cell]

_BATCH = 1000
_PAGE, _URL, _PROBLEMS = ((), "page"), ((), "page url"), ((), "problems")
_FETCHED = ((), "fetched")


def table(extractions: Iterable[Extraction], ontology: Ontology, details: bool = False) -> Iterator[list[Cell]]:
    """The header, then the rows. With `details`, each says when its page was fetched."""
    rows = (
        row | {_PAGE: extraction.page, _URL: extraction.url, _FETCHED: extraction.fetched}
        for extraction in extractions
        for number, record in enumerate(extraction.records, extraction.first_number)
        for row in _rows(record, ontology.root, (), number)
    )
    with SpooledTemporaryFile(8 * MEGABYTE) as waiting:
        # For plain text only the last row settles whether a column of problems is needed, so the rows wait in a file.
        has_problems, batches = converts_values(ontology), 0
        while not has_problems and (batch := list(islice(rows, _BATCH))):
            has_problems, batches = any(_PROBLEMS in row for row in batch), batches + 1
            pickle.dump(batch, waiting)
        columns = [_PAGE, _URL, *[_FETCHED] * details, *_columns(ontology.root, ()), *[_PROBLEMS] * has_problems]
        yield _header(columns)
        waiting.seek(0)
        for row in chain((row for _ in range(batches) for row in pickle.load(waiting)), rows):
            yield [row.get(column) for column in columns]


def cell_text(cell: Cell) -> str:
    match cell:
        case str():
            return cell
        case None:
            return ""
        case bool():
            return "true" if cell else "false"
        case Decimal():
            return format(cell, "f")
        case date():
            return cell.isoformat()
    return str(cell)


def _columns(record_class: RecordClass, prefix: SlotPath) -> Iterator[_Column]:
    yield prefix, "record"
    for slot in record_class.slots:
        path = (*prefix, slot.name)
        if slot.record:
            yield from _columns(slot.record, path)
            continue
        yield path, ""
        if slot.datatype == "price":
            yield path, "currency"


def _header(columns: list[_Column]) -> list[Cell]:
    """Distinct column names. If a slot has the name of one of Roller's columns, the latter gets an underscore."""
    names: dict[_Column, str] = {}
    for path, aspect in sorted(columns, key=lambda column: bool(column[1])):
        name = f"{path_name(path)} {aspect}" if path and aspect else aspect or path_name(path)
        while name in names.values():
            name = f"_{name}"
        names[path, aspect] = name
    return [names[column] for column in columns]


def _rows(record: Record, record_class: RecordClass, prefix: SlotPath, number: int) -> list[_Row]:
    shared: _Row = {(prefix, "record"): number}
    problems = []
    for slot, values in filled_slots.attributes(record, record_class):
        path = (*prefix, slot.name)
        shared[path, ""] = _joined([_cell(value, slot.datatype) for value in values])
        if slot.datatype == "price":
            shared[path, "currency"] = _joined([value.typed and value.typed["currency"] for value in values])
        problems += [f"{path_name(path)}: {value.problem}" for value in values if value.problem]
    if problems:
        shared[_PROBLEMS] = "\n".join(problems)
    stacked: list[_Row] = []
    for slot, nested_class, records in filled_slots.nested(record, record_class):
        path = (*prefix, slot.name)
        rows = [row for index, one in enumerate(records, 1) for row in _rows(one, nested_class, path, index)]
        if len(rows) == 1:
            shared = _merged(shared, rows[0])
        else:
            stacked += rows
    return [_merged(shared, row) for row in stacked] or [shared]


def _merged(outer: _Row, inner: _Row) -> _Row:
    row = outer | inner
    if _PROBLEMS in outer and _PROBLEMS in inner:
        row[_PROBLEMS] = f"{outer[_PROBLEMS]}\n{inner[_PROBLEMS]}"
    return row


def _joined(cells: list[Cell]) -> Cell:
    """Several values in one cell, one a line. No value has a line break of its own."""
    return cells[0] if len(cells) == 1 else "\n".join(map(cell_text, cells))


def _cell(value: Value, datatype: Datatype) -> Cell:
    if value.typed is None:
        return value.text
    if datatype in ("decimal", "price"):
        return Decimal(str(value.typed["amount"] if datatype == "price" else value.typed))
    if datatype in ("date", "datetime"):
        return (datetime if "T" in value.typed else date).fromisoformat(value.typed)
    cell: Cell = value.typed
    return cell


def converts_values(ontology: Ontology) -> bool:
    return any(slot.datatype != "text" for _, slot in ontology.root.attributes())
