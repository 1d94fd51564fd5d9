"""Learns one slot's rule within the records of a level."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal as OneOf

from learner.dataset.ontology import Slot
from learner.dataset.pinning import Label, within
from learner.dataset.record import SlotPath
from learner.learners.roller.conditions.candidates import Table
from learner.learners.roller.scopes import Apart, Zone
from learner.learners.roller.values.readings import Target, views_of
from learner.learners.roller.values.slot_search import SlotTask
from learner.learners.roller.values.spares import learn_spares
from learner.learners.roller.values.value_forms import learn_form
from learner.progress import Monitor
from learner.rules.slots.assembly import APART, Placement
from learner.rules.slots.slot_rule import SlotRule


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
        given = [[label for label in some if not label.guessed] for some in labels.values()]
        if not any(given):
            return None
        finished = (zone for zone in labels if zone.record and zone.record.labels and zone.is_complete(path))
        usual, count = all(labels[zone] for zone in finished), _count(slot, given)
        placement, targets = self._targets(slot.name, labels)
        if all(target.label.guessed for target in targets):
            return None
        zones = list(self._pages.values()) if placement in APART else self._zones
        several = count.startswith("many") or placement in APART
        task = SlotTask(path, zones, targets, placement, self._table(zones, placement), usual, several, monitor)
        attempts = task.ways(views_of(targets, placement), lambda _: True)
        if not attempts:
            return None
        task.usual &= all(zone.is_complete(path) or any(zone in one.reached for one in attempts) for zone in zones)
        first = tuple(attempt.way for attempt in attempts)
        return SlotRule(
            slot.name,
            first,
            learn_spares(task, attempts),
            count,
            task.usual,
            learn_form(targets),
        )

    def _table(self, zones: Sequence[Zone], placement: Placement) -> Callable[[str], Table]:
        def table(tag: str) -> Table:
            if (placement, tag) not in self._tables:
                self._tables[placement, tag] = Table(zones, placement, tag)
            return self._tables[placement, tag]

        return table

    def _targets(self, slot: str, labels: dict[Zone, list[Label]]) -> tuple[Placement, list[Target]]:
        if slot in self._apart:
            every = [(zone.sheet, label) for zone, some in labels.items() for label in some]
            given = {(sheet, label.chosen.first) for sheet, label in every if not label.guessed}
            distinct = {
                (sheet, label.chosen): label
                for sheet, label in every
                if not label.guessed or (sheet, label.chosen.first) not in given
            }
            return self._apart[slot], [Target(self._pages[sheet], label) for (sheet, _), label in distinct.items()]
        targets = [Target(zone, label) for zone, some in labels.items() for label in some]
        placement = placement_of([(target.zone, target.label.chosen.first) for target in targets])
        return placement, [target for target in targets if within(target.label.places, target.zone.spans[placement])]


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
