"""Records that have no node of their own: the lines of preformatted text, or the parts of one sentence."""

import re
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct
from selectolax.lexbor import LexborNode

from learner.dataset.page.text import squeezed, text_pieces
from learner.dataset.record import FoundAt, Record, Value
from learner.features.reading import Reading
from learner.rules.slots.assembly import Owners
from learner.rules.slots.cut import Cut, Edge
from learner.rules.slots.selector import Selector
from learner.rules.slots.slot_rule import FIRST, matches

GAP = "⇥"
"""Stands for the white space between the columns of a line, so that a cut can go by it."""
_WIDE = re.compile(r"\s{2,}|\t")


def lines_of(element: LexborNode, separator: str) -> Iterator[tuple[int, str]]:
    """Each part of the element's text, after the number of characters before it that are not white space."""
    text = "".join(raw if node is not None else "\n" for node, raw in text_pieces(element.iter(include_text=True)))
    text = text if separator == "\n" else " ".join(text.split())
    skipped = 0
    for part in text.split(separator):
        yield skipped, _WIDE.sub(f" {GAP} ", part.strip())
        skipped += len(squeezed(part + separator))


class Lines(Struct, frozen=True, forbid_unknown_fields=True):
    """The rule for records that are parts of one element's text: a separator, and a cut for each slot."""

    selector: Selector
    separator: Annotated[str, Meta(min_length=1)]
    marks: tuple[Edge, ...]
    """The edges that a line must have to be a record, and not a heading or a footnote."""
    cuts: dict[str, Cut]
    confidence: float

    def extract(self, reading: Reading, parents: Owners | None) -> Iterator[tuple[int, Record]]:
        for parent, node in matches(self.selector, "inside", reading, parents):
            for skipped, line in lines_of(node, self.separator):
                if all(mark.find(line, 0, 0) is not None for mark in self.marks):
                    values = {slot: self._values(cut, node, skipped, line) for slot, cut in self.cuts.items()}
                    if any(values.values()):
                        yield parent, Record({slot: found for slot, found in values.items() if found})

    def _values(self, cut: Cut, node: LexborNode, skipped: int, line: str) -> list[Value]:
        parts = ((len(squeezed(line[:at].replace(GAP, ""))), without_gaps(text)) for at, text in cut.apply(line))
        return [
            Value(text, self.confidence, FIRST, FoundAt(node, None, skipped + at, text)) for at, text in parts if text
        ]


def without_gaps(text: str) -> str:
    return " ".join(text.replace(GAP, " ").split())
