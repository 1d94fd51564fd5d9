"""The meaning that markup adds to a value's text: raised digits, struck-out parts, and the text beside the value.

A reader's text glues `19<sup>99</sup>` into "1999". Here it becomes "19⁹⁹", so that conversion can read plain strings.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from learner.dataset.datatypes.readings import NotConvertible
from learner.dataset.page.document import Page
from learner.dataset.page.locator import SourceText, text_of
from learner.dataset.page.text import BLOCKS, squeezed, text_pieces
from learner.dataset.record import Value

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
LOWER = str.maketrans(RAISED, "0123456789")
APART = "\n"
"""The mark between digits that the markup keeps apart."""

_RAISE = str.maketrans("0123456789", RAISED)
_CENTS_STYLE = re.compile(
    r"(?<![a-z])(?:cents?|pence|frac(?:tion)?|dec(?:imals?)?|minor|sup(?:er(?:script)?)?)(?![a-z])"
)
_STRUCK_STYLE = re.compile(r"line-?through|strike")
_FOOTNOTES = re.compile(rf"(?<=[^\s*†‡])(?:\s?(?:\[(?:(?:note|nb?) )?[\d{RAISED}]{{1,3}}\]|[*†‡]))+$")
_FIGURES = re.compile(r"[\d\s.,'’]")
_CONTROLS = frozenset({"button", "select", "input", "label"})
_REACH = 24
"""How many characters, and how many nodes, are looked at on either side of a value."""


class _Span(NamedTuple):
    """Where a value stands in an element's text, counted without white space."""

    element: LexborNode
    source: SourceText
    start: int
    end: int


class _Run(NamedTuple):
    """The part of a value that is in one text node."""

    node: LexborNode
    text: str
    raised: bool
    struck: bool
    links_to_note: bool


def typeset(value: Value, page: Page) -> str:
    """The value's text with raised digits as superscript characters, and `APART` between digits of two elements.

    A struck-out figure is left out if a like one replaces it, as a sale price does.
    """
    if value.source is None or value.source.attribute is not None or _is_one_text(value):
        return value.text
    span = _span(value, page)
    runs = list(_runs(value.text, span)) if span else []
    if "".join(run.text for run in runs) != value.text:
        return value.text
    runs = _without_replaced(runs)
    text, previous = "", None
    for run in runs:
        written = run.text
        if run.raised and run.links_to_note and text and written.strip().isdecimal():
            written = f"[{written.strip()}]"
        elif run.raised:
            written = written.translate(_RAISE)
        if previous and text.rstrip()[-1:].isdecimal() and written[:1].isdecimal():
            if re.fullmatch(r"\d\d\D*", written) and is_styled_as_cents(run.node):
                written = written.translate(_RAISE)
            elif _are_apart(previous.node, run.node):
                text = text.rstrip() + APART
        text, previous = text + written, run
    return text.strip()


def without_footnotes(text: str) -> str:
    """The text less the marks at its end that can only point to a note: "[1]", "*", "†"."""
    return _FOOTNOTES.sub("", text)


def neighbours(value: Value, page: Page) -> tuple[str, str]:
    """A little of the text before the value and after it, up to the edge of its block."""
    span = _span(value, page) if value.source else None
    if span is None:
        return "", ""
    text, before, after = span.source.text, "", ""
    if span.end - span.start < len(span.source.bare):
        first, last = span.source.offsets[span.start], span.source.offsets[span.end - 1] + 1
        before, after = text[max(first - _REACH, 0) : first], text[last : last + _REACH]
    if value.found_at.attribute is None:
        first_node = last_node = span.element
        if before or after:
            nodes, starts = span.source.pieces
            first_at, last_at = bisect_right(starts, span.start) - 1, bisect_right(starts, span.end - 1) - 1
            first_node, last_node = nodes[first_at], nodes[last_at]
            before = before if starts[first_at] < span.start else ""
            after = after if starts[last_at + 1] > span.end else ""
        before = before or _text_beside(first_node, forward=False)
        after = after or _text_beside(last_node, forward=True)
    return before, after


def _is_one_text(value: Value) -> bool:
    """Most values are all of an element that holds nothing else."""
    child = value.found_at.node.first_child
    return child is not None and child.next is None and child.text_content == value.text


def _span(value: Value, page: Page) -> _Span | None:
    node, attribute, skipped = value.found_at.node, value.found_at.attribute, value.found_at.skipped
    wanted = squeezed(value.found_at.quote)
    source = text_of(page, node, attribute)
    # A value may run on past its node, into the next siblings.
    if not attribute and (not node.is_element_node or skipped + len(wanted) > len(source.bare)) and node.parent:
        source = text_of(page, node.parent, None)
        node, skipped = node.parent, skipped + source.child_starts[node.mem_id]
    start = source.bare.find(wanted, skipped)
    return _Span(node, source, start, start + len(wanted)) if wanted and start >= 0 else None


def _runs(text: str, span: _Span) -> Iterator[_Run]:
    """The text, split by the text nodes that it comes from.

    A space, or a decimal mark that the rule put before raised cents, goes with the node before it.
    """
    nodes, starts = span.source.pieces
    at, owned = span.start, []
    for character in text:
        if at < span.end and character == span.source.bare[at]:
            at += 1
        elif character not in " .," or at == span.start:
            return
        owned.append((bisect_right(starts, at - 1) - 1, character))
    for number, characters in groupby(owned, key=lambda pair: pair[0]):
        yield _run(nodes[number], "".join(character for _, character in characters), span.element)


def _run(node: LexborNode, text: str, top: LexborNode) -> _Run:
    raised = struck = links_to_note = False
    above = node
    while above.mem_id != top.mem_id and above.parent is not None:
        above = above.parent
        raised |= above.tag in ("sup", "sub") and above.mem_id != top.mem_id
        struck |= above.tag in ("s", "del", "strike") or bool(_STRUCK_STYLE.search(_styling(above)))
        links_to_note |= above.tag == "a" and "#" in (above.attributes.get("href") or "")
    return _Run(node, text, raised, struck, links_to_note)


def _styling(element: LexborNode) -> str:
    attributes = element.attributes
    names = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", attributes.get("class") or "")
    return f"{names} {attributes.get('style') or ''}".lower()


def is_styled_as_cents(node: LexborNode) -> bool:
    holder = node.parent
    if holder is None or node.prev is not None:
        return False
    return holder.tag == "small" or bool(_CENTS_STYLE.search(_styling(holder)))


def _are_apart(first: LexborNode, second: LexborNode) -> bool:
    """Whether more than a comment, a `wbr` or a styled space lies between two text nodes."""
    between = first.next
    while between is not None and between.mem_id != second.mem_id:
        if between.is_element_node and between.tag != "wbr" and (between.tag in BLOCKS or not between.text().isspace()):
            return True
        between = between.next
    return between is None


def _without_replaced(runs: list[_Run]) -> list[_Run]:
    struck = "".join(run.text for run in runs if run.struck)
    if not struck:
        return runs
    kept = [run for run in runs if not run.struck]
    rest = "".join(run.text for run in kept)
    if _has_digit(struck):
        following = "".join(run.text for run in takewhile(lambda run: not run.struck, reversed(runs)))
        if not _has_digit(rest) and not re.search(r"\w{4}", following):  # an old price, but not before "Sold out"
            return runs
        same_units = _FIGURES.sub("", struck) in ("", _FIGURES.sub("", rest))
        if _has_digit(rest) and same_units and not re.search(r"[-−–%]", rest):
            return kept
    raise NotConvertible("some of it is struck out")


def _has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def _text_beside(node: LexborNode, *, forward: bool) -> str:
    text = ""
    for _ in range(_REACH):
        if node.tag in BLOCKS or len(text) >= _REACH or node.parent is None:
            break
        sibling = node.next if forward else node.prev
        if sibling is None:
            node = node.parent
            continue
        if sibling.tag in BLOCKS or sibling.tag in _CONTROLS:
            break
        node, part = sibling, re.sub(r"\s+", " ", "".join(piece for _, piece in text_pieces([sibling])))
        part = part.translate(_RAISE) if node.tag == "sup" else part
        text = text + part if forward else part + text
    return text[:_REACH] if forward else text[-_REACH:]
