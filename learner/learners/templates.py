"""Sorts example pages by template, so that list and detail pages get separate rules."""

from collections.abc import Hashable
from itertools import combinations

from learner.dataset.annotation import Annotation
from learner.dataset.occurrences import places_of
from learner.dataset.outline import outline_of
from learner.dataset.page import Page
from learner.dataset.record import SlotPath, walk
from learner.dataset.similarity import similarity

Labelled = tuple[Page, Annotation]


def by_template(labelled: list[Labelled]) -> list[list[Labelled]]:
    """Pages, all with records, belong together if their values stand in like places or their markup is much alike."""
    homes = [_homes(*one) for one in labelled]
    groups = list(range(len(labelled)))
    for first, second in combinations(range(len(labelled)), 2):
        if groups[first] != groups[second] and _same(labelled[first], labelled[second], homes[first], homes[second]):
            old, new = groups[second], groups[first]
            groups = [new if group == old else group for group in groups]
    return [[one for one, its in zip(labelled, groups, strict=True) if its == group] for group in dict.fromkeys(groups)]


def _homes(page: Page, annotation: Annotation) -> dict[SlotPath, set[Hashable]]:
    outline = outline_of(page)
    homes: dict[SlotPath, set[Hashable]] = {}
    for slot, value in walk(annotation.records[:5]):
        for place in places_of(page, value)[:50]:
            homes.setdefault(slot, set()).add((outline.paths[place.first], place.attribute))
    return homes


def _same(
    first: Labelled, second: Labelled, ours: dict[SlotPath, set[Hashable]], theirs: dict[SlotPath, set[Hashable]]
) -> bool:
    shared = ours.keys() & theirs.keys()
    agreeing = sum(bool(ours[slot] & theirs[slot]) for slot in shared)
    if shared and 2 * agreeing > len(shared):
        return True
    list_and_detail = (len(first[1].records) > 1) != (len(second[1].records) > 1)
    if list_and_detail and shared and not agreeing:
        return False
    return similarity(first[0], second[0]) >= (0.75 if list_and_detail else 0.5)
