"""Text inside a value's element that a reader does not take as part of the value, or reads otherwise than it stands."""

import re
from typing import Literal

from selectolax.lexbor import LexborNode

Aside = Literal["reading", "struck", "caption"]
"""The reading above a character (ruby), an old price, or a caption that only a screen reader gives."""

_BY_TAG: dict[str | None, Aside] = {
    "rt": "reading",
    "rp": "reading",
    "s": "struck",
    "del": "struck",
    "strike": "struck",
}
_CAPTION = re.compile(r"\b(?:sr-only|visually-?hidden|screen-?reader|off-?screen|a11y-hidden)", re.IGNORECASE)
_STRUCK = re.compile(r"line-through|strike", re.IGNORECASE)

CENTS = re.compile(r"(?<=\d)[.,](?=\d\d(?!\d))")
"""The decimal mark of an amount. Shops that raise the cents often leave it out."""


def aside_of(element: LexborNode) -> Aside | None:
    if kind := _BY_TAG.get(element.tag):
        return kind
    attributes = element.attributes
    looks = f"{attributes.get('class')} {attributes.get('style')}" if attributes else ""
    return "caption" if _CAPTION.search(looks) else "struck" if _STRUCK.search(looks) else None


def aside_around(text: LexborNode, holder: LexborNode) -> Aside | None:
    """The kind of aside in which a text node lies, below `holder`."""
    at = text.parent
    while at is not None and at.mem_id != holder.mem_id:
        if kind := aside_of(at):
            return kind
        at = at.parent
    return None
