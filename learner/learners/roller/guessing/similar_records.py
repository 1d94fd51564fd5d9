"""Finds the records of a page that are like the labelled ones, in their markup and in their values."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from learner.dataset.record import SlotPath
from learner.learners.roller.guessing.counterparts import GUESS_LIMIT, LabelledNode, Match, Route
from learner.learners.roller.guessing.false_matches import without_false_matches
from learner.learners.roller.guessing.patterns import ModelRecord, SimilarRecord
from learner.learners.roller.guessing.same_list import Neighbourhood
from learner.learners.roller.scopes import ExamplePage, Scope

_LONE_LIMIT = GUESS_LIMIT / 2
"""The highest cost for a record of one unnamed node, which has only its text to show that it is a record."""
_OF_A_PATH = 150
_RUN = 10
"""In a long list, about 150 records are examined, in runs of 10."""


@dataclass
class Findings:
    """The records found in a scope, and the nodes that may hold values of further records."""

    records: list[SimilarRecord] = field(default_factory=list)
    unsure: set[int] = field(default_factory=set)
    sparse: set[int] = field(default_factory=set)
    """Nodes that match too few of the slots to be a record. Those near the records end up in `unsure`."""


class RecordFinder:
    """Finds records like the `models`. The `examples` show how values vary, and the `pages` which texts are fixed."""

    def __init__(self, models: list[ModelRecord], examples: list[ModelRecord], pages: Sequence[ExamplePage]) -> None:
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
        found = Findings()
        for search in self._searches:
            search.add_to(found, scope)
        records, outliers = without_false_matches(scope, found.records)
        found.sparse.update(match.node for one in outliers for match in one.matches.values())
        return Findings(records, found.unsure | _near(records, found.sparse))


def _near(records: list[SimilarRecord], nodes: set[int]) -> set[int]:
    """The nodes that lie among the records, or no further from them than two records take."""
    keys = [record.key for record in records]
    if len(keys) < 2:
        return nodes
    reach = 2 * median(after - before for before, after in pairwise(keys))
    return {node for node in nodes if keys[0] - reach <= node <= keys[-1] + reach}


class _Search:
    """A search for records like a model, which starts from the counterparts of one of the model's nodes."""

    def __init__(self, model: ModelRecord, key: LabelledNode, peers: list[LabelledNode]) -> None:
        self.model, self._key = model, key
        self._routes = [Route(key, one) for one in model.nodes.values() if one is not key]
        self._has_context = len({one.node for one in model.nodes.values()}) > 1 or bool(key.page.names(key.node))
        self._neighbourhood = Neighbourhood(key, peers, [model.nodes[slot] for slot in model.own])

    def add_to(self, found: Findings, scope: Scope) -> None:
        page, key, nodes, own = scope.page, self._key, self.model.nodes, set(self.model.own)
        whole = [one for one in found.records if len(one.matches) >= len(nodes) and key.slot in one.matches]
        taken = {one.matches[key.slot].node for one in whole}
        kinds: dict[Hashable, list[SimilarRecord]] = defaultdict(list)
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
            if not self._neighbourhood.enclosing.holds(page, node):
                if like == own and any(nodes[slot].likeness.is_distinctive(matches[slot].text) for slot in own):
                    found.records.append(SimilarRecord(self.model, node, matches))
            elif key.slot in like and 2 * len(like) > len(own) and (self._has_context or start.cost < _LONE_LIMIT):
                kinds[self._neighbourhood.kind(page, node)].append(SimilarRecord(self.model, node, matches))
            elif len(fair) > max(len(unlike), len(own) > 2):
                found.sparse.update(admitted[slot].node for slot in fair)
        # Rows of another class are records if they are frequent, as in a striped table. Rare ones may be adverts.
        usual = len(kinds[()]) + len(taken)
        for kind, some in kinds.items():
            if not kind or 2 * len(some) >= usual:
                found.records.extend(some)
            else:
                found.unsure.update(match.node for one in some for match in one.matches.values())

    def _unshared(self, page: ExamplePage, matches: dict[SlotPath, Match]) -> dict[SlotPath, Match]:
        """The matches, with a text that matches two different labelled nodes kept only for the more similar one."""
        nodes, owners = self.model.nodes, dict[Hashable, Hashable]()
        starts = {slot: nodes[slot].start_in(page, match.node) for slot, match in matches.items()}
        for slot in sorted(matches, key=matches.__getitem__):
            owners.setdefault(starts[slot], nodes[slot].start)
        return {slot: match for slot, match in matches.items() if owners[starts[slot]] == nodes[slot].start}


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
