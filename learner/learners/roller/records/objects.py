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
    """None unless some page lists several records, all the values are in JSON, and some are nowhere else."""
    labels = [label for scope in parents for record in scope.children for _, label in record.walk()]
    if not any(len(scope.children) > 1 for scope in parents) or not all(_leaves(label.places, "") for label in labels):
        return None
    if not any(all(embedded_json.is_pointer(place.attribute) for place in label.places) for label in labels):
        return None
    return _level([_Siblings(scope.page, "", scope.children) for scope in parents if scope.children])


def _leaves(places: list[Occurrence], start: str) -> list[Occurrence]:
    return [place for place in places if place.whole and (place.attribute or "").startswith(start + "/")]


def _level(lists: list[_Siblings]) -> Objects:
    homes = [(one, record, _homes(one, record)) for one in lists for record in one.records]
    routes = Counter(route for _, _, found in homes for route in dict.fromkeys(found.values()))
    kind, keys = max(routes, key=lambda route: (routes[route], len(route[1])), default=("", ()))
    slots: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    nested: dict[str, list[_Siblings]] = defaultdict(list)
    for one, record, found in homes:
        for home in [pointer for pointer, route in found.items() if route == (kind, keys)][:1]:
            for slot, labels in record.labels.items():
                places = (place for label in labels for place in _leaves(label.places, home))
                slots[slot].update(_route(one.page, place, place.attribute or "", home)[1] for place in places)
            for slot, records in record.nested.items():
                nested[slot].append(_Siblings(one.page, home, records))
    return Objects(
        keys,
        round((len(homes) + 1) / (len(homes) + 2), 2),
        kind,
        {slot: votes.most_common(1)[0][0] for slot, votes in slots.items() if votes},
        {slot: _level(some) for slot, some in nested.items()},
    )


def _homes(siblings: _Siblings, record: PinnedRecord) -> dict[str, tuple[str, tuple[str, ...]]]:
    """The objects that hold all the record's values, by pointer, each with the route to it."""
    leaves = sorted((_leaves(label.places, siblings.start) for _, label in record.walk()), key=len)
    homes = {}
    for place in leaves[0][:20]:
        home = (place.attribute or "").rpartition("/")[0]
        while len(home) > len(siblings.start):
            if all(_leaves(some, home) for some in leaves):
                homes[home] = _route(siblings.page, place, home, siblings.start)
            home = home.rpartition("/")[0]
    return homes


def _route(page: ExamplePage, place: Occurrence, pointer: str, start: str) -> tuple[str, tuple[str, ...]]:
    return route_to(embedded_json.document(page.outline.nodes[place.first]), pointer, start)
