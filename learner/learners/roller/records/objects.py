"""Learns records that stand only in a page's embedded JSON."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from learner.dataset.occurrences import Occurrence
from learner.dataset.page import embedded_json
from learner.dataset.pinning import PinnedRecord
from learner.learners.roller.scopes import ExamplePage, Scope
from learner.rules.slots.objects import Objects
from learner.rules.slots.source import route_to


class _Siblings(NamedTuple):
    """Records of one list, and the pointer of the object that they are nested in."""

    page: ExamplePage
    start: str
    records: list[PinnedRecord]


def learn_objects(parents: Sequence[Scope]) -> Objects | None:
    """A rule for a list in embedded JSON. None unless all the values are in the JSON, and some are nowhere else."""
    labels = [label for scope in parents for record in scope.children for _, label in record.walk()]
    is_list = any(len(scope.children) > 1 for scope in parents)
    if not is_list or not all(_leaves(label.occurrences, "") for label in labels):
        return None
    if not any(all(embedded_json.is_pointer(one.attribute) for one in label.occurrences) for label in labels):
        return None
    return _level([_Siblings(scope.page, "", scope.children) for scope in parents if scope.children])


def _leaves(occurrences: list[Occurrence], start: str) -> list[Occurrence]:
    return [one for one in occurrences if one.whole and (one.attribute or "").startswith(start + "/")]


def _level(lists: list[_Siblings]) -> Objects:
    holders = [(one, record, _holders(one, record)) for one in lists for record in one.records]
    routes = Counter(route for _, _, found in holders for route in dict.fromkeys(found.values()))
    kind, keys = max(routes, key=lambda route: (routes[route], len(route[1])), default=("", ()))
    slots: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    nested: dict[str, list[_Siblings]] = defaultdict(list)
    for one, record, found in holders:
        for holder in [pointer for pointer, route in found.items() if route == (kind, keys)][:1]:
            for slot, labels in record.labels.items():
                leaves = (leaf for label in labels for leaf in _leaves(label.occurrences, holder))
                slots[slot].update(_route(one.page, leaf, leaf.attribute or "", holder)[1] for leaf in leaves)
            for slot, records in record.nested.items():
                nested[slot].append(_Siblings(one.page, holder, records))
    confidence = round((len(holders) + 1) / (len(holders) + 2), 2)
    slot_routes = {slot: votes.most_common(1)[0][0] for slot, votes in slots.items() if votes}
    return Objects(keys, confidence, kind, slot_routes, {slot: _level(some) for slot, some in nested.items()})


def _holders(siblings: _Siblings, record: PinnedRecord) -> dict[str, tuple[str, tuple[str, ...]]]:
    """The objects that hold all the record's values, by pointer, each with the route to it."""
    leaves = sorted((_leaves(label.occurrences, siblings.start) for _, label in record.walk()), key=len)
    holders = {}
    for leaf in leaves[0][:20]:
        holder = (leaf.attribute or "").rpartition("/")[0]
        while len(holder) > len(siblings.start):
            if all(_leaves(some, holder) for some in leaves):
                holders[holder] = _route(siblings.page, leaf, holder, siblings.start)
            holder = holder.rpartition("/")[0]
    return holders


def _route(page: ExamplePage, leaf: Occurrence, pointer: str, start: str) -> tuple[str, tuple[str, ...]]:
    return route_to(embedded_json.document(page.outline.nodes[leaf.first]), pointer, start)
