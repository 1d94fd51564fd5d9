"""Learns the rule that finds a list's record nodes."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from learner.dataset.outline import Outline
from learner.dataset.pinning import PinnedRecord
from learner.dataset.record import SlotPath
from learner.dataset.text import TEXT
from learner.learners.roller.costs import Costs
from learner.learners.roller.description import Literal
from learner.learners.roller.record_nodes import MOST, Apart, Likeness, own_nodes
from learner.learners.roller.search import Goal, search
from learner.learners.roller.slots import placement_of, survives_rebuild
from learner.learners.roller.table import Table, bits
from learner.learners.roller.zones import PAGE, Sheet, Zone
from learner.rules.slots.level import Boundary
from learner.rules.slots.selector import TEXT_NODE, Selector

_WORST = 40.0
_MAX_FORMS = 4


class BoundaryLearner:
    def __init__(self, parents: Sequence[Zone], nodes: dict[PinnedRecord, int], apart: Apart, path: SlotPath) -> None:
        self._parents, self._nodes, self._apart, self._path = parents, nodes, apart, path
        self._records = [(zone, nodes[record]) for zone in parents for record in zone.children if record in nodes]
        self._placement = placement_of(self._records)
        labelled = [{slot for slot, _ in record.walk() if slot[0] not in apart} for record in nodes]
        self._slots = [
            (*path, *slot) for slot in set.union(*labelled) if 2 * sum(slot in one for one in labelled) >= len(nodes)
        ]
        self._hidden_too = any(zone.sheet.outline.veils[node] >= 0 for zone, node in self._records)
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
                selectors = self._selectors(table, goal, named=True)
                first += selectors
                if any(selector.on_names for selector in selectors):
                    selectors = self._selectors(table, goal, named=False)
                spare += selectors
        return Boundary(tuple(first), tuple(spare) if spare != first else (), self._placement, self._hidden_too)

    def _selectors(self, table: Table, goal: Goal, *, named: bool) -> list[Selector]:
        """One conjunction for all the records if that is right, and else one for each form that they take."""

        def allowed(literal: Literal) -> bool:
            counts = literal.feature == "position" and not literal.up and bool(goal.likely)
            return literal.feature != "record" and not counts and (named or survives_rebuild(literal))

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
        unlike = skipped = refused = 0
        for zone in self._parents:
            sheet, outline = zone.sheet, zone.sheet.outline
            mine = [record for record in zone.children if record in self._nodes]
            complete = zone.is_complete(self._path)
            taken = [] if complete else [self._extent(zone, record) for record in mine]
            starts, within = sorted(extent.start for extent in taken), set[int]().union(*taken)
            rejected = [] if complete else [sorted(one for one, _ in sheet.rejected(slot)) for slot in self._slots]
            # People start anywhere, so a record that they passed over is suspect only if it looks different.
            last = max(starts, default=0)
            usual = set[str]().union(*(_markup(sheet, self._nodes[record]) for record in mine if taken))
            for bit in bits(table.masks[zone] & ~labelled):
                node = table.rows[bit][1]
                if outline.veils[node] >= 0 and not self._hidden_too:
                    continue
                if complete or node in within or _holds_any(outline, node, starts):
                    goal.wrong |= 1 << bit
                elif self._is_refused(outline, node, rejected):
                    refused |= 1 << bit
                elif (likeness := self._alike(sheet, node)) < MOST:
                    unlike |= (not likeness) << bit
                elif node < last and not _markup(sheet, node) <= usual:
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

    def _is_refused(self, outline: Outline, node: int, rejected: list[list[int]]) -> bool:
        """To refuse one value says that it is wrong. To refuse most of a record's says that the record is."""
        return 2 * sum(_holds_any(outline, node, nodes) for nodes in rejected) > len(self._slots)


def _holds_any(outline: Outline, holder: int, nodes: list[int]) -> bool:
    """`nodes` are sorted."""
    return bisect_left(nodes, holder) < bisect_left(nodes, outline.ends[holder])


def _markup(sheet: Sheet, node: int) -> set[str]:
    nodes = range(node, sheet.outline.ends[node])
    return {name for one in nodes for name in (sheet.outline.tags[one], *sheet.keys("class", one))}
