"""The rows of the Data screen: each value with its doubt and the link to its place, and nested records as a table."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count, groupby, zip_longest

from django.urls import reverse

from annotator.reporting import cells
from annotator.services.data.columns import Column
from annotator.services.data.places import address_of, stored_pages
from annotator.services.data.record_sets import Entry, RecordSet
from learner.dataset.record import Value

VALUES_SHOWN = 4
"""Of one cell, before the rest is folded away."""
MOST_LINES = 200
"""Of one cell, or of one record's nested records. A download has them all."""


@dataclass
class ShownValue:
    """A value, or the lack of one. `link` leads to its place, and must be posted to if its page is not `stored`."""

    text: str | None
    doubt: str | None = None
    reading: str | None = None
    link: str = ""
    stored: bool = True


@dataclass
class Cell:
    """A column's values in one record: the first few, those that are folded away, and how many more there are."""

    values: list[ShownValue]
    folded: list[ShownValue]
    beyond: int
    is_nested = False


@dataclass
class NestedCell:
    """The records that are nested in one slot, as lines of values under `columns`."""

    columns: list[Column]
    records: int
    preview: str
    is_doubtful: bool
    lines: list[tuple[ShownValue | None, ...]]
    beyond: int
    is_nested = True


@dataclass
class Row:
    """A record on the screen."""

    entry: Entry
    cells: list[Cell | NestedCell]
    studio: str
    detail_studio: str
    """The studio's addresses for its list page and its own, if the record is from stored pages."""
    history: str


def grouped(columns: list[Column]) -> list[list[Column]]:
    """The columns of the screen: each top slot by itself, with all that is nested in it."""
    return [list(group) for _, group in groupby(columns, lambda one: one.path[0])]


def rows_for(found: Iterable[tuple[RecordSet, Entry]], columns: list[Column]) -> list[Row]:
    rows, groups = list[Row](), grouped(columns)
    records = list(found)
    stored = {own: _stored_copies(own, records) for own in dict.fromkeys(own for own, _ in records)}
    for own, entry in records:
        links = _Links(own, entry, stored[own])
        lines = cells.aligned(entry.record)
        shown = [_nested(links, one, lines) if one[0].path[1:] else _cell(links, one[0], lines) for one in groups]
        rows.append(Row(entry, shown, links.studio(None), links.studio(entry.detail), links.history()))
    return rows


def _stored_copies(own: RecordSet, found: list[tuple[RecordSet, Entry]]) -> dict[str, int]:
    if not own.run:
        return {}
    entries = [entry for records, entry in found if records is own]
    origins = {value.origin.url for one in entries for _, value in one.record.walk() if value.origin}
    addresses = origins.union(*((one.url, one.detail) for one in entries))
    return stored_pages(own.version.site_id, addresses - {""})


class _Links:
    """The addresses to which one record's cells lead."""

    def __init__(self, records: RecordSet, entry: Entry, stored: dict[str, int]) -> None:
        self.entry, self._run, self._stored, self._project = entry, records.run, stored, records.version.project_id
        self._studios = {key: reverse("label", args=[self._project, n]) for key, n in (entry.page_ids or {}).items()}
        self._place = reverse("data-place", args=[self._project, self._run.number]) if self._run else ""

    def studio(self, address: str | None) -> str:
        return self._studios.get(address, "")

    def history(self) -> str:
        if not (self._run and self._run.outcome) or self.entry.partial:
            return ""
        return f"{reverse('history', args=[self._project, self._run.number])}?record={self.entry.position}"

    def shown(self, column: Column, value: Value | None, number: int = 0) -> ShownValue:
        text, doubt, reading = (value.text, cells.doubt(value), cells.reading(value)) if value else (None, None, None)
        if column.slot is None:
            return ShownValue(text, doubt, reading)
        if self._run:
            link = f"{self._place}?record={self.entry.position}&slot={column.key}&value={number}"
            return ShownValue(text, doubt, reading, link, address_of(self.entry, value) in self._stored)
        page = (value.origin.url if value.origin else None) if value else self.entry.detail or None
        node = f"node={value.locator.node}&" if value and value.locator else ""
        return ShownValue(text, doubt, reading, f"{self.studio(page)}?{node}slot={column.key}")


def _cell(links: _Links, column: Column, lines: dict[tuple[str, ...], list[Value | None]]) -> Cell:
    values = lines.get(column.path) or [None]
    shown = [links.shown(column, value, number) for number, value in enumerate(values[:MOST_LINES])]
    first = len(shown) if len(shown) <= VALUES_SHOWN + 1 else VALUES_SHOWN
    return Cell(shown[:first], shown[first:], len(values) - len(shown))


def _nested(links: _Links, columns: list[Column], lines: dict[tuple[str, ...], list[Value | None]]) -> NestedCell:
    def shown(column: Column) -> list[ShownValue | None]:
        numbers, own = count(), lines.get(column.path, [])[:MOST_LINES]
        return [links.shown(column, one, next(numbers)) if one else None for one in own]

    values = [value for column in columns for value in lines.get(column.path, ()) if value]
    table = list(zip_longest(*map(shown, columns)))
    return NestedCell(
        columns,
        len(links.entry.record.nested.get(columns[0].path[0], ())) if values else 0,
        values[0].text if values else "",
        any(map(cells.doubt, values)),
        table,
        max(len(lines.get(column.path, ())) for column in columns) - len(table),
    )
