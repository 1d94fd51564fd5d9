"""Turns what `scripts/freeze.js` returns, a page as it is on screen, into a snapshot."""

import re
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from learner.errors import RollerError
from learner.utilities.browser.layout import rendering_of
from learner.utilities.characters import HALF_A_CHARACTER
from learner.utilities.html.passwords import without_passwords
from learner.utilities.html.size_guard import check_size, check_structure
from learner.utilities.html.snapshot import Rendering, Snapshot
from learner.utilities.web.responses import LoadFailure


def frozen_snapshot(frozen: dict[str, Any], mark: str, name: str, *, layout: bool) -> Snapshot:
    """It has no resources yet. `mark` is the attribute with which the script numbered the elements."""
    if not frozen["url"].startswith(("http://", "https://")):
        raise LoadFailure(name, "it leads to an address that gives no web page")
    if frozen["empty"]:
        raise RollerError(f"{name} is empty.")
    marked = HALF_A_CHARACTER.sub("\ufffd", frozen["html"])
    html = re.sub(rf' {mark}="\d+"', "", marked)
    check_size(len(html), name)
    check_structure(html, name)
    rendering = _marked_rendering(html, marked, mark, frozen["rows"]) if layout else None
    return without_passwords(Snapshot(html, frozen["url"], True, rendering=rendering))


def marks_of(marked: str, mark: str) -> list[int | None]:
    """For each element of the parsed page, its number in the script. None for one that the parser added."""
    elements = LexborHTMLParser(HALF_A_CHARACTER.sub("\ufffd", marked)).css("*")
    return [int(number) if (number := element.attrs.get(mark)) else None for element in elements]


def _marked_rendering(html: str, marked: str, mark: str, rows: list[list[str | float] | None]) -> Rendering | None:
    """Parsing changes a tree that scripts built, so the marks say which row is whose."""
    elements = LexborHTMLParser(marked).css("*")
    # In badly nested markup even attributes can change the tree; no boxes are better than other elements' boxes.
    if [element.tag for element in elements] != [element.tag for element in LexborHTMLParser(html).css("*")]:
        return None
    return rendering_of([rows[int(row)] if (row := element.attrs.get(mark)) else None for element in elements])
