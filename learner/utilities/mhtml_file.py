"""A page saved as "Web page, single file" (MHTML)."""

import email
import quopri
from email.message import Message

from learner.errors import RollerError
from learner.utilities.files import Pages, Source, read_whole
from learner.utilities.html_file import snapshot_from_bytes
from learner.utilities.markup import NO_ADDRESS, resource_address
from learner.utilities.resources import Fetched, with_resources
from learner.utilities.responses import HTML_TYPES


def read(source: Source) -> Pages:
    message = email.message_from_bytes(read_whole(source).removeprefix(b"\xef\xbb\xbf").lstrip())
    parts = [part for part in message.walk() if not part.is_multipart()]
    # The first page is the one that was saved; the others are its frames.
    page = next((part for part in parts if part.get_content_type() in HTML_TYPES), None)
    if page is None:
        return
    if page is parts[-1] and any("CloseBoundary" in type(defect).__name__ for defect in message.defects):
        raise RollerError(f"{source.name} is cut short.")
    location = _location(page)
    url = location if location.startswith(("http://", "https://")) else None
    contents = {part: _content(part) for part in (parts if source.resources else [page])}
    content = contents[page]
    snapshot = snapshot_from_bytes(content.body, source.name, content_type=content.content_type, url=url)
    if source.resources:
        stored = {resource_address(url or NO_ADDRESS, _location(part)): contents[part] for part in parts}
        stored |= {f"cid:{str(part['Content-ID']).strip('<>')}": contents[part] for part in parts if part["Content-ID"]}
        snapshot = with_resources(snapshot, stored.get)
    yield source.name, snapshot


def _location(part: Message) -> str:
    return "".join(str(part.get("Content-Location", "")).split())


def _content(part: Message) -> Fetched:
    encoding = str(part.get("Content-Transfer-Encoding", "")).strip().lower()
    # The email package does not allow for the spaces and line ends that an editor may leave.
    del part["Content-Transfer-Encoding"]
    if encoding == "base64":
        part["Content-Transfer-Encoding"] = encoding
    body = part.get_payload(decode=True)
    if encoding == "quoted-printable" and isinstance(body, bytes):
        body = quopri.decodestring(b"\n".join(line.rstrip() for line in body.splitlines()))
    return Fetched(str(part.get("Content-Type", "")), body if isinstance(body, bytes) else b"")
