"""The pages in a web archive (WARC), read one record at a time."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, cast

from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.files import Pages, Source
from learner.utilities.html_file import snapshot_from_bytes
from learner.utilities.markup import resource_address
from learner.utilities.resources import Fetched, media_type, with_resources
from learner.utilities.responses import HTML_TYPES


def read(source: Source) -> Pages:
    stored = _resources(source) if source.resources else {}
    for url, content_type, record in _responses(source):
        if media_type(content_type) not in HTML_TYPES:
            continue
        try:
            body = _body(record, url, limits.MAX_PAGE_BYTES)
            snapshot = snapshot_from_bytes(body, url, content_type=content_type, url=url)
            yield url, with_resources(snapshot, stored.get) if stored else snapshot
        except RollerError as error:
            yield url, error


def _resources(source: Source) -> dict[str | None, Fetched]:
    """A page's files may be anywhere in the archive, so they are gathered in a pass of their own."""
    stored: dict[str | None, Fetched] = {}
    room = limits.MAX_CAPTURE_BYTES
    with suppress(RollerError):  # the pass over the pages reports it
        for url, content_type, record in _responses(source):
            if any(kind in media_type(content_type) for kind in ("text/css", "image/", "font")):
                with suppress(RollerError):
                    body = _body(record, url, limits.MAX_RESOURCE_BYTES)
                    stored[resource_address("", url)] = Fetched(content_type, body)
                    room -= len(body)
            if room < 0:
                break
    source.stream.seek(0)
    return stored


class _Watched:
    """Notes a broken gzip stream, which warcio takes for the end of the archive, and gives all that came before."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.broken = False
        self.tell = stream.tell
        self._read = cast(Any, stream).read1

    def read(self, size: int = -1) -> bytes:
        try:
            return b"" if self.broken else bytes(self._read(size))
        except (EOFError, zlib.error, OSError):
            self.broken = True
            return b""


def _responses(source: Source) -> Iterator[tuple[str, str, Any]]:
    damaged = RollerError(f"{source.name} is not a whole WARC file: it is damaged or cut short.")
    stream = _Watched(source.stream)
    records = WARCIterator(stream)
    try:
        for record in records:
            url = record.rec_headers.get_header("WARC-Target-URI") or ""
            http = record.http_headers
            if record.length is None:
                raise damaged
            if record.rec_type == "response" and http and http.get_statuscode() in ("200", "203"):
                yield url, http.get_header("Content-Type") or "", record
            elif record.rec_type == "resource" and url.startswith(("http://", "https://")):
                yield url, record.content_type or "", record
            if not _is_whole(record):
                raise damaged
    except (ArchiveLoadFailed, AttributeError, EOFError) as error:  # warcio trips over a record that has no address
        raise damaged from error
    # It also stops without a word at a record that ends with its own headers.
    if stream.broken or records.offset < source.stream.tell():
        raise damaged


def _is_whole(record: Any) -> bool:
    while record.raw_stream.read(1 << 16):
        pass
    return bool(record.raw_stream.limit == 0)


def _body(record: Any, url: str, limit: int) -> bytes:
    """warcio hands over a truncated record without complaint, and half a page would give half its records."""
    headers = record.http_headers or record.rec_headers
    body = bytes(record.content_stream().read(limit + 1))
    declared = headers.get_header("Content-Length") or ""
    as_sent = not (headers.get_header("Content-Encoding") or headers.get_header("Transfer-Encoding"))
    short = as_sent and declared.isdecimal() and len(body) < int(declared)
    if len(body) <= limit and (short or record.rec_headers.get_header("WARC-Truncated") or not _is_whole(record)):
        raise RollerError(f"{url} is cut short in the archive.")
    return body
