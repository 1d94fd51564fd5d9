"""Makes a snapshot from the bytes of one HTML page. Every page passes through here, so it has to be fast."""

import re
from typing import TYPE_CHECKING

import stringzilla

from learner.errors import RollerError
from learner.utilities.decoding import decode_page_with_utf8
from learner.utilities.html.passwords import without_passwords
from learner.utilities.html.save_marks import names_its_folder, noted_address
from learner.utilities.html.size_guard import check_size, check_structure
from learner.utilities.html.snapshot import Snapshot

if TYPE_CHECKING:
    from learner.utilities.html.resources import Fetch

_SIGNATURES = {
    "a PDF": (b"%PDF-",),
    "an image": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\x00", b"MM\x00*"),
    "a zip or an Office document": (b"PK\x03\x04",),
    "a Safari web archive (save it as Page Source instead)": (b"bplist00",),
}
_ANY_SIGNATURE = tuple(signature for signatures in _SIGNATURES.values() for signature in signatures)
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[\]{"])')
_ONTOLOGY = re.compile(
    r"(?s)(?>\s++|<!--.*?(?:-->|\Z)|<[?!][^>]*+>|\]\s*+>|#[^\n]*+)*+"
    r"(?:<(?:rdf:RDF|(?:owl:)?Ontology)\s[^>]*?(?:/owl#|/rdf-schema#|&owl;)|@prefix\s|@base\s|PREFIX\s|Prefix[(:])"
)
"""The start of an OWL file. An RSS 1.0 feed is RDF too, but it has records and does not name these namespaces."""


def snapshot_from_bytes(
    body: bytes,
    name: str,
    *,
    content_type: str | None = None,
    url: str | None = None,
    parts: "Fetch | None" = None,
    saved: bool = False,
) -> Snapshot:
    """Decode a page as a browser would. Without `url`, the address that a saved file notes in itself is kept.

    `parts` fetches the files that were saved with it. `saved` says that a browser saved it, with or without a mark.
    """
    check_size(len(body), name)
    if body.startswith(_ANY_SIGNATURE):
        kind = next(kind for kind, signatures in _SIGNATURES.items() if body.startswith(signatures))
        raise RollerError(f"{name} is {kind}, not a web page.")
    html, utf8 = decode_page_with_utf8(body, content_type)
    if not html or html.isspace():
        raise RollerError(f"{name} is empty.")
    if _JSON.match(html) and (content_type is None or "json" in content_type or "<" not in html):
        from learner.utilities.html.json_tree import json_as_html

        html = json_as_html(html, name)
        utf8 = html.encode()
    start = html[:512]
    # Real pages do hold a stray control character; binary formats are full of them.
    if not start.lstrip().startswith("<") and len(_CONTROL.findall(start)) > len(start) // 32:
        raise RollerError(f"{name} holds binary data, not a web page.")
    if content_type is None and "<" not in html and "htm" not in name.lower():
        raise RollerError(f"{name} is plain text, not a web page.")
    if _ONTOLOGY.match(html):
        raise RollerError(f"{name} is an ontology, not a web page.")
    check_structure(utf8, name)
    noted = noted_address(html)
    url = url or noted
    # Sites serve pages that were once saved, note and all. Their "copies" are real addresses.
    from_file = content_type is None
    saved = saved or (from_file and (noted is not None or names_its_folder(utf8, name)))
    snapshot = Snapshot(html, url, saved)
    snapshot.__dict__["utf8"] = utf8  # saves encoding it again
    if not saved and not stringzilla.contains(utf8, b"shadowrootmode"):
        return without_passwords(snapshot)

    from learner.utilities.html.frames import flattened

    snapshot = flattened(snapshot, name, parts)
    if snapshot.html is not html:
        check_structure(snapshot.utf8, name)
    return without_passwords(snapshot)
