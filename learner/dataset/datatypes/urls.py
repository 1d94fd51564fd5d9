"""Links, made absolute."""

import re
from urllib.parse import urlsplit

from learner.dataset.datatypes.readings import NotConvertible
from learner.dataset.datatypes.typesetting import RAISED, typeset
from learner.dataset.page.document import Page
from learner.dataset.record import Value

_SEVERAL = re.compile(r" (?:https?:)?//|^\w+://[^/?#]*://|\s[\d.]+[wx](?:,|$)")
_TEMPLATE = re.compile(r"\{\{.*\}\}|\$\{.*\}|<%.*%>")
_SHORTENED = re.compile(r"…|\.\.\.")
_PROSE = re.compile(rf"\s|[{RAISED}†‡]|(?:[.,;:!*]|\[\d+\])$|^[^(]*\)$")


def read(value: Value, page: Page) -> str:
    text = value.text.strip()
    try:
        if not urlsplit(text).scheme:
            if not _is_relative_link(text, value):
                raise NotConvertible("it is not an address")
            if page.base_url is None:
                raise NotConvertible("it is relative, and the page's address is not known")
            text = page.resolve(text)
        parts = urlsplit(text)
        _ = parts.port  # raises if it is no number
    except ValueError:
        raise NotConvertible("it is not an address") from None
    on_a_host = parts.scheme in ("http", "https", "ftp") and parts.hostname and " " not in parts.netloc
    if not on_a_host and parts.scheme not in ("mailto", "tel"):
        raise NotConvertible("it is not a web, mail or telephone address")
    is_shown = _in_attribute(value) is False
    if is_shown and _SHORTENED.search(value.text):
        raise NotConvertible("the page may have shortened it")
    if _SEVERAL.search(value.text) or (is_shown and _PROSE.search(typeset(value, page).strip())):
        raise NotConvertible("it has more than an address")
    if _TEMPLATE.search(value.text):
        raise NotConvertible("it has a gap that a script was to fill")
    return text.replace(" ", "%20")


def _is_relative_link(text: str, value: Value) -> bool:
    """Any words resolve against a base, "N/A" too. Outside an attribute, a link has to look like one."""
    in_attribute = _in_attribute(value)
    if in_attribute is None:
        return bool(text) and " " not in text and not text.startswith("www.")
    return bool(text) and (in_attribute or text.startswith(("/", "./", "../", "?")))


def _in_attribute(value: Value) -> bool | None:
    if value.source:
        return value.found_at.attribute is not None
    return value.locator.attribute is not None if value.locator else None
