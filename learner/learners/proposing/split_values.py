"""Finds the values that a page sets in several text nodes, such as a price's currency, whole part and cents."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from learner.dataset.datatypes.typesetting import is_styled_as_cents
from learner.dataset.page.document import Page
from learner.dataset.page.outline import Outline
from learner.dataset.page.text import attribute_text, reader_text
from learner.dataset.record import Value
from learner.learners.proposing.text_kinds import DATE, NUMBER, PRICE

_MOST_PIECES = 5
_LONGEST_PIECE = 14
_CENTS = re.compile(r"\d\d(?!\d)")
_DIGITS_AT_BORDER = re.compile(r"(\d+)\n+(\d+)")
_FIGURE = re.compile(rf"{NUMBER.pattern}[%kKM]?|[-−+](?:{PRICE.pattern})")
_HIGHLIGHT = re.compile(r"(?i)highlight|searchword|search-?match")
_NAMES_A_THING = ("a", "h1", "h2", "h3", "h4")


def split_values(outline: Outline, texts: Mapping[int, str]) -> Iterator[tuple[range, int]]:
    """Each run of the `texts`, given by node, that is one value: their indices, and the element around them."""
    nodes, start = list(texts), 0
    while start < len(nodes) - 1:
        run = _figure_from(outline, texts, nodes, start) or _text_from(outline, nodes, start)
        if len(run) > 1:
            yield run, outline.meeting(nodes[run[0]], nodes[run[-1]])
        start = run.stop


def glues_digits(page: Page, value: Value) -> bool:
    """Whether the value's text runs the digits of two elements together, as "$720" does for `$7<sup>20</sup>`."""
    element = value.locator.element(page) if value.locator and PRICE.fullmatch(value.text) else None
    borders = _DIGITS_AT_BORDER.findall(element.text(separator="\n", strip=True)) if element else ()
    return any(before + after in value.text for before, after in borders)


def _text_from(outline: Outline, nodes: list[int], start: int) -> range:
    """The texts that only comments, `wbr` elements or the highlighting of a search's words keep apart."""
    holder, end = _holder(outline, nodes[start]), start + 1
    while end < len(nodes) and _holder(outline, nodes[end]) == holder:
        between = range(nodes[end - 1] + 1, nodes[end])
        if not all(outline.tags[one] == "wbr" or _is_highlight(outline, one) for one in between):
            break
        end += 1
    return range(start, end)


def _holder(outline: Outline, text: int) -> int:
    parent = outline.parents[text]
    return outline.parents[parent] if _is_highlight(outline, parent) else parent


def _is_highlight(outline: Outline, element: int) -> bool:
    tag, node = outline.tags[element], outline.nodes[element]
    if tag == "mark" or (tag in ("span", "b") and _HIGHLIGHT.search(attribute_text(node, "class"))):
        return True
    return node.tag == "em" and not node.attributes and outline.tags[outline.parents[element]] in _NAMES_A_THING


def _figure_from(outline: Outline, texts: Mapping[int, str], nodes: list[int], start: int) -> range | None:
    """The longest run that is all the text of an element, and is one amount or date."""
    end = start
    while end < min(len(nodes), start + _MOST_PIECES) and len(texts[nodes[end]]) <= _LONGEST_PIECE:
        end += 1
    for stop in range(end, start + 1, -1):
        holder = outline.meeting(nodes[start], nodes[stop - 1])
        beside = (nodes[at] for at in (start - 1, stop) if 0 <= at < len(nodes))
        if not any(outline.holds(holder, node) for node in beside):
            whole = reader_text(outline.nodes[holder])
            is_amount = PRICE.fullmatch(whole) or _FIGURE.fullmatch(whole)
            if DATE.fullmatch(whole) or (is_amount and _run_together(outline, texts, nodes[start:stop])):
                return range(start, stop)
    return None


def _run_together(outline: Outline, texts: Mapping[int, str], nodes: list[int]) -> bool:
    """Whether the texts can be one amount: where digits follow another element's digits, they are set as cents."""
    return all(
        _CENTS.match(texts[later])
        and (outline.tags[outline.parents[later]] == "sup" or is_styled_as_cents(outline.nodes[later]))
        for earlier, later in pairwise(nodes)
        if texts[earlier][-1].isdigit() and texts[later][0].isdigit()
    )
