"""Reads the pages in a file of any supported format, or in a folder."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.expansion import Expansion
from learner.utilities.html_file import snapshot_from_bytes
from learner.utilities.snapshot import Snapshot

if TYPE_CHECKING:
    from learner.utilities.saved_pages import Beside

Pages = Iterator[tuple[str, Snapshot | RollerError]]
"""Each page's name, with the page or the reason why it could not be read."""


class Format(NamedTuple):
    module: str
    """Has `read(source: Source) -> Pages`, and is imported when a file needs it."""
    suffixes: tuple[str, ...]
    start: bytes
    """A pattern for the file's first bytes, which decide: files get renamed."""


FORMATS = (
    Format("zip_file", (".zip", ".wacz"), rb"PK\x03\x04|PK\x05\x06"),
    Format("gzip_file", (".warc.gz", ".arc.gz", ".html.gz", ".htm.gz", ".har.gz"), rb"\x1f\x8b"),
    Format("warc_file", (".warc", ".arc"), rb"WARC/\d|filedesc://"),
    Format("har_file", (".har",), rb'\{\s*"log"\s*:'),
    Format("mhtml_file", (".mhtml", ".mht"), rb"(?is:[\w-]+:.*?multipart/related)"),
)
HEAD_BYTES = 2048


@dataclass(frozen=True)
class Source:
    name: str
    stream: IO[bytes]
    resources: bool = True
    depth: int = 0
    """How many archives the file lies in."""
    beside: "Callable[[], Beside] | None" = None
    """The files around it, if it lies in a folder or a zip."""
    expansion: Expansion | None = None
    """What the outermost archive may still unpack to."""


def read_path(path: Path, *, resources: bool = True) -> Pages:
    """The pages in a file, or in a folder and all below it. `resources=False` leaves out style sheets and images."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long or out of reach)
        return read_file(path, path.parent if resources else None)

    from learner.utilities.folder import read_folder

    return read_folder(path, resources)


def read_file(path: Path, root: Path | None) -> Pages:
    """`root` is the folder inside which a page's style sheets and images may lie, or None to leave them out."""
    name = str(path)

    def beside() -> "Beside":
        from learner.utilities.folder import files_on_disk

        return files_on_disk(path, root or path.parent)

    try:
        with path.open("rb") as stream:
            yield from read_source(Source(name, stream, root is not None, beside=beside))
    except OSError as error:
        yield name, unreadable(name, error)


def read_source(source: Source) -> Pages:
    """Never raises for bad input: what stops a file comes after the pages that could be read from it."""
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
        for page in import_module(f"learner.utilities.{file_format.module}").read(source):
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


def _page(source: Source, head: bytes) -> Snapshot:
    body, beside = head + _read_up_to(source.stream, limits.MAX_PAGE_BYTES), source.beside
    snapshot = snapshot_from_bytes(body, source.name, parts=beside and (lambda address: beside().fetch(address)))
    return beside().added_to(snapshot) if beside and source.resources else snapshot


def read_whole(source: Source, most: int) -> bytes:
    body = _read_up_to(source.stream, most)
    if len(body) > most:
        limit = limits.megabytes(most)
        raise RollerError(f"{source.name} is too big: a file of this kind may have up to {limit}.")
    return body


def unreadable(name: str, error: OSError) -> RollerError:
    return RollerError(f"{name} could not be read: {(error.strerror or str(error)).lower()}.")


def _read_up_to(stream: IO[bytes], limit: int) -> bytes:
    """All of the stream, or a little more than `limit`. One large read would set that much memory aside each time."""
    pieces: list[bytes] = []
    while limit >= 0 and (piece := stream.read(1 << 16)):
        pieces.append(piece)
        limit -= len(piece)
    return b"".join(pieces)


def _format_of(name: str, head: bytes) -> Format | None:
    head = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not head or head.startswith(b"<"):
        return None
    by_content = (file_format for file_format in FORMATS if re.match(file_format.start, head))
    # What comes out of a gzip file keeps its name.
    by_name = (each for each in FORMATS if name.lower().removesuffix(".gz").endswith(each.suffixes))
    return next(by_content, None) or next(by_name, None)
