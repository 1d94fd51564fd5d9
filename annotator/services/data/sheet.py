"""A source's records as one table, from which a selection's rows are read for the screen and for export."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, filterfalse, groupby

from msgspec.structs import replace

from annotator.batches import ROWS
from annotator.reporting.record_index import RowIds
from annotator.schema import Schema
from annotator.services.data import finding
from annotator.services.data.columns import PAGE_COLUMN, Column, columns_of
from annotator.services.data.record_sets import Entry, RecordSet
from annotator.services.data.selection import Selection
from annotator.services.data.sources import Source
from annotator.services.runs.tables import Table
from learner.dataset.ontology import Ontology, RecordClass
from learner.dataset.record import Extraction, Record, SlotPath


class Sheet:
    """A source's records as one table. Rows are numbered from 0, through one site after another."""

    def __init__(self, source: Source) -> None:
        self._sets = source.sets
        self._table = Table([one.part for one in self._sets], source.project, with_site=source.site is None)
        self._starts = [0, *accumulate(one.index.count for one in self._sets)]
        self._readers: dict[int, tuple[Callable[[Record], Record], Callable[[int], RowIds]]] = {}
        self.count = self._starts[-1]
        self.lacking = sum(one.index.lacking for one in self._sets)
        self.columns = columns_of(self._sets, self._table, Schema(source.project))

    def shown(self, selection: Selection) -> list[Column]:
        """The chosen columns, or all if none of those is left."""
        return [one for one in self.columns if one.key in selection.columns] or self.columns

    def has_doubts(self, columns: list[Column]) -> bool:
        return any(finding.has_doubts(one, column) for one in self._sets for column in columns)

    def find(self, selection: Selection) -> Sequence[int]:
        """The numbers of the rows that it selects, in its order. Empty cells come last, whichever the direction."""
        rows: Sequence[int] = range(self.count)
        sets = {start: one for start, one in zip(self._starts, self._sets, strict=False) if one.index.count}
        if selection.narrows:
            shown = self.shown(selection)
            found = {start: finding.matching(one, selection, self.columns, shown) for start, one in sets.items()}
            rows = [start + at for start, own in found.items() for at in sorted(own)]
        if not (column := next((one for one in (*self.columns, PAGE_COLUMN) if one.key == selection.sort), None)):
            return rows
        filled = finding.ordered(sets, column, descending=selection.descending)
        if len(rows) < self.count:
            filled = list(filter(set(rows).__contains__, filled))
        return filled + list(filterfalse(set(filled).__contains__, rows)) if len(filled) < len(rows) else filled

    def entries(self, rows: Sequence[int]) -> Iterator[tuple[RecordSet, Entry]]:
        """The records of those rows, with the columns' present names."""
        for start in range(0, len(rows), ROWS):
            batch, by_set = rows[start : start + ROWS], defaultdict(list)
            for row in batch:
                by_set[bisect_right(self._starts, row) - 1].append(row)
            found = {}
            for at, own in by_set.items():
                records, convert, ids = self._sets[at], *self._reader(at)
                for row, entry in zip(own, records.read([ids(row - self._starts[at]) for row in own]), strict=True):
                    found[row] = records, entry._replace(record=convert(entry.record))
            yield from (found[row] for row in batch)

    def _reader(self, at: int) -> tuple[Callable[[Record], Record], Callable[[int], RowIds]]:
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
