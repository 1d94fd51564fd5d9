"""The cheapest conjunction that keeps a node for every label and leaves the negative examples out."""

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
from learner.learners.roller.conditions.costs import ANCHOR, TELLING_TAGS, Costs
from learner.learners.roller.conditions.literals import Literal, Witness
from learner.learners.roller.tiers import CONTENT, DATA, DETOUR, MISTAKE, NAME, POSITION, RISK, STRUCTURE, SUSPECT, TIE
from learner.rules.slots.selector import ITEM_TAGS

_BEAM = 8
_MAX_CONDITIONS = 6
_HINTS = 8
_WORST_HINT = CONTENT + NAME
_UNANCHORED = NAME + TIE
"""For a rule that does not go by what its slot means: a little more than the name that would anchor it."""
_STAGES = (0, STRUCTURE, CONTENT + TIE, DATA)

SharedLiterals = list[tuple[float, Literal, Witness]]


@dataclass
class Goal:
    """What a rule should cover, as masks of a table's rows."""

    labels: list[int]
    """For each label, the rows that would give its value. One of them will do."""
    wrong: int = 0
    doubtful: list[tuple[int, float]] = field(default_factory=list)
    """Rows that are probably wrong, and what it costs to cover any of them."""
    likely: list[int] = field(default_factory=list)
    """For each guessed value, the rows that would give it."""
    wanted: list[int] = field(default_factory=list)
    """For each unlabelled record, its rows: a good rule finds one there too."""
    cost_of_none: float = 0.0
    cost_of_several: float = 0.0
    """What it costs to find no row, or more than one, in all the `wanted`."""

    @cached_property
    def right(self) -> int:
        return reduce(or_, (*self.labels, *self.likely))

    @property
    def unwanted(self) -> int:
        return reduce(or_, (mask for mask, _ in self.doubtful), self.wrong)

    @cached_property
    def _sure(self) -> tuple[int, list[int]]:
        sure = reduce(or_, (mask for mask in self.labels if mask.bit_count() == 1), 0)
        return sure, [mask for mask in self.labels if mask.bit_count() > 1]

    def keeps_labels(self, covered: int) -> bool:
        sure, open_ = self._sure
        return covered & sure == sure and all(covered & mask for mask in open_)

    def loss(self, covered: int) -> float:
        """The cost of what has been left out. No further condition makes it smaller."""
        if not self.wanted:
            return self.missed(covered)
        # The slot may be optional, so it is finding nothing in many records that shows a rule to be about its examples.
        empty = sum(not covered & mask for mask in self.wanted)
        nowhere = empty == len(self.wanted) and not self.likely
        return self.missed(covered) + self.cost_of_none * (
            min(empty / 3, 1) if nowhere else empty / len(self.wanted) / 3
        )

    def missed(self, covered: int) -> float:
        return cost_of_missing(sum(not covered & mask for mask in self.likely), len(self.likely))

    def excess(self, covered: int) -> float:
        """The cost of what is covered and should not be."""
        wrong = (covered & self.wrong).bit_count()
        excess = MISTAKE + SUSPECT * log2(1 + 4 * wrong / len(self.labels)) if wrong else 0
        # Equal texts in two places may be equal by chance.
        excess += POSITION * sum((covered & mask).bit_count() > 1 for mask in self._sure[1]) / len(self.labels)
        for mask, cost in self.doubtful:
            if count := (covered & mask).bit_count():
                excess += cost * (1 + log2(count) / 8)
        if self.wanted and self.cost_of_several:
            several = sum((covered & mask).bit_count() > 1 for mask in self.wanted)
            excess += self.cost_of_several * several / len(self.wanted)
        return excess


def cost_of_missing(count: int, total: int) -> float:
    return RISK + MISTAKE * count / total if count else 0


class ScoredLiteral(NamedTuple):
    cost: float
    literal: Literal
    covered: int
    witness: Witness

    @property
    def anchors(self) -> bool:
        evidence = FEATURES[self.literal.feature].evidence
        beside = self.literal.relation in ("previous", "next")
        return (
            not self.literal.negated
            and not beside
            and evidence != "structure"
            and self.cost < ANCHOR + TIE * self.literal.up
        )


class Conjunction(NamedTuple):
    cost: float
    covered: int
    chosen: tuple[ScoredLiteral, ...]
    shared: SharedLiterals

    def conditions(self) -> tuple[Condition, ...]:
        return tuple(sorted(option.witness.condition(option.literal) for option in self.chosen))

    def with_parent_tag(self, table: Candidates, goal: Goal) -> "Conjunction":
        """Text nodes are found through their parents, and to look through every element's children is slow."""
        if not any(
            one.literal.up == 1 and one.literal.relation == "self" and FEATURES[one.literal.feature].selector
            for one in self.chosen
        ):
            for cost, literal, witness in self.shared:
                if (literal.feature, literal.up, literal.relation) == ("tag", 1, "self") and literal.key != "body":
                    covered = self.covered & table.coverage(literal)
                    if goal.keeps_labels(covered) and goal.loss(covered) <= goal.loss(self.covered):
                        return self._replace(
                            covered=covered, chosen=(*self.chosen, ScoredLiteral(cost, literal, covered, witness))
                        )
        return self

    def hints(self, table: Candidates, goal: Goal) -> tuple[Condition, ...]:
        """The cheapest other literals that the labels share, of many kinds, and half of them good after a rebuild."""
        hints: dict[tuple[str, int], Condition] = {}
        taken = {option.literal for option in self.chosen}
        rows = list(islice(bits(self.covered & goal.right), 200))
        sample = [table.description(bit) for bit in rows[:: max(len(rows) // 5, 1)]]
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
        classes = {tuple(scope.page.keys("classes", node)) for scope, node in map(table.rows.__getitem__, rows)}
        exact = [
            Condition("classes", one[0])
            for one in classes
            if len(classes) == 1 and (any(one) or table.tag in ITEM_TAGS)
        ]
        return (*islice(hints.values(), _HINTS), *exact)


def search(
    table: Candidates, goal: Goal, costs: Costs, allowed: Callable[[Literal], bool], bound: float
) -> Conjunction | None:
    """The best conjunction, if one costs less than `bound`."""
    best = None
    for shared in _shared_literals(table, goal, costs, allowed):
        # Coverage is what takes time, and a rule of cheap literals mostly makes that of the dear ones needless.
        for floor, ceiling in pairwise(_STAGES):
            if floor >= bound:
                break
            options = [
                ScoredLiteral(cost, literal, covered, witness)
                for cost, literal, witness in shared
                if cost < min(ceiling, bound) and goal.keeps_labels(covered := table.coverage(literal))
            ]
            if ceiling == _STAGES[-1]:
                options += _negations(table, goal, costs, allowed, options)
            if found := _beam_search(table, goal, options, bound):
                best, bound = found._replace(shared=shared), found.cost
    return best


def _shared_literals(
    table: Candidates, goal: Goal, costs: Costs, allowed: Callable[[Literal], bool]
) -> Iterator[SharedLiterals]:
    """For each row that the surest label may mean, its literals that some other labels have too, cheapest first."""
    labels = sorted(goal.labels, key=int.bit_count)
    sample = labels[1 :: max(len(labels) // 4, 1)][:4]
    described = [[table.description(bit) for bit in bits(mask)] for mask in sample if mask.bit_count() <= 6]
    for seed in islice(bits(labels[0]), 5):
        yield sorted(
            (
                (costs.of(literal, witness), literal, witness)
                for literal, witness in table.description(seed).items()
                if allowed(literal) and all(any(literal in one for one in label) for label in described)
            ),
            key=lambda one: one[:2],
        )


def _negations(
    table: Candidates, goal: Goal, costs: Costs, allowed: Callable[[Literal], bool], options: list[ScoredLiteral]
) -> list[ScoredLiteral]:
    """What sets apart the negative examples that have all the labels' cheap literals, as an advert does."""
    left = goal.unwanted
    for option in options:
        if option.cost < POSITION and goal.loss(option.covered) <= goal.loss(table.everything) + RISK:
            left &= option.covered
    rows = list(islice(bits(left), 60))
    negations = {}
    own = table.description(next(bits(goal.labels[0])))
    for bit in rows[:: max(len(rows) // 3, 1)]:
        for literal, witness in table.description(bit).items():
            negated = literal._replace(negated=True)
            if literal.up <= 3 and literal not in own and negated not in negations and allowed(negated):
                cost = costs.of(negated, witness)
                if cost < SUSPECT and goal.keeps_labels(covered := table.coverage(negated)):
                    negations[negated] = ScoredLiteral(cost, negated, covered, witness)
    return list(negations.values())


def _beam_search(table: Candidates, goal: Goal, options: list[ScoredLiteral], bound: float) -> Conjunction | None:
    cheapest: dict[tuple[int, bool], ScoredLiteral] = {}
    for option in sorted(options, key=lambda one: one[:2]):
        if option.covered != table.everything or option.anchors:
            cheapest.setdefault((option.covered, option.anchors), option)
    best = None
    seen: dict[tuple[int, bool], float] = {}
    level: list[tuple[float, int, bool, tuple[ScoredLiteral, ...]]] = [
        (0.0, table.everything, table.tag in TELLING_TAGS, ())
    ]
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
