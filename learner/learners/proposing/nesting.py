"""Finds the nested records of a page about one thing: like blocks, such as reviews, that each have several values."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import attribute_text
from learner.learners.proposing.captions import block_name, words_of
from learner.learners.proposing.cells import Cell, Column, spread
from learner.rules.pagers import CONTROLS, label_of, says_next

_SHOWS_ALL = re.compile(
    r"\b(?:all|more|alle|mehr|tou(?:te)?s|plus|tod[ao]s|más|tutt[ei]|все|ещё)\b|全部|更多|すべて|もっと"
)
_LEVELS = 3
"""How far above a block its section may be."""


class Blocks(NamedTuple):
    """The elements that each hold one nested record."""

    name: str
    tag: str
    classes: str

    def around(self, cell: Cell) -> int | None:
        """The block that the cell stands in."""
        outline, node = outline_of(cell.page), cell.first
        while node > 0 and not self._is_block(cell, node):
            node = outline.parents[node]
        return node or None

    def _is_block(self, cell: Cell, node: int) -> bool:
        outline = outline_of(cell.page)
        return outline.tags[node] == self.tag and attribute_text(outline.nodes[node], "class") == self.classes

    def holds(self, column: Column) -> bool:
        return fmean(self.around(cell) is not None for cell in spread(column.cells, 10)) > 0.8

    def are_filled_by(self, column: Column) -> bool:
        """Whether most blocks have a value of the column. Tabs are alike too, but each holds other things."""
        rows = spread(list(column.by_row.values()), 4)
        blocks = sum(
            self._is_block(cells[0], node) for cells in rows for node in range(len(outline_of(cells[0].page).nodes))
        )
        return sum(len(set(map(self.around, cells))) for cells in rows) > 0.7 * blocks

    def are_excerpt(self, column: Column) -> bool:
        """Whether a link beside the blocks of some page leads to more of them, as "See all reviews" does."""
        return any(self._has_more(cells[0]) for cells in column.by_row.values())

    def _has_more(self, cell: Cell) -> bool:
        outline, section = outline_of(cell.page), self.around(cell) or cell.first
        for _ in range(_LEVELS):
            parent = outline.parents[section]
            if outline.depths[parent] < 2 or "h1" in outline.tags[parent : outline.ends[parent]]:
                break
            section = parent
        controls = (one for one in outline.nodes[section].css(CONTROLS) if one.mem_id in outline.index)
        beside = (one for one in controls if self.around(cell._replace(first=outline.index[one.mem_id])) is None)
        return any(_SHOWS_ALL.search(label_of(one)) or says_next(one) for one in beside)


def find_blocks(columns: Sequence[Column]) -> list[Blocks]:
    """The named blocks over which the values of at least two of the columns are spread."""
    found: Counter[Blocks] = Counter()
    for one in columns:
        if one.kind == "text" and one.form != "part" and one.block and (name := block_name(one)):
            blocks = Blocks("_".join(words_of(name)), one.block.tag or "", attribute_text(one.block, "class"))
            found[blocks] += blocks.are_filled_by(one)
    return list({one.name: one for one, count in found.items() if count > 1}.values())
