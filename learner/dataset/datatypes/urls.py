"""Links, made absolute."""

from urllib.parse import urlsplit

from learner.dataset.datatypes.readings import NotConvertible
from learner.dataset.page import Page
from learner.dataset.record import Value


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
    except ValueError:
        raise NotConvertible("it is not an address") from None
    on_a_host = parts.scheme in ("http", "https", "ftp") and parts.hostname and " " not in parts.netloc
    if not on_a_host and parts.scheme not in ("mailto", "tel"):
        raise NotConvertible("it is not a web, mail or telephone address")
    if " " in text and _in_attribute(value) is False:
        raise NotConvertible("it has more than an address")
    return text.replace(" ", "%20")


def _is_relative_link(text: str, value: Value) -> bool:
    """Any words resolve against a base, "N/A" too. Outside an attribute, a link has to look like one."""
    in_attribute = _in_attribute(value)
    if in_attribute is None:
        return bool(text) and " " not in text and not text.startswith("www.")
    return bool(text) and (in_attribute or text.startswith(("/", "./", "../", "?")))


def _in_attribute(value: Value) -> bool | None:
    if value.source:
        return value.source[1] is not None
    return value.locator.attribute is not None if value.locator else None
