"""Removes passwords from a snapshot: the values of its password fields, and the logins in its addresses.

The HTML is edited as text, so that its tree and the numbers of its elements stay as they were.
"""

import re

from msgspec.structs import replace
from stringzilla import rfind

from learner.utilities.byte_search import folded, offsets
from learner.utilities.html.snapshot import Resource, Snapshot
from learner.utilities.logins import bytes_without_logins, without_logins
from learner.utilities.urls import without_login

_START_TAG = re.compile(rb"""<i(?:nput|frame)(?=[\s/])(?>[^=><]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=)*+""")
_ATTRIBUTE = r"""([^\s/=]++)(?>\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?+"""
_PASSWORD_NAME = r"(?:password|passwd|passphrase|pwd)(?:[\W_]*+(?:\d|confirm|confirmation|again|repeat))?\]?$"
_TEXT_TYPES = ("text/css", "image/svg+xml")
_MAX_FRAME_DEPTH = 5


def without_passwords(snapshot: Snapshot) -> Snapshot:
    """The snapshot with no password in its HTML, address or warnings. For resources, see `resource_without_logins`."""
    html = snapshot.utf8
    if login := login_as_written(snapshot.url or ""):
        html = html.replace(login.encode(errors="ignore"), b"//")
    html = bytes_without_logins(_without_field_values(html))
    url, warnings = snapshot.url and without_login(snapshot.url), tuple(map(without_logins, snapshot.warnings))
    if (html, url, warnings) == (snapshot.utf8, snapshot.url, snapshot.warnings):
        return snapshot
    return replace(snapshot, html=html.decode(), url=url, warnings=warnings)


def login_as_written(url: str) -> str | None:
    """The `//user:password@` of a page's own address, or its `//token@`. A browser copies it into the page's links."""
    return found[1] if (found := re.match(r"\w+:(//[^/?#]*@)", url)) else None


def resource_without_logins(resource: Resource) -> Resource:
    if resource.content_type not in _TEXT_TYPES:
        return resource
    return Resource(resource.content_type, bytes_without_logins(resource.body))


def _without_field_values(html: bytes, depth: int = 0) -> bytes:
    """`depth` counts the `srcdoc` attributes that the HTML lies in."""
    lower, pieces = folded(html), list[bytes]()
    copied = end = 0
    last_sign = max(rfind(lower, b"pass"), rfind(lower, b"pwd"))
    for start in offsets(lower[:last_sign], b"<input", b"<iframe") if last_sign > 0 else ():
        if start >= end and (tag := _START_TAG.match(lower, start)):
            end, text = tag.end(), tag[0]
            if (b"pass" in text or b"pwd" in text) and (b"value" in text or b"srcdoc" in text):
                pieces += html[copied:start], _edited_tag(html[start:end].decode(), depth).encode()
                copied = end
    return b"".join(pieces) + html[copied:] if pieces else html


def _edited_tag(tag: str, depth: int) -> str:
    def value_of(attribute: re.Match[str]) -> str:
        return attribute[2] or attribute[3] or attribute[4] or ""

    attributes = {one[1].lower(): value_of(one).lower() for one in reversed(list(re.finditer(_ATTRIBUTE, tag)))}
    is_password = "<input" in attributes and _is_password_field(attributes)

    def edited(attribute: re.Match[str]) -> str:
        name, value = attribute[1].lower(), value_of(attribute)
        if is_password and "value" in name and value:  # scripts keep copies, as in data-initial-value
            return ""
        if name == "srcdoc" and depth < _MAX_FRAME_DEPTH:
            from html import escape, unescape

            if (framed := _without_field_values(unescape(value).encode(), depth + 1).decode()) != unescape(value):
                return f'srcdoc="{escape(framed)}"'
        return attribute[0]

    return re.sub(_ATTRIBUTE, edited, tag)


def _is_password_field(attributes: dict[str, str]) -> bool:
    """Names count too: a "show password" button makes the field a text one, and a later form may hide it."""
    kind = attributes.get("type", "text").strip().rstrip("/")
    names = (attributes.get(name, "") for name in ("autocomplete", "name", "id"))
    return kind == "password" or (kind in ("text", "hidden") and any(re.search(_PASSWORD_NAME, one) for one in names))
