"""Removes asides and remarks from a value: an old price, a note in brackets, a hidden caption, ruby readings."""

import re
from collections.abc import Iterable
from itertools import chain, islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from learner.dataset.page.asides import Aside, aside_around, aside_of
from learner.dataset.page.text import squeezed, text_pieces
from learner.dataset.record import FoundAt, Value
from learner.rules.slots.source import following
from learner.rules.slots.value_form import ValueForm

_REMARK = re.compile(r"[(\[].*[)\]]")
_RAISED_CENTS = re.compile(r"\s*\d\d(?!\d)")


class _Piece(NamedTuple):
    """A text node's share of a value."""

    text: str
    start: int = 0
    """How many characters that are not white space come before it in the value."""
    aside: Aside | None = None
    is_own: bool = False
    """Whether it stands directly in the value's element."""


def trimmed(values: list[Value], extent: Iterable[LexborNode], form: ValueForm) -> list[Value]:
    """Values read from the several text nodes in `extent`, without their asides. An unclear one is left out."""
    is_odd = form.patterns and not all(form.has_pattern(value.text) for value in values)
    elements = chain.from_iterable(map(LexborNode.traverse, extent))
    if is_odd or form.decimal_mark or any(map(aside_of, elements)):
        return [kept for value in values if (kept := _trimmed(value, form))]
    return values


def _trimmed(value: Value, form: ValueForm) -> Value | None:
    """None if it is unclear which part is the value."""
    node, skipped, quote = value.found_at.node, value.found_at.skipped, squeezed(value.found_at.quote)
    pieces = _pieces(node, skipped, len(quote))
    kept = [piece for piece in pieces if piece.aside is None or piece.aside in form.asides]
    if not any(piece.text.strip() for piece in kept):
        return value
    if form.patterns and not form.has_pattern(_joined(kept, form)):
        fitting = [piece for piece in kept if form.has_pattern(_joined([piece], form))]
        others = [piece for piece in kept if piece.text.strip() and piece not in fitting]
        on_sale = any(piece.aside == "struck" for piece in pieces)
        if len(fitting) == 1 and (on_sale or all(_REMARK.fullmatch(piece.text.strip()) for piece in others)):
            kept = fitting
        elif len(fitting) > 1 and _is_amount(form):  # two prices, of which nothing marks the old one
            kept = [piece for piece in fitting if piece.is_own]
            if len(kept) != 1:
                return None
    text = _joined(kept, form)
    if text == value.text:
        return value
    start = next(piece.start for piece in kept if piece.text.strip())
    if quote.startswith(squeezed(text), start):
        return Value(text, value.confidence, value.rule, FoundAt(node, None, skipped + start, text))
    return Value(text, value.confidence, value.rule, value.source)


def _is_amount(form: ValueForm) -> bool:
    """Whether the values are one number with a sign or a unit. Bare numbers side by side may be parts of one."""
    return all(pattern.count("9") == 1 and pattern != "9" for pattern in form.patterns)


def _pieces(node: LexborNode, skipped: int, length: int) -> list[_Piece]:
    """The value's text by text node. It begins `skipped` characters into the node, and may run on past it."""
    pieces, at = list[_Piece](), -skipped
    for top in following(node, over_breaks=True):
        for text_node, raw in text_pieces([top]):
            size = len(squeezed(raw))
            if at >= length:
                return pieces
            if text_node is None or not size:
                pieces.append(_Piece(" "))
            elif at + size > 0:
                text = raw[
                    _offset(raw, -at) if at < 0 else 0 : _offset(raw, length - at) if length - at < size else None
                ]
                holder = top if top.mem_id == node.mem_id and node.is_element_node else top.parent or top
                is_own = text_node.parent is not None and text_node.parent.mem_id == holder.mem_id
                pieces.append(_Piece(text, max(at, 0), aside_around(text_node, holder), is_own))
            at += size
    return pieces


def _offset(text: str, count: int) -> int:
    """The offset of the character that has `count` others before it, white space aside."""
    return next(islice(re.finditer(r"\S", text), count, None)).start()


def _joined(pieces: list[_Piece], form: ValueForm) -> str:
    text = ""
    for piece in pieces:
        if form.decimal_mark and text.rstrip()[-1:].isdigit() and _RAISED_CENTS.match(piece.text):
            text = text.rstrip() + form.decimal_mark + piece.text.lstrip()
        else:
            text += piece.text
    return " ".join(text.split())
