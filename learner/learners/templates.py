"""Sorts example pages by template, so that list and detail pages get separate rules."""

from collections.abc import Hashable

from learner.dataset.annotation import Annotation
from learner.dataset.occurrences import places_of
from learner.dataset.outline import outline_of
from learner.dataset.page import Page
from learner.dataset.record import SlotPath, walk
from learner.dataset.similarity import similarity

Labelled = tuple[Page, Annotation]

_COMPARED = 50
"""The pages of a group that a further page is held against."""


def by_template(labelled: list[Labelled]) -> list[list[Labelled]]:
    """Pages, all with records, belong together if their values stand in like places or their markup is much alike."""
    homes = [_homes(*one) for one in labelled]
    groups: list[list[int]] = []
    for new, page in enumerate(labelled):
        joined, apart = [new], []
        for group in groups:
            if any(_same(labelled[old], page, homes[old], homes[new]) for old in group[:_COMPARED]):
                group += joined
                joined = group
            else:
                apart.append(group)
        groups = [*apart, joined]
    return [[labelled[number] for number in group] for group in sorted(map(sorted, groups))]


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
