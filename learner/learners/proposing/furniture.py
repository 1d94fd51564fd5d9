"""Tells a page's furniture from its record: menus, banners, footers, breadcrumbs, buttons and teasers."""

import re
from typing import Literal

from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.page.text import attribute_text, reader_text
from learner.learners.proposing.cells import Cell, Column, spread
from learner.learners.proposing.text_kinds import PRICE

Furniture = Literal["breadcrumbs", "margin", "likely margin", "teaser"]
"""A margin is likely if only a class or an id says so."""

_CRUMBS = re.compile(r"bread.?crumb")
_MARGINS = re.compile(r"(?<![a-z])(?:nav|navbar|navigation|menu|footer|contentinfo|pagination|cookies?)(?![a-z])")
_TEASERS = re.compile(r"(?<![a-z])(?:related|similar|recommend|recently|upsell|cross.?sell)")
_LARGEST_TEASER = 80


def furniture_of(column: Column, headline: Column | None) -> Furniture | None:
    """The furniture in which most of a column stands. An element that holds the page's headline is none."""
    found = []
    for cells in spread(list(column.by_row.values()), 3):
        titles = headline.by_row.get(cells[0].row) if headline else None
        found.append(_around(cells[0], titles[0].first if titles else -1))
    return max(found, key=found.count)


def last_crumbs(breadcrumbs: list[Column], headline: Column | None) -> Column:
    """Each page's last breadcrumb that is a link, and not the page's own name."""
    last: dict[int, Cell] = {}
    cells = (cell for one in breadcrumbs if (one.kind, one.form) == ("text", "plain") for cell in one.cells)
    for cell in sorted(cells, key=lambda cell: (cell.row, cell.first)):
        outline, titles = outline_of(cell.page), headline.by_row.get(cell.row, []) if headline else []
        is_link = "a" in (outline.tags[outline.up(cell.first, steps)] for steps in (1, 2))
        if is_link and all(cell.text != title.text for title in titles):
            last[cell.row] = cell
    return Column(list(last.values()))


def _around(cell: Cell, headline: int) -> Furniture | None:
    outline, node = outline_of(cell.page), cell.first
    found: Furniture | None = None
    node = node if cell.attribute else outline.parents[node]
    while (
        outline.depths[node] > 1
        and not outline.holds(node, headline)
        and outline.ends[node] - node < 0.6 * len(outline.nodes)
    ):
        element, tag = outline.nodes[node], outline.tags[node]
        names = " ".join(attribute_text(element, name) for name in ("class", "id", "role", "aria-label")).lower()
        if _CRUMBS.search(names):
            return "breadcrumbs"
        if tag in ("nav", "button") or (tag in ("header", "footer") and not _is_in_content(outline, node)):
            found = "margin"
        elif _MARGINS.search(names) and not _is_in_content(outline, node):
            found = found or "likely margin"
        elif _TEASERS.search(names) or _is_teaser(outline, node):
            found = "teaser"
        node = outline.parents[node]
    return found


def _is_in_content(outline: Outline, node: int) -> bool:
    """Whether the element is within an article, whose own header and footer are part of the record."""
    return any(outline.tags[outline.up(node, steps)] in ("article", "main") for steps in range(1, outline.depths[node]))


def _is_teaser(outline: Outline, node: int) -> bool:
    """Whether the element is a card that offers something else: a linked heading or picture, with a price."""
    if outline.tags[node] not in ("li", "article") or outline.ends[node] - node > _LARGEST_TEASER:
        return False
    element = outline.nodes[node]
    return bool(element.css_first("a img, :is(h2, h3, h4, h5) a") and PRICE.search(reader_text(element)))
