"""Removes false matches from the records found in a list: duplicates, parts of other records, and outliers."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable
from statistics import fmean, median

from learner.dataset.page.text import BLOCKS
from learner.dataset.pinning import PinnedRecord
from learner.dataset.record import SlotPath
from learner.learners.roller.guessing.patterns import SimilarRecord
from learner.learners.roller.likeness import Likeness
from learner.learners.roller.scopes import ExamplePage, Scope

_SAMPLE = 30
_MANY = 5
_OUTLIER, _GAP = 0.6, 0.2
"""An outlier has less than this share of the median likeness. An empty slot takes this much off a record's likeness."""


def without_false_matches(scope: Scope, found: list[SimilarRecord]) -> tuple[list[SimilarRecord], list[SimilarRecord]]:
    """The true records in the page's order, and the outliers that have every slot."""
    whole = _without_parts(scope.page, _distinct(scope.page, found, _headings(scope, found)))
    records = _without_outliers(whole)
    return records, [one for one in set(whole).difference(records) if len(one.matches) == len(one.model.nodes)]


def _headings(scope: Scope, records: list[SimilarRecord]) -> set[SlotPath]:
    """The slots in which one node gives its value to two labelled records."""
    owners = {(slot, label.chosen.first): one for one in scope.children for slot, label in one.walk()}
    served: dict[tuple[SlotPath, int], set[PinnedRecord]] = defaultdict(set)
    for record in records:
        nodes = record.model.nodes
        starts = {slot: nodes[slot].start_in(scope.page, match.node)[0] for slot, match in record.matches.items()}
        last = max(starts, key=starts.__getitem__)
        if owner := owners.get((last, starts[last])):
            for slot, start in starts.items():
                if _heads(scope.page, start, starts[last]):
                    served[slot, start].add(owner)
    return {slot for (slot, _), some in served.items() if len(some) > 1}


def _distinct(page: ExamplePage, records: list[SimilarRecord], headings: set[SlotPath]) -> list[SimilarRecord]:
    """The records less duplicates: those that share half their nodes with a better one, headings aside."""
    claimed: dict[Hashable, int] = {}
    kept = []
    for record in sorted(records, key=lambda record: record.cost):
        nodes, matches = record.model.nodes, record.matches
        own = (slot for slot in record.model.own if slot in matches and slot not in headings)
        starts = {slot: nodes[slot].start_in(page, matches[slot].node) for slot in own}
        taken = [slot for slot, start in starts.items() if start in claimed]
        owners = {slot: (record.key, claimed[starts[slot]]) for slot in taken}
        headed = [slot for slot in taken if all(_heads(page, matches[slot].node, key) for key in owners[slot])]
        rest = {matches[slot].node for slot in starts if slot not in taken}
        if 2 * len(taken) >= len(starts) and (headed != taken or len(rest) < 2):
            continue
        for slot in set(taken).difference(headed):
            del matches[slot]
        if 2 * len(matches.keys() & record.model.own) > len(record.model.own):
            claimed.update((start, record.key) for slot, start in starts.items() if slot not in taken)
            kept.append(record)
    return sorted(kept, key=lambda record: record.key)


def _without_parts(page: ExamplePage, records: list[SimilarRecord]) -> list[SimilarRecord]:
    """The records less those inside the element of a record with more slots, such as its second link."""
    keys, parts = [record.key for record in records], set()
    for record in records:
        nodes = [match.node for slot, match in record.matches.items() if slot in record.model.own]
        top = page.outline.meeting(min(nodes), max(nodes))
        first, last = bisect_left(keys, top), bisect_left(keys, page.outline.ends[top])
        others = [one for one in records[first : min(last, first + _MANY)] if one is not record]
        if last - first < _MANY and all(len(one.matches) < len(record.matches) for one in others):
            parts.update(others)
    return [record for record in records if record not in parts]


def _without_outliers(records: list[SimilarRecord]) -> list[SimilarRecord]:
    """The records less the few whose values are unlike the others', such as a menu or an introduction."""
    if len(records) < _MANY:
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
    least = _OUTLIER * median(scores)
    return [record for record, score in zip(records, scores, strict=True) if score >= least]


def _heads(page: ExamplePage, node: int, key: int) -> bool:
    """Whether a node stands above a record as a heading does, and not merely before it in a line."""
    outline = page.outline
    depth = outline.depths[outline.meeting(node, key)] + 1
    return node < key and any(outline.tags[outline.above(one, depth)] in BLOCKS for one in (node, key))
