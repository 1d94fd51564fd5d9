"""Builds the records of a page from its slots' rules, one level of nesting at a time."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated

from msgspec import Meta, Struct

from learner.dataset.record import Record
from learner.features.reading import Reading
from learner.rules.slots.assembly import Matches, Owners, Placement, document_order
from learner.rules.slots.lines import Lines
from learner.rules.slots.objects import Objects
from learner.rules.slots.selector import Selector
from learner.rules.slots.slot_rule import SlotRule, is_in_hidden, matches


class Boundary(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The selectors that find the records of a list. A record is a node, though its values may stand beside it."""

    first: Annotated[tuple[Selector, ...], Meta(min_length=1)]
    spare: tuple[Selector, ...] = ()
    """Fallback selectors, for a rebuilt site that has lost the class names that `first` needs."""
    placement: Placement = "inside"
    hidden_too: bool = False
    css: str | None = None
    xpath: str | None = None

    def find(self, reading: Reading, parents: Owners | None, *, named: bool) -> Matches:
        usable = [selector for selector in self.first if named or not selector.excludes_names]
        found = self._run(usable, reading, parents) or self._run(() if named else self.spare, reading, parents)
        if self.hidden_too or len(found) < 2:
            return found
        return [pair for pair in found if not is_in_hidden(pair[1], reading)] or found

    def _run(self, selectors: Sequence[Selector], reading: Reading, parents: Owners | None) -> Matches:
        found = [pair for selector in selectors for pair in matches(selector, self.placement, reading, parents)]
        if len(selectors) > 1:
            found = list({node.mem_id: (owner, node) for owner, node in found}.values())
            found.sort(key=lambda pair: document_order(pair[1], reading))
        return found


class Level(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, dict=True):
    """The rule for the records of one class: how they are found, their slots, and their nested levels."""

    records: Boundary | None = None
    """None where the page, or the parent record, has just one."""
    slots: tuple[SlotRule, ...] = ()
    nested: dict[str, "Level"] = {}
    lines: Lines | None = None
    objects: Objects | None = None
    """`lines` or `objects` replaces the fields above, for records in one text or in embedded JSON."""

    def extract(self, reading: Reading, parents: Owners | None, *, named: bool) -> list[tuple[int, Record]]:
        """Each record with the number of its parent."""
        if nodeless := self.lines or self.objects:
            return list(nodeless.extract(reading, parents))
        owners, parent_of = parents, list(range(len(parents.nodes) if parents else 1))
        if self.records:
            found = self.records.find(reading, parents, named=named)
            if not found:
                return []
            owners, parent_of = Owners([node for _, node in found]), [parent for parent, _ in found]
            reading.records = {node.mem_id for node in owners.nodes}
        records, own = [Record({}, {}) for _ in parent_of], reading.records
        flagged = self._fill(records, reading, owners, named)
        for slot, level in self.nested.items():
            for number, record in level.extract(reading, owners, named=named):
                records[number].nested.setdefault(slot, []).append(record)
            reading.records = own
        full = len(self.slots) or -1
        return [
            (parent_of[number], record)
            for number, record in enumerate(records)
            if (len(record.values) == full and not (self.records and number in flagged)) or self._is_real(record)
        ]

    def _fill(self, records: list[Record], reading: Reading, owners: Owners | None, named: bool) -> set[int]:
        """Gives the records their values, and returns the numbers of those that got a flagged one."""
        incomplete, flagged = [], set()
        for rule in self.slots:
            slot, found = rule.slot, rule.first_values(reading, owners, named=named)
            for number, values in found.items():
                records[number].values[slot] = values
                if values[0].problem:
                    flagged.add(number)
            if rule.spare and len(found) < (len(records) if rule.usual else 1):
                incomplete.append(rule)
        for rule in incomplete:
            for number, values in rule.spare_values(reading, owners, records, named=named).items():
                own = records[number].values | {rule.slot: values}
                records[number] = Record({one.slot: own[one.slot] for one in self.slots if one.slot in own}, {})
        return flagged

    @cached_property
    def _own_and_usual(self) -> tuple[frozenset[str], frozenset[str]]:
        own = [rule for rule in self.slots if all(way.placement != "shared" for way in rule.first)]
        return frozenset(rule.slot for rule in own), frozenset(rule.slot for rule in own if rule.usual and self.records)

    def _is_real(self, record: Record) -> bool:
        """Whether a record is real. A header row or a pager gives few of the usual slots, or values of another form."""
        unlike = [slot for slot, values in record.values.items() if values[0].problem] if self.records else []
        own, usual = self._own_and_usual
        like = record.values.keys() - unlike
        if not record.nested and own.isdisjoint(like):
            return False
        if unlike:
            return len(like & own) >= len(usual.union(unlike) - like)
        return 2 * len(like & usual) >= len(usual) or (len(like & own) > 1 and self.slots[0].slot in like)
