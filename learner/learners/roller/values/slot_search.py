"""Learns the ways to one slot's values: a reader, a selector and perhaps a cut, until every label is found."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from learner.dataset.occurrences import Occurrence
from learner.dataset.page.text import squeezed
from learner.learners.roller.conditions.beam_search import Conjunction, cost_of_missing, search
from learner.learners.roller.conditions.candidates import Candidates, bits
from learner.learners.roller.conditions.costs import TELLING_TAGS, Costs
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
"""Fewer guesses than this may be wrong, and get a way of their own only if it goes by what the slot means."""


class Attempt(NamedTuple):
    cost: float
    way: Way
    reader: Reader
    found: Conjunction
    targets: list[Target]
    """Those whose values it gives."""
    wrong: int
    reached: set[Scope]
    """The records in which it finds something."""

    @property
    def anchored(self) -> bool:
        """Whether it goes by what the slot means, so that it finds nothing where the slot is absent."""
        if any(option.literal.feature == "position" and option.literal.up for option in self.found.chosen):
            return False
        telling = self.reader.tag in TELLING_TAGS or self.reader.source.kind == "json"
        return telling or any(option.anchors for option in self.found.chosen)


@dataclass
class SlotSearch(SlotExamples):
    monitor: Monitor

    def ways(self, readers: list[Reader], allowed: Callable[[Literal], bool], worst: float = HOPELESS) -> list[Attempt]:
        attempts: list[Attempt] = []
        remaining = list(self.targets)
        while remaining and len(attempts) < _MAX_WAYS:
            best = self._best(readers, remaining, allowed, bool(attempts), worst)
            if best is None or best.wrong > len(best.targets):
                break
            if (
                all(one.label.guessed for one in best.targets)
                and len(best.targets) < _FEW_GUESSES
                and not best.anchored
            ):
                break
            attempts.append(best)
            done = set(best.targets)
            remaining = [target for target in remaining if target not in done]
        return attempts

    def _best(
        self,
        readers: list[Reader],
        remaining: list[Target],
        allowed: Callable[[Literal], bool],
        further: bool,
        worst: float,
    ) -> Attempt | None:
        labels = sum(not target.label.guessed for target in remaining)

        def shortfall(some: list[Target]) -> float:
            lost = labels - sum(not target.label.guessed for target in some)
            return cost_of_missing(len(remaining) - len(some), len(remaining)) + (
                RISK + MISTAKE * lost / labels if lost else 0
            )

        reached = ((reader, [target for target in remaining if target in reader.reaches]) for reader in readers)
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
        self, reader: Reader, targets: list[Target], allowed: Callable[[Literal], bool], bound: float, partial: bool
    ) -> Attempt | None:
        table, goal = self.table(reader.tag), self.goal(reader, targets, partial=partial)
        scopes = {target.scope for target in targets}
        witnesses = len({target.scope for target in targets if not target.label.guessed})
        costs = Costs(self.slot[-1], len({scope.page for scope in scopes}), len(scopes), several=self.several)

        def usable(literal: Literal) -> bool:
            return allowed(literal) and (bool(goal.wrong) or not literal.singles_out)

        found = search(table, goal, costs, usable, bound)
        # To find just anything in the unlabelled records is no merit. Texts are read only for the rule that wins.
        if found and not reader.cuts and (unlike := self.unlike(reader, found.covered)):
            goal.wanted = [mask for mask in goal.wanted if not mask & unlike]
            goal.doubtful.append((unlike, RISK))
            found = search(table, goal, costs, usable, bound)
        if found is None:
            return None
        found = found.with_parent_tag(table, goal) if reader.tag in (TEXT_NODE, INLINE) else found
        cut, cost = self._cut(reader, table, found.covered, targets) if reader.cuts else (None, 0.0)
        way = Way(
            Selector(reader.tag, found.conditions(), found.hints(table, goal)),
            round((witnesses + 1) / (witnesses + 2) * min(1, 1 - (found.cost - POSITION) / (2 * MISTAKE)), 2),
            reader.source,
            cut,
            reader.resolves,
            self.placement,
        )
        given, wrong = self._outcome(way, table, found.covered, targets)
        if not witnesses and (wrong or found.covered & goal.unwanted):
            return None  # guesses alone are no reason to risk a wrong value
        if wrong and not found.covered & goal.wrong:
            cost += SUSPECT + MISTAKE * wrong / len(targets)
        cost += found.cost - goal.missed(found.covered)  # the caller counts what is missed, from the values
        reached = {scope for scope in self.scopes if table.masks[scope] & found.covered}
        return Attempt(cost, way, reader, found, given, wrong, reached) if given else None

    def _cut(self, reader: Reader, table: Candidates, covered: int, targets: list[Target]) -> tuple[Cut, float]:
        by_node: dict[tuple[Scope, int, str], list[tuple[tuple[int, int], ...]]] = defaultdict(list)
        given = [target for target in targets if not target.label.guessed]
        # Guesses in other markup than the labels' are cut as the labels are.
        for target in given or [target for target in reader.reaches if not target.label.guessed]:
            scope = target.scope
            reaches = [
                reach for reach in reader.reaches[target] if not given or covered & table.mask(scope, reach.node)
            ]
            node = reaches[0].node
            texts = dict(reader.source.read(scope.page.outline.nodes[node]))
            text = texts.get(reaches[0].place.attribute, "")
            spans = (span_in(text, scope.page, reach) for reach in reaches if reach.node == node)
            if found := tuple(filter(None, spans)):
                by_node[scope, node, text].append(found)
        said = {one.scope for one in self.targets if not one.label.guessed and self.placement not in APART}
        unlabelled = sum(table.masks[one] for one in self.scopes if one not in said and not one.is_complete(self.slot))
        rows = (table.rows[bit] for bit in islice(bits(covered & unlabelled), _UNLABELLED_TEXTS))
        others = [
            text for scope, node in rows for _, text in reader.source.read(scope.page.outline.nodes[node]) if text
        ]
        pages = {scope.page for scope, _, _ in by_node}
        samples = [
            CutExample(text, tuple(values), scope.page.values_below(node), not scope.is_complete(self.slot))
            for (scope, node, text), values in by_node.items()
        ]
        return learn_cut(samples, len(pages), others)

    def _outcome(self, way: Way, table: Candidates, covered: int, targets: list[Target]) -> tuple[list[Target], int]:
        """The targets that the way really gives, and how many wrong values it gives where that is known."""
        texts: dict[Scope, set[str]] = defaultdict(set)
        for scope, node in map(table.rows.__getitem__, islice(bits(covered), 5000)):
            if scope.record is not None:
                values = way.values(scope.page.outline.nodes[node], scope.page.reading, "", 0)
                texts[scope].update(squeezed(value.found_at.quote) for value in values)
        right: dict[Scope, set[str]] = defaultdict(set)
        for target in self.targets:
            right[target.scope].update(place.text for place in _some_places(target) if not target.label.guessed)
        given = [
            one
            for one in targets
            if (way.cut and one.label.guessed and not one.label.chosen.whole and table.masks[one.scope] & covered)
            or any(place.text in texts[one.scope] for place in _some_places(one))
        ]
        # Where the right value is found too, the hints choose between them.
        wrong = sum(
            len(found - right[scope]) if self.several or found.isdisjoint(right[scope]) else bool(found - right[scope])
            for scope, found in texts.items()
            if scope.is_complete(self.slot) or (right[scope] and found.isdisjoint(right[scope]))
        )
        return given, wrong


def _some_places(target: Target) -> list[Occurrence]:
    return [target.label.chosen, *target.label.places[:50]]


def _commonest_form(reader: Reader, targets: list[Target]) -> list[Target]:
    """The largest group of targets with the same tags above them and the same classes."""
    forms = {target: [markup_of(target.scope, reach.node) for reach in reader.reaches[target]] for target in targets}
    commonest = Counter(form for some in forms.values() for form in dict.fromkeys(some)).most_common(1)[0][0]
    return [target for target in targets if commonest in forms[target]]
