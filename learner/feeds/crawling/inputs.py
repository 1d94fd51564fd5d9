"""A crawl's inputs: the rows of a table, and the ranges and placeholders of its addresses."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from urllib.parse import quote

from learner.dataset.browsing.steps import PLACEHOLDER, filled_in
from learner.errors import RollerError

MAX_STARTS = 100_000
Inputs = dict[str, str]
"""One row, by the names of the columns."""

_RANGE = re.compile(r"\[(\d{1,12})-(\d{1,12})(?::(\d{1,9}))?\]")


def read_inputs(body: bytes, name: str, wanted: Sequence[str] = ()) -> list[Inputs]:
    """The rows of a CSV or XLSX file, once each. A heading that is in `wanted` but for its case is spelt so."""
    from learner.utilities.tables.read import read_sheets

    sheet = next((one for one in read_sheets(body, name) if one.rows), None)
    if sheet is None or len(sheet.rows) < 2:
        raise RollerError(f"{name}: it needs a row of column names, and a row for each input")
    header, *rows = sheet.rows
    spelt = {one.casefold(): one for one in wanted}
    names = {at: spelt.get(cell.text.casefold(), cell.text) for at, cell in header.cells.items()}
    if len(set(names.values())) < len(names):
        raise RollerError(f"{name}: two columns have the same name")
    for row in rows:
        if row.cells.keys() - names.keys():
            raise RollerError(f"{name}, row {row.number}: it has a cell under no column name; put a comma in quotes")
        if fault := next((cell.fault for cell in row.cells.values() if cell.fault), None):
            raise RollerError(f"{name}, row {row.number}: {fault}")
    distinct = dict.fromkeys(tuple(row.cells[at].text if at in row.cells else "" for at in names) for row in rows)
    return [dict(zip(names.values(), texts, strict=True)) for texts in distinct]


def placeholders_in(urls: Sequence[str]) -> list[str]:
    return [name for url in urls for name in PLACEHOLDER.findall(url)]


def count_of(url: str) -> int:
    """The number of addresses that an address with ranges stands for."""
    return prod(len(_numbers(found)) for found in _RANGE.finditer(url))


def expanded(url: str, inputs: Mapping[str, str]) -> Iterator[str]:
    """An address once for each number of its ranges, such as `[1-50]`, `[01-12]` or `[0-200:20]`, with the inputs."""
    escaped = {name: quote(value, safe="") for name, value in inputs.items()}
    ranges, texts = list(_RANGE.finditer(url)), [filled_in(text, escaped) for text in _RANGE.split(url)[::4]]
    for numbers in product(*map(_numbers, ranges)):
        written = (f"{number:0{len(found[1])}}" for number, found in zip(numbers, ranges, strict=True))
        yield texts[0] + "".join(number + text for number, text in zip(written, texts[1:], strict=True))


def _numbers(found: re.Match[str]) -> range:
    if not (numbers := range(int(found[1]), int(found[2]) + 1, int(found[3] or 1) or 1)):
        raise RollerError(f"The range {found[0]} ends before it begins.")
    return numbers
