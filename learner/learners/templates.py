"""Sorts example pages by template, so that list and detail pages get separate rules."""

from itertools import chain, count
from statistics import fmean
from typing import NamedTuple

from learner.dataset.annotation import Annotation
from learner.dataset.occurrences import occurrences_of
from learner.dataset.page.document import Page
from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.record import SlotPath, walk
from learner.learners.discovery.similarity import similarity

Labelled = tuple[Page, Annotation]

Tail = tuple[str, ...]
ValuePaths = dict[SlotPath, set[tuple[int, str | None, Tail]]]
"""For each slot, the tag paths, attributes and nearest tags of its values on a page."""

_ALIKE = 0.5
_FEW = 5
_TAIL = 5
_COMPARED = 50
"""The most pages of a group that a further page is compared with."""


class _Example(NamedTuple):
    page: Page
    annotation: Annotation
    paths: ValuePaths


def by_template(labelled: list[Labelled]) -> list[list[Labelled]]:
    """Groups pages with records. Two belong together if their values have the same paths or their markup is similar.

    An incomplete page joins the most similar group, and never ties two groups together.
    """
    pages = [_Example(page, annotation, _value_paths(page, annotation)) for page, annotation in labelled]
    groups: list[list[int]] = []
    for new in sorted(range(len(pages)), key=lambda at: (not pages[at].annotation.complete, -len(pages[at].paths))):
        if pages[new].annotation.complete:
            alike = [group for group in groups if any(_same(pages[old], pages[new]) for old in group[:_COMPARED])]
        else:
            closeness = [max(_closeness(pages[old], pages[new]) for old in group[:_FEW]) for group in groups]
            alike = [groups[closeness.index(max(closeness))]] if groups and max(closeness) >= _ALIKE else []
        groups = [*(group for group in groups if group not in alike), [*chain(*alike), new]]
    return [[labelled[number] for number in group] for group in sorted(map(sorted, groups))]


def _closeness(old: _Example, new: _Example) -> float:
    """How similar an incomplete page is to another: in the paths of its values, and in its markup."""
    agreeing, shares = _agreement(old, new), []
    if _is_list_of(new, old) and not (2 * sum(agreeing) > len(agreeing) and old.paths.keys() <= new.paths.keys()):
        return 0  # though a detail page may show a few cards too, such as those seen last
    for page, value_paths in ((new.page, old.paths), (old.page, new.paths)):
        outline = outline_of(page)
        tails = {_tail(outline, node) for node in dict(zip(outline.paths, count())).values()}
        shares.append(fmean([any(tail in tails for *_, tail in paths) for paths in value_paths.values()] or [0]))
    return (2 * sum(agreeing) > len(agreeing)) + (fmean(shares) + similarity(old.page, new.page)) / 2


def _is_list_of(listing: _Example, other: _Example) -> bool:
    """Whether a page with several records leads to details, and the other page is wholly labelled with one."""
    links, labels = listing.annotation.links, other.annotation
    leads = len(listing.annotation.records) > 1 and bool(links and links.detail)
    return leads and labels.complete and len(labels.records) == 1


def _agreement(old: _Example, new: _Example) -> list[bool]:
    """For each slot that both pages have, whether its values have a path in common."""
    return [bool(old.paths[slot] & new.paths[slot]) for slot in old.paths.keys() & new.paths.keys()]


def _tail(outline: Outline, node: int) -> Tail:
    return tuple(outline.tags[outline.up(node, steps)] for steps in range(_TAIL))


def _value_paths(page: Page, annotation: Annotation) -> ValuePaths:
    outline = outline_of(page)
    paths: ValuePaths = {}
    for slot, value in walk(annotation.records[:5]):
        for one in occurrences_of(page, value)[:50]:
            paths.setdefault(slot, set()).add((outline.paths[one.first], one.attribute, _tail(outline, one.first)))
    return paths


def _same(old: _Example, new: _Example) -> bool:
    agreeing = _agreement(old, new)
    if 2 * sum(agreeing) > len(agreeing):
        return True
    list_and_detail = (len(old.annotation.records) > 1) != (len(new.annotation.records) > 1)
    if list_and_detail and agreeing and not any(agreeing):
        return False
    return similarity(old.page, new.page) >= (0.75 if list_and_detail else _ALIKE)
