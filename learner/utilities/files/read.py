"""Reads the pages in a file of any supported format."""

import os
import re
from codecs import BOM_UTF8
from dataclasses import replace
from importlib import import_module

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.files.expansion import Expansion
from learner.utilities.files.formats import FORMATS, HEAD_BYTES, FileFormat, OpenFile, Pages, read_up_to
from learner.utilities.html.from_bytes import snapshot_from_bytes
from learner.utilities.html.snapshot import Snapshot


def read_source(source: OpenFile) -> Pages:
    """The pages in a file. Bad input never raises: its error comes after the pages that could be read."""
    name = source.name
    try:
        head = source.stream.read(HEAD_BYTES)
        if (file_format := _format_of(name, head)) is None:
            yield name, _page(source, head)
            return
        if source.depth > limits.MAX_ARCHIVE_DEPTH:
            raise RollerError(f"{name} lies in too many archives: unpack it first.")
        if source.expansion is None:
            source = replace(source, expansion=Expansion(name, source.stream.seek(0, os.SEEK_END)))
        source.stream.seek(0)
        empty = True
        for page in import_module(f"learner.utilities.files.{file_format.module}").read(source):
            empty = False
            yield page
        if empty:
            raise RollerError(f"{name} holds no web pages.")
    except RollerError as error:
        if source.depth and source.expansion and source.expansion.spent:
            raise  # it ends the whole archive, and is said once
        yield name, error
    except MemoryError:
        yield name, RollerError(f"{name} is too big for this machine's memory.")


def _page(source: OpenFile, head: bytes) -> Snapshot:
    body, beside = head + read_up_to(source.stream, limits.MAX_PAGE_BYTES), source.beside
    snapshot = snapshot_from_bytes(body, source.name, parts=beside and (lambda address: beside().fetch(address)))
    return beside().added_to(snapshot) if beside and source.resources else snapshot


def _format_of(name: str, head: bytes) -> FileFormat | None:
    head = head.removeprefix(BOM_UTF8).lstrip()
    if not head or head.startswith(b"<"):
        return None
    by_content = (file_format for file_format in FORMATS if re.match(file_format.start, head))
    # What comes out of a gzip file keeps its name.
    by_name = (each for each in FORMATS if name.lower().removesuffix(".gz").endswith(each.suffixes))
    return next(by_content, None) or next(by_name, None)
