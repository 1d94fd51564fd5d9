"""Finds a table's header, and the column that names its pages."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from learner.errors import RollerError
from learner.utilities.tables.name_keys import key_of
from learner.utilities.tables.sheet import BLANK, Cell, Row, Sheet
from learner.utilities.urls import looks_like_address

_ROWS_ABOVE = 50
_SAMPLE = 200
_PAGE_FILE = re.compile(r"\.(?:[sx]?html?|mht(?:ml)?|har|warc|zip|gz|php|aspx?|jsp)(?:\?.*| \(\d+\))?$", re.IGNORECASE)
_OTHER_FILE = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|pdf|css|js|mp[34])(?:\?.*)?$", re.IGNORECASE)
_NAMES = (
    re.compile(r"page"),
    re.compile(r"(?:web|html|saved|source)?(?:pages?|files?)(?:name|path)?|path"),
    re.compile(r"(?:web)?(?:page|source|start)(?:url|link|address)s?|source"),
    re.compile(r"(?:web)?(?:urls?|uri|address(?:es)?)"),
    re.compile(r"links?|href"),
)
"""Headers of a column of pages, the surest first."""
_VAGUE = 3
"""From this rank on, the header may as well be a slot's."""


class NoPageColumn(RollerError):
    """The sheet is not a table with a header and a column of pages."""


class Heading(NamedTuple):
    """A sheet as a table: its header, the rows below that, and the position of the column of pages."""

    header: Row
    body: list[Row]
    page: int


def names_pages(header: str) -> bool:
    return _rank(header) < len(_NAMES)


def location_in(cell: Cell) -> str:
    """A cell's path or address. Its link counts before its text, which may be a title or a shortened address."""
    return cell.link if cell.link and (looks_like_address(cell.link) or not is_page(cell.text)) else cell.text


def is_page(text: str) -> bool:
    if "\n" in text or _OTHER_FILE.search(text):
        return False
    return bool(_PAGE_FILE.search(text)) or (looks_like_address(text) and not text.lower().startswith("mailto:"))


def heading_of(sheet: Sheet) -> Heading:
    rows = sheet.rows
    if not rows:
        raise NoPageColumn(f"{sheet.name}: it is empty")
    at = _named_header(rows)
    if at is None:
        at = _unnamed_header(sheet)
    header = rows[at]
    titles = _keys(header)
    body = [row for row in rows[at + 1 :] if _keys(row) != titles]
    if not body:
        raise NoPageColumn(f"{sheet.name}: it has no rows below its header")
    return Heading(header, body, _page_column(sheet.name, header, body))


def _keys(row: Row) -> dict[int, str]:
    return {at: cell.text.casefold() for at, cell in row.cells.items()}


def _rank(header: str) -> int:
    key = key_of(header)
    return next((rank for rank, names in enumerate(_NAMES) if names.fullmatch(key)), len(_NAMES))


def _holds_pages(rows: Sequence[Row], column: int) -> bool:
    cells = [row.cells[column] for row in rows[:_SAMPLE] if column in row.cells]
    return 2 * sum(is_page(location_in(cell)) for cell in cells) >= len(cells) > 0


def _has_page(row: Row) -> bool:
    return any(is_page(location_in(cell)) for cell in row.cells.values())


def _named_header(rows: list[Row]) -> int | None:
    """The position of the row that heads a column of pages. A title such as "Source, https://..." is passed over."""
    fitting = [
        (len(row.cells), -at)
        for at, row in enumerate(rows[:_ROWS_ABOVE])
        for column, cell in row.cells.items()
        if names_pages(cell.text)
        and not any(cell.link or "://" in cell.text for cell in row.cells.values())
        and (_rank(cell.text) == 0 or _holds_pages(rows[at + 1 : at + _SAMPLE], column))
        and not any(_has_page(above) and len(above.cells) >= max(len(row.cells), 3) for above in rows[:at])
    ]
    return -max(fitting)[1] if fitting else None


def _unnamed_header(sheet: Sheet) -> int:
    rows = sheet.rows[:_ROWS_ABOVE]
    widest = max(len(row.cells) for row in rows)
    first = next((at for at, row in enumerate(rows) if _has_page(row) and 2 * len(row.cells) > widest), None)
    if first is None:
        raise NoPageColumn(f'{sheet.name}: no column names pages; add one, headed "page", with files or addresses')
    if not first:
        raise NoPageColumn(f'{sheet.name}: it has no header; add a first row with "page" and the slots\' names')
    return max(range(first), key=lambda at: (len(rows[at].cells), at))


def _page_column(name: str, header: Row, body: list[Row]) -> int:
    titles = {at: header.cells.get(at, BLANK).text for row in body[:_SAMPLE] for at in row.cells}
    # An export heads its own column "_page" where a slot is called "page".
    ranks = {at: (_rank(title), title.lstrip("_") == title) for at, title in sorted(titles.items())}
    columns = [at for at in ranks if _holds_pages(body, at)]
    plain = [at for at in ranks if ranks[at][0] == 0 and not _holds_numbers(body, at)]
    columns = sorted({*columns, *plain}, key=lambda at: (ranks[at], at))
    if not columns:
        raise NoPageColumn(f'{name}: no column names pages; add one, headed "page", with files or addresses')
    best, *others = columns
    rivals = [at for at in others if ranks[at] == ranks[best]]
    if ranks[best][0] >= _VAGUE and not _repeats(body, best):
        rivals += [at for at in others if _repeats(body, at)]
    if rivals:
        both = " and ".join(f"“{titles[at][:40]}”" for at in (best, rivals[0]))
        raise RollerError(f'{name}: the columns {both} could both name the pages; head the right one, alone, "page"')
    return best


def _holds_numbers(rows: list[Row], column: int) -> bool:
    return all(row.cells[column].text.isdigit() for row in rows[:_SAMPLE] if column in row.cells)


def _repeats(rows: list[Row], column: int) -> bool:
    """Whether it keeps one page for a run of rows, as the page of a list does and a record's own link does not."""
    texts = [location_in(row.cells[column]) for row in rows if column in row.cells]
    return column in rows[0].cells and 2 * len(set(texts)) <= len(rows)
