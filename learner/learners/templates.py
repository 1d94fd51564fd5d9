"""Sorts example pages by template, so that list and detail pages get separate rules."""

from itertools import chain, count
from statistics import fmean

from learner.dataset.annotation import Annotation
from learner.dataset.occurrences import occurrences_of
from learner.dataset.page.document import Page
from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.record import SlotPath, walk
from learner.learners.discovery.similarity import similarity

Labelled = tuple[Page, Annotation]

Tail = tuple[str, ...]
Homes = dict[SlotPath, set[tuple[int, str | None, Tail]]]
"""For each slot, the paths, attributes and nearest tags at which its values stand on a page."""

_ALIKE = 0.5
_FEW = 5
_TAIL = 5
_COMPARED = 50
"""The pages of a group that a further page is held against."""


def by_template(labelled: list[Labelled]) -> list[list[Labelled]]:
    """Pages, all with records, belong together if their values stand in like places or their markup is much alike.

    A page that is only begun joins the group that it is most like, and never ties two groups together.
    """
    homes = [_homes(*one) for one in labelled]
    groups: list[list[int]] = []
    for new in sorted(range(len(labelled)), key=lambda at: (not labelled[at][1].complete, -len(homes[at]))):
        page, annotation = labelled[new]
        if annotation.complete:
            alike = [
                group
                for group in groups
                if any(_same(labelled[old], labelled[new], homes[old], homes[new]) for old in group[:_COMPARED])
            ]
        else:
            kinship = [
                max(_kinship(labelled[old][0], page, homes[old], homes[new]) for old in group[:_FEW])
                for group in groups
            ]
            alike = [groups[kinship.index(max(kinship))]] if groups and max(kinship) >= _ALIKE else []
        groups = [*(group for group in groups if group not in alike), [*chain(*alike), new]]
    return [[labelled[number] for number in group] for group in sorted(map(sorted, groups))]


def _kinship(other: Page, begun: Page, theirs: Homes, ours: Homes) -> float:
    """How far each page has the places where the other's values stand, and how alike their markup is."""
    shares = []
    for page, homes in ((begun, theirs), (other, ours)):
        outline = outline_of(page)
        tails = {_tail(outline, node) for node in dict(zip(outline.paths, count())).values()}
        shares.append(fmean([any(tail in tails for *_, tail in places) for places in homes.values()] or [0]))
    shared = ours.keys() & theirs.keys()
    agree = 2 * sum(bool(ours[slot] & theirs[slot]) for slot in shared) > len(shared)
    return agree + (fmean(shares) + similarity(other, begun)) / 2


def _tail(outline: Outline, node: int) -> Tail:
    return tuple(outline.tags[outline.up(node, steps)] for steps in range(_TAIL))


def _homes(page: Page, annotation: Annotation) -> Homes:
    outline = outline_of(page)
    homes: Homes = {}
    for slot, value in walk(annotation.records[:5]):
        for occurrence in occurrences_of(page, value)[:50]:
            homes.setdefault(slot, set()).add(
                (outline.paths[occurrence.first], occurrence.attribute, _tail(outline, occurrence.first))
            )
    return homes


def _same(first: Labelled, second: Labelled, ours: Homes, theirs: Homes) -> bool:
    shared = ours.keys() & theirs.keys()
    agreeing = sum(bool(ours[slot] & theirs[slot]) for slot in shared)
    if shared and 2 * agreeing > len(shared):
        return True
    list_and_detail = (len(first[1].records) > 1) != (len(second[1].records) > 1)
    if list_and_detail and shared and not agreeing:
        return False
    return similarity(first[0], second[0]) >= (0.75 if list_and_detail else _ALIKE)
