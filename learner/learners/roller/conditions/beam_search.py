"""Beam search for the cheapest conjunction that covers every label and leaves the negative examples out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import islice, pairwise
from math import log2
from operator import or_
from typing import NamedTuple

from learner.features.catalogue import FEATURES
from learner.features.condition import Condition
from learner.learners.roller.conditions.candidates import Candidates, bits
from learner.learners.roller.conditions.costs import ANCHOR, SEMANTIC_TAGS, Costs
from learner.learners.roller.conditions.literals import Literal, Witness
from learner.learners.roller.tiers import CONTENT, DATA, DETOUR, MISTAKE, NAME, POSITION, RISK, STRUCTURE, SUSPECT, TIE
from learner.rules.slots.selector import ITEM_TAGS

_BEAM = 8
_MAX_CONDITIONS = 6
_HINTS = 8
_WORST_HINT = CONTENT + NAME
_UNANCHORED = NAME + TIE
"""The penalty for a conjunction with no anchor: a little more than the class name that would be one."""
_STAGES = (0, STRUCTURE, CONTENT + TIE, DATA)

SharedLiterals = list[tuple[float, Literal, Witness]]
Allowed = Callable[[Literal], bool]


@dataclass
class Goal:
    """The positive and negative examples of a search, as bit masks over the rows of `Candidates`."""

    labels: list[int]
    """For each label, the rows that would give its value. One of them will do."""
    wrong: int = 0
    doubtful: list[tuple[int, float]] = field(default_factory=list)
    """Rows that are probably wrong, and what it costs to cover any of them."""
    guessed: list[int] = field(default_factory=list)
    """For each guessed value, the rows that would give it."""
    unlabelled: list[int] = field(default_factory=list)
    """For each unlabelled record, its rows. A good rule covers one of them."""
    cost_of_none: float = 0.0
    cost_of_several: float = 0.0
    """The cost of covering no row, or more than one, in all the unlabelled records."""

    @cached_property
    def right(self) -> int:
        return reduce(or_, (*self.labels, *self.guessed))

    @property
    def unwanted(self) -> int:
        return reduce(or_, (mask for mask, _ in self.doubtful), self.wrong)

    @cached_property
    def _by_ambiguity(self) -> tuple[int, list[int]]:
        certain = reduce(or_, (mask for mask in self.labels if mask.bit_count() == 1), 0)
        return certain, [mask for mask in self.labels if mask.bit_count() > 1]

    def keeps_labels(self, covered: int) -> bool:
        certain, ambiguous = self._by_ambiguity
        return covered & certain == certain and all(covered & mask for mask in ambiguous)

    def loss(self, covered: int) -> float:
        """The cost of the guesses and unlabelled records that are not covered. No further condition lowers it."""
        if not self.unlabelled:
            return self.missed(covered)
        # The slot may be optional, so only many empty records show that a rule is overfitted.
        empty = sum(not covered & mask for mask in self.unlabelled)
        nowhere = empty == len(self.unlabelled) and not self.guessed
        share = min(empty / 3, 1) if nowhere else empty / len(self.unlabelled) / 3
        return self.missed(covered) + self.cost_of_none * share

    def missed(self, covered: int) -> float:
        return cost_of_missing(sum(not covered & mask for mask in self.guessed), len(self.guessed))

    def excess(self, covered: int) -> float:
        """The cost of the rows that are covered and should not be."""
        wrong = (covered & self.wrong).bit_count()
        excess = MISTAKE + SUSPECT * log2(1 + 4 * wrong / len(self.labels)) if wrong else 0
        # Equal texts in two places may be equal by chance.
        excess += POSITION * sum((covered & mask).bit_count() > 1 for mask in self._by_ambiguity[1]) / len(self.labels)
        for mask, cost in self.doubtful:
            if count := (covered & mask).bit_count():
                excess += cost * (1 + log2(count) / 8)
        if self.unlabelled and self.cost_of_several:
            several = sum((covered & mask).bit_count() > 1 for mask in self.unlabelled)
            excess += self.cost_of_several * several / len(self.unlabelled)
        return excess


def cost_of_missing(count: int, total: int) -> float:
    return RISK + MISTAKE * count / total if count else 0


class ScoredLiteral(NamedTuple):
    """A literal with its cost and the rows that it covers."""

    cost: float
    literal: Literal
    covered: int
    witness: Witness

    @property
    def anchors(self) -> bool:
        """Whether the literal is an anchor: a label, name or attribute that says what the value means."""
        evidence = FEATURES[self.literal.feature].evidence
        beside = self.literal.relation in ("previous", "next")
        is_cheap = self.cost < ANCHOR + TIE * self.literal.up
        return is_cheap and not self.literal.negated and not beside and evidence != "structure"


class Conjunction(NamedTuple):
    """A result of the search: the `chosen` literals, and all the `shared` ones that they were chosen from."""

    cost: float
    covered: int
    chosen: tuple[ScoredLiteral, ...]
    shared: SharedLiterals

    def conditions(self) -> tuple[Condition, ...]:
        return tuple(sorted(option.witness.condition(option.literal) for option in self.chosen))

    def with_parent_tag(self, candidates: Candidates, goal: Goal) -> "Conjunction":
        """Adds a condition on the parent's tag, as text nodes are slow to find without a selector for their parent."""
        on_parent = (one.literal for one in self.chosen if one.literal.up == 1 and one.literal.relation == "self")
        if any(FEATURES[literal.feature].selector for literal in on_parent):
            return self
        for cost, literal, witness in self.shared:
            if (literal.feature, literal.up, literal.relation) == ("tag", 1, "self") and literal.key != "body":
                covered = self.covered & candidates.coverage(literal)
                if goal.keeps_labels(covered) and goal.loss(covered) <= goal.loss(self.covered):
                    added = ScoredLiteral(cost, literal, covered, witness)
                    return self._replace(covered=covered, chosen=(*self.chosen, added))
        return self

    def hints(self, candidates: Candidates, goal: Goal) -> tuple[Condition, ...]:
        """Other cheap conditions that all the labels meet, which rank a rule's matches. At most half are names."""
        hints: dict[tuple[str, int], Condition] = {}
        taken = {option.literal for option in self.chosen}
        rows = list(islice(bits(self.covered & goal.right), 200))
        sample = [candidates.description(bit) for bit in rows[:: max(len(rows) // 5, 1)]]
        names = 0
        for cost, literal, witness in self.shared:
            evidence = FEATURES[literal.feature].evidence
            kind = ("label" if evidence == "label" and literal.feature != "before" else literal.feature, literal.up)
            says_little = literal.feature == "tag" and (literal.relation != "self" or not 0 < literal.up <= 2)
            if kind in hints or literal in taken or cost >= _WORST_HINT or says_little or literal.feature == "record":
                continue
            if all(literal in description for description in sample):
                names += evidence == "name"
                if evidence != "name" or names <= _HINTS // 2:
                    hints[kind] = witness.condition(literal)
        # Of "price" and "price old", the one that has just the examples' classes is the likelier.
        classes = {tuple(scope.page.keys("classes", node)) for scope, node in map(candidates.rows.__getitem__, rows)}
        exact = [Condition("classes", one[0]) for one in classes if any(one) or candidates.tag in ITEM_TAGS]
        return (*islice(hints.values(), _HINTS), *(exact if len(classes) == 1 else ()))


def search(candidates: Candidates, goal: Goal, costs: Costs, allowed: Allowed, bound: float) -> Conjunction | None:
    """The best conjunction, if one costs less than `bound`."""
    best = None
    for shared in _shared_literals(candidates, goal, costs, allowed):
        # Coverage is slow to compute, so cheap literals go first: their rule mostly makes the costly ones needless.
        for floor, ceiling in pairwise(_STAGES):
            if floor >= bound:
                break
            options = [
                ScoredLiteral(cost, literal, covered, witness)
                for cost, literal, witness in shared
                if cost < min(ceiling, bound) and goal.keeps_labels(covered := candidates.coverage(literal))
            ]
            if ceiling == _STAGES[-1]:
                options += _negations(candidates, goal, costs, allowed, options)
            if conjunction := _beam_search(candidates, goal, options, bound):
                best, bound = conjunction._replace(shared=shared), conjunction.cost
    return best


def _shared_literals(candidates: Candidates, goal: Goal, costs: Costs, allowed: Allowed) -> Iterator[SharedLiterals]:
    """For each row of the least ambiguous label, the literals that it shares with other labels, cheapest first."""
    labels = sorted(goal.labels, key=int.bit_count)
    sample = labels[1 :: max(len(labels) // 4, 1)][:4]
    described = [[candidates.description(bit) for bit in bits(mask)] for mask in sample if mask.bit_count() <= 6]
    for seed in islice(bits(labels[0]), 5):
        shared = (
            (costs.of(literal, witness), literal, witness)
            for literal, witness in candidates.description(seed).items()
            if allowed(literal) and all(any(literal in one for one in label) for label in described)
        )
        yield sorted(shared, key=lambda one: one[:2])


def _negations(
    candidates: Candidates, goal: Goal, costs: Costs, allowed: Allowed, options: list[ScoredLiteral]
) -> list[ScoredLiteral]:
    """Negated literals that exclude the negative examples which meet all the cheap literals, as an advert does."""
    left = goal.unwanted
    for option in options:
        if option.cost < POSITION and goal.loss(option.covered) <= goal.loss(candidates.everything) + RISK:
            left &= option.covered
    rows = list(islice(bits(left), 60))
    negations = {}
    own = candidates.description(next(bits(goal.labels[0])))
    for bit in rows[:: max(len(rows) // 3, 1)]:
        for literal, witness in candidates.description(bit).items():
            negated = literal._replace(negated=True)
            if literal.up <= 3 and literal not in own and negated not in negations and allowed(negated):
                cost = costs.of(negated, witness)
                if cost < SUSPECT and goal.keeps_labels(covered := candidates.coverage(negated)):
                    negations[negated] = ScoredLiteral(cost, negated, covered, witness)
    return list(negations.values())


def _beam_search(candidates: Candidates, goal: Goal, options: list[ScoredLiteral], bound: float) -> Conjunction | None:
    cheapest: dict[tuple[int, bool], ScoredLiteral] = {}
    for option in sorted(options, key=lambda one: one[:2]):
        if option.covered != candidates.everything or option.anchors:
            cheapest.setdefault((option.covered, option.anchors), option)
    best = None
    seen: dict[tuple[int, bool], float] = {}
    level = [(0.0, candidates.everything, candidates.tag in SEMANTIC_TAGS, tuple[ScoredLiteral, ...]())]
    for _ in range(_MAX_CONDITIONS + 1):
        ranked = []
        for cost, covered, anchored, chosen in level:
            floor = cost + goal.loss(covered)
            if floor >= bound or not goal.keeps_labels(covered):
                continue
            open_cost = goal.excess(covered) + (0 if anchored else _UNANCHORED)
            if floor + open_cost < bound:
                bound = floor + open_cost
                best = Conjunction(bound, covered, chosen, [])
            if open_cost:
                ranked.append((floor + open_cost / 2, floor, cost, covered, anchored, chosen))
        level = []
        for _, floor, cost, covered, anchored, chosen in sorted(ranked, key=lambda state: state[0])[:_BEAM]:
            for option in cheapest.values() if floor + DETOUR < bound else ():
                if floor + option.cost >= bound:
                    break
                state = covered & option.covered, anchored or option.anchors
                if state != (covered, anchored) and cost + option.cost < seen.get(state, bound):
                    seen[state] = cost + option.cost
                    level.append((cost + option.cost, *state, (*chosen, option)))
    return best
