"""A sheet of a CSV or XLSX file as rows of cells, and the limits on its size."""

from datetime import date, time
from decimal import Decimal
from typing import NamedTuple

from learner.errors import RollerError

MAX_ROWS = 100_000
MAX_COLUMNS = 500
MAX_CELLS = 1_000_000
SAVE_AS = "save it as an Excel workbook (.xlsx) or as CSV"


class Cell(NamedTuple):
    """A cell's text, with what a workbook holds besides."""

    text: str = ""
    typed: Decimal | date | time | bool | None = None
    """The number, date or boolean that a workbook holds in place of the text that was typed."""
    link: str | None = None
    fault: str | None = None
    """Why a workbook has no value for a cell that is not empty."""


BLANK = Cell()


class Row(NamedTuple):
    """A row: its number as a spreadsheet program shows it, and the cells that are not blank, by column from 0."""

    number: int
    cells: dict[int, Cell]
    width: int = 0
    """In delimited text, the number of its cells, blank ones too."""


class Sheet(NamedTuple):
    """A sheet's rows that are not empty, and the name that messages use for it."""

    name: str
    rows: list[Row]
    delimited: bool = True


_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060"))


def tidied(text: str) -> str:
    return text.translate(_INVISIBLE).strip()


def check_size(name: str, rows: int, columns: int, cells: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or cells > MAX_CELLS:
        raise RollerError(
            f"{name}: a table may have up to {MAX_ROWS:,} rows, {MAX_COLUMNS} columns and {MAX_CELLS:,} cells"
        )
