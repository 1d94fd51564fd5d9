"""Splits a batch of inputs into pieces for other processes, extracts from a piece, and decodes the results."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from learner.dataset.export import with_storable_name
from learner.dataset.export.json_lines import encoded_pages
from learner.dataset.page.document import Page
from learner.dataset.record import Extraction
from learner.dataset.sources import Sources, Unreadable, is_url
from learner.errors import RollerError
from learner.feeds.parallel.warc_ranges import ranges, read_range
from learner.rules.batch import detached, extract_one
from learner.rules.rule_file import decode_rule
from learner.utilities.characters import storable
from learner.utilities.files.folder import page_files, read_file
from learner.utilities.files.formats import FORMATS, unreadable
from learner.utilities.files.globs import is_pattern
from learner.utilities.files.warc_revisits import Revisits

_ARCHIVES = tuple(suffix for one in FORMATS for suffix in one.suffixes if ".htm" not in suffix)


class FilePiece(NamedTuple):
    """A file or, with `end`, some records of a WARC file."""

    name: str
    path: str
    size: int
    changed: int
    start: int = 0
    end: int | None = None


Item = FilePiece | Page | Unreadable
"""An input. A page itself is sent only if no worker could read it directly: from a zip, say, or from the web."""


class ExtractionTask(NamedTuple):
    """What every worker is sent: the encoded rule, and the form in which to answer."""

    rule: bytes
    details: bool
    as_lines: bool
    """Whether the workers write JSON Lines themselves, as one process could not keep up with many."""


class Part(msgspec.Struct, frozen=True):
    """The result for one piece."""

    lines: bytes
    extractions: list[Extraction]
    """With `lines`, only the extractions that failed or did not fit."""
    pages: int
    records: int
    revisits: Revisits
    """The revisit records, if the piece is a stretch of a WARC file."""


def pieces_of(sources: Sources, *, size: int, count: int) -> Iterator[list[Item]]:
    """Pieces of about `size` bytes or `count` pages. The first are smaller, so that a short batch is shared too."""
    piece: list[Item] = []
    held = made = 0
    with sources:
        for location in sources.locations:
            for item in _items(location, sources, size, count):
                # A stretch of a WARC file is a piece of its own, or `decoded` could not tell what the file lacks.
                if piece and isinstance(item, FilePiece) and item.end is not None:
                    yield piece
                    piece, held, made = [], 0, made + 1
                piece.append(item)
                held += item.size if isinstance(item, FilePiece) else len(item.html) if isinstance(item, Page) else 0
                if held >= size or len(piece) >= min(4 + 4 * made, count):
                    yield piece
                    piece, held, made = [], 0, made + 1
    if piece:
        yield piece


def _items(location: str, sources: Sources, size: int, count: int) -> Iterator[Item]:
    if is_url(location) or is_pattern(location):
        yield from sources.read(location)
    elif not os.path.isdir(location):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        yield from _of_file(Path(location), sources, size, count)
    else:
        for found in page_files(Path(location)):
            if isinstance(found, Path):
                yield from _of_file(found, sources, size, count)
            else:
                yield Unreadable(found[0], str(found[1]))


def _of_file(path: Path, sources: Sources, size: int, count: int) -> Iterator[Item]:
    name, cut = str(path), False
    try:
        status = path.stat()
        # To a worker, /dev/stdin and its like are other files.
        if status.st_size and not name.startswith(("/dev/", "/proc/")):
            whole = FilePiece(name, str(path.absolute()), status.st_size, status.st_mtime_ns)
            if status.st_size < size and not (name.lower().endswith(_ARCHIVES) and status.st_size > size // 8):
                yield whole
                return
            for start, end in ranges(path, size, count):
                cut = True
                yield whole._replace(size=size, start=start, end=end)
            if not cut and not name.lower().endswith(_ARCHIVES):
                yield whole
                return
    except OSError as error:
        yield Unreadable(name, str(unreadable(name, error)))
        return
    if not cut:
        yield from sources.read(name)


_rule = lru_cache(4)(decode_rule)


def work_on(task: ExtractionTask, piece: list[Item]) -> bytes:
    """Extracts from a piece's pages, and gives the encoded `Part`."""
    rules = _rule(task.rule)
    lines, kept, pages, records, revisits = [], [], 0, 0, Revisits()
    for page in _pages(piece, revisits):
        extraction = with_storable_name(extract_one(rules, page, located=task.details))
        pages, records = pages + 1, records + len(extraction.records)
        if task.as_lines:
            lines += [line + b"\n" for line in encoded_pages([extraction], rules.ontology, task.details)]
        if not task.as_lines or extraction.error or not extraction.fits or extraction.unreached:
            kept.append(detached(extraction))
    return msgspec.msgpack.encode(Part(b"".join(lines), kept, pages, records, revisits))


def _pages(piece: list[Item], revisits: Revisits) -> Iterator[Page | Unreadable]:
    for item in piece:
        if not isinstance(item, FilePiece):
            yield item
            continue
        path = Path(item.path)
        if item.end is None:
            found = read_file(path, None)
        else:
            found = read_range(item.path, path, item.start, item.end, revisits)
        for name, page in found:
            # Output names a file as the user did, wherever the worker stands.
            name = item.name + name.removeprefix(item.path) if name.startswith(item.path) else name
            if isinstance(page, RollerError):
                yield Unreadable(name, str(page).replace(item.path, item.name))
            else:
                yield Page.from_snapshot(page, name)


def decoded(task: ExtractionTask, results: Iterable[tuple[list[Item], bytes]]) -> Iterator[Part]:
    """The parts. After a WARC file's last stretch comes the error, if any, that only the whole file shows."""
    pages, revisits = 0, Revisits()
    for piece, body in results:
        part, last = msgspec.msgpack.decode(body, type=Part), piece[-1]
        yield part
        if not isinstance(last, FilePiece) or last.end is None:
            continue
        if not last.start:
            pages, revisits = 0, Revisits()
        pages += part.pages
        revisits.extend(part.revisits)
        damaged = any(extraction.page == storable(last.name) for extraction in part.extractions)
        if last.end == Path(last.path).stat().st_size and not damaged:
            cause = revisits.error(last.name) or (not pages and f"{last.name} holds no web pages.")
            if cause:
                yield msgspec.msgpack.decode(work_on(task, [Unreadable(last.name, str(cause))]), type=Part)
