"""The pages in a web archive (WARC, or the older ARC), read one record at a time."""

import mimetypes
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from math import inf
from typing import IO, Any, NamedTuple, cast

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.files.expansion import Expansion
from learner.utilities.files.formats import OpenFile, Pages
from learner.utilities.files.warc_revisits import Revisits
from learner.utilities.html.from_bytes import snapshot_from_bytes
from learner.utilities.html.markup import resource_address
from learner.utilities.html.resources import Fetched, media_type, with_resources
from learner.utilities.urls import without_login
from learner.utilities.web.content_coding import CutShort, decoded
from learner.utilities.web.responses import HTML_TYPES

_PAGE, _REDIRECT = ("200", "203"), ("301", "302", "303", "307", "308")
_NOT_MODIFIED = "304"


class _Capture(NamedTuple):
    url: str
    status: str
    content_type: str
    record: Any
    finish: Callable[[], bool]
    """Reads the rest of the record, and tells whether it had its declared length."""

    @property
    def digest(self) -> str | None:
        digest: str | None = self.record.rec_headers.get_header("WARC-Payload-Digest")
        return digest

    @property
    def is_revisit(self) -> bool:
        """Whether it holds no content, as that was the same as in an earlier capture."""
        return bool(self.record.rec_type == "revisit")

    @property
    def is_page(self) -> bool:
        if not self.is_revisit:
            return self.status in _PAGE and media_type(self.content_type) in HTML_TYPES
        # A revisit may lack its HTTP headers. Then only its address can tell that it is of an image, say.
        kind = media_type(self.content_type) or mimetypes.guess_type(self.url.partition("?")[0])[0]
        return self.status in (*_PAGE, _NOT_MODIFIED) and kind in (*HTML_TYPES, None)

    @property
    def refers_to(self) -> str:
        """For a revisit, the digest of its content or else the address at which that was captured."""
        earlier = self.record.rec_headers.get_header("WARC-Refers-To-Target-URI")
        return (self.status != _NOT_MODIFIED and self.digest) or without_login(earlier or self.url)


def read(source: OpenFile) -> Pages:
    yield from read_stretch(source, revisits := Revisits())
    if error := revisits.error(source.name):
        raise error


def read_stretch(source: OpenFile, revisits: Revisits) -> Pages:
    """The pages in some records of a file. Their revisits are only noted, as the content may lie in other records.

    A revisit is no page of its own: its records would only repeat those of the capture that it refers to.
    """
    stored = _resources(source) if source.resources else {}
    for capture in _captures(source):
        url, content_type = capture.url, capture.content_type
        if not capture.is_revisit:
            revisits.add_content(url, capture.digest)
        elif capture.is_page:
            revisits.add_revisit(url, capture.refers_to)
        if capture.is_revisit or not capture.is_page:
            continue
        try:
            body = _body(capture, limits.MAX_PAGE_BYTES, source.expansion)
            snapshot = snapshot_from_bytes(body, url, content_type=content_type, url=url)
            yield url, with_resources(snapshot, stored.get) if stored else snapshot
        except RollerError as error:
            if source.expansion and source.expansion.spent:
                raise
            yield url, error


def _resources(source: OpenFile) -> dict[str | None, Fetched]:
    """The style sheets, images and fonts by address. They may be anywhere in the archive, so this reads it all."""
    stored: dict[str | None, Fetched] = {}
    by_digest: dict[str | None, Fetched] = {}
    moved: dict[str | None, str | None] = {}
    room = limits.MAX_CAPTURE_BYTES
    with suppress(RollerError):  # the pass over the pages reports it
        for capture in _captures(source):
            key, kind = resource_address("", capture.url), media_type(capture.content_type)
            if capture.status in _REDIRECT:
                moved[key] = resource_address(capture.url, capture.record.http_headers.get_header("Location") or "")
            elif capture.is_revisit:
                if capture.digest and capture.digest in by_digest:
                    stored[key] = by_digest[capture.digest]
            elif capture.status in _PAGE and any(wanted in kind for wanted in ("text/css", "image/", "font")):
                with suppress(RollerError):
                    body = _body(capture, limits.MAX_RESOURCE_BYTES, source.expansion)
                    stored[key] = by_digest[capture.digest] = Fetched(capture.content_type, body)
                    room -= len(body)
            if room < 0 or (source.expansion and source.expansion.spent):
                break
    for key, target in moved.items():
        for _ in range(limits.MAX_REDIRECTS - 1):
            target = target if target in stored else moved.get(target)
        if target and target in stored:
            stored.setdefault(key, stored[target]._replace(redirected_to=stored[target].redirected_to or target))
    source.stream.seek(0)
    return stored


class _CheckedStream:
    """The stream that warcio reads. It notes broken gzip data, which warcio would take for the end of the archive."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.broken = False
        self.room: float = limits.MAX_HEADER_BYTES
        """The bytes that a header may still take. warcio would read one of any length, in quadratic time."""
        self.tell = stream.tell
        self._read = cast(Any, stream).read1

    def read(self, size: int = -1) -> bytes:
        try:
            self.broken |= self.room < 0
            piece = b"" if self.broken else bytes(self._read(size))
        except (EOFError, zlib.error, OSError):
            self.broken = True
            return b""
        self.room -= len(piece)
        return piece


def _captures(source: OpenFile) -> Iterator[_Capture]:
    damaged = RollerError(f"{source.name} is not a whole WARC or ARC file: it is damaged or cut short.")
    stream = _CheckedStream(source.stream)
    records = ArchiveIterator(stream)

    def finish() -> bool:
        while records.record.raw_stream.read(1 << 16):
            pass
        stream.room = limits.MAX_HEADER_BYTES
        whole = records.record.raw_stream.limit == 0
        records.read_to_end()  # counts an error, and raises none, if the record goes on
        return bool(whole and not records.err_count)

    try:
        for number, record in enumerate(records):
            url, http = _address(record), record.http_headers
            # warcio takes any line of five words for the start of an ARC record.
            if record.length is None or (not number and record.format == "arc" and record.rec_type != "arc_header"):
                raise damaged
            stream.room = inf
            if record.rec_type in ("response", "revisit") and http:
                yield _Capture(url, http.get_statuscode(), http.get_header("Content-Type") or "", record, finish)
            elif record.rec_type in ("resource", "revisit") and url.startswith(("http://", "https://")):
                kind = record.content_type if record.rec_type == "resource" else None
                yield _Capture(url, "200", kind or "", record, finish)
            if not finish():
                raise damaged
    except (ArchiveLoadFailed, AttributeError, EOFError) as error:  # warcio trips over a record that has no address
        raise damaged from error
    # It also stops without a word at a record that ends with its own headers.
    if stream.broken or records.offset < source.stream.tell():
        raise damaged


def _address(record: Any) -> str:
    if record.format != "arc":
        return without_login(record.rec_headers.get_header("WARC-Target-URI") or "")
    # ARC's version 2 has five more fields, which warcio leaves on the address.
    return without_login(re.sub(r" \S+ \d{12,14}(?: \S+){3}$", "", record.rec_headers.get_header("uri")))


def _body(capture: _Capture, limit: int, expansion: Expansion | None) -> bytes:
    """A capture's decoded content, or a little more than `limit` of it.

    warcio hands over a truncated record without complaint, and half a page would give half its records.
    """
    record = capture.record
    stored = bytes(record.raw_stream.read(limit + 1))
    if len(stored) > limit:
        return stored
    try:
        partial = any(map(record.rec_headers.get_header, ("WARC-Truncated", "WARC-Segment-Number")))
        if partial or not capture.finish():
            raise CutShort
        body = decoded(stored, record.http_headers.get_header, limit) if record.http_headers else stored
    except CutShort:
        raise RollerError(f"{capture.url} is cut short in the archive.") from None
    if expansion:
        expansion.add(max(0, len(body) - len(stored)))
    return body
