"""Learns a list's boundary: the selectors that find the node of each record."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from learner.dataset.page.outline import Outline
from learner.dataset.page.text import TEXT
from learner.dataset.pinning import PinnedRecord
from learner.dataset.record import SlotPath
from learner.learners.roller.conditions.beam_search import Conjunction, Goal, search
from learner.learners.roller.conditions.candidates import Candidates, bits
from learner.learners.roller.conditions.costs import Costs
from learner.learners.roller.conditions.literals import Literal
from learner.learners.roller.records.nodes import count_within, own_nodes
from learner.learners.roller.scopes import PAGE, Apart, Scope
from learner.learners.roller.tiers import DATA, HOPELESS, MISTAKE, SUSPECT
from learner.learners.roller.values.slot_learner import placement_of
from learner.learners.roller.values.spares import survives_rebuild
from learner.rules.slots.level import Boundary
from learner.rules.slots.selector import TEXT_NODE, Selector

_MAX_FORMS = 4
_CLEANER = 4
"""Several selectors replace a single one only if they cover this many times fewer nodes that are not records."""


class BoundaryLearner:
    """Learns the selectors for the record `nodes` within the `parents`, and spares that use no class names or ids."""

    def __init__(self, parents: Sequence[Scope], nodes: dict[PinnedRecord, int], apart: Apart, path: SlotPath) -> None:
        self._parents, self._nodes, self._apart, self._path = parents, nodes, apart, path
        self._known = [(scope, record) for scope in parents for record in scope.children if record in nodes]
        self._records = [(scope, nodes[record]) for scope, record in self._known]
        self._placement = placement_of(self._records)
        labelled = [{slot for slot, _ in record.walk() if slot[0] not in apart} for record in nodes]
        uses = Counter(slot for slots in labelled for slot in slots)
        self._slots = [(*path, *slot) for slot, count in uses.items() if 2 * count >= len(nodes)]
        self._hidden_too = any(scope.page.outline.veils[node] >= 0 for scope, node in self._records)
        self._has_complete_list = any(scope.is_complete(path) for scope, _ in self._records)
        rejections = any(scope.page.annotation and scope.page.annotation.rejected for scope in parents)
        self._has_negatives = rejections or any(scope.is_complete(path) for scope in parents)
        self._pages = len({scope.page for scope, _ in self._records})
        self._paths = {scope.page.outline.paths[node] for scope, node in self._records}

    def learn(self) -> Boundary | None:
        """The boundary, or None if no record's node lies within its parent's scope."""
        first: list[Selector] = []
        spare: list[Selector] = []
        tags = Counter(scope.page.outline.tags[node] for scope, node in self._records)
        for tag, _ in tags.most_common(_MAX_FORMS):
            candidates = Candidates(self._parents, self._placement, TEXT_NODE if tag == TEXT else tag, of_records=True)
            goal = self._goal(candidates)
            if goal.labels:
                selectors = self._selectors(candidates, goal, named=True)
                first += selectors
                if any(selector.on_names for selector in selectors):
                    selectors = self._selectors(candidates, goal, named=False)
                spare += selectors
        if not first:
            return None
        return Boundary(tuple(first), tuple(spare) if spare != first else (), self._placement, self._hidden_too)

    def _selectors(self, candidates: Candidates, goal: Goal, *, named: bool) -> list[Selector]:
        """One selector for all the records if it makes no mistake, and else one for each form of their markup."""

        def allowed(literal: Literal) -> bool:
            counts = literal.feature == "position" and not literal.up and not self._has_complete_list
            quotes = literal.singles_out and not self._has_negatives
            return literal.feature != "record" and not counts and not quotes and (named or survives_rebuild(literal))

        costs = Costs(self._path[-1] if self._path else "", self._pages, len(goal.labels), of_records=True)
        given = {candidates.mask(scope, self._nodes[record]) for scope, record in self._known if not record.guessed}

        def selector_for(labels: list[int]) -> Conjunction | None:
            """A conjunction for the labels. If they are all guessed, a costly one is refused."""
            one = search(candidates, replace(goal, labels=labels), costs, allowed, HOPELESS)
            return one if one and (given.intersection(labels) or one.cost < SUSPECT) else None

        whole = selector_for(goal.labels)
        conjunctions = [whole] if whole else []
        forms: dict[Hashable, list[int]] = defaultdict(list)
        for mask in goal.labels:
            scope, node = candidates.rows[mask.bit_length() - 1]
            forms[scope.page.outline.paths[node], tuple(scope.page.keys("class", node))[:1]].append(mask)
        groups = sorted(forms.values(), key=lambda labels: (given.isdisjoint(labels), -len(labels)))
        needed = sum(not given.isdisjoint(labels) for labels in groups)
        if (whole is None or whole.covered & goal.unwanted) and len(groups) > 1 and needed <= _MAX_FORMS:
            parts = list(map(selector_for, groups[:_MAX_FORMS]))
            bad = goal.wrong if whole is None or whole.covered & goal.wrong else goal.unwanted
            kept = reduce(or_, (part.covered for part in parts if part), 0)
            is_cleaner = whole is None or (kept & bad).bit_count() < (whole.covered & bad).bit_count() / _CLEANER
            if all(parts[:needed]) and not kept & goal.wrong and is_cleaner:
                conjunctions = [part for part in parts if part]
        return [Selector(candidates.tag, one.conditions()) for one in conjunctions]

    def _goal(self, candidates: Candidates) -> Goal:
        goal = Goal([mask for scope, node in self._records if (mask := candidates.mask(scope, node))])
        records = sum(set(goal.labels))
        unlike = refused = 0
        for scope in self._parents:
            page, outline, complete = scope.page, scope.page.outline, scope.is_complete(self._path)
            mine = [] if complete else [record for record in scope.children if record in self._nodes]
            labelled = _Extents(self._extent(scope, one) for one in mine if not one.guessed)
            guessed = _Extents(self._extent(scope, one) for one in mine if one.guessed)
            rejected = [] if complete else [sorted(one for one, _ in page.rejected(slot)) for slot in self._slots]
            for bit in bits(candidates.masks[scope] & ~records):
                node = candidates.rows[bit][1]
                if outline.veils[node] >= 0 and not self._hidden_too:
                    continue
                if complete or labelled.overlap(outline, node):
                    goal.wrong |= 1 << bit
                elif self._is_refused(outline, node, rejected):
                    refused |= 1 << bit
                elif guessed.overlap(outline, node) or (mine and not self._may_be_record(scope, node)):
                    unlike |= 1 << bit
            if not complete and not mine and scope.node == PAGE:
                rows = candidates.rows_of(candidates.masks[scope])
                like = (node for _, node in rows if outline.paths[node] in self._paths)
                goal.unlabelled.append(candidates.mask_of(scope, like))
        goal.unlabelled, goal.cost_of_none = list(filter(None, goal.unlabelled)), DATA
        goal.doubtful = [(unlike, SUSPECT), (refused, MISTAKE)]
        if refused:  # a guess that is like a refused record may be wrong too
            given = [candidates.mask(scope, self._nodes[one]) for scope, one in self._known if not one.guessed]
            if any(given):
                goal.labels, goal.guessed = list(filter(None, given)), list(set(goal.labels).difference(given))
        return goal

    def _may_be_record(self, scope: Scope, node: int) -> bool:
        outline, unsure = scope.page.outline, scope.unsure
        return outline.paths[node] in self._paths and (unsure is None or count_within(outline, node, unsure) > 0)

    def _extent(self, scope: Scope, record: PinnedRecord) -> range:
        node = self._nodes[record]
        values = [value for some in own_nodes(record, self._apart).values() for value in some]
        return range(min(node, *values), max(scope.page.outline.ends[node], *values))

    def _is_refused(self, outline: Outline, node: int, rejected: list[list[int]]) -> bool:
        """Whether the user rejected most of the values in a node, which says that it is no record."""
        return 2 * sum(count_within(outline, node, nodes) > 0 for nodes in rejected) > len(self._slots)


class _Extents:
    """The stretches of a page that some records take."""

    def __init__(self, extents: Iterable[range]) -> None:
        extents = list(extents)
        self._starts, self._within = sorted(extent.start for extent in extents), set[int]().union(*extents)

    def overlap(self, outline: Outline, node: int) -> bool:
        return node in self._within or count_within(outline, node, self._starts) > 0
