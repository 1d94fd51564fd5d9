"""The role of each column of a table: pages, their addresses, record numbers or a slot."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from learner.dataset.datatypes import booleans
from learner.dataset.datatypes.readings import NotConvertible
from learner.dataset.examples.json_lines import MAX_NESTING
from learner.dataset.ontology import RecordClass, Slot
from learner.dataset.record import SlotPath, path_name
from learner.errors import RollerError
from learner.utilities.tables.name_keys import key_of
from learner.utilities.tables.page_column import Heading, is_page, location_in, names_pages
from learner.utilities.tables.sheet import Cell, Row
from learner.utilities.urls import looks_like_address

_NESTING = re.compile(r"\.(?=[^\s.])")


@dataclass(frozen=True, eq=False)
class SlotColumn:
    """A column that holds a slot's values, with its position and header."""

    at: int
    title: str
    path: SlotPath
    priced: bool = False
    """Whether an export has put its currency in another column."""
    slot: Slot | None = None
    """The slot of that name, if there is one already."""


@dataclass(frozen=True, eq=False)
class Layout:
    """The positions of a table's columns of pages, addresses and completeness, and its columns of slots."""

    page: int
    address: int | None
    complete: int | None
    counters: dict[str, int]
    """The columns that number an export's records, by the key of the slot that holds them; "" for a page's own."""
    columns: tuple[SlotColumn, ...]
    closed: bool = False
    """Whether no slot may be added."""

    def fitted(self, root: RecordClass) -> "Layout":
        """The layout with each column matched to a slot, whatever its case and spacing. "price" may be offer.price."""
        slots = dict(root.attributes())
        leaves = Counter(key_of(path[-1]) for path in slots)
        paths = {key_of(path[-1]): path for path in slots if leaves[key_of(path[-1])] == 1}
        paths |= {key_of(path_name(path)): path for path in slots} | {path_name(path): path for path in slots}
        columns, taken = [], {paths.get(column.title) for column in self.columns}
        for column in self.columns:
            path = paths.get(column.title) or paths.get(key_of(column.title))
            if path and (column.title in paths or path not in taken):
                taken.add(path)
                column = replace(column, path=path, slot=slots[path])
            columns.append(column)
        return replace(self, columns=tuple(columns))


def layout_of(heading: Heading, name: str, warn: Callable[[str], None]) -> Layout:
    header, body, page = heading
    titles = {at: " ".join(cell.text.split()) for at, cell in header.cells.items() if cell.text}
    for at in sorted({at for row in body for at in row.cells} - titles.keys() - {page}):
        warn(f"{name}: column {at + 1} has no header, and is left out")
    if not _is_also_a_slot(titles.get(page, ""), body, page):
        titles.pop(page, None)

    def own(title: str, holds: Callable[[Cell], bool] = bool) -> int | None:
        """Takes out a column of Roller's. Where a slot has its name, an export puts "_" before its own."""
        found = [at for at, one in titles.items() if key_of(one) == key_of(title) and _all(body, at, holds)]
        if (at := max(found, key=lambda at: len(titles[at]), default=None)) is not None:
            del titles[at]
        return at

    address, complete = own("page url"), own("complete", lambda cell: yes_or_no(cell) is not None)
    prefixes = {"": ""} | {key_of(part): part for title in titles.values() for part in _prefixes(title)}
    numbered = {key: own(f"{part} record", lambda cell: cell.text.isdigit()) for key, part in prefixes.items()}
    counters = {key: at for key, at in numbered.items() if at is not None}
    priced = set()
    if "" in counters:
        own("problems")
        priced = {at for at, title in list(titles.items()) if own(f"{title} currency") is not None}
    names = list(titles.values())
    columns = tuple(SlotColumn(at, title, _path(title, names, counters), at in priced) for at, title in titles.items())
    _check_distinct(columns, name)
    return Layout(page, address, complete, counters, columns)


def yes_or_no(cell: Cell) -> bool | None:
    try:
        return cell.text.lower() == "x" or booleans.read(cell.text)
    except NotConvertible:
        return None


def may_be_address(column: SlotColumn, rows: list[Row]) -> bool:
    """Whether a column could give the address of a saved page, as the key `url` does in JSON Lines."""
    cells = [row.cells[column.at] for row in rows if column.at in row.cells]
    addresses = {location_in(cell) for cell in cells}
    return names_pages(column.title) and len(addresses) <= 1 and all(map(looks_like_address, addresses))


def _all(body: list[Row], at: int, holds: Callable[[Cell], bool]) -> bool:
    return all(holds(row.cells[at]) for row in body if at in row.cells)


def _is_also_a_slot(title: str, body: list[Row], at: int) -> bool:
    """Whether the column of pages also holds values: names that link to their own pages."""
    return not names_pages(title) and _all(body, at, lambda cell: bool(cell.link) and not is_page(cell.text))


def _prefixes(title: str) -> list[str]:
    return [title[: dot.start()] for dot in _NESTING.finditer(title) if dot.start()][:MAX_NESTING]


def _path(title: str, titles: list[str], counters: dict[str, int]) -> SlotPath:
    """A header's slot path. "offer.price" is nested if "offer" has another slot, and "Amazon.com price" is one name."""
    path, start = [], 0
    for prefix in _prefixes(title):
        shared = "" not in counters and sum(one.startswith(f"{prefix}.") for one in titles) > 1
        if (shared or key_of(prefix) in counters) and prefix not in titles:
            path.append(prefix[start:])
            start = len(prefix) + 1
    return *path, title[start:]


def _check_distinct(columns: tuple[SlotColumn, ...], name: str) -> None:
    seen: dict[str, SlotColumn] = {}
    for column in columns:
        if (first := seen.setdefault(column.title.casefold(), column)) is not column:
            raise RollerError(
                f"{name}: columns {first.at + 1} and {column.at + 1} are both headed “{column.title[:60]}”; "
                "rename one, or put a slot's several values in one cell, one a line"
            )
