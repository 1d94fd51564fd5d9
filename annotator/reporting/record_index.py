"""An index of records by column, from which a search, a filter or a sort reads only the lists that it needs."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, Literal
from urllib.parse import unquote

import msgspec

from annotator.reporting.cells import NUMERIC, doubt, folded, number_of, plain_number, reading, sort_key
from learner.dataset.ontology import Datatype
from learner.dataset.record import Record, SlotPath, Value

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FORMAT = 2
"""Raise it with any change to what an index holds, and the stored ones are built again."""
PAGE = "page"
"""The key of the column of pages."""
RANGES = dict.fromkeys(NUMERIC, "number") | {"date": "date", "datetime": "date"}
"""By datatype, the kind of range that a column can be filtered by."""
_DIGIT, _FRACTION = re.compile("[0-9]"), re.compile(r"\.([0-9]+)")

Aspect = Literal["texts", "keys", "numbers", "doubts"]
"""What is listed for each cell: its folded text, its sort key, its numbers or days, and whether it is doubtful."""
EMPTY: dict[Aspect, Any] = {"texts": "", "keys": None, "numbers": (), "doubts": False}

RowIds = tuple[int, ...]
"""The stored rows that make one record: a list's, and then those of its detail pages."""


def _packed(items: object) -> bytes:
    return zstd.compress(msgspec.msgpack.encode(items), 1)


def _unpacked(body: bytes) -> Any:
    return msgspec.msgpack.decode(zstd.decompress(body))


class ColumnIndex(msgspec.Struct, frozen=True):
    """A column's lists, each compressed by itself, and what decides its place among the columns."""

    lists: dict[Aspect, bytes]
    mean_length: float
    has_addresses: bool
    range: str
    """What its numbers are: "number", "date", or nothing."""


class RecordIndex(msgspec.Struct, frozen=True):
    """The index of `count` records. `lacking` of them link to a detail page that they could not be joined with."""

    count: int
    lacking: int
    doubtful: dict[str, int]
    """By column, the number of its doubtful cells."""
    packed_rows: bytes
    columns: dict[str, ColumnIndex]

    def rows(self) -> list[RowIds]:
        return msgspec.msgpack.decode(zstd.decompress(self.packed_rows), type=list[RowIds])

    def cells(self, column: str, aspect: Aspect) -> list[Any]:
        """One item for each record."""
        known = self.columns.get(column)
        return _unpacked(known.lists[aspect]) if known else [EMPTY[aspect]] * self.count


class _ColumnBuilder:
    def __init__(self, datatype: Datatype) -> None:
        self._datatype, self._range = datatype, RANGES.get(datatype, "")
        self.lists: dict[Aspect, list[Any]] = {aspect: [] for aspect in EMPTY}

    def add(self, values: list[Value] | None) -> None:
        if not values:
            self.add_cell("", None)
            return
        texts, numbers, is_doubtful = [], [], False
        for value in values:
            texts.append(folded(value.text))
            is_doubtful = is_doubtful or doubt(value) is not None
            if value.typed is None:
                continue
            if converted := reading(value):
                texts.append(folded(converted))
            if self._range and (number := self._number(value)) is not None:
                numbers.append(number)
        self.add_cell("\n".join(texts), sort_key(values[0]), tuple(numbers), is_doubtful)

    def add_cell(self, text: str, key: object, numbers: tuple[float, ...] = (), is_doubtful: bool = False) -> None:
        lists = self.lists
        lists["texts"].append(text)
        lists["keys"].append(key)
        lists["numbers"].append(numbers)
        lists["doubts"].append(is_doubtful)

    def _number(self, value: Value) -> float | None:
        if self._range == "number":
            return number_of(value)
        try:
            return date.fromisoformat(value.typed[:10]).toordinal()
        except (TypeError, ValueError):
            return None

    def built(self) -> ColumnIndex:
        if self._datatype == "text" and (numbers := _numbers_in(self.lists["texts"])):
            self._range, self.lists["numbers"] = "number", numbers
        texts = list(filter(None, self.lists["texts"]))
        addresses = sum(text.startswith(("http://", "https://", "/")) for text in texts)
        lists = {aspect: _packed(items) for aspect, items in self.lists.items()}
        return ColumnIndex(lists, sum(map(len, texts)) / (len(texts) or 1), 2 * addresses > len(texts), self._range)


def _numbers_in(cells: list[str]) -> list[list[float]] | None:
    """The numbers of a column of text, if all its texts with a digit are plain numbers that read only one way."""
    found, fractions = list[list[float]](), set[int]()
    for cell in cells:
        found.append(own := [])
        for text in cell.split("\n"):
            if (number := plain_number(text)) is not None:
                own.append(number)
                fractions.update(map(len, _FRACTION.findall(text)))
            elif _DIGIT.search(text):
                return None
    is_mostly_numbers = 2 * sum(map(bool, found)) > sum(map(bool, cells))
    return found if is_mostly_numbers and fractions != {3} else None  # 1.234 may be over a thousand


def build_index(
    rows: list[RowIds],
    records: Iterable[tuple[Record, str, str]],
    columns: Mapping[SlotPath, tuple[str, Datatype]],
    lacking: int,
) -> RecordIndex:
    """Each record comes with the names of its page and its detail page. `columns` has each slot's key and datatype."""
    builders = {path: _ColumnBuilder(datatype) for path, (_, datatype) in columns.items()}
    pages, names = _ColumnBuilder("url"), dict[str, tuple[str, float | str]]()
    for record, page, detail in records:
        held = defaultdict(list)
        for path, value in record.walk():
            held[path].append(value)
        for path, builder in builders.items():
            builder.add(held.get(path))
        text, key = names.get(page) or names.setdefault(page, (_searchable(page), sort_key(Value(page))))
        pages.add_cell(f"{text}\n{_searchable(detail)}" if detail else text, key)
    by_key = {columns[path][0]: builder for path, builder in builders.items()} | {PAGE: pages}
    doubtful = {key: sum(one.lists["doubts"]) for key, one in by_key.items()}
    return RecordIndex(len(rows), lacking, doubtful, _packed(rows), {key: one.built() for key, one in by_key.items()})


def _searchable(name: str) -> str:
    return folded(f"{name} {unquote(name)}" if "%" in name else name)
