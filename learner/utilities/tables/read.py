"""Reads a table in any supported format."""

import re

from learner.errors import RollerError
from learner.utilities.files.text_file import text_of
from learner.utilities.tables.delimited import delimited_sheet
from learner.utilities.tables.sheet import SAVE_AS, Sheet

_UNREAD = (".xls", ".xlsb", ".ods", ".fods", ".numbers")
SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", *_UNREAD)


def is_workbook(body: bytes) -> bool:
    """Whether a file is a workbook of any program and age, by its first bytes."""
    return body.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_sheets(body: bytes, name: str) -> list[Sheet]:
    if body.startswith(b"PK\x03\x04"):
        from learner.utilities.tables.xlsx import read_workbook

        return read_workbook(body, name)
    if is_workbook(body):
        raise RollerError(f"{name}: this is an Excel 97-2003 workbook, or one with a password; {SAVE_AS}, without one")
    text = text_of(body, name)
    if re.match(r"\s*<[a-zA-Z!?]", text):
        raise RollerError(f"{name}: this is HTML or XML, not a table; open it in a spreadsheet program and {SAVE_AS}")
    return [delimited_sheet(text, name)]
