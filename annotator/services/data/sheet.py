"""The table of a source's records, in the project's present slots: its columns, and the rows that a selection finds."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, groupby
from typing import Any, NamedTuple

from msgspec.structs import replace

from annotator.batches import ROWS
from annotator.models import Slot
from annotator.reporting.cells import folded
from annotator.reporting.record_index import EMPTY, PAGE, RANGES, Aspect, ColumnIndex, RowIds
from annotator.schema import Schema
from annotator.services.data.record_sets import Entry, RecordSet, column_key
from annotator.services.data.selection import STATES, Filter, Selection
from annotator.services.data.sources import Source
from annotator.services.runs.tables import Table
from learner.dataset.ontology import Ontology, RecordClass
from learner.dataset.record import Extraction, Record, SlotPath, path_name
from learner.errors import RollerError

SITE = "site"
"""The key of the column of sites."""
LONG = 60
"""The mean number of characters from which a column goes behind the short ones."""


class Column(NamedTuple):
    """A column of values, which may be of a nested slot. Only those of the project's slots have a `slot`."""

    key: str
    path: SlotPath
    datatype: str = "text"
    slot: Slot | None = None
    range_type: str = ""
    """The type of the form fields for its range, if it can have one."""

    @property
    def name(self) -> str:
        return path_name(self.path)


PAGE_COLUMN = Column(PAGE, ("Page",))


class Sheet:
    """A source's records as one table. Rows are numbered from 0, through one site after another."""

    def __init__(self, source: Source) -> None:
        self._sets = source.sets
        self._table = Table([one.part for one in self._sets], source.project, with_site=source.site is None)
        self._starts = [0, *accumulate(one.index.count for one in self._sets)]
        self._readers: dict[int, tuple[Callable[[Record], Record], list[RowIds]]] = {}
        self.count = self._starts[-1]
        self.lacking = sum(one.index.lacking for one in self._sets)
        self.columns = self._columns(Schema(source.project))

    def _columns(self, schema: Schema) -> list[Column]:
        """Those that some rule fills: the site, short ones, long ones, nested ones, and addresses last."""
        table, indexes = self._table, defaultdict[str, list[ColumnIndex]](list)
        for key, index in (pair for one in self._sets for pair in one.index.columns.items()):
            indexes[key].append(index)
        columns = [Column(column_key(name), (shown,)) for name, shown in table.inputs.items()]
        columns += [Column(column_key(n), schema.path(n), one.datatype, one) for n, one in schema.attributes.items()]

        def ranged(column: Column) -> Column:
            has_numbers = all(one.range == "number" for one in indexes[column.key])
            return column._replace(range_type=RANGES.get(column.datatype, "number" if has_numbers else ""))

        def rank(column: Column) -> int:
            if column.path[1:]:
                return 2
            if column.datatype == "url" or any(one.has_addresses for one in indexes[column.key]):
                return 3
            return any(one.mean_length > LONG for one in indexes[column.key])

        site = [Column(SITE, (table.site,))] if table.site else []
        return site + sorted((ranged(one) for one in columns if one.key in indexes), key=rank)

    def shown(self, selection: Selection) -> list[Column]:
        """The chosen columns, or all if none of those is left."""
        return [one for one in self.columns if one.key in selection.columns] or self.columns

    def column(self, key: str) -> Column | None:
        return next((one for one in (*self.columns, PAGE_COLUMN) if one.key == key), None)

    def has_doubts(self, columns: list[Column]) -> bool:
        pairs = ((one, column) for one in self._sets for column in columns)
        return any(one.index.doubtful.get(column.key) or _is_retyped(one, column) for one, column in pairs)

    def find(self, selection: Selection) -> Sequence[int]:
        """The numbers of the rows that it selects, in its order. A search looks in the shown columns and the pages."""
        rows: Sequence[int] = range(self.count)
        for one in selection.filters:
            rows = self._filtered(rows, one)
        if selection.doubtful:
            doubts = [self._cells(one, "doubts") for one in self.shown(selection) if self.has_doubts([one])]
            marked = list(map(any, zip(*doubts, strict=True)))
            rows = [row for row in rows if marked[row]] if doubts else []
        if words := selection.words:
            rows = self._searched(rows, words, [*self.shown(selection), PAGE_COLUMN])
        column = self.column(selection.sort)
        return self._sorted(rows, column, selection.descending) if column else rows

    def _cells(self, column: Column, aspect: Aspect) -> list[Any]:
        return list(chain.from_iterable(_cells_of(one, column, aspect) for one in self._sets))

    def _filtered(self, rows: Sequence[int], wanted: Filter) -> Sequence[int]:
        if not (column := self.column(wanted.column)):
            raise RollerError("A filter is set on a column that these records do not have.")
        if wanted.text:
            texts, text = self._cells(column, "texts"), folded(wanted.text)
            rows = [row for row in rows if text in texts[row]]
        if wanted.state:
            if wanted.state not in STATES:
                raise RollerError(f"“{wanted.state[:60]}” is none of {', '.join(STATES)}.")
            cells, is_set = (
                self._cells(column, "doubts" if wanted.state == "doubtful" else "texts"),
                wanted.state != "empty",
            )
            rows = [row for row in rows if bool(cells[row]) == is_set]
        if wanted.low or wanted.high:
            if not column.range_type:
                raise RollerError(f"“{column.name}” has no range, as its values are not numbers or dates.")
            (low, high), numbers = wanted.bounds(is_date=column.range_type == "date"), self._cells(column, "numbers")
            rows = list(dict.fromkeys(row for row in rows for number in numbers[row] if low <= number <= high))
        return rows

    def _searched(self, rows: Sequence[int], words: list[str], columns: list[Column]) -> list[int]:
        unmatched = dict.fromkeys(words, rows)
        for column in columns:
            texts = self._cells(column, "texts")
            unmatched = {word: [row for row in left if word not in texts[row]] for word, left in unmatched.items()}
        missed = set(chain.from_iterable(unmatched.values()))
        return [row for row in rows if row not in missed]

    def _sorted(self, rows: Sequence[int], column: Column, descending: bool) -> list[int]:
        """Numbers, then texts, then empty cells, whichever the direction."""
        keys = self._cells(column, "keys")
        numbers, texts = ([row for row in rows if type(keys[row]) is kind] for kind in (float, str))
        for some in numbers, texts:
            some.sort(key=keys.__getitem__, reverse=descending)
        return numbers + texts + [row for row in rows if keys[row] is None]

    def entries(self, rows: Sequence[int]) -> Iterator[tuple[RecordSet, Entry]]:
        """The records of those rows, with the columns' present names."""
        for start in range(0, len(rows), ROWS):
            batch, by_set = rows[start : start + ROWS], defaultdict(list)
            for row in batch:
                by_set[bisect_right(self._starts, row) - 1].append(row)
            found = {}
            for at, own in by_set.items():
                records, convert, ids = self._sets[at], *self._reader(at)
                for row, entry in zip(own, records.read([ids[row - self._starts[at]] for row in own]), strict=True):
                    found[row] = records, entry._replace(record=convert(entry.record))
            yield from (found[row] for row in batch)

    def _reader(self, at: int) -> tuple[Callable[[Record], Record], list[RowIds]]:
        if at not in self._readers:
            self._readers[at] = self._table.converter(self._sets[at].part), self._sets[at].index.rows()
        return self._readers[at]

    def ontology(self, columns: list[Column]) -> Ontology:
        """With only these columns, in their order, and the one that marks unconfirmed records."""
        whole, mark = self._table.ontology, self._table.unconfirmed
        paths = [one.path for one in columns] + ([(mark,)] if mark else [])
        return replace(whole, root=_class_with(whole.root, paths))

    def extractions(self, rows: Sequence[int], ontology: Ontology) -> Iterator[Extraction]:
        """The rows for export. Where sorting has parted a page's records, their numbers go on from piece to piece."""
        earlier: Counter[tuple[int, str]] = Counter()
        for (records, page, url, fetched), some in groupby(
            self.entries(rows), lambda one: (one[0], one[1].page, one[1].url, one[1].fetched)
        ):
            kept, key = [_within(entry.record, ontology.root) for _, entry in some], (records.version.pk, page)
            yield Extraction(page, url or None, kept, fetched=fetched, first_number=earlier[key] + 1)
            earlier[key] += len(kept)


def _is_retyped(records: RecordSet, column: Column) -> bool:
    """Whether the slot was given its datatype after the rule was learnt, so that its values have not converted."""
    then = next((datatype for key, datatype in records.columns.values() if key == column.key), column.datatype)
    return column.datatype not in (then, "text")


def _cells_of(records: RecordSet, column: Column, aspect: Aspect) -> list[Any]:
    index = records.index
    if column.key == SITE:
        return [folded(records.version.site.name) if aspect in ("texts", "keys") else EMPTY[aspect]] * index.count
    if aspect == "doubts" and _is_retyped(records, column):
        return index.cells(column.key, "texts")
    if aspect == "numbers" and column.key in index.columns and index.columns[column.key].range != column.range_type:
        return [()] * index.count
    return index.cells(column.key, aspect)


def _class_with(described: RecordClass, paths: list[SlotPath]) -> RecordClass:
    """The class with only the slots on these paths. Part of a key identifies nothing, so that is no key any more."""
    names = dict.fromkeys(path[0] for path in paths)
    has_key = all(slot.name in names for slot in described.key)
    slots = (
        replace(
            slot,
            key=slot.key and has_key,
            record=slot.record and _class_with(slot.record, [path[1:] for path in paths if path[0] == name]),
        )
        for name in names
        if (slot := described.slot(name))
    )
    return replace(described, slots=tuple(slots))


def _within(record: Record, described: RecordClass) -> Record:
    values, nested = {}, {}
    for slot in described.slots:
        if slot.record and slot.name in record.nested:
            nested[slot.name] = [_within(one, slot.record) for one in record.nested[slot.name]]
        elif slot.name in record.values:
            values[slot.name] = record.values[slot.name]
    return Record(values, nested)
