"""Finds out that a page is too deep without parsing all of it, which takes time quadratic in its depth."""

import re

from selectolax.lexbor import LexborHTMLParser

_PIECE = re.compile(r"(?><[^<]*+){1,2000}+")
# A piece may start in the middle of a table, where each cell closes what the last one left open.
_CELL = "<table><td>"
_CELL_DEPTH = 6
# A piece may end in the middle of a comment or of raw text.
_PROBE = "--></script></style></textarea><roller-probe>"


def nests_deeper_than(html: str, limit: int) -> bool:
    """Short pieces are parsed alone and what they leave open is added up; only a high sum is checked in earnest."""
    depth = 0
    for piece in _PIECE.finditer(html):
        depth += max(0, (_open_at_end(_CELL + piece[0]) or 0) - _CELL_DEPTH)
        if depth > limit:
            depth = _open_at_end(html[: piece.end()]) or depth
            if depth > limit:
                return True
    return False


def _open_at_end(html: str) -> int | None:
    node = LexborHTMLParser(html + _PROBE).css_first("roller-probe")
    if node is None:
        return None
    depth = 0
    while (parent := node.parent) is not None and parent.is_element_node:
        node = parent
        depth += 1
    return depth
