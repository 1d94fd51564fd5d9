"""The number of records that a page says its list has."""

import re
from collections.abc import Iterator

from msgspec import Struct
from selectolax.lexbor import LexborNode

from learner.dataset.browsing.controls import ancestors
from learner.dataset.page.document import Page
from learner.dataset.page.text import attribute_text, text_pieces
from learner.features import css

_NUMBER = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:[,.'’ \xa0\u202f]\d{3})+|\d{1,9})(?![\d+]|[.,]\d)")
_WORD_BEFORE, _WORD_AFTER = re.compile(r"([^\W\d_]+)\W*$"), re.compile(r"\W*([^\W\d_]+)")
_STEM = 3
"""The letters of a word that count, so that "1 result" and "2 results" are alike."""
_REACH = 200


class Total(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Where a page states its total: in which kind of element, and between which words."""

    tag: str
    attribute: str = ""
    value: str = ""
    """One of the words of that attribute."""
    before: str = ""
    after: str = ""

    def on(self, page: Page) -> int | None:
        """None if the page has no such number, or several."""
        named = f"[{css.name(self.attribute)}~={css.string(self.value)}]" if self.attribute else ""
        found = {
            number
            for element in page.tree.css(css.tag(self.tag) + named)
            for number, before, after in numbers_in(element)
            if self.before in ("", before) and self.after in ("", after)
        }
        return found.pop() if len(found) == 1 else None

    def in_words(self) -> str:
        sides = [f'{side} "{stem}…"' for side, stem in (("after", self.before), ("before", self.after)) if stem]
        place = f"<{self.tag}>" + (f' with the {self.attribute} "{self.value}"' if self.attribute else "")
        return " ".join(["The number", " and ".join(sides), "in", place]).replace("  ", " ") + "."


def numbers_in(element: LexborNode) -> Iterator[tuple[int, str, str]]:
    """The whole numbers in an element, each with the start of the words on either side."""
    text = "\n".join(text for _, text in text_pieces(element.iter(include_text=True)))
    for found in _NUMBER.finditer(text):
        before = _WORD_BEFORE.search(text, max(found.start() - _REACH, 0), found.start())
        stems = (word[1][:_STEM].casefold() if word else "" for word in (before, _WORD_AFTER.match(text, found.end())))
        yield int(re.sub(r"\D", "", found[0])), next(stems), next(stems)


def rows_of_grid(row: LexborNode) -> int | None:
    """The rows that the grid around a node announces to screen readers, less its headings and footers."""
    grid = next((one for one in ancestors(row) if "aria-rowcount" in one.attributes), None)
    if grid is None or not (count := attribute_text(grid, "aria-rowcount")).isdecimal():
        return None
    rows = grid.css("tr, [role=row]")
    others = (one for one in rows if not one.css_first("td, [role=gridcell], [role=cell]"))
    headings = {
        attribute_text(one, "aria-rowindex") or one.mem_id for one in others if one.css_first("th, [role=columnheader]")
    }
    return int(count[:12]) - len(headings) - len(grid.css("tfoot tr"))
