"""Narrows a search to where a label stands: the parser finds a text faster than Python tests each node for it."""

from collections.abc import Callable

from selectolax.lexbor import LexborNode

from learner.features import css
from learner.features.condition import Condition
from learner.features.nearby_text import HEADINGS, edge_text, label_test, label_word, neighbouring_text
from learner.utilities.html.tree_walks import upwards

_MOST_HITS = 12

Narrowing = Callable[[LexborNode], list[LexborNode] | None]
"""Gives the elements of a page that hold all matches of a condition, or None if its label is too common."""


def narrowing(condition: Condition) -> Narrowing | None:
    region = _REGIONS.get(condition.feature) if condition.relation == "self" else None
    word = label_word(condition.value)
    at = condition.value.lower().find(word)
    if region is None or condition.negated or not word or at < 0:
        return None
    text = css.string(condition.value[at : at + len(word)])
    # Scripts are ruled out first, as they may be huge. To ignore case is slower.
    as_written, in_any_case = (f":not(script):lexbor-contains({text}{flag}):not(style)" for flag in ("", " i"))

    is_hit = label_test(condition.value) if region is _with_next_text else lambda text: word in text.lower()

    def regions(root: LexborNode) -> list[LexborNode] | None:
        # Only where the whole label is tested does a hit as written show that the label is not in another case.
        found = regions_of(root.css(as_written)) if region is _with_next_text else []
        return regions_of(root.css(in_any_case)) if found == [] else found

    def regions_of(holders: list[LexborNode]) -> list[LexborNode] | None:
        if len(holders) > _MOST_HITS:
            return None
        found: dict[int, LexborNode] = {}
        for holder in holders:
            for text in holder.iter(include_text=True):
                if is_hit(text.text_content or ""):
                    if len(found) > _MOST_HITS or (element := region(text, holder)) is None:
                        return None
                    found[element.mem_id] = element
        return list(found.values())

    return regions


def _with_next_text(text: LexborNode, _: LexborNode) -> LexborNode | None:
    """The element that holds both a label and the next text, and so whatever directly follows the label."""
    above = {one.mem_id for one in upwards(text)}
    return next((one for one in upwards(neighbouring_text(text, forward=True, within=())) if one.mem_id in above), None)


def _begun_by(text: LexborNode, holder: LexborNode) -> LexborNode:
    first = edge_text(text, first=True)
    while (parent := holder.parent) is not None and parent.is_element_node and edge_text(parent, first=True) == first:
        holder = parent
    return holder


def _under_heading(_: LexborNode, holder: LexborNode) -> LexborNode | None:
    return next((one.parent for one in upwards(holder) if one.tag in HEADINGS), holder)


_REGIONS: dict[str, Callable[[LexborNode, LexborNode], LexborNode | None]] = {
    "after": _with_next_text,
    "listed after": _with_next_text,
    "begins": _begun_by,
    "heading": _under_heading,
}
