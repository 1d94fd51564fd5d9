"""Learns one slot's rule within the records of a level."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal as OneOf

from learner.dataset.ontology import Slot
from learner.dataset.pinning import PinnedLabel, within
from learner.dataset.record import SlotPath
from learner.learners.roller.conditions.candidates import Candidates
from learner.learners.roller.scopes import Apart, Scope
from learner.learners.roller.values.readers import Target, readers_of
from learner.learners.roller.values.slot_search import SlotSearch
from learner.learners.roller.values.spares import learn_spares
from learner.learners.roller.values.value_forms import learn_form
from learner.progress import Monitor
from learner.rules.slots.assembly import APART, Placement
from learner.rules.slots.slot_rule import SlotRule


class SlotLearner:
    """The slots of a level share their tables, and with them every feature that has been worked out."""

    def __init__(self, scopes: Sequence[Scope], apart: Apart) -> None:
        self._scopes, self._apart = scopes, apart
        self._pages = {scope.page: Scope.of_page(scope.page, scope.record) for scope in reversed(scopes)}
        for scope in scopes:
            self._pages[scope.page].record = self._pages[scope.page].record or scope.record
        self._tables: dict[tuple[Placement, str], Candidates] = {}

    def learn(self, slot: Slot, path: SlotPath, monitor: Monitor) -> SlotRule | None:
        labels = {scope: scope.record.labels.get(slot.name, []) for scope in self._scopes if scope.record}
        given = [[label for label in some if not label.guessed] for some in labels.values()]
        if not any(given):
            return None
        finished = (scope for scope in labels if scope.record and scope.record.labels and scope.is_complete(path))
        usual, count = all(labels[scope] for scope in finished), _count(slot, given)
        placement, targets = self._targets(slot.name, labels)
        if all(target.label.guessed for target in targets):
            return None
        scopes = list(self._pages.values()) if placement in APART else self._scopes
        several = count.startswith("many") or placement in APART
        task = SlotSearch(path, scopes, targets, placement, self._table(scopes, placement), usual, several, monitor)
        attempts = task.ways(readers_of(targets, placement), lambda _: True)
        if not attempts:
            return None
        task.usual &= all(scope.is_complete(path) or any(scope in one.reached for one in attempts) for scope in scopes)
        first = tuple(attempt.way for attempt in attempts)
        return SlotRule(
            slot.name,
            first,
            learn_spares(task, attempts),
            count,
            task.usual,
            learn_form(targets),
        )

    def _table(self, scopes: Sequence[Scope], placement: Placement) -> Callable[[str], Candidates]:
        def table(tag: str) -> Candidates:
            if (placement, tag) not in self._tables:
                self._tables[placement, tag] = Candidates(scopes, placement, tag)
            return self._tables[placement, tag]

        return table

    def _targets(self, slot: str, labels: dict[Scope, list[PinnedLabel]]) -> tuple[Placement, list[Target]]:
        if slot in self._apart:
            every = [(scope.page, label) for scope, some in labels.items() for label in some]
            given = {(page, label.chosen.first) for page, label in every if not label.guessed}
            distinct = {
                (page, label.chosen): label
                for page, label in every
                if not label.guessed or (page, label.chosen.first) not in given
            }
            return self._apart[slot], [Target(self._pages[page], label) for (page, _), label in distinct.items()]
        targets = [Target(scope, label) for scope, some in labels.items() for label in some]
        placement = placement_of([(target.scope, target.label.chosen.first) for target in targets])
        return placement, [target for target in targets if within(target.label.places, target.scope.spans[placement])]


def placement_of(nodes: list[tuple[Scope, int]]) -> Placement:
    """The narrowest placement that holds the most of the nodes."""
    placements: tuple[Placement, ...] = ("inside", "after", "before")
    held = Counter(
        {placement: sum(node in scope.spans[placement] for scope, node in nodes) for placement in placements}
    )
    return max(placements, key=held.__getitem__)


def _count(slot: Slot, labels: list[list[PinnedLabel]]) -> OneOf["one", "repeating", "many", "many, equal ones too"]:
    if any(len({label.value.text for label in some}) < len(some) for some in labels):
        return "many, equal ones too"
    if slot.many or any(len(some) > 1 for some in labels):
        return "many"
    return "repeating" if slot.many is None else "one"
