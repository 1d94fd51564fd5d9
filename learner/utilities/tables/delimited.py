"""The cells of a CSV or TSV file, as people's programs save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from learner.errors import RollerError
from learner.utilities.limits import MEGABYTE
from learner.utilities.tables.sheet import (
    Cell,
    Row,
    Sheet,
    check_size,
    tidied,
)

_DELIMITERS = "\t,;|"
_DECLARED = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE = 200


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


def _split(text: str, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=strict)


def _evidence(text: str, delimiter: str) -> tuple[int, int]:
    """A delimiter's score: the rows that it splits into equally many cells. A title row misleads `csv.Sniffer`."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for row in islice(_split(text, delimiter, strict=False), _SAMPLE):
            widths[len(row)] += len(row) > 1
    width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
    return widths.total() + count, width if count else 0
