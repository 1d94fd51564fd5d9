"""Learns the rule that finds a list's record nodes."""

from collections import Counter
from collections.abc import Callable, Sequence

from learner.dataset.pinning import PinnedRecord
from learner.dataset.record import SlotPath
from learner.dataset.text import TEXT
from learner.learners.roller.costs import Costs
from learner.learners.roller.description import Literal
from learner.learners.roller.record_nodes import MOST, Apart, Likeness, own_nodes
from learner.learners.roller.search import Goal, search
from learner.learners.roller.slots import placement_of, survives_rebuild
from learner.learners.roller.table import Table, bits
from learner.learners.roller.zones import PAGE, Zone
from learner.rules.slots.level import Boundary
from learner.rules.slots.selector import TEXT_NODE, Selector

_WORST = 40.0
_MAX_FORMS = 4


class BoundaryLearner:
    def __init__(self, parents: Sequence[Zone], nodes: dict[PinnedRecord, int], apart: Apart, path: SlotPath) -> None:
        self._parents, self._nodes, self._apart, self._path = parents, nodes, apart, path
        self._records = [(zone, nodes[record]) for zone in parents for record in zone.children if record in nodes]
        self._placement = placement_of(self._records)
        self._pages = len({zone.sheet for zone, _ in self._records})
        self._alike = Likeness(parents, nodes, apart)

    def learn(self) -> Boundary:
        first: list[Selector] = []
        spare: list[Selector] = []
        tags = Counter(zone.sheet.outline.tags[node] for zone, node in self._records)
        for tag, _ in tags.most_common(_MAX_FORMS):
            table = Table(self._parents, self._placement, TEXT_NODE if tag == TEXT else tag, of_records=True)
            goal = self._goal(table)
            if goal.labels:
                selectors = self._selectors(table, goal, lambda literal: literal.feature != "record")
                first += selectors
                if any(selector.on_names for selector in selectors):
                    selectors = self._selectors(
                        table, goal, lambda one: one.feature != "record" and survives_rebuild(one)
                    )
                spare += selectors
        hidden = any(zone.sheet.outline.veils[node] >= 0 for zone, node in self._records)
        return Boundary(tuple(first), tuple(spare) if spare != first else (), self._placement, hidden)

    def _selectors(self, table: Table, goal: Goal, allowed: Callable[[Literal], bool]) -> list[Selector]:
        """One conjunction for all the records if that is right, and else one for each form that they take."""
        costs = Costs(self._path[-1] if self._path else "", self._pages, len(goal.labels), of_records=True)
        whole = search(table, goal, costs, allowed, _WORST)
        found = [whole] if whole else []
        forms: dict[tuple[int, tuple[str, ...]], list[int]] = {}
        for mask in goal.labels:
            zone, node = table.rows[mask.bit_length() - 1]
            form = zone.sheet.outline.paths[node], tuple(zone.sheet.keys("class", node))[:1]
            forms.setdefault(form, []).append(mask)
        if (whole is None or whole.covered & goal.wrong) and 1 < len(forms) <= _MAX_FORMS:
            parts = [search(table, Goal(labels, goal.wrong), costs, allowed, _WORST) for labels in forms.values()]
            if all(part and not part.covered & goal.wrong for part in parts):
                found = [part for part in parts if part]
        return [Selector(table.tag, one.conditions()) for one in found]

    def _goal(self, table: Table) -> Goal:
        goal = Goal([mask for zone, node in self._records if (mask := table.mask(zone, node))])
        labelled = sum(set(goal.labels))
        hidden_too = any(zone.sheet.outline.veils[node] >= 0 for zone, node in self._records)
        unlike = skipped = refused = 0
        for zone in self._parents:
            sheet, outline = zone.sheet, zone.sheet.outline
            mine = [record for record in zone.children if record in self._nodes]
            complete = zone.is_complete(self._path)
            taken = [] if complete else [self._extent(zone, record) for record in mine]
            rejected = [] if complete else self._rejected(zone)
            for bit in bits(table.masks[zone] & ~labelled):
                node = table.rows[bit][1]
                if outline.veils[node] >= 0 and not hidden_too:
                    continue
                if complete or any(node in extent or outline.holds(node, extent.start) for extent in taken):
                    goal.wrong |= 1 << bit
                elif (likeness := self._alike(sheet, node)) < MOST:
                    unlike |= (not likeness) << bit
                elif any(outline.holds(node, one) for one in rejected):
                    refused |= 1 << bit
                elif taken and node < max(extent.start for extent in taken):
                    skipped |= 1 << bit
                else:
                    goal.likely |= 1 << bit
            if zone.node == PAGE and not table.masks[zone] & (goal.likely | labelled):
                unlike &= ~table.masks[zone]  # its records stand elsewhere, and may be any of these
        goal.doubtful = [(unlike, 2.5), (skipped, 2.0), (refused, 5.0)]
        return goal

    def _extent(self, zone: Zone, record: PinnedRecord) -> range:
        node = self._nodes[record]
        values = [value for some in own_nodes(record, self._apart).values() for value in some]
        return range(min(node, *values), max(zone.sheet.outline.ends[node], *values))

    def _rejected(self, zone: Zone) -> list[int]:
        """Refused values that stand just where the labelled ones do, so that it is their record that is wrong."""
        homes = {
            ((*self._path, *slot), parent.sheet.outline.paths[label.chosen.first])
            for parent in self._parents
            for record in parent.children
            for slot, label in record.walk()
        }
        paths = zone.sheet.outline.paths
        nodes = [node for slot, path in homes for node, _ in zone.sheet.rejected(slot) if paths[node] == path]
        return nodes + [node for node, _ in zone.sheet.rejected(self._path)]
