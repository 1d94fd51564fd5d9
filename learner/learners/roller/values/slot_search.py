"""Learns the ways to one slot's values: a view, a selector and perhaps a cut, until every label is found."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from learner.dataset.occurrences import Place
from learner.dataset.page.text import squeezed
from learner.learners.roller.conditions.beam_search import Found, cost_of_missing, search
from learner.learners.roller.conditions.candidates import Table, bits
from learner.learners.roller.conditions.costs import TELLING_TAGS, Costs
from learner.learners.roller.conditions.literals import Literal
from learner.learners.roller.scopes import Zone
from learner.learners.roller.tiers import HOPELESS, MISTAKE, POSITION, RISK, SUSPECT
from learner.learners.roller.values.cutting import Sample, learn_cut
from learner.learners.roller.values.goals import SlotExamples, markup_of
from learner.learners.roller.values.readings import Target, View, span_in
from learner.progress import Monitor
from learner.rules.slots.assembly import APART
from learner.rules.slots.cut import Cut
from learner.rules.slots.selector import INLINE, TEXT_NODE, Selector
from learner.rules.slots.slot_rule import Way

_MAX_WAYS = 5
_MAX_VIEWS = 8
_UNLABELLED_TEXTS = 60
_FEW_GUESSES = 3
"""Fewer guesses than this may be wrong, and get a way of their own only if it goes by what the slot means."""


class Attempt(NamedTuple):
    cost: float
    way: Way
    view: View
    found: Found
    targets: list[Target]
    """Those whose values it gives."""
    wrong: int
    reached: set[Zone]
    """The records in which it finds something."""

    @property
    def anchored(self) -> bool:
        """Whether it goes by what the slot means, so that it finds nothing where the slot is absent."""
        if any(option.literal.feature == "position" and option.literal.up for option in self.found.chosen):
            return False
        telling = self.view.tag in TELLING_TAGS or self.view.source.kind == "json"
        return telling or any(option.anchors for option in self.found.chosen)


@dataclass
class SlotTask(SlotExamples):
    monitor: Monitor

    def ways(self, views: list[View], allowed: Callable[[Literal], bool], worst: float = HOPELESS) -> list[Attempt]:
        attempts: list[Attempt] = []
        remaining = list(self.targets)
        while remaining and len(attempts) < _MAX_WAYS:
            best = self._best(views, remaining, allowed, bool(attempts), worst)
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
        views: list[View],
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

        reached = ((view, [target for target in remaining if target in view.reaches]) for view in views)
        queue = [(view.cost(some) + shortfall(some), view, some) for view, some in reached if some]
        best = None
        for floor, view, targets in sorted(queue, key=lambda item: item[0])[:_MAX_VIEWS]:
            for group in (targets, _commonest_form(view, targets)):
                base = floor - shortfall(targets) + shortfall(group)
                bound = best.cost if best else worst
                if base >= bound or (group is not targets and len(group) == len(targets)):
                    break
                self.monitor.progress(0, f"Learning {self.slot[-1]}")
                attempt = self._attempt(view, group, allowed, bound - base, further or len(group) < len(remaining))
                if attempt:
                    cost = attempt.cost + view.cost(group) + shortfall(attempt.targets)
                    best = attempt._replace(cost=cost) if cost < bound else best
        return best

    def _attempt(
        self, view: View, targets: list[Target], allowed: Callable[[Literal], bool], bound: float, partial: bool
    ) -> Attempt | None:
        table, goal = self.table(view.tag), self.goal(view, targets, partial=partial)
        zones = {target.zone for target in targets}
        witnesses = len({target.zone for target in targets if not target.label.guessed})
        costs = Costs(self.slot[-1], len({zone.sheet for zone in zones}), len(zones), several=self.several)

        def usable(literal: Literal) -> bool:
            return allowed(literal) and (bool(goal.wrong) or not literal.singles_out)

        found = search(table, goal, costs, usable, bound)
        # To find just anything in the unlabelled records is no merit. Texts are read only for the rule that wins.
        if found and not view.cuts and (unlike := self.unlike(view, found.covered)):
            goal.wanted = [mask for mask in goal.wanted if not mask & unlike]
            goal.doubtful.append((unlike, RISK))
            found = search(table, goal, costs, usable, bound)
        if found is None:
            return None
        found = found.with_parent_tag(table, goal) if view.tag in (TEXT_NODE, INLINE) else found
        cut, cost = self._cut(view, table, found.covered, targets) if view.cuts else (None, 0.0)
        way = Way(
            Selector(view.tag, found.conditions(), found.hints(table, goal)),
            round((witnesses + 1) / (witnesses + 2) * min(1, 1 - (found.cost - POSITION) / (2 * MISTAKE)), 2),
            view.source,
            cut,
            view.resolves,
            self.placement,
        )
        given, wrong = self._outcome(way, table, found.covered, targets)
        if not witnesses and (wrong or found.covered & goal.unwanted):
            return None  # guesses alone are no reason to risk a wrong value
        if wrong and not found.covered & goal.wrong:
            cost += SUSPECT + MISTAKE * wrong / len(targets)
        cost += found.cost - goal.missed(found.covered)  # the caller counts what is missed, from the values
        reached = {zone for zone in self.zones if table.masks[zone] & found.covered}
        return Attempt(cost, way, view, found, given, wrong, reached) if given else None

    def _cut(self, view: View, table: Table, covered: int, targets: list[Target]) -> tuple[Cut, float]:
        by_node: dict[tuple[Zone, int, str], list[tuple[tuple[int, int], ...]]] = defaultdict(list)
        given = [target for target in targets if not target.label.guessed]
        # Guesses in other markup than the labels' are cut as the labels are.
        for target in given or [target for target in view.reaches if not target.label.guessed]:
            zone = target.zone
            reaches = [reach for reach in view.reaches[target] if not given or covered & table.mask(zone, reach.node)]
            node = reaches[0].node
            texts = dict(view.source.read(zone.sheet.outline.nodes[node]))
            text = texts.get(reaches[0].place.attribute, "")
            spans = (span_in(text, zone.sheet, reach) for reach in reaches if reach.node == node)
            if found := tuple(filter(None, spans)):
                by_node[zone, node, text].append(found)
        said = {one.zone for one in self.targets if not one.label.guessed and self.placement not in APART}
        unlabelled = sum(table.masks[one] for one in self.zones if one not in said and not one.is_complete(self.slot))
        rows = (table.rows[bit] for bit in islice(bits(covered & unlabelled), _UNLABELLED_TEXTS))
        others = [text for zone, node in rows for _, text in view.source.read(zone.sheet.outline.nodes[node]) if text]
        sheets = {zone.sheet for zone, _, _ in by_node}
        samples = [
            Sample(text, tuple(values), zone.sheet.values_below(node), not zone.is_complete(self.slot))
            for (zone, node, text), values in by_node.items()
        ]
        return learn_cut(samples, len(sheets), others)

    def _outcome(self, way: Way, table: Table, covered: int, targets: list[Target]) -> tuple[list[Target], int]:
        """The targets that the way really gives, and how many wrong values it gives where that is known."""
        texts: dict[Zone, set[str]] = defaultdict(set)
        for zone, node in map(table.rows.__getitem__, islice(bits(covered), 5000)):
            if zone.record is not None:
                values = way.values(zone.sheet.outline.nodes[node], zone.sheet.reading, "", 0)
                texts[zone].update(squeezed(value.source[3]) for value in values)
        right: dict[Zone, set[str]] = defaultdict(set)
        for target in self.targets:
            right[target.zone].update(place.text for place in _some_places(target) if not target.label.guessed)
        given = [
            one
            for one in targets
            if (way.cut and one.label.guessed and not one.label.chosen.whole and table.masks[one.zone] & covered)
            or any(place.text in texts[one.zone] for place in _some_places(one))
        ]
        # Where the right value is found too, the hints choose between them.
        wrong = sum(
            len(found - right[zone]) if self.several or found.isdisjoint(right[zone]) else bool(found - right[zone])
            for zone, found in texts.items()
            if zone.is_complete(self.slot) or (right[zone] and found.isdisjoint(right[zone]))
        )
        return given, wrong


def _some_places(target: Target) -> list[Place]:
    return [target.label.chosen, *target.label.places[:50]]


def _commonest_form(view: View, targets: list[Target]) -> list[Target]:
    """The largest group of targets with the same tags above them and the same classes."""
    forms = {target: [markup_of(target.zone, reach.node) for reach in view.reaches[target]] for target in targets}
    commonest = Counter(form for some in forms.values() for form in dict.fromkeys(some)).most_common(1)[0][0]
    return [target for target in targets if commonest in forms[target]]
