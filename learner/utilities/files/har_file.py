"""The pages in a recording from a browser's network panel (HAR)."""

import re
from base64 import b64decode
from collections.abc import Iterator

import msgspec
from msgspec import Struct, field

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.files.formats import OpenFile, Pages, read_whole
from learner.utilities.html.from_bytes import snapshot_from_bytes
from learner.utilities.html.markup import resource_address
from learner.utilities.html.resources import Fetched, media_type, with_resources
from learner.utilities.urls import without_login
from learner.utilities.web.responses import HTML_TYPES

_SURROGATE = re.compile(rb"(\\(?<!\\\\)(?>\\\\)*+u)d(?:([89ab]\w\w\\ud[c-f]\w\w)|[89a-f]\w\w)", re.IGNORECASE)
"""An escaped surrogate pair, or half of one. A browser records whatever a script made, and msgspec refuses a half."""


class _Content(Struct, frozen=True, rename="camel"):
    mime_type: str | None = None
    text: str | None = None
    encoding: str | None = None


class _Header(Struct, frozen=True):
    name: str
    value: str


class _Request(Struct, frozen=True):
    url: str
    headers: tuple[_Header, ...] = ()


class _Response(Struct, frozen=True):
    status: int = 0
    content: _Content = _Content()


class _Entry(Struct, frozen=True):
    request: _Request
    response: _Response = _Response()
    kind: str | None = field(default=None, name="_resourceType")
    pageref: str | None = None


class _Visit(Struct, frozen=True):
    id: str = ""
    title: str | None = None


class _Log(Struct, frozen=True):
    entries: list[_Entry]
    pages: list[_Visit] | None = None


class _Recording(Struct, frozen=True):
    log: _Log


def read(source: OpenFile) -> Pages:
    try:
        recording = msgspec.json.decode(_json_of(source), type=_Recording, strict=False)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise RollerError(f"{source.name} is not a whole HAR file: {error}.") from error
    # A page that had not changed (304) is recorded with its content from the cache.
    entries = [entry for entry in recording.log.entries if entry.response.status in (200, 203, 304)]
    stored = {resource_address("", entry.request.url): entry for entry in entries if entry.response.content.text}

    def fetch(address: str) -> Fetched | None:
        return _content(stored[address]) if address in stored else None

    for entry in _pages(entries, recording.log.pages or []):
        url = without_login(entry.request.url)
        try:
            if (content := _content(entry)) is None:
                raise RollerError(f"{source.name} has no content for {url}: save the HAR file with content.")
            snapshot = snapshot_from_bytes(content.body, url, content_type=content.content_type, url=url)
            yield url, with_resources(snapshot, fetch) if source.resources else snapshot
        except RollerError as error:
            yield url, error


def _json_of(source: OpenFile) -> bytes:
    body = read_whole(source, limits.MAX_CAPTURE_BYTES)
    return _SURROGATE.sub(lambda found: found[0] if found[2] else found[1] + b"fffd", body)


def _pages(entries: list[_Entry], visits: list[_Visit]) -> Iterator[_Entry]:
    """The entries that are pages. Chrome starts a visit, titled by its address, for each; its other HTML is frames."""
    by_address = {visit.id for visit in visits if (visit.title or "").startswith(("http://", "https://"))}
    seen = set()
    for entry in filter(_is_page, entries):
        if entry.pageref not in by_address or entry.pageref not in seen or _purposes(entry):
            seen.add(entry.pageref)
            yield entry


def _purposes(entry: _Entry) -> set[str]:
    return {header.value for header in entry.request.headers if header.name.lower() == "sec-fetch-dest"}


def _is_page(entry: _Entry) -> bool:
    """Whether an entry is a whole HTML document. Newer recordings tell those from frames and scripts' requests."""
    is_html = media_type(entry.response.content.mime_type) in HTML_TYPES
    return is_html and entry.kind in (None, "document") and _purposes(entry) <= {"document"}


def _content(entry: _Entry) -> Fetched | None:
    content = entry.response.content
    if content.text is None:
        return None
    if content.encoding != "base64":  # the browser has decoded it already
        return Fetched(f"{media_type(content.mime_type)}; charset=utf-8", content.text.encode())
    try:
        return Fetched(content.mime_type or "", b64decode(content.text))
    except ValueError:
        return None
