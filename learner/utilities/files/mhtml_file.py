"""A page saved as "Web page, single file" (MHTML)."""

import email
import quopri
from copy import copy
from email.message import Message
from email.utils import collapse_rfc2231_value
from functools import cache

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.files.formats import OpenFile, Pages, read_whole
from learner.utilities.html.from_bytes import snapshot_from_bytes
from learner.utilities.html.markup import COPY, NO_ADDRESS, resource_address
from learner.utilities.html.resources import Fetched, with_resources
from learner.utilities.web.responses import HTML_TYPES


def read(source: OpenFile) -> Pages:
    message = email.message_from_bytes(read_whole(source, limits.MAX_MHTML_BYTES).lstrip())
    parts = [part for part in message.walk() if not part.is_multipart()]
    if (root := _root(message)) is None:
        raise RollerError(f"{source.name} is cut short or damaged: it lacks the part that it names as its page.")
    # The root's first page is the one that was saved; the others are its frames.
    page = next((part for part in root.walk() if part.get_content_type() in HTML_TYPES), None)
    if page is None:
        return
    if page is parts[-1] and any("CloseBoundary" in type(defect).__name__ for defect in message.defects):
        raise RollerError(f"{source.name} is cut short.")
    url = _web_address(page)
    stored = {resource_address(url or NO_ADDRESS, _location(part)): part for part in reversed(parts)}
    stored |= {COPY + _content_id(part): part for part in parts if part["Content-ID"]}

    @cache
    def fetch(address: str) -> Fetched | None:
        return _content(stored[address]) if address in stored else None

    kind, body, _ = _content(page)
    snapshot = snapshot_from_bytes(body, source.name, content_type=kind, url=url, parts=fetch, saved=True)
    yield source.name, with_resources(snapshot, fetch) if source.resources else snapshot


def _root(message: Message) -> Message | None:
    """The part that the `start` parameter names (RFC 2557, section 7), or without one the whole message."""
    related = next((part for part in message.walk() if part.get_content_type() == "multipart/related"), message)
    if not (start := _bare(collapse_rfc2231_value(related.get_param("start", ""))).removeprefix(COPY)):
        return message
    inner = (part for part in related.walk() if part is not related)
    return next((part for part in inner if start in (_content_id(part), _location(part))), None)


def _content_id(part: Message) -> str:
    return _bare(str(part.get("Content-ID", "")))


def _bare(identifier: str) -> str:
    return "".join(identifier.split()).strip("<>")


def _location(part: Message) -> str:
    return "".join(str(part.get("Content-Location", "")).split())


def _web_address(part: Message) -> str | None:
    return location if (location := _location(part)).startswith(("http://", "https://")) else None


def _content(part: Message) -> Fetched:
    encoding = str(part.get("Content-Transfer-Encoding", "")).strip().lower()
    # The email package does not allow for the spaces and line ends that an editor may leave.
    part = copy(part)
    del part["Content-Transfer-Encoding"]
    if encoding == "base64":
        part["Content-Transfer-Encoding"] = encoding
    body = part.get_payload(decode=True)
    if encoding == "quoted-printable" and isinstance(body, bytes):
        body = quopri.decodestring(b"\n".join(line.rstrip() for line in body.splitlines()))
    # A frame is asked for by its number, but its links count from its address.
    address = _web_address(part) if part.get_content_type() in HTML_TYPES else None
    return Fetched(str(part.get("Content-Type", "")), body if isinstance(body, bytes) else b"", address)
