"""Removes passwords from a snapshot: the values of its password fields, and the logins in its addresses.

The HTML is edited as text, so that its tree and the numbers of its elements stay as they were.
"""

import re

from msgspec.structs import replace

from learner.utilities.html.snapshot import Resource, Snapshot
from learner.utilities.logins import without_logins
from learner.utilities.urls import without_login

_FIELD_OR_FRAME = re.compile(r"""<[iI](?i:nput|frame)(?=[\s/])(?>=\s*+"[^"]*+"|=\s*+'[^']*+'|[^><])*+""")
_ATTRIBUTE = r"""([^\s/=]++)(?>\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?+"""
_PASSWORD_NAME = r"(?:password|passwd|passphrase|pwd)(?:[\W_]*+(?:\d|confirm|confirmation|again|repeat))?\]?$"
_TEXT_TYPES = ("text/css", "image/svg+xml")
_MAX_FRAME_DEPTH = 5


def without_passwords(snapshot: Snapshot) -> Snapshot:
    """The snapshot with no password in its HTML, address or warnings. For resources, see `resource_without_logins`."""
    html = snapshot.html
    url = snapshot.url and without_login(snapshot.url)
    if login := login_as_written(snapshot.url or ""):
        html = html.replace(login, "//")
    warnings = tuple(map(without_logins, snapshot.warnings))
    return replace(snapshot, html=without_logins(_without_field_values(html)), url=url, warnings=warnings)


def login_as_written(url: str) -> str | None:
    """The `//user:password@` of a page's own address, or its `//token@`. A browser copies it into the page's links."""
    return found[1] if (found := re.match(r"\w+:(//[^/?#]*@)", url)) else None


def resource_without_logins(resource: Resource) -> Resource:
    if resource.content_type not in _TEXT_TYPES:
        return resource
    text = without_logins(resource.body.decode(errors="surrogateescape"))
    return Resource(resource.content_type, text.encode(errors="surrogateescape"))


def _without_field_values(html: str, depth: int = 0) -> str:
    """`depth` counts the `srcdoc` attributes that the HTML lies in."""
    return _FIELD_OR_FRAME.sub(lambda tag: _edited_tag(tag[0], depth), html)


def _edited_tag(tag: str, depth: int) -> str:
    if "pass" not in tag.lower() and "pwd" not in tag.lower():
        return tag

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

            if (framed := _without_field_values(unescape(value), depth + 1)) != unescape(value):
                return f'srcdoc="{escape(framed)}"'
        return attribute[0]

    return re.sub(_ATTRIBUTE, edited, tag)


def _is_password_field(attributes: dict[str, str]) -> bool:
    """Names count too: a "show password" button makes the field a text one, and a later form may hide it."""
    kind = attributes.get("type", "text").strip().rstrip("/")
    names = (attributes.get(name, "") for name in ("autocomplete", "name", "id"))
    return kind == "password" or (kind in ("text", "hidden") and any(re.search(_PASSWORD_NAME, one) for one in names))
