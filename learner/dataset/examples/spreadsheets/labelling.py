"""Turns a table's rows into labels on its pages.

A table seldom lists all that is on a page. So a page counts as complete, which makes all else on it a negative example
and lets it be scored, only if the user says so and every one of its values was found.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import msgspec

from learner.dataset.annotation import Annotation, Example
from learner.dataset.examples.page_index import path_in
from learner.dataset.examples.spreadsheets.cell_search import CellFinder, SearchedCell
from learner.dataset.examples.spreadsheets.columns import Layout, SlotColumn, may_be_address
from learner.dataset.examples.spreadsheets.table import ListedPage
from learner.dataset.occurrences import occurrences_of
from learner.dataset.page.document import Page
from learner.dataset.record import Record, SlotPath, Value, path_name
from learner.utilities.tables.name_keys import key_of
from learner.utilities.tables.page_column import location_in
from learner.utilities.tables.sheet import BLANK, Row
from learner.utilities.urls import completed

_PROBES = 12
_ROW_NUMBERS = re.compile(r"#|id|no|nr|row|index|line|unnamed\d+")


class CellsFound(NamedTuple):
    """How many of a column's cells were found on their pages, and how many it has."""

    found: int
    given: int


@dataclass(frozen=True)
class TableLabels:
    """A table's examples, with the counts of each slot's cells. A page on which no value was found is unlabelled."""

    examples: dict[ListedPage, Example]
    tallies: dict[SlotPath, CellsFound]


class _Draft(NamedTuple):
    cells: dict[SlotColumn, SearchedCell]
    nested: dict[str, list["_Draft"]]

    def walk(self) -> Iterator[tuple[SlotColumn, SearchedCell]]:
        yield from self.cells.items()
        for drafts in self.nested.values():
            for draft in drafts:
                yield from draft.walk()


def label(
    pages: Mapping[ListedPage, Page],
    warn: Callable[[str], None],
    *,
    complete: bool = False,
    progress: Callable[[float, str], None] = lambda *_: None,
) -> TableLabels:
    """The labels that a table gives its pages. `complete` applies to the pages of which the table does not say."""
    by_layout: dict[Layout, dict[ListedPage, Page]] = defaultdict(dict)
    for listed, page in pages.items():
        by_layout[listed.layout][listed] = page
    examples, kept = {}, dict[Layout, dict[SlotColumn, list[SearchedCell]]]()
    for layout, own in by_layout.items():
        address = _address_column(own)
        own = {one: replace(page, url=url) if (url := _url(one, address)) else page for one, page in own.items()}
        columns = [column for column in layout.columns if column is not address and (column.slot or not layout.closed)]
        drafts = {one: _drafts(one.rows, columns, layout, page, ()) for one, page in own.items()}
        kept[layout] = _found_columns(drafts, layout, warn, progress)
        uses = Counter((column, text) for column, cells in kept[layout].items() for one in cells for text in one.texts)
        for listed, page in own.items():
            said = complete and listed.has_values if listed.complete is None else listed.complete
            examples[listed] = Example(page, _annotation(listed, drafts[listed], kept[layout], uses, said, warn))
    tallies: dict[SlotPath, CellsFound] = {}
    for column, cells in (one for columns in kept.values() for one in columns.items()):
        found, given = tallies.get(column.path, CellsFound(0, 0))
        tallies[column.path] = CellsFound(found + sum(not searched.problems for searched in cells), given + len(cells))
    return TableLabels({listed: examples[listed] for listed in pages}, tallies)


def likeliest_page(listed: ListedPage, pages: Sequence[Page]) -> Page | None:
    """The page with the most of a listed page's values, for when pages have moved. A tie goes to the same name."""
    cells = (row.cells.get(column.at, BLANK) for row in listed.rows for column in listed.layout.columns)
    probes = [Value(cell.text) for cell in cells if any(map(str.isalpha, cell.text))][:_PROBES]
    name = path_in(listed.location).rpartition("/")[2]

    def is_same(page: Page) -> bool:
        return page.url == (listed.url or listed.location) or page.name.rpartition("/")[2] == name

    def worth(page: Page) -> tuple[int, bool, int]:
        found = [occurrences_of(page, probe) for probe in probes]
        return sum(map(bool, found)), is_same(page), sum(map(len, found))

    unchanged = [page for page in pages if is_same(page) and worth(page)[0] == len(probes)]
    best = max(unchanged or pages, key=worth, default=None)
    return best if best and (worth(best)[1] or 2 * worth(best)[0] > len(probes)) else None


def _address_column(pages: Mapping[ListedPage, Page]) -> SlotColumn | None:
    """A column such as "url" that gives the addresses of saved files: one for each page, and no link on that page."""
    layout = next(iter(pages)).layout
    for column in layout.columns if layout.address is None and "" not in layout.counters else ():
        if not column.slot and all(may_be_address(column, one.rows) and "://" not in one.location for one in pages):
            links = [(page, location_in(cell)) for one, page in pages.items() for cell in one.cells(column.at)]
            if len(links) > len(pages) or 2 * sum(_links_to(page, link) for page, link in links) < len(links):
                return column
    return None


def _links_to(page: Page, address: str) -> bool:
    return any(occurrence.attribute or occurrence.whole for occurrence in occurrences_of(page, Value(address)))


def _url(listed: ListedPage, address: SlotColumn | None) -> str | None:
    cells = listed.cells(address.at) if address else []
    return completed(location_in(cells[0])) if cells else listed.url


def _drafts(rows: list[Row], columns: list[SlotColumn], layout: Layout, page: Page, prefix: SlotPath) -> list[_Draft]:
    """The rows as records. Rows are one record if an export numbers them alike, or they differ only in nested slots."""
    own = [column for column in columns if column.path[:-1] == prefix]
    inner: dict[str, list[SlotColumn]] = defaultdict(list)
    for column in columns:
        if column not in own:
            inner[column.path[len(prefix)]].append(column)
    counter = layout.counters.get(key_of(path_name(prefix)))
    groups: dict[object, list[Row]] = {}
    key: object = None
    for row in (row for row in rows if any(column.at in row.cells for column in columns)):
        if counter is not None and counter in row.cells:
            key = row.cells[counter].text
        elif not (inner and groups and _continues(row, groups[key][0], own)):
            key = len(groups)
        groups.setdefault(key, []).append(row)
    return [
        _Draft(
            {one: SearchedCell(row.number, row.cells[one.at], page) for one in own for row in _first_with(group, one)},
            {slot: _drafts(group, some, layout, page, (*prefix, slot)) for slot, some in inner.items()},
        )
        for group in groups.values()
    ]


def _continues(row: Row, first: Row, own: list[SlotColumn]) -> bool:
    return all(row.cells[column.at] == first.cells.get(column.at) for column in own if column.at in row.cells)


def _first_with(rows: list[Row], column: SlotColumn) -> list[Row]:
    return [row for row in rows if column.at in row.cells][:1]


def _found_columns(
    drafts: dict[ListedPage, list[_Draft]],
    layout: Layout,
    warn: Callable[[str], None],
    progress: Callable[[float, str], None],
) -> dict[SlotColumn, list[SearchedCell]]:
    """The columns that are slots, as most of their cells are on their pages. Notes and ids are not."""
    by_column: dict[SlotColumn, list[SearchedCell]] = {column: [] for column in layout.columns}
    for column, searched in (one for some in drafts.values() for draft in some for one in draft.walk()):
        by_column[column].append(searched)
    finder, sheet, kept = CellFinder(), next(iter(drafts)).sheet, {}
    for number, (column, cells) in enumerate(one for one in by_column.items() if one[1]):
        progress(number / len(by_column), f"Looking for the values of {column.title}")
        if not column.slot and _numbers_rows(column, cells):
            warn(f"{sheet}, column “{column.title}”: left out, as it seems to number the rows")
            continue
        finder.find(column, cells, exported="" in layout.counters)
        found = [searched for searched in cells if searched.texts]
        distinctive = [searched for searched in found if len(searched.cell.text) > 3]
        if column.slot or 2 * len(found) > len(cells) or 2 * len(distinctive) == len(cells):
            kept[column] = cells
        else:
            first = next(searched for searched in cells if searched.problems)
            warn(
                f"{sheet}, column “{column.title}”: left out, as {len(found)} of its {len(cells)} cells were found "
                f"on their pages; in row {first.row}, {first.problems[0]}"
            )
    return kept


def _numbers_rows(column: SlotColumn, cells: list[SearchedCell]) -> bool:
    """Whether a column only numbers the rows. Such numbers would be found in any pager or count."""
    texts = [searched.cell.text for searched in cells]
    if not (_ROW_NUMBERS.fullmatch(key_of(column.title)) and all(text.isdecimal() and len(text) < 7 for text in texts)):
        return False
    return max(map(int, texts)) <= max(searched.row for searched in cells) and len(set(texts)) == len(texts)


def _annotation(
    listed: ListedPage,
    drafts: list[_Draft],
    kept: dict[SlotColumn, list[SearchedCell]],
    uses: Counter[tuple[SlotColumn, str]],
    complete: bool,
    warn: Callable[[str], None],
) -> Annotation | None:
    records, seen, whole = [], set(), True
    for draft in drafts:
        cells = [(column, searched) for column, searched in draft.walk() if column in kept]
        found = [(column, searched) for column, searched in cells if searched.texts]
        # What is left of a row that is not on the page is values that others have too, such as "In stock".
        own = any(uses[column, text] == 1 and len(text) > 3 for column, searched in found for text in searched.texts)
        is_absent = not own and 2 * len(found) <= len(cells)
        for column, searched in cells:
            if is_absent and not searched.problems:
                searched.problems.append("left out, as too little else of its row is on the page")
            for problem in searched.problems:
                warn(f"{listed.sheet}, row {searched.row}, column “{column.title}”: {problem}")
                whole = False
        record = None if is_absent else _record(draft, kept)
        if record and not ((key := msgspec.json.encode(record)) in seen and _stands_once(record, found[0][1].page)):
            records.append(record)
            seen.add(key)
    if not records and (drafts or not complete):
        return None
    if complete and not whole:
        warn(f"{listed.where}: {listed.location} does not count as complete, as some of its values were not found")
    return Annotation(tuple(records), complete and whole)


def _record(draft: _Draft, kept: dict[SlotColumn, list[SearchedCell]]) -> Record | None:
    found = {column: searched.texts for column, searched in draft.cells.items() if column in kept and searched.texts}
    values = {column.path[-1]: list(map(Value, texts)) for column, texts in found.items()}
    nested = {slot: list(filter(None, (_record(one, kept) for one in some))) for slot, some in draft.nested.items()}
    record = Record(values, {slot: records for slot, records in nested.items() if records})
    return record if record.values or record.nested else None


def _stands_once(record: Record, page: Page) -> bool:
    """Whether a record is on its page only once, so that a second row for it is a slip."""
    shown = (sum(not occurrence.attribute for occurrence in occurrences_of(page, value)) for _, value in record.walk())
    return 1 in shown
