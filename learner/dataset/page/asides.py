"""Asides: text in a value's element that is no part of the value, such as an old price that is struck out."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import Literal

from selectolax.lexbor import LexborNode

from learner.utilities.html.tree_walks import upwards

Aside = Literal["reading", "struck", "caption"]
"""The reading above a character (ruby), an old price, or a caption that only a screen reader gives."""

_CAPTION = re.compile(r"\b(?:sr-only|visually-?hidden|screen-?reader|off-?screen|a11y-hidden)", re.IGNORECASE)
_STRUCK = re.compile(r"line-through|strike", re.IGNORECASE)

CENTS = re.compile(r"(?<=\d)[.,](?=\d\d(?!\d))")
"""The decimal mark of an amount. Shops that raise the cents often leave it out."""


def aside_of(element: LexborNode) -> Aside | None:
    attributes = element.attributes
    return _aside_by_markup(element.tag, attributes.get("class"), attributes.get("style"))


@lru_cache(maxsize=256)
def _aside_by_markup(tag: str | None, classes: str | None, style: str | None) -> Aside | None:
    if tag in ("rt", "rp", "s", "del", "strike"):
        return "reading" if tag in ("rt", "rp") else "struck"
    looks = f"{classes} {style}"
    return "caption" if _CAPTION.search(looks) else "struck" if _STRUCK.search(looks) else None


def aside_around(text: LexborNode, holder: LexborNode) -> Aside | None:
    """The kind of aside in which a text node lies, below `holder`."""
    between = takewhile(lambda ancestor: ancestor.mem_id != holder.mem_id, upwards(text.parent))
    return next(filter(None, map(aside_of, between)), None)
