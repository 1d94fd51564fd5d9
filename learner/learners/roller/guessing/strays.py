"""Sorts out, among the records that match a labelled one, the doubles, the parts of others and the strays."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable
from statistics import fmean, median

from learner.dataset.page.text import BLOCKS
from learner.dataset.pinning import PinnedRecord
from learner.dataset.record import SlotPath
from learner.learners.roller.guessing.patterns import LikeRecord
from learner.learners.roller.likeness import Likeness
from learner.learners.roller.scopes import ExamplePage, Scope

_SAMPLE = 30
_CROWD = 5
_STRAY, _GAP = 0.6, 0.2
"""A stray has less than this share of a crowd's usual likeness. An empty slot takes this much off a record's."""


def sifted(scope: Scope, found: list[LikeRecord]) -> tuple[list[LikeRecord], list[LikeRecord]]:
    """The records in the page's order, and those with every slot that were left out for their unusual values."""
    whole = _without_parts(scope.page, _distinct(scope.page, found, _headings(scope, found)))
    records = _without_strays(whole)
    return records, [one for one in set(whole).difference(records) if len(one.matches) == len(one.model.nodes)]


def _headings(scope: Scope, records: list[LikeRecord]) -> set[SlotPath]:
    """The slots in which one node serves two records that were labelled as two."""
    owners = {(slot, label.chosen.first): one for one in scope.children for slot, label in one.walk()}
    served: dict[tuple[SlotPath, int], set[PinnedRecord]] = defaultdict(set)
    for record in records:
        nodes = record.model.nodes
        places = {slot: nodes[slot].place_in(scope.page, match.node)[0] for slot, match in record.matches.items()}
        last = max(places, key=places.__getitem__)
        if owner := owners.get((last, places[last])):
            for slot, place in places.items():
                if _heads(scope.page, place, places[last]):
                    served[slot, place].add(owner)
    return {slot for (slot, _), some in served.items() if len(some) > 1}


def _distinct(page: ExamplePage, records: list[LikeRecord], headings: set[SlotPath]) -> list[LikeRecord]:
    """Those that have half their nodes in common are one record, unless those are headings above several others."""
    claimed: dict[Hashable, int] = {}
    kept = []
    for record in sorted(records, key=lambda record: record.cost):
        nodes, matches = record.model.nodes, record.matches
        places = {
            slot: nodes[slot].place_in(page, matches[slot].node)
            for slot in record.model.own
            if slot in matches and slot not in headings
        }
        taken = [slot for slot, place in places.items() if place in claimed]
        owners = {slot: (record.key, claimed[places[slot]]) for slot in taken}
        headed = [slot for slot in taken if all(_heads(page, matches[slot].node, key) for key in owners[slot])]
        rest = {matches[slot].node for slot in places if slot not in taken}
        if 2 * len(taken) >= len(places) and (headed != taken or len(rest) < 2):
            continue
        for slot in set(taken).difference(headed):
            del matches[slot]
        if 2 * len(matches.keys() & record.model.own) > len(record.model.own):
            claimed.update((place, record.key) for slot, place in places.items() if slot not in taken)
            kept.append(record)
    return sorted(kept, key=lambda record: record.key)


def _without_parts(page: ExamplePage, records: list[LikeRecord]) -> list[LikeRecord]:
    """Less those that lie in the one element of a fuller record, as its second link does."""
    keys, parts = [record.key for record in records], set()
    for record in records:
        nodes = [match.node for slot, match in record.matches.items() if slot in record.model.own]
        top = page.outline.meeting(min(nodes), max(nodes))
        first, last = bisect_left(keys, top), bisect_left(keys, page.outline.ends[top])
        others = [one for one in records[first : min(last, first + _CROWD)] if one is not record]
        if last - first < _CROWD and all(len(one.matches) < len(record.matches) for one in others):
            parts.update(others)
    return [record for record in records if record not in parts]


def _without_strays(records: list[LikeRecord]) -> list[LikeRecord]:
    """Less the few whose values are far from the others', as a menu's or an introduction's are. A gap counts too."""
    if len(records) < _CROWD:
        return records
    columns: dict[SlotPath, list[str]] = defaultdict(list)
    for record in records[:: len(records) // _SAMPLE + 1]:
        for slot, match in record.matches.items():
            columns[slot].append(match.text)
    likenesses = {slot: Likeness(texts) for slot, texts in columns.items()}
    scores = []
    for record in records:
        own = [slot for slot in record.model.own if slot in likenesses]
        present = [likenesses[slot](record.matches[slot].text) for slot in own if slot in record.matches]
        scores.append(fmean(present or [1]) - _GAP * (len(present) < len(own)))
    least = _STRAY * median(scores)
    return [record for record, score in zip(records, scores, strict=True) if score >= least]


def _heads(page: ExamplePage, node: int, key: int) -> bool:
    """Whether a node stands above a record as a heading does, and not merely before it in a line."""
    outline = page.outline
    depth = outline.depths[outline.meeting(node, key)] + 1
    return node < key and any(outline.tags[outline.above(one, depth)] in BLOCKS for one in (node, key))
