"""A spreadsheet's rows, by the page that they are about."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from learner.dataset.examples.page_index import path_in
from learner.dataset.examples.spreadsheets.columns import Layout, SlotColumn, layout_of, yes_or_no
from learner.dataset.export.csv_table import as_written
from learner.dataset.ontology import RecordClass
from learner.errors import RollerError
from learner.utilities.tables.page_column import Heading, NoPageColumn, heading_of, location_in, names_pages
from learner.utilities.tables.read import read_sheets
from learner.utilities.tables.sheet import BLANK, Cell, Row, Sheet
from learner.utilities.urls import completed, looks_like_address


@dataclass(eq=False)
class ListedPage:
    """A page as the table names it, with its rows."""

    location: str
    sheet: str
    layout: Layout
    rows: list[Row] = field(default_factory=list)

    @property
    def where(self) -> str:
        return f"{self.sheet}, row {self.rows[0].number}"

    @property
    def url(self) -> str | None:
        texts = (location_in(cell) for cell in self.cells(self.layout.address))
        return next((completed(text) for text in texts if looks_like_address(text)), None)

    @property
    def complete(self) -> bool | None:
        """Whether the table says that the page is complete. None if it does not say."""
        said = [yes_or_no(cell) for cell in self.cells(self.layout.complete)]
        return all(said) if said else None

    @property
    def has_values(self) -> bool:
        return any(column.at in row.cells for row in self.rows for column in self.layout.columns)

    @property
    def labelled(self) -> bool:
        """Whether the page is an example. A complete page without values is one, with no records."""
        return self.has_values or bool(self.complete)

    def cells(self, at: int | None) -> list[Cell]:
        return [row.cells[at] for row in self.rows if at is not None and at in row.cells]


@dataclass(frozen=True)
class ExampleTable:
    """A spreadsheet of examples, as the pages that it names."""

    name: str
    pages: list[ListedPage]

    @property
    def layouts(self) -> list[Layout]:
        return list(dict.fromkeys(one.layout for one in self.pages))

    @property
    def columns(self) -> list[SlotColumn]:
        return [column for layout in self.layouts for column in layout.columns]

    def _changed(self, change: Callable[[Layout], Layout]) -> "ExampleTable":
        layouts = {layout: change(layout) for layout in self.layouts}
        return ExampleTable(self.name, [replace(one, layout=layouts[one.layout]) for one in self.pages])

    def fitted(self, root: RecordClass) -> "ExampleTable":
        return self._changed(lambda layout: layout.fitted(root))

    def within_slots(self, warn: Callable[[str], None]) -> "ExampleTable":
        """A `fitted` table less the columns that name no slot, except those that may hold addresses."""

        def stays(column: SlotColumn) -> bool:
            return bool(column.slot) or names_pages(column.title)

        for column in self.columns:
            if not stays(column):
                warn(f"{self.name}, column “{column.title}”: left out, as the ontology has no such slot")
        return self._changed(lambda layout: replace(layout, columns=tuple(filter(stays, layout.columns)), closed=True))


def read_table(body: bytes, name: str, warn: Callable[[str], None]) -> ExampleTable:
    """The table in a CSV or XLSX file. Sheets with the same header are one table, as in an export."""
    layouts: dict[object, Layout] = {}
    pages: dict[str, ListedPage] = {}
    for sheet, heading in _headings(read_sheets(body, name), name, warn):
        layout = layout_of(heading, sheet.name, warn)
        roles = layout.page, layout.address, layout.complete, *layout.counters.items()
        layout = layouts.setdefault((*roles, *((one.at, one.title) for one in layout.columns)), layout)
        listed = None
        for row in heading.body:
            if location := location_in(row.cells.get(layout.page, BLANK)):
                listed = pages.setdefault(_key(location), ListedPage(location, sheet.name, layout))
            elif layout.page in row.cells:
                listed = None
            if listed is None:
                fault = row.cells.get(layout.page, BLANK).fault
                warn(f"{sheet.name}, row {row.number}: left out, as it names no page{f': {fault}' * bool(fault)}")
            elif listed.layout is not layout:
                warn(f"{sheet.name}, row {row.number}: left out, as {listed.where} has its page with other columns")
            else:
                listed.rows.append(row)
    if not pages:
        raise NoPageColumn(f"{name}: its column of pages is empty")
    return ExampleTable(name, list(pages.values()))


def _key(location: str) -> str:
    return completed(location) if looks_like_address(location) else posixpath.normpath(path_in(location))


def _headings(sheets: list[Sheet], name: str, warn: Callable[[str], None]) -> Iterator[tuple[Sheet, Heading]]:
    found, others = False, []
    for sheet in (one for one in sheets if one.rows):
        try:
            heading = heading_of(_unescaped(sheet) if sheet.delimited else sheet)
        except NoPageColumn as error:
            others.append(error)
            continue
        if sheet.delimited:
            _check_widths(sheet.name, heading)
        found = True
        yield sheet, heading
    if not found:
        raise others[0] if others else NoPageColumn(f"{name}: it is empty")
    for other in others:
        warn(f"left out: {other}")


def _unescaped(sheet: Sheet) -> Sheet:
    """The sheet without the apostrophes that keep a spreadsheet program from running text as a formula."""

    def bare(cell: Cell) -> Cell:
        return Cell(as_written(cell.text)) if "'" in cell.text else cell

    rows = [row._replace(cells={at: bare(cell) for at, cell in row.cells.items()}) for row in sheet.rows]
    return sheet._replace(rows=rows)


def _check_widths(name: str, heading: Heading) -> None:
    """Refuses a row with too many cells, as an unquoted separator moves all later values to the wrong slots."""
    for row in heading.body:
        if max(row.cells) >= heading.header.width:
            raise RollerError(
                f"{name}, row {row.number}: it has more cells than the header; "
                "head every column, and put a cell that holds the separator in quotation marks"
            )
