"""Rows, cells and columns: the table that is read from unlabelled pages."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from selectolax.lexbor import LexborNode

from learner.dataset.occurrences import Occurrence, locator_of
from learner.dataset.page.asides import aside_of
from learner.dataset.page.document import Page, once_per_page
from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import TEXT, attribute_text, reader_text, squeezed
from learner.dataset.record import Value

Kind = Literal["text", "link", "image"]
_LARGE_PART = 60
_Item = TypeVar("_Item")


@once_per_page
def shown_nodes(page: Page) -> list[bool]:
    """Whether a reader sees each node of the outline. A large hidden part is waiting for a script to show it."""
    outline = outline_of(page)
    large = max(_LARGE_PART, len(outline.nodes) // 20)
    return [veil < 0 or (outline.ends[veil] - veil > large and outline.tags[veil] != "head") for veil in outline.veils]


@once_per_page
def title_of(page: Page) -> str:
    title = page.tree.css_first("title")
    return reader_text(title).casefold() if title else ""


class Row(NamedTuple):
    """The place of one record: some sibling nodes of a page's outline, or its root for a whole page."""

    page: Page
    tops: tuple[int, ...] = (0,)

    def nodes(self) -> Iterator[int]:
        ends = outline_of(self.page).ends
        return (node for top in self.tops for node in range(top, ends[top]))


class Cell(NamedTuple):
    """One value of a column: text that runs from one text node to another, or stands in an attribute."""

    row: int
    page: Page
    first: int
    last: int
    text: str
    attribute: str | None = None
    before: str = ""
    """The text that was cut off in front of it."""

    def part(self, start: int, end: int | None = None) -> "Cell":
        return self._replace(text=self.text[start:end].strip(), before=self.before + self.text[:start])

    def overlaps(self, other: "Cell") -> bool:
        if self.attribute != other.attribute or self.last < other.first or other.last < self.first:
            return False
        start, others = len(self.before), len(other.before)
        return self.first != other.first or (start < others + len(other.text) and others < start + len(self.text))

    def value(self) -> Value:
        start, text = len(squeezed(self.before)), squeezed(self.text)
        locator = locator_of(self.page, Occurrence(self.first, start, self.last, 0, self.attribute, text, False))
        return Value(locator.quote, locator=locator)


@dataclass(eq=False)
class Column:
    """The values that stand at the same place in each row. A row may have none, or several."""

    cells: list[Cell]
    kind: Kind = "text"
    form: Literal["plain", "joined", "part", "heading", "unseen"] = "plain"
    """Whether a value is one text, several in a line, part of one, a heading above rows, or data that is not shown."""
    alternative: bool = False
    """Whether it is a less natural reading of text that another column has too. Only a slot can ask for it."""
    among: int = 1
    """How many values a row usually has at this place, if the column has only one of them."""
    distance: float = 0.0
    """For a heading that stands once above a whole list: from 0, if it is just before it, to 1."""
    parts: list["Column"] = field(default_factory=list)

    @cached_property
    def by_row(self) -> dict[int, list[Cell]]:
        rows: dict[int, list[Cell]] = {}
        for cell in self.cells:
            rows.setdefault(cell.row, []).append(cell)
        return rows

    @cached_property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]

    @cached_property
    def variety(self) -> float:
        """From 0, if all rows have the same values, to 1, if no two have."""
        different = {frozenset(cell.text for cell in cells) for cells in self.by_row.values()}
        return (len(different) - 1) / (len(self.by_row) - 1) if len(self.by_row) > 1 else 1.0

    @cached_property
    def joins(self) -> float:
        """The share of the values that run over several text nodes."""
        return sum(cell.first != cell.last for cell in self.cells) / len(self.cells) if self.form == "joined" else 0

    @property
    def is_split(self) -> bool:
        """Whether a reader would see several parts in each value."""
        return any(not part.alternative for part in self.parts)

    @cached_property
    def is_struck(self) -> bool:
        """Whether the values are struck out, as an old price is."""
        outline, node = outline_of(self.cells[0].page), self.cells[0].first
        return any(aside_of(outline.nodes[outline.up(node, steps)]) == "struck" for steps in (1, 2, 3))

    @cached_property
    def is_in_h1(self) -> bool:
        outline, node = outline_of(self.cells[0].page), self.cells[0].first
        return any(outline.tags[outline.up(node, steps)] == "h1" for steps in range(4))

    @cached_property
    def block(self) -> LexborNode | None:
        """The first of the like elements, such as reviews, over which a row's several values are spread."""
        cells = max(self.by_row.values(), key=len)
        if len(cells) < 2 or cells[0].first == cells[1].first:
            return None
        outline = outline_of(cells[0].page)
        depth = outline.depths[outline.meeting(cells[0].first, cells[1].first)] + 1
        tops = [outline.above(cell.first, depth) for cell in cells[:2]]
        while all(len(outline.children(top)) == 1 and "class" not in outline.nodes[top].attributes for top in tops):
            if TEXT in (outline.tags[top + 1] for top in tops):
                break
            tops = [top + 1 for top in tops]  # a bare `li` only wraps the block
        first, second = (outline.nodes[top] for top in tops)
        is_pair = first.is_element_node and first.tag == second.tag
        return first if is_pair and attribute_text(first, "class") == attribute_text(second, "class") else None

    def overlaps(self, other: "Column") -> bool:
        """Whether the two mostly read the same characters of the page."""
        return self._agrees(other, Cell.overlaps)

    def repeats(self, other: "Column") -> bool:
        """Whether the two mostly have the same values, wherever those stand."""
        return self._agrees(other, lambda ours, theirs: ours.text == theirs.text)

    def is_link_of(self, other: "Column") -> bool:
        """Whether these are mostly the addresses of the links that the other's texts stand in."""
        return (self.kind, other.kind) == ("link", "text") and self._agrees(
            other, lambda ours, theirs: not theirs.attribute and outline_of(ours.page).holds(ours.first, theirs.first)
        )

    def _agrees(self, other: "Column", test: Callable[[Cell, Cell], bool]) -> bool:
        shared = [row for row in self.by_row if row in other.by_row][:12]
        agreeing = sum(any(test(a, b) for a in self.by_row[row][:8] for b in other.by_row[row][:8]) for row in shared)
        return agreeing > 0.7 * len(shared)


def spread(items: Sequence[_Item], most: int) -> list[_Item]:
    """At most so many of the items, from the first on at even distances."""
    return list(items) if len(items) <= most else [items[at * len(items) // most] for at in range(most)]
