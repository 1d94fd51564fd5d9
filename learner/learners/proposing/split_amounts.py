"""Finds the prices that a page sets in several elements, such as its currency, its whole part and its cents."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from learner.dataset.datatypes.typesetting import is_styled_as_cents
from learner.dataset.page.outline import Outline
from learner.dataset.page.text import reader_text
from learner.learners.proposing.text_kinds import NUMBER, PRICE

_MOST_PIECES = 5
_PIECE = re.compile(r"[\d\s.,'’-]*\S{0,3}[\d\s.,'’-]*")
_CENTS = re.compile(r"\d\d(?!\d)")


def split_amounts(outline: Outline, nodes: Sequence[int], texts: Sequence[str]) -> Iterator[tuple[range, int]]:
    """Each run of the text nodes that is one amount, as their indices, with the element that holds just them."""
    short, start = [bool(_PIECE.fullmatch(text)) for text in texts], 0
    while start < len(nodes) - 1:
        end = start + 1
        while end < min(len(nodes), start + _MOST_PIECES) and short[start] and short[end]:
            end += 1
        for run in (range(start, stop) for stop in range(end, start + 1, -1)):
            holder = outline.meeting(nodes[run[0]], nodes[run[-1]])
            beside = (nodes[at] for at in (run.start - 1, run.stop) if 0 <= at < len(nodes))
            if not any(outline.holds(holder, node) for node in beside) and _is_amount(
                outline, holder, nodes, texts, run
            ):
                yield run, holder
                start = run[-1]
                break
        start += 1


def _is_amount(outline: Outline, holder: int, nodes: Sequence[int], texts: Sequence[str], run: range) -> bool:
    """Digits that follow the digits of another element are a value of their own, unless they are set as cents."""
    for earlier, later in pairwise(run):
        if texts[earlier][-1].isdigit() and texts[later][0].isdigit():
            is_raised = outline.tags[outline.parents[nodes[later]]] == "sup"
            if not _CENTS.match(texts[later]) or not (is_raised or is_styled_as_cents(outline.nodes[nodes[later]])):
                return False
    whole = reader_text(outline.nodes[holder])
    return bool(PRICE.fullmatch(whole) or (NUMBER.fullmatch(whole) and texts[run[-1]][0] in ".,"))
