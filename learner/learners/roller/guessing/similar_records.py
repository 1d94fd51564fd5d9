"""Finds the records of a page that are like the labelled ones, in their markup and in their values."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from learner.dataset.record import SlotPath
from learner.learners.roller.guessing.counterparts import GUESS_LIMIT, LabelledNode, Match, Route
from learner.learners.roller.guessing.patterns import LikeRecord, ModelRecord
from learner.learners.roller.guessing.same_list import Neighbourhood
from learner.learners.roller.guessing.strays import sifted
from learner.learners.roller.scopes import ExamplePage, Scope

_LONE_LIMIT = GUESS_LIMIT / 2
"""For a record of one unnamed node, which has nothing but its text to show that it is one."""
_OF_A_PATH = 150
_RUN = 10
"""Of a long list, about so many records are looked at, in runs of so many."""


class Findings(NamedTuple):
    records: list[LikeRecord]
    unsure: set[int]
    """Nodes that may hold values of further records: those that match too few of the slots, or were not looked at."""


class RecordFinder:
    def __init__(self, models: list[ModelRecord], examples: list[ModelRecord], pages: Sequence[ExamplePage]) -> None:
        """It looks for the like of `models`. The `examples` show how values vary, and the `pages` what does not."""
        self.models, self._searches, self._found = models, [], dict[Scope, Findings]()
        for model in models:
            peers = {slot: [one.nodes[slot] for one in examples if slot in one.nodes] for slot in model.nodes}
            for slot, one in model.nodes.items():
                one.learn_from(peers[slot] or [one], pages)
            self._searches += [_Search(model, key, peers[key.slot]) for key in model.starts()]

    def find(self, scope: Scope) -> Findings:
        if scope not in self._found:
            self._found[scope] = self._search(scope)
        return self._found[scope]

    def _search(self, scope: Scope) -> Findings:
        found = _Tally()
        for search in self._searches:
            search.add_to(found, scope)
        records, strays = sifted(scope, found.records)
        found.sparse.update(match.node for one in strays for match in one.matches.values())
        return Findings(records, found.unsure | _near(records, found.sparse))


@dataclass
class _Tally:
    """What the searches of a scope have found so far."""

    records: list[LikeRecord] = field(default_factory=list)
    unsure: set[int] = field(default_factory=set)
    sparse: set[int] = field(default_factory=set)
    """Nodes of what has too few of the slots to be taken for a record."""


def _near(records: list[LikeRecord], nodes: set[int]) -> set[int]:
    """The nodes that lie among the records, or no further from them than two records take."""
    keys = [record.key for record in records]
    if len(keys) < 2:
        return nodes
    reach = 2 * median(after - before for before, after in pairwise(keys))
    return {node for node in nodes if keys[0] - reach <= node <= keys[-1] + reach}


class _Search:
    """Looks for a model's like from the counterparts of one of its nodes."""

    def __init__(self, model: ModelRecord, key: LabelledNode, peers: list[LabelledNode]) -> None:
        self.model, self._key = model, key
        self._routes = [Route(key, one) for one in model.nodes.values() if one is not key]
        self._has_company = len({one.node for one in model.nodes.values()}) > 1 or bool(key.page.names(key.node))
        self._neighbourhood = Neighbourhood(key, peers, [model.nodes[slot] for slot in model.own])

    def add_to(self, found: _Tally, scope: Scope) -> None:
        page, key, nodes, own = scope.page, self._key, self.model.nodes, set(self.model.own)
        whole = [one for one in found.records if len(one.matches) >= len(nodes) and key.slot in one.matches]
        taken = {one.matches[key.slot].node for one in whole}
        kinds: dict[Hashable, list[LikeRecord]] = defaultdict(list)
        candidates = self._neighbourhood.candidates(scope)
        looked_at = _sample(scope, candidates)
        found.unsure.update(set(candidates).difference(looked_at))
        for node in looked_at:
            if node in taken or not (start := key.match(page, node)):
                continue
            followed = {key.slot: start} | {one.target.slot: one.follow(page, node) for one in self._routes}
            present = {slot: match for slot, match in followed.items() if match}
            admitted = {slot: one for slot, one in present.items() if nodes[slot].admits(one.text)}
            matches = self._unshared(page, {slot: one for slot, one in admitted.items() if one.cost < GUESS_LIMIT})
            like, fair, unlike = matches.keys() & own, admitted.keys() & own, (present.keys() - admitted) & own
            if not self._neighbourhood.home.holds(page, node):
                if like == own and any(nodes[slot].likeness.is_telling(matches[slot].text) for slot in own):
                    found.records.append(LikeRecord(self.model, node, matches))
            elif key.slot in like and 2 * len(like) > len(own) and (self._has_company or start.cost < _LONE_LIMIT):
                kinds[self._neighbourhood.kind(page, node)].append(LikeRecord(self.model, node, matches))
            elif len(fair) > max(len(unlike), len(own) > 2):
                found.sparse.update(admitted[slot].node for slot in fair)
        # Rows of another class are records if they are as many as stripes are, and else perhaps adverts.
        usual = len(kinds[()]) + len(taken)
        for kind, some in kinds.items():
            if not kind or 2 * len(some) >= usual:
                found.records.extend(some)
            else:
                found.unsure.update(match.node for one in some for match in one.matches.values())

    def _unshared(self, page: ExamplePage, matches: dict[SlotPath, Match]) -> dict[SlotPath, Match]:
        """A text that matches two different labelled nodes stays with the one that it is more like."""
        nodes, owners = self.model.nodes, dict[Hashable, Hashable]()
        places = {slot: nodes[slot].place_in(page, match.node) for slot, match in matches.items()}
        for slot in sorted(matches, key=matches.__getitem__):
            owners.setdefault(places[slot], nodes[slot].place)
        return {slot: match for slot, match in matches.items() if owners[places[slot]] == nodes[slot].place}


def _sample(scope: Scope, nodes: list[int]) -> list[int]:
    """All the nodes or, where very many have one path, evenly spread runs of those and the runs around the labels."""
    by_path, sample = defaultdict(list), set[int]()
    for node in nodes:
        by_path[scope.page.outline.paths[node]].append(node)
    for some in by_path.values():
        stride = _RUN * max(len(some) // _OF_A_PATH, 1)
        sample.update(node for at, node in enumerate(some) if at % stride < _RUN)
        for record in scope.children[:_OF_A_PATH]:
            at = bisect_left(some, next(record.walk())[1].chosen.first)
            sample.update(some[max(at - 2, 0) : at + 3])
    return sorted(sample)
