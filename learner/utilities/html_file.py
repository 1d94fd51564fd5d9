"""From the bytes of one HTML page to a snapshot. `roller extract` passes every page through here, so it is lean."""

import re

from w3lib.encoding import html_to_unicode

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.snapshot import Snapshot

_SIGNATURES = {
    "a PDF": (b"%PDF-",),
    "an image": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\x00", b"MM\x00*"),
    "a zip or an Office document": (b"PK\x03\x04",),
    "a Safari web archive (save it as Page Source instead)": (b"bplist00",),
}
_ANY_SIGNATURE = tuple(signature for signatures in _SIGNATURES.values() for signature in signatures)
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|(?:Page saved with|Archive processed by) SingleFile\s+url:\s*)"
    r"(https?://\S+?)(?:\s|-->)"
)


def snapshot_from_bytes(body: bytes, name: str, *, content_type: str | None = None, url: str | None = None) -> Snapshot:
    """Decode a page as a browser would. Without `url`, the address that a saved file notes in itself is kept."""
    check_size(len(body), name)
    if body.startswith(_ANY_SIGNATURE):
        kind = next(kind for kind, signatures in _SIGNATURES.items() if body.startswith(signatures))
        raise RollerError(f"{name} is {kind}, not a web page.")
    _, html = html_to_unicode(content_type, body, url=url)
    if not html or html.isspace():
        raise RollerError(f"{name} is empty.")
    start = html[:512]
    # Real pages do hold a stray control character; binary formats are full of them.
    if len(_CONTROL.findall(start)) > len(start) // 32 and not start.lstrip().startswith("<"):
        raise RollerError(f"{name} holds binary data, not a web page.")
    check_structure(html, name)
    if url is None and (saved_from := _SAVED_FROM.search(html, 0, 4096)):
        url = saved_from[1]
    return Snapshot(html, url)


def check_size(size: int, name: str) -> None:
    if size > limits.MAX_PAGE_BYTES:
        raise RollerError(f"{name} is too big: a page may have up to {limits.megabytes(limits.MAX_PAGE_BYTES)}.")


def check_structure(html: str, name: str) -> None:
    """Refuse a page whose tree would take too long to build."""
    # Counting would cost a tenth of a parse, so samples come first; two, as one could be in step with repeated markup.
    if all(html[::step].count("<") * step < limits.HARMLESS_TAGS / 2 for step in (59, 61)):
        return
    if (tags := html.count("<")) <= limits.HARMLESS_TAGS:
        return
    if tags > limits.MAX_TAGS:
        raise RollerError(f"{name} has too many nodes: a page may have up to {limits.MAX_TAGS:,} tags.")

    from learner.utilities.nesting import nests_deeper_than

    if nests_deeper_than(html, limits.MAX_DEPTH):
        raise RollerError(f"{name} is nested too deeply: a page may have up to {limits.MAX_DEPTH:,} levels.")
