"""Finds the rest of a list within a text, such as "oak, elm and ash", when only some of its items are labelled."""

import re

from learner.learners.roller.likeness import Likeness

Span = tuple[int, int]

SEPARATOR = re.compile(r",? (?:and|&) | ?[,;|·•、，] ?| / ")
_LIST_ENDS = re.compile(r"[:：()]")
_LIKE = 0.4


def list_separators(labelled: list[tuple[str, Span]], values: list[str], others: list[str], is_list: bool) -> list[str]:
    """The separators between labelled items and similar ones beside them, or none if the slot is no list.

    It is a list if `is_list` says so, if the labels have no fixed position from either end, or if the unlabelled texts,
    `others`, consist of one, two and more similar items.
    """
    likeness = Likeness(values)
    lists = [text for text in others if all(likeness(item) >= _LIKE for item in SEPARATOR.split(text))]
    lengths = {len(SEPARATOR.split(text)) for text in lists}
    if labelled and 1 in lengths and len(lengths) > 2 and len(lists) == len(others):
        return [separator for text in lists for separator in SEPARATOR.findall(text)]
    found, positions = [], set()
    for text, span in labelled:
        start, end = whole_list(text, span, SEPARATOR.findall(text), values)
        if (start, end) != span:
            found += SEPARATOR.findall(text[start:end])
            positions.add((len(SEPARATOR.findall(text[start : span[0]])), len(SEPARATOR.findall(text[span[1] : end]))))
    return found if is_list or (positions and all(len(set(side)) > 1 for side in zip(*positions, strict=True))) else []


def whole_list(text: str, span: Span, separators: list[str], values: list[str]) -> Span:
    """The span of all the similar items around the labelled ones. A colon or a bracket ends it."""
    likeness, (start, end) = Likeness(values), span

    def is_like(item: str) -> bool:
        return bool(item) and likeness.form.admits(item) and likeness(item) >= _LIKE

    separators = sorted(separators, key=len, reverse=True)
    while separator := next(filter(text[:start].endswith, separators), None):
        item = _LIST_ENDS.split(SEPARATOR.split(text[: start - len(separator)])[-1])[-1].lstrip()
        if not is_like(item):
            break
        start -= len(separator) + len(item)
    while separator := next(filter(text[end:].startswith, separators), None):
        item = _LIST_ENDS.split(SEPARATOR.split(text[end + len(separator) :], 1)[0])[0].rstrip(" .")
        if not is_like(item):
            break
        end += len(separator) + len(item)
    return start, end
