"""The cells of a CSV, TSV or XLSX file, as people's programs save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from learner.errors import RollerError
from learner.utilities.limits import MEGABYTE
from learner.utilities.text_file import text_of

MAX_ROWS = 100_000
MAX_COLUMNS = 500
MAX_CELLS = 1_000_000

_UNREAD = (".xls", ".xlsb", ".ods", ".fods", ".numbers")
SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", *_UNREAD)
SAVE_AS = "save it as an Excel workbook (.xlsx) or as CSV"

_DELIMITERS = "\t,;|"
_DECLARED = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE = 200
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060"))


class Cell(NamedTuple):
    text: str = ""
    typed: Decimal | date | time | bool | None = None
    """What a workbook holds in place of the text that was typed."""
    link: str | None = None
    fault: str | None = None
    """Why a workbook has no value for a cell that is not empty."""


BLANK = Cell()


class Row(NamedTuple):
    number: int
    """As a spreadsheet program shows it."""
    cells: dict[int, Cell]
    """Those that are not blank, by column from 0."""
    width: int = 0
    """In delimited text, its cells, blank ones too."""


class Sheet(NamedTuple):
    name: str
    """What messages call it."""
    rows: list[Row]
    """Those that are not empty."""
    delimited: bool = True


def is_workbook(body: bytes) -> bool:
    """Of any program and age. The first bytes decide, for files get renamed."""
    return body.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_sheets(body: bytes, name: str) -> list[Sheet]:
    if body.startswith(b"PK\x03\x04"):
        from learner.utilities.workbook_file import read_workbook

        return read_workbook(body, name)
    if is_workbook(body):
        raise RollerError(f"{name}: this is an Excel 97-2003 workbook, or one with a password; {SAVE_AS}, without one")
    text = text_of(body, name)
    if re.match(r"\s*<[a-zA-Z!?]", text):
        raise RollerError(f"{name}: this is HTML or XML, not a table; open it in a spreadsheet program and {SAVE_AS}")
    return [delimited_sheet(text, name)]


def delimited_sheet(text: str, name: str) -> Sheet:
    if declared := _DECLARED.match(text):
        text, delimiter = text[declared.end() :].removeprefix("\r").removeprefix("\n"), declared[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda one: _evidence(text[:MEGABYTE], one))
    rows: list[Row] = []
    number = cells = 0
    try:
        check_size(name, 0, 0, text.count(delimiter) // 10)  # blank cells count too, though for less
        for number, texts in enumerate(_split(text.removesuffix("\x1a"), delimiter, strict=True), 1):
            filled = {at: Cell(shown) for at, one in enumerate(texts) if one and (shown := tidied(one))}
            rows += [Row(number, filled, len(texts))] * bool(filled)
            cells += len(filled)
            check_size(name, number, max(filled, default=0) + 1, cells)
    except csv.Error as error:
        raise RollerError(
            f"{name}, row {number + 1}: a quotation mark is not closed, or text follows it, or a cell is too long "
            f'({error}); put the whole cell in quotation marks and double those inside it, as in "a ""b"" c"'
        ) from error
    return Sheet(name, rows)


def tidied(text: str) -> str:
    return text.translate(_INVISIBLE).strip()


def check_size(name: str, rows: int, columns: int, cells: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or cells > MAX_CELLS:
        raise RollerError(
            f"{name}: a table may have up to {MAX_ROWS:,} rows, {MAX_COLUMNS} columns and {MAX_CELLS:,} cells"
        )


def _split(text: str, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=strict)


def _evidence(text: str, delimiter: str) -> tuple[int, int]:
    """How many rows it parts into equally many cells. A title above the header throws `csv.Sniffer` off."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for row in islice(_split(text, delimiter, strict=False), _SAMPLE):
            widths[len(row)] += len(row) > 1
    width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
    return widths.total() + count, width if count else 0
