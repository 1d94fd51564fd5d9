"""The captions of a value's cell: its column's header, the label before it, and its class."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from learner.dataset.page.text import reader_text
from learner.features.nearby_text import edge_text
from learner.features.reading import Reading
from learner.features.tables import column
from learner.utilities.html.tree_walks import sideways, upwards

_CELLS = ("td", "th", "dd")
_MAX_DEPTH = 6
"""Levels between a value and its cell."""
_MAX_NEIGHBOURS = 60
_MAX_LENGTH = 60
_EDGES = re.compile(r"^[\W_]+|[\W_]+$")


class CellAround:
    """The table cell around a node or, in other markup, the largest node that holds nothing else.

    Each caption is normalised, and is "" where the cell has none.
    """

    def __init__(self, node: LexborNode, reading: Reading) -> None:
        self.node, self._reading = node, reading

    @classmethod
    def around(cls, node: LexborNode, reading: Reading) -> "CellAround":
        line = list(islice(upwards(node), _MAX_DEPTH))
        alone = next((one for one in line if one.tag in _CELLS or any(_siblings(one))), line[-1])
        return cls(next((one for one in line if one.tag in _CELLS), alone), reading)

    @property
    def header(self) -> str:
        if self.node.tag in ("td", "th"):
            return _caption("".join(column(self.node, self._reading)[-1:]))
        return self._grid_header()

    def _grid_header(self) -> str:
        """The header in a grid that is no table: the text at the same place in the first row, or above the list."""
        row = self.node.parent
        if row is None or row.parent is None:
            return ""
        cells = _children(row)
        like_rows = (one.tag == row.tag and len(_children(one)) == len(cells) for one in islice(_siblings(row), 2))
        if len(cells) < 2 or not any(like_rows):
            return ""
        places = [at for at, cell in enumerate(cells) if cell.mem_id == self.node.mem_id]
        for first in (*islice(_siblings(row.parent, forward=False), 1), *_children(row.parent, 1)):
            if places and first.mem_id != row.mem_id and len(titles := _children(first)) == len(cells):
                return _caption(edge_text(titles[places[0]], first=True))
        return ""

    @property
    def label(self) -> str:
        """The text before the cell, unless that is just the previous cell of a longer row."""
        before = list(islice(_siblings(self.node, forward=False), 2))
        if not before or (len(before) > 1 and before[0].tag == self.node.tag):
            return ""
        return _caption(edge_text(before[0], first=False))

    @property
    def class_name(self) -> str:
        """The class of the cell, or else of the first element in it."""
        elements = (self.node, *_children(self.node, 1)) if self.node.is_element_node else ()
        return next(filter(None, (one.attrs.get("class") for one in elements)), "")[:_MAX_LENGTH]

    @property
    def text(self) -> str:
        return reader_text(self.node)

    def beside(self) -> list["CellAround"]:
        """The other cells of its row."""
        return [CellAround(one, self._reading) for one in _near(self.node) if one.tag == self.node.tag]

    def is_in_row_of(self, headers: set[str]) -> bool:
        """Whether its row is itself a row of headers, going by some that are known."""
        return not self.header and any(_caption(cell.text) in headers for cell in (self, *self.beside()))

    def labels_nearby(self) -> set[str]:
        """The labels of the other cells in its row, and the texts with which the rows around it begin."""
        rows = _near(self.node.parent) if self.node.parent else []
        return {cell.label for cell in self.beside()} | {_caption(edge_text(row, first=True)) for row in rows}

    def is_in_row_beside(self, other: "CellAround") -> bool:
        """Whether the two lie in different rows of one table or list."""
        mine, theirs = self.node.parent, other.node.parent
        if mine is None or theirs is None or mine.parent is None or theirs.parent is None:
            return False
        return mine.mem_id != theirs.mem_id and (mine.tag, mine.parent.mem_id) == (theirs.tag, theirs.parent.mem_id)


def _caption(text: str) -> str:
    """The text in lower case, without a colon or a sorting arrow at its edges."""
    return _EDGES.sub("", text[:_MAX_LENGTH].casefold())


def _siblings(node: LexborNode, *, forward: bool | None = None) -> Iterator[LexborNode]:
    """The elements and non-blank texts on one side of a node, or on both, the nearest first."""
    for ahead in (False, True) if forward is None else (forward,):
        yield from (at for at in sideways(node, forward=ahead) if at.is_element_node or (at.text_content or "").strip())


def _near(node: LexborNode) -> list[LexborNode]:
    return [one for ahead in (False, True) for one in islice(_siblings(node, forward=ahead), _MAX_NEIGHBOURS)]


def _children(node: LexborNode, most: int = _MAX_NEIGHBOURS) -> list[LexborNode]:
    return list(islice((child for child in node.iter() if child.is_element_node), most))
