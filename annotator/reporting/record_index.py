"""An index of records by column, from which a search, a filter or a sort reads only the lists that it needs."""

import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from itertools import accumulate, chain
from operator import itemgetter
from typing import Any
from urllib.parse import unquote

import msgspec

from annotator.reporting.cells import NUMERIC, doubt, folded, number_of, plain_number, reading, sort_key, text_key
from learner.dataset.ontology import Datatype
from learner.dataset.record import Record, SlotPath, Value

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FORMAT = 4
"""Raise it with any change to what an index holds, and the stored ones are built again."""
PAGE = "page"
"""The key of the column of pages."""
RANGES = dict.fromkeys(NUMERIC, "number") | {"date": "date", "datetime": "date"}
"""By datatype, the kind of range that a column can be filtered by."""
_DIGIT, _FRACTION = re.compile("[0-9]"), re.compile(r"\.([0-9]+)")

RowIds = tuple[int, ...]
"""The stored rows that make one record: a list's, and then those of its detail pages."""
Sorted = tuple[list[int], list[Any]]
"""The numbers of some records in ascending order, and the sort key of each."""


def _packed(items: object) -> bytes:
    return zstd.compress(msgspec.msgpack.encode(items), 1)


def _unpacked(body: bytes) -> Any:
    return msgspec.msgpack.decode(zstd.decompress(body))


class ColumnIndex(msgspec.Struct, frozen=True):
    """One column's cells. Records are named by their numbers, and each list is compressed by itself."""

    mean_length: float
    has_addresses: bool
    range: str
    """What its numbers are: "number", "date", or nothing."""
    doubtful: int
    _texts: bytes
    _doubts: bytes
    _numbers: bytes
    _orders: bytes

    def texts(self) -> list[str]:
        """Each cell's values and their converted forms, folded."""
        return list(_unpacked(self._texts))

    def holding(self, words: Iterable[str]) -> dict[str, list[int]]:
        """For each of the words that the column has at all, the records in whose cell it is."""
        packed = zstd.decompress(self._texts)
        present = [word for word in words if word.encode(errors="replace") in packed]
        texts = msgspec.msgpack.decode(packed) if present else []
        return {word: [at for at, text in enumerate(texts) if word in text] for word in present}

    def doubts(self) -> list[int]:
        return list(_unpacked(self._doubts))

    def between(self, low: float, high: float) -> list[int]:
        """The records that have a number, or a day's ordinal, in that range."""
        records, numbers = _unpacked(self._numbers)
        return list(records[bisect_left(numbers, low) : bisect_right(numbers, high)])

    def orders(self) -> tuple[Sorted, Sorted]:
        """The cells that sort as numbers, and those that sort as text."""
        numbers, texts = _unpacked(self._orders)
        return numbers, texts


class RecordIndex(msgspec.Struct, frozen=True):
    """The index of `count` records. `lacking` of them link to a detail page that they could not be joined with."""

    count: int
    lacking: int
    columns: dict[str, ColumnIndex]
    _rows: bytes

    def rows(self) -> Callable[[int], RowIds]:
        """A function from a record's number to its rows."""
        ids, starts = _unpacked(self._rows)
        return lambda at: tuple(ids[starts[at] : starts[at + 1]])


def _ascending(keys: Mapping[int, Any]) -> Sorted:
    records = sorted(keys, key=keys.__getitem__)
    return records, [keys[at] for at in records]


class _ColumnBuilder:
    def __init__(self, datatype: Datatype, count: int) -> None:
        self._datatype, self._range = datatype, RANGES.get(datatype, "")
        self.texts, self.text_keys = [""] * count, dict[int, str]()
        self._number_keys: dict[int, float] = {}
        self._numbers: list[tuple[float, int]] = []
        self._doubts: set[int] = set()

    def add(self, at: int, value: Value) -> None:
        """A cell sorts by its first value."""
        text, converted = folded(value.text), reading(value)
        if not self.texts[at] and text:
            key = text_key(text) if value.typed is None else sort_key(value)
            if isinstance(key, str):
                self.text_keys[at] = key
            else:
                self._number_keys[at] = key
        text = f"{text}\n{folded(converted)}" if converted else text
        self.texts[at] = f"{self.texts[at]}\n{text}" if self.texts[at] else text
        if doubt(value):
            self._doubts.add(at)
        if self._range and value.typed is not None and (number := self._number(value)) is not None:
            self._numbers.append((number, at))

    def _number(self, value: Value) -> float | None:
        if self._range == "number":
            return number_of(value)
        try:
            return date.fromisoformat(value.typed[:10]).toordinal()
        except (TypeError, ValueError):
            return None

    def built(self) -> ColumnIndex:
        if self._datatype == "text" and (plain := _numbers_in(self.texts)):
            self._range, self._numbers = "number", plain
        filled, numbers = list(filter(None, self.texts)), sorted(self._numbers, key=itemgetter(0))
        return ColumnIndex(
            sum(map(len, filled)) / (len(filled) or 1),
            2 * sum(text.startswith(("http://", "https://", "/")) for text in filled) > len(filled),
            self._range,
            len(self._doubts),
            _packed(self.texts),
            _packed(self._doubts),
            _packed(([at for _, at in numbers], [number for number, _ in numbers])),
            _packed((_ascending(self._number_keys), _ascending(self.text_keys))),
        )


def _numbers_in(cells: list[str]) -> list[tuple[float, int]]:
    """The numbers of a column of text, if all its texts with a digit are plain numbers that read only one way."""
    found, fractions, others = list[tuple[float, int]](), set[int](), 0
    for at, cell in enumerate(cells):
        for text in cell.splitlines():
            if not _DIGIT.search(text):
                others += 1
            elif (number := plain_number(text)) is None:
                return []
            else:
                found.append((number, at))
                fractions.update(map(len, _FRACTION.findall(text)))
    return found if len(found) > others and fractions != {3} else []  # 1.234 may be over a thousand


def build_index(
    rows: list[RowIds],
    records: Iterable[tuple[Record, str, str]],
    columns: Mapping[SlotPath, tuple[str, Datatype]],
    lacking: int,
) -> RecordIndex:
    """Each record comes with the names of its page and its detail page. `columns` has each slot's key and datatype."""
    builders = {path: _ColumnBuilder(datatype, len(rows)) for path, (_, datatype) in columns.items()}
    pages, names = _ColumnBuilder("url", len(rows)), dict[str, tuple[str, str]]()
    for at, (record, page, detail) in enumerate(records):
        for path, value in record.walk():
            if builder := builders.get(path):
                builder.add(at, value)
        if page not in names:
            names[page] = _searchable(page), text_key(folded(page))
        text, pages.text_keys[at] = names[page]
        pages.texts[at] = f"{text}\n{_searchable(detail)}" if detail else text
    built = {columns[path][0]: builder.built() for path, builder in builders.items()} | {PAGE: pages.built()}
    flat = list(chain.from_iterable(rows)), [0, *accumulate(map(len, rows))]
    return RecordIndex(len(rows), lacking, built, _packed(flat))


def _searchable(name: str) -> str:
    return folded(f"{name} {unquote(name)}" if "%" in name else name)
