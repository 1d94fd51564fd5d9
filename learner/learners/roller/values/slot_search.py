"""The search for a slot's ways. A way is a selector for nodes, a source of text in them and perhaps a cut.

As in sequential covering, the cheapest way for the labels that are left is added until all are found.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from learner.dataset.page.text import squeezed
from learner.learners.roller.conditions.beam_search import Allowed, Conjunction, cost_of_missing, search
from learner.learners.roller.conditions.candidates import Candidates
from learner.learners.roller.conditions.costs import SEMANTIC_TAGS, Costs
from learner.learners.roller.conditions.literals import Literal
from learner.learners.roller.scopes import Scope
from learner.learners.roller.tiers import HOPELESS, MISTAKE, POSITION, RISK, SUSPECT
from learner.learners.roller.values.cutting import CutExample, learn_cut
from learner.learners.roller.values.goals import SlotExamples, markup_of
from learner.learners.roller.values.readers import Reader, Target, span_in
from learner.progress import Monitor
from learner.rules.slots.assembly import APART
from learner.rules.slots.cut import Cut
from learner.rules.slots.selector import INLINE, TEXT_NODE, Selector
from learner.rules.slots.slot_rule import Way

_MAX_WAYS = 5
_MAX_READERS = 8
_UNLABELLED_TEXTS = 60
_FEW_GUESSES = 3
"""Fewer guesses than this may be wrong, so they get a way of their own only if it has an anchor."""


class Attempt(NamedTuple):
    """A way that the search has tried, with its result on the examples."""

    cost: float
    way: Way
    reader: Reader
    conjunction: Conjunction
    targets: list[Target]
    """The targets whose values the way gives."""
    wrong: int
    reached: set[Scope]
    """The records in which it finds something."""

    @property
    def anchored(self) -> bool:
        """Whether the way has an anchor, such as a label, so that it finds nothing where the slot is absent."""
        if any(option.literal.feature == "position" and option.literal.up for option in self.conjunction.chosen):
            return False
        is_semantic = self.reader.tag in SEMANTIC_TAGS or self.reader.source.kind == "json"
        return is_semantic or any(option.anchors for option in self.conjunction.chosen)


@dataclass
class SlotSearch(SlotExamples):
    """The search for the ways that find one slot's examples."""

    monitor: Monitor

    def ways(self, readers: list[Reader], allowed: Allowed, worst: float = HOPELESS) -> list[Attempt]:
        """Ways that together find the targets, each made of `allowed` literals and cheaper than `worst`."""
        attempts: list[Attempt] = []
        remaining = list(self.targets)
        while remaining and len(attempts) < _MAX_WAYS:
            best = self._best(readers, remaining, allowed, bool(attempts), worst)
            if best is None or best.wrong > len(best.targets):
                break
            few_guesses = len(best.targets) < _FEW_GUESSES and all(one.label.guessed for one in best.targets)
            if few_guesses and not best.anchored:
                break
            attempts.append(best)
            done = set(best.targets)
            remaining = [target for target in remaining if target not in done]
        return attempts

    def _best(
        self, readers: list[Reader], remaining: list[Target], allowed: Allowed, further: bool, worst: float
    ) -> Attempt | None:
        """The cheapest way for some of the remaining targets. `further` if it would not be the slot's first."""
        labels = sum(not target.label.guessed for target in remaining)

        def shortfall(some: list[Target]) -> float:
            lost = labels - sum(not target.label.guessed for target in some)
            return cost_of_missing(len(remaining) - len(some), len(remaining)) + cost_of_missing(lost, labels)

        reached = ((reader, [target for target in remaining if target in reader.holders]) for reader in readers)
        queue = [(reader.cost(some) + shortfall(some), reader, some) for reader, some in reached if some]
        best = None
        for floor, reader, targets in sorted(queue, key=lambda item: item[0])[:_MAX_READERS]:
            for group in (targets, _commonest_form(reader, targets)):
                base = floor - shortfall(targets) + shortfall(group)
                bound = best.cost if best else worst
                if base >= bound or (group is not targets and len(group) == len(targets)):
                    break
                self.monitor.progress(0, f"Learning {self.slot[-1]}")
                attempt = self._attempt(reader, group, allowed, bound - base, further or len(group) < len(remaining))
                if attempt:
                    cost = attempt.cost + reader.cost(group) + shortfall(attempt.targets)
                    best = attempt._replace(cost=cost) if cost < bound else best
        return best

    def _attempt(
        self, reader: Reader, targets: list[Target], allowed: Allowed, bound: float, partial: bool
    ) -> Attempt | None:
        candidates, goal = self.candidates_for(reader.tag), self.goal(reader, targets, partial=partial)
        scopes = {target.scope for target in targets}
        support = len({target.scope for target in targets if not target.label.guessed})
        costs = Costs(self.slot[-1], len({scope.page for scope in scopes}), len(scopes), several=self.several)

        def usable(literal: Literal) -> bool:
            return allowed(literal) and (bool(goal.wrong) or not literal.singles_out)

        conjunction = search(candidates, goal, costs, usable, bound)
        # Implausible texts in unlabelled records count against a rule. Reading them is slow, so it is done last.
        if conjunction and not reader.cuts and (unlike := self.unlike(reader, conjunction.covered)):
            goal.unlabelled = [mask for mask in goal.unlabelled if not mask & unlike]
            goal.doubtful.append((unlike, RISK))
            conjunction = search(candidates, goal, costs, usable, bound)
        if conjunction is None:
            return None
        if reader.tag in (TEXT_NODE, INLINE):
            conjunction = conjunction.with_parent_tag(candidates, goal)
        cut, cost = self._cut(reader, candidates, conjunction.covered, targets) if reader.cuts else (None, 0.0)
        selector = Selector(reader.tag, conjunction.conditions(), conjunction.hints(candidates, goal))
        confidence = (support + 1) / (support + 2) * min(1, 1 - (conjunction.cost - POSITION) / (2 * MISTAKE))
        way = Way(selector, max(0.0, round(confidence, 2)), reader.source, cut, reader.resolves, self.placement)
        given, wrong = self._outcome(way, candidates, conjunction.covered, targets)
        if not support and (wrong or conjunction.covered & goal.unwanted):
            return None  # guesses alone are no reason to risk a wrong value
        if wrong and not conjunction.covered & goal.wrong:
            cost += SUSPECT + MISTAKE * wrong / len(targets)
        cost += conjunction.cost - goal.missed(conjunction.covered)  # the caller counts what is missed, from the values
        reached = {scope for scope in self.scopes if candidates.masks[scope] & conjunction.covered}
        return Attempt(cost, way, reader, conjunction, given, wrong, reached) if given else None

    def _cut(self, reader: Reader, candidates: Candidates, covered: int, targets: list[Target]) -> tuple[Cut, float]:
        by_node: dict[tuple[Scope, int, str], list[tuple[tuple[int, int], ...]]] = defaultdict(list)
        given = [target for target in targets if not target.label.guessed]
        # Guesses in other markup than the labels' are cut as the labels are.
        for target in given or [target for target in reader.holders if not target.label.guessed]:
            scope = target.scope
            holders = [one for one in reader.holders[target] if not given or covered & candidates.mask(scope, one.node)]
            node = holders[0].node
            texts = dict(reader.source.read(scope.page.outline.nodes[node]))
            text = texts.get(holders[0].occurrence.attribute, "")
            spans = (span_in(text, scope.page, holder) for holder in holders if holder.node == node)
            if found := tuple(filter(None, spans)):
                by_node[scope, node, text].append(found)
        labelled = {one.scope for one in self.targets if not one.label.guessed and self.placement not in APART}
        unlabelled = self.unlabelled_rows(candidates, labelled)
        rows = islice(candidates.rows_of(covered & unlabelled), _UNLABELLED_TEXTS)
        others = [text for row in rows for text in reader.texts(*row) if text]
        pages = {scope.page for scope, _, _ in by_node}
        samples = [
            CutExample(text, tuple(values), scope.page.values_below(node), not scope.is_complete(self.slot))
            for (scope, node, text), values in by_node.items()
        ]
        return learn_cut(samples, len(pages), others)

    def _outcome(
        self, way: Way, candidates: Candidates, covered: int, targets: list[Target]
    ) -> tuple[list[Target], int]:
        """The targets that the way really gives, and how many wrong values it gives where that is known."""
        texts: dict[Scope, set[str]] = defaultdict(set)
        for scope, node in islice(candidates.rows_of(covered), 5000):
            if scope.record is not None:
                values = way.values(scope.page.outline.nodes[node], scope.page.reading, "", 0)
                texts[scope].update(squeezed(value.found_at.quote) for value in values)
        right: dict[Scope, set[str]] = defaultdict(set)
        for target in self.targets:
            right[target.scope].update(() if target.label.guessed else _texts(target))
        given = [
            one
            for one in targets
            if (way.cut and one.label.guessed and not one.label.chosen.whole and candidates.masks[one.scope] & covered)
            or not texts[one.scope].isdisjoint(_texts(one))
        ]
        # Where the right value is found too, the hints choose between them.
        wrong = sum(
            len(found - right[scope]) if self.several or found.isdisjoint(right[scope]) else bool(found - right[scope])
            for scope, found in texts.items()
            if scope.is_complete(self.slot) or (right[scope] and found.isdisjoint(right[scope]))
        )
        return given, wrong


def _texts(target: Target) -> set[str]:
    """The target's value as its occurrences spell it."""
    return {one.text for one in (target.label.chosen, *target.label.occurrences[:50])}


def _commonest_form(reader: Reader, targets: list[Target]) -> list[Target]:
    """The largest group of targets with the same tags above them and the same classes."""
    forms = {target: [markup_of(target.scope, holder.node) for holder in reader.holders[target]] for target in targets}
    commonest = Counter(form for some in forms.values() for form in dict.fromkeys(some)).most_common(1)[0][0]
    return [target for target in targets if commonest in forms[target]]
