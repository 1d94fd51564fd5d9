"""Decides whether a slot's several matches are a list of values, or rivals of which only one is right."""

import re

from selectolax.lexbor import LexborNode

from learner.dataset.page.text import reader_text
from learner.dataset.record import Value
from learner.features.condition import Condition
from learner.features.markup import STATE
from learner.rules.slots.selector import Selector
from learner.rules.slots.value_form import digit_share

_LINK_STEM = re.compile(r"(?:https?://[^/]*)?[./]*(?:[^/?#\d]*[/?](?=.))?")
_FEW_DIGITS = 0.12
_LIST_ITEMS = frozenset({"li", "dd"})
_LIST_SEPARATOR = re.compile(r"\s*(?:[,;|/·•、，&]|and)\s*")


def repeats(first: LexborNode, second: LexborNode) -> bool:
    """Whether two nodes stand in like items of one list: links side by side, `li`s, or parted by commas."""
    linked = False
    for _ in range(4):
        if first.mem_id == second.mem_id:
            return True
        if first.tag != second.tag or first.attributes.get("class") != second.attributes.get("class"):
            return False
        if first.tag == "a":
            if link_kind(first) != link_kind(second):
                return False
            linked = True
        if first.parent is None or second.parent is None:
            return False
        if first.parent.mem_id == second.parent.mem_id:
            if first.tag in ("td", "tr"):
                return False
            named = "class" in first.attributes or (first.attributes and first.attributes == second.attributes)
            if named and all(digit_share(reader_text(node)) < _FEW_DIGITS for node in (first, second)):
                return True  # two names may be two authors, but of two prices one is mostly the old one
            gaps = (node.text_content or "" for node in (second.prev, second.next) if node is not None)
            return first.tag in _LIST_ITEMS or linked or any(map(_LIST_SEPARATOR.fullmatch, gaps))
        first, second = first.parent, second.parent
    return False


def without_subheadings(values: list[Value], selector: Selector) -> list[Value]:
    """The values without the few that have a class of their own, if neither the others nor the examples have one."""
    if Condition("classes", "") not in selector.hints:
        return values
    names = [(value.found_at.node.attributes.get("class") or "").split() for value in values]
    plain = [value for value, own in zip(values, names, strict=True) if all(map(STATE.search, own))]
    return plain if 2 * len(plain) >= len(values) else values


def link_kind(link: LexborNode) -> str:
    """An address up to where it begins to name its own page: "/name/" for "/name/nm07/"."""
    match = _LINK_STEM.match(link.attributes.get("href") or "")
    return match[0] if match else ""
