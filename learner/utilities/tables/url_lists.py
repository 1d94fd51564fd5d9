"""Lists of web addresses, pasted or in a file: one a line, or a column of a table."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from learner.errors import RollerError
from learner.utilities.files import text_file
from learner.utilities.files.globs import expanded
from learner.utilities.tables import delimited, read
from learner.utilities.tables.page_column import NoPageColumn, heading_of, location_in, names_pages
from learner.utilities.tables.sheet import Sheet
from learner.utilities.urls import completed, looks_like_address, uncommented, urls_in

SUFFIXES = (".txt", ".list", ".lst", ".urls", *read.SUFFIXES)


def listed_urls(text: str, name: str = "The list") -> list[str]:
    """The addresses in a list, in order and once each; headers, comments and other columns are left out."""
    return list(dict.fromkeys(map(completed, _column_in(uncommented(text), name)))) or urls_in(text)


def urls_in_file(body: bytes, name: str) -> list[str]:
    if read.is_workbook(body):
        sheets = read.read_sheets(body, name)
        urls = list(dict.fromkeys(completed(url) for sheet in sheets for url in _column(sheet) or _anywhere(sheet)))
    else:
        urls = listed_urls(text_file.text_of(body, name), name)
    if not urls:
        raise RollerError(f"{name}: it lists no web address, such as https://example.com/products")
    return urls


def is_list(body: bytes, name: str) -> bool:
    """Whether a file lists addresses. A .txt file may also be a page: saved HTML, or prose with an address in it."""
    if not name.lower().endswith(SUFFIXES):
        return False
    if name.lower().endswith(".txt") and not read.is_workbook(body):
        text = text_file.text_of(body, name)
        if re.search(r"<(?:!doctype|html|head|body|div|p|a|br|table)[\s>]", text[:4096], re.IGNORECASE):
            return False
        lines = [line for line in uncommented(text)[:200] if line.strip(" \t,;")]
        listed = [bool(urls_in(line)) for line in lines]
        return any(listed) and 2 * sum(listed) > len(listed) - min(listed.index(True), 5)
    return True


def with_lists_opened(inputs: Iterable[str]) -> list[str]:
    """A command's inputs, with each file that lists addresses replaced by them, and each pattern by its matches."""
    opened = []
    for word in inputs:
        is_file = word.lower().endswith(SUFFIXES) and os.path.isfile(word)  # noqa: PTH113 (never raises)
        if is_file and is_list(body := text_file.read_whole(Path(word)), word):
            opened += urls_in_file(body, word)
        else:
            opened.append(word)
    return expanded(opened)


def _column_in(lines: list[str], name: str) -> list[str]:
    """The addresses in a table's column. An address may have commas, so they separate only if the header has them."""
    try:
        sheet = delimited.delimited_sheet("\n".join(lines), name)
    except RollerError:
        return []
    return _column(sheet)


def _column(sheet: Sheet) -> list[str]:
    with suppress(NoPageColumn):
        header, body, column = heading_of(sheet)
        titles = {at: cell.text for at, cell in header.cells.items()}
        regular = all(max(row.cells) < header.width for row in body)
        if column in titles and (not sheet.delimited or (len(titles) > 1 and regular)):
            # Beside a column of saved files, a later one may have their addresses.
            for at in (column, *(at for at in titles if names_pages(titles[at]))):
                texts = [location_in(row.cells[at]) for row in body if at in row.cells]
                if found := list(filter(looks_like_address, texts)):
                    return found
    return []


def _anywhere(sheet: Sheet) -> list[str]:
    return [url for row in sheet.rows for cell in row.cells.values() for url in urls_in(location_in(cell))]
