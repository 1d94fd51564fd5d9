"""Learns one slot's rule within the records of a level."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal as OneOf

from msgspec.structs import replace

from learner.dataset.ontology import Slot
from learner.dataset.pinning import Label, within
from learner.dataset.record import SlotPath
from learner.features.catalogue import FEATURES
from learner.features.condition import Condition
from learner.learners.protocol import Monitor
from learner.learners.roller.description import Literal
from learner.learners.roller.record_nodes import Apart
from learner.learners.roller.table import Table
from learner.learners.roller.views import Target, views_of
from learner.learners.roller.ways import Attempt, SlotTask
from learner.learners.roller.zones import PAGE, Zone
from learner.rules.slots.assembly import APART, Placement
from learner.rules.slots.selector import Selector
from learner.rules.slots.slot_rule import SlotRule, Way
from learner.rules.slots.source import Source

_SPARE_TRUST = 0.8
_WORST_SPARE = 3.0
_WORST_AFTER_REBUILD = 12.0
"""The most that a spare may cost: one that overrules the first way, and one that has to stand in for it."""


def survives_rebuild(literal: Literal) -> bool:
    return FEATURES[literal.feature].evidence != "name" and literal[:2] != ("tag", "body")


class SlotLearner:
    """The slots of a level share their tables, and with them every feature that has been worked out."""

    def __init__(self, zones: Sequence[Zone], apart: Apart) -> None:
        self._zones, self._apart = zones, apart
        self._pages = {zone.sheet: Zone.of_page(zone.sheet, zone.record) for zone in reversed(zones)}
        for zone in zones:
            self._pages[zone.sheet].record = self._pages[zone.sheet].record or zone.record
        self._tables: dict[tuple[Placement, str], Table] = {}

    def learn(self, slot: Slot, path: SlotPath, monitor: Monitor) -> SlotRule | None:
        labels = {zone: zone.record.labels.get(slot.name, []) for zone in self._zones if zone.record}
        if not any(labels.values()):
            return None
        usual = all(
            some for zone, some in labels.items() if zone.record and zone.record.labels and not _unfinished(zone)
        )
        count = _count(slot, list(labels.values()))
        placement, targets = self._targets(slot.name, labels)
        zones = list(self._pages.values()) if placement in APART else self._zones
        several = count.startswith("many") or placement in APART
        task = SlotTask(path, zones, targets, placement, self._table(zones, placement), usual, several, monitor)
        attempts = task.ways(views_of(targets, placement), lambda _: True)
        if not attempts:
            return None
        task.usual &= all(zone.record or any(zone in attempt.reached for attempt in attempts) for zone in zones)
        first = tuple(attempt.way for attempt in attempts)
        return SlotRule(slot.name, first, (*_unlinked(task, attempts), *_spares(task, attempts)), count, task.usual)

    def _table(self, zones: Sequence[Zone], placement: Placement) -> Callable[[str], Table]:
        def table(tag: str) -> Table:
            if (placement, tag) not in self._tables:
                self._tables[placement, tag] = Table(zones, placement, tag)
            return self._tables[placement, tag]

        return table

    def _targets(self, slot: str, labels: dict[Zone, list[Label]]) -> tuple[Placement, list[Target]]:
        if slot in self._apart:
            distinct = {(zone.sheet, label.chosen): label for zone, some in labels.items() for label in some}
            return self._apart[slot], [Target(self._pages[sheet], label) for (sheet, _), label in distinct.items()]
        targets = [Target(zone, label) for zone, some in labels.items() for label in some]
        placement = placement_of([(target.zone, target.label.chosen.first) for target in targets])
        return placement, [target for target in targets if within(target.label.places, target.zone.spans[placement])]


def _unfinished(zone: Zone) -> bool:
    return zone.sheet.annotation is not None and not zone.sheet.annotation.complete


def placement_of(nodes: list[tuple[Zone, int]]) -> Placement:
    """The narrowest placement that holds the most of the nodes."""
    placements: tuple[Placement, ...] = ("inside", "after", "before")
    held = Counter({placement: sum(node in zone.spans[placement] for zone, node in nodes) for placement in placements})
    return max(placements, key=held.__getitem__)


def _count(slot: Slot, labels: list[list[Label]]) -> OneOf["one", "repeating", "many", "many, equal ones too"]:
    if any(len({label.value.text for label in some}) < len(some) for some in labels):
        return "many, equal ones too"
    if slot.many or any(len(some) > 1 for some in labels):
        return "many"
    return "repeating" if slot.many is None else "one"


def _unlinked(task: SlotTask, first: list[Attempt]) -> list[Way]:
    """A table links the names that have a page and leaves the others plain, so a cell without a link is read."""
    way, zone = first[0].way, first[0].targets[0].zone
    if len(first) > 1 or way.selector.tag != "a" or way.source != Source() or zone.node == PAGE:
        return []
    conditions = way.selector.conditions
    cells = {
        zone.sheet.outline.tags[zone.sheet.outline.parents[one.node]]
        for one in first[0].view.reaches[first[0].targets[0]]
    }
    if cells != {"td"} or not conditions or not all(condition.up for condition in conditions) or not task.usual:
        return []
    unlinked = Condition("tag", "a", relation="descendant", negated=True)
    selector = Selector("td", (*(replace(condition, up=condition.up - 1) for condition in conditions), unlinked))
    return [replace(way, selector=selector, confidence=round(way.confidence * _SPARE_TRUST, 2))]


def _spares(task: SlotTask, first: list[Attempt]) -> list[Way]:
    """If the first ways ask for names, ways that do not. Otherwise ways without the evidence that they rest on."""
    used = [option.literal for attempt in first for option in attempt.found.chosen]
    views = views_of(task.targets, task.placement, anywhere=True)
    if rebuildable := not all(map(survives_rebuild, used)):
        attempts = task.ways(views, survives_rebuild, _WORST_AFTER_REBUILD)
    elif not task.usual:
        return []
    else:
        spent = {
            FEATURES[one.literal.feature].evidence for attempt in first for one in attempt.found.chosen if one.anchors
        }
        if not spent:
            views = [view for view in views if all(view.tag != attempt.view.tag for attempt in first)]
        attempts = task.ways(views, lambda literal: FEATURES[literal.feature].evidence not in spent, _WORST_SPARE)
    return [
        replace(
            attempt.way,
            confidence=round(attempt.way.confidence * _SPARE_TRUST, 2),
            only_if_rebuilt=bool(attempt.wrong) or not (attempt.anchored and task.usual),
        )
        for attempt in attempts
        if rebuildable or (attempt.anchored and not attempt.wrong)
    ]
