"""Learns the ways to one slot's values: a view, a selector and perhaps a cut, until every label is found."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from operator import or_
from typing import NamedTuple

from learner.dataset.occurrences import Place
from learner.dataset.record import SlotPath
from learner.dataset.text import squeezed
from learner.learners.protocol import Monitor
from learner.learners.roller.costs import TELLING_TAGS, Costs
from learner.learners.roller.cutting import Sample, learn_cut
from learner.learners.roller.description import Literal
from learner.learners.roller.search import Found, Goal, search
from learner.learners.roller.table import Table, bits
from learner.learners.roller.views import Target, View, span_in
from learner.learners.roller.zones import Zone
from learner.rules.slots.assembly import Placement
from learner.rules.slots.cut import Cut
from learner.rules.slots.selector import INLINE, TEXT_NODE, Selector
from learner.rules.slots.slot_rule import Way

_MAX_WAYS = 5
_MAX_VIEWS = 8
_WORST = 30.0
_LISTED = frozenset({"a", "li", "dd"})
"""Tags of which one value in the examples is often several elsewhere."""


class Attempt(NamedTuple):
    cost: float
    way: Way
    view: View
    found: Found
    targets: list[Target]
    """Those whose values it gives."""
    wrong: int
    reached: set[Zone]
    """The unlabelled records in which it finds something."""

    @property
    def anchored(self) -> bool:
        """Whether it goes by what the slot means, so that it finds nothing where the slot is absent."""
        if any(option.literal.feature == "position" and option.literal.up for option in self.found.chosen):
            return False
        telling = self.view.tag in TELLING_TAGS or self.view.source.kind == "json"
        return telling or any(option.anchors for option in self.found.chosen)


@dataclass
class SlotTask:
    slot: SlotPath
    zones: Sequence[Zone]
    targets: Sequence[Target]
    placement: Placement
    table: Callable[[str], Table]
    usual: bool
    several: bool
    monitor: Monitor

    def ways(self, views: list[View], allowed: Callable[[Literal], bool], worst: float = _WORST) -> list[Attempt]:
        attempts: list[Attempt] = []
        remaining = list(self.targets)
        while remaining and len(attempts) < _MAX_WAYS:
            best = self._best(views, remaining, allowed, bool(attempts), worst)
            if best is None or best.wrong > len(best.targets):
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
        def shortfall(count: int) -> float:
            return 1.5 + 5 * (1 - count / len(remaining)) if count < len(remaining) else 0

        reached = ((view, [target for target in remaining if target in view.reaches]) for view in views)
        queue = [(view.cost(some) + shortfall(len(some)), view, some) for view, some in reached if some]
        best = None
        for floor, view, targets in sorted(queue, key=lambda item: item[0])[:_MAX_VIEWS]:
            for group in (targets, _commonest_form(view, targets)):
                base = floor - shortfall(len(targets)) + shortfall(len(group))
                bound = best.cost if best else worst
                if base >= bound or (group is not targets and len(group) == len(targets)):
                    break
                self.monitor.progress(0, f"Learning {self.slot[-1]}")
                attempt = self._attempt(view, group, allowed, bound - base, further or len(group) < len(remaining))
                if attempt:
                    cost = attempt.cost + view.cost(group) + shortfall(len(attempt.targets))
                    best = attempt._replace(cost=cost) if cost < bound else best
        return best

    def _attempt(
        self, view: View, targets: list[Target], allowed: Callable[[Literal], bool], bound: float, partial: bool
    ) -> Attempt | None:
        table = self.table(view.tag)
        goal = self._goal(view, table, targets, partial)
        witnesses = len({target.zone for target in targets})
        costs = Costs(self.slot[-1], len({target.zone.sheet for target in targets}), witnesses, several=self.several)
        found = search(table, goal, costs, allowed, bound)
        if found is None:
            return None
        found = found.with_parent_tag(table, goal) if view.tag in (TEXT_NODE, INLINE) else found
        cut, cost = self._cut(view, table, found.covered, targets) if view.cuts else (None, 0.0)
        way = Way(
            Selector(view.tag, found.conditions(), found.hints(table, goal)),
            round((witnesses + 1) / (witnesses + 2) * min(1, 1.1 - found.cost / 10), 2),
            view.source,
            cut,
            view.resolves(targets),
            self.placement,
        )
        given, wrong = self._outcome(way, table, found.covered, targets)
        cost += found.cost + (6 * wrong / len(targets) + 3 if wrong and not found.covered & goal.wrong else 0)
        reached = {zone for zone in self.zones if zone.record is None and table.masks[zone] & found.covered}
        return Attempt(cost, way, view, found, given, wrong, reached) if given else None

    def _goal(self, view: View, table: Table, targets: list[Target], partial: bool) -> Goal:
        def rows(target: Target) -> int:
            return reduce(or_, (table.mask(target.zone, reach.node) for reach in view.reaches.get(target, ())), 0)

        goal = Goal([rows(target) for target in targets])
        others = _readable(table, view) & ~reduce(or_, map(rows, self.targets))
        labelled = {target.zone for target in self.targets}
        filled = unfilled = foreign = 0
        for zone in self.zones:
            mask = table.masks[zone] & others
            if zone.is_complete(self.slot):
                goal.wrong |= mask
            elif zone in labelled:
                foreign |= mask & _labelled_otherwise(table, zone, view, self.slot[-1])
                filled |= mask
            elif zone.record is not None:
                unfilled |= mask
            else:
                goal.wanted.append(mask)
            for node, attribute in zone.sheet.rejected(self.slot):
                if bool(attribute) == (view.source.kind in ("attribute", "image", "json")):
                    goal.wrong |= _holding(table, zone, node) & others
        # A record that is labelled in part may have more values like those given, or one for a slot that has none.
        goal.doubtful = [(filled & ~_kin(table, goal.right), 3.0), (unfilled, 0.8), (foreign, 4.0)]
        goal.cost_of_none = 0 if partial else 3.0 if self.usual else 1.0
        goal.cost_of_several = 0 if self.several or view.tag in _LISTED else 1.0
        return goal

    def _cut(self, view: View, table: Table, covered: int, targets: list[Target]) -> tuple[Cut, float]:
        by_node: dict[tuple[Zone, int, str], list[tuple[tuple[int, int], ...]]] = defaultdict(list)
        for target in targets:
            zone = target.zone
            reaches = [reach for reach in view.reaches[target] if covered & table.mask(zone, reach.node)]
            node = reaches[0].node
            texts = dict(view.source.read(zone.sheet.outline.nodes[node]))
            text = texts.get(reaches[0].place.attribute, "")
            spans = (span_in(text, zone.sheet, reach) for reach in reaches if reach.node == node)
            if found := tuple(filter(None, spans)):
                by_node[zone, node, text].append(found)
        unlabelled = reduce(or_, (table.masks[zone] for zone in self.zones if zone.record is None), 0)
        rows = (table.rows[bit] for bit in islice(bits(covered & unlabelled), 30))
        others = [text for zone, node in rows for _, text in view.source.read(zone.sheet.outline.nodes[node]) if text]
        sheets = {target.zone.sheet for target in targets}
        samples = [
            Sample(text, tuple(values), zone.sheet.values_below(node)) for (zone, node, text), values in by_node.items()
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
            right[target.zone].update(place.text for place in _some_places(target))
        given = [one for one in targets if any(place.text in texts[one.zone] for place in _some_places(one))]
        # Where the right value is found too, the hints choose between them.
        wrong = sum(
            len(found - right[zone]) if self.several or found.isdisjoint(right[zone]) else bool(found - right[zone])
            for zone, found in texts.items()
            if zone.is_complete(self.slot) or (right[zone] and found.isdisjoint(right[zone]))
        )
        return given, wrong


def _some_places(target: Target) -> list[Place]:
    return [target.label.chosen, *target.label.places[:50]]


def _readable(table: Table, view: View) -> int:
    """The rows that give any text. To cover the others does no harm."""
    if view.source.kind == "text":
        return table.with_text
    if view.source.kind in ("line", "run"):
        return table.everything
    rows = enumerate(table.rows)
    return sum(
        1 << bit
        for bit, (zone, node) in rows
        if any(text for _, text in view.source.read(zone.sheet.outline.nodes[node]))
    )


def _holding(table: Table, zone: Zone, node: int) -> int:
    mask = 0
    while node >= 0 and not mask:
        mask, node = table.mask(zone, node), zone.sheet.outline.parents[node]
    return mask


def _labelled_otherwise(table: Table, zone: Zone, view: View, slot: str) -> int:
    """The rows whose whole text is labelled as another slot."""
    labels = zone.record.walk() if zone.record and view.source.kind == "text" and not view.cuts else ()
    places = (label.chosen for path, label in labels if path != (slot,))
    return reduce(or_, (_holding(table, zone, one.first) for one in places if one.whole and not one.attribute), 0)


def _form(zone: Zone, node: int) -> tuple[int, frozenset[str]]:
    return zone.sheet.outline.paths[node], frozenset(zone.sheet.keys("class", node))


def _kin(table: Table, right: int) -> int:
    """Nodes like a labelled one that stand with it: among the slot's other labels, or as links or list items."""
    by_zone: dict[Zone, list[int]] = defaultdict(list)
    for zone, node in map(table.rows.__getitem__, islice(bits(right), 50)):
        by_zone[zone].append(node)
    kin = 0
    for zone, nodes in by_zone.items():
        outline, node = zone.sheet.outline, nodes[0]
        near, parent = outline.meeting(node, nodes[-1]), outline.parents[node]
        if {outline.tags[node], outline.tags[parent]} & _LISTED:
            near = min(near, outline.parents[parent] if outline.tags[parent] == "li" else parent)
        for other in range(near, outline.ends[near]) if not zone.is_complete(()) else ():
            if outline.paths[other] == outline.paths[node] and _kind(zone, other) == _kind(zone, node):
                kin |= table.mask(zone, other)
    return kin


def _kind(zone: Zone, node: int) -> object:
    """Its form and, in a table, its column."""
    outline = zone.sheet.outline
    return _form(zone, node), [outline.ranks[one] for one in (node, outline.parents[node]) if outline.tags[one] == "td"]


def _commonest_form(view: View, targets: list[Target]) -> list[Target]:
    """The largest group of targets with the same tags above them and the same classes."""
    forms = {target: [_form(target.zone, reach.node) for reach in view.reaches[target]] for target in targets}
    commonest = Counter(form for some in forms.values() for form in dict.fromkeys(some)).most_common(1)[0][0]
    return [target for target in targets if commonest in forms[target]]
