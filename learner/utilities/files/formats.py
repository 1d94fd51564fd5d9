"""The formats of files that hold pages, and the open file that the reader of each is given."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.files.companions import Companions
from learner.utilities.files.expansion import Expansion
from learner.utilities.html.snapshot import Snapshot

Pages = Iterator[tuple[str, Snapshot | RollerError]]
"""Each page's name, with the page or the reason why it could not be read."""


class FileFormat(NamedTuple):
    """A format of files that hold pages. Its module has `read(OpenFile) -> Pages`, and is imported on first use."""

    module: str
    suffixes: tuple[str, ...]
    start: bytes
    """A pattern for the file's first bytes. They count for more than its suffix, as files get renamed."""


FORMATS = (
    FileFormat("zip_file", (".zip", ".wacz"), rb"PK\x03\x04|PK\x05\x06"),
    FileFormat("gzip_file", (".warc.gz", ".arc.gz", ".html.gz", ".htm.gz", ".har.gz"), rb"\x1f\x8b"),
    FileFormat("warc_file", (".warc", ".arc"), rb"WARC/\d|filedesc://"),
    FileFormat("har_file", (".har",), rb'\{\s*"log"\s*:'),
    FileFormat("mhtml_file", (".mhtml", ".mht"), rb"(?is:[\w-]+:.*?multipart/related)"),
)
HEAD_BYTES = 2048


@dataclass(frozen=True)
class OpenFile:
    """A file that is being read for pages. `resources` is whether to take their style sheets and images too."""

    name: str
    stream: IO[bytes]
    resources: bool = True
    depth: int = 0
    """How many archives the file lies in."""
    beside: Callable[[], Companions] | None = None
    """The files around it, if it lies in a folder or a zip."""
    expansion: Expansion | None = None
    """What the outermost archive may still unpack to."""


def read_whole(source: OpenFile, most: int) -> bytes:
    """The content of a text-based archive of up to `most` bytes, less any byte-order mark."""
    body = read_up_to(source.stream, most)
    if len(body) > most:
        limit = limits.megabytes(most)
        raise RollerError(f"{source.name} is too big: a file of this kind may have up to {limit}.")
    return body.removeprefix(BOM_UTF8)


def unreadable(name: str, error: OSError) -> RollerError:
    return RollerError(f"{name} could not be read: {(error.strerror or str(error)).lower()}.")


def read_up_to(stream: IO[bytes], limit: int) -> bytes:
    """All of the stream, or a little more than `limit`. One large read would set that much memory aside each time."""
    pieces: list[bytes] = []
    while limit >= 0 and (piece := stream.read(1 << 18)):
        pieces.append(piece)
        limit -= len(piece)
    return b"".join(pieces)
