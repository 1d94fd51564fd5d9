"""Records from slot rules, to any depth."""

from msgspec import Struct
from selectolax.lexbor import LexborNode

from learner.dataset.record import Record
from learner.features.reading import Reading
from learner.rules.slots.assembly import Owners, Placement, document_order
from learner.rules.slots.lines import Lines
from learner.rules.slots.selector import Selector
from learner.rules.slots.slot_rule import SlotRule, is_veiled, matches


class Boundary(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How the records of a list are found: each is a node, with whatever its slots take from beside it."""

    first: tuple[Selector, ...]
    spare: tuple[Selector, ...] = ()
    """For when the site has been rebuilt and the names that the first ask for are gone."""
    placement: Placement = "inside"
    hidden_too: bool = False
    css: str | None = None
    xpath: str | None = None

    def find(self, reading: Reading, parents: Owners | None, *, named: bool) -> list[tuple[int, LexborNode]]:
        selectors = self.first if named or not any(selector.on_names for selector in self.first) else self.spare
        found = [pair for selector in selectors for pair in matches(selector, self.placement, reading, parents)]
        if len(selectors) > 1:
            found = list({node.mem_id: (owner, node) for owner, node in found}.values())
            found.sort(key=lambda pair: document_order(pair[1], reading))
        if self.hidden_too or not reading.page.tree.css_first('[hidden], [style*="none" i], [style*="hidden" i]'):
            return found
        return [pair for pair in found if not is_veiled(pair[1], reading)] or found


class Level(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The records of one class."""

    records: Boundary | None = None
    """None where the page, or the parent record, has just one."""
    slots: tuple[SlotRule, ...] = ()
    nested: dict[str, "Level"] = {}
    lines: Lines | None = None
    """In place of all the above, where the records are parts of one text."""

    def extract(self, reading: Reading, parents: Owners | None, *, named: bool) -> list[tuple[int, Record]]:
        """Each record with the number of its parent."""
        if self.lines:
            return list(self.lines.extract(reading, parents))
        owners, parent_of = parents, list(range(len(parents.nodes) if parents else 1))
        if self.records:
            found = self.records.find(reading, parents, named=named)
            if not found:
                return []
            owners, parent_of = Owners([node for _, node in found]), [parent for parent, _ in found]
            reading.records = {node.mem_id for node in owners.nodes}
        records, own = [Record({}, {}) for _ in parent_of], reading.records
        for rule in self.slots:
            slot = rule.slot
            for number, values in rule.extract(reading, owners, named=named).items():
                records[number].values[slot] = values
        for slot, level in self.nested.items():
            for number, record in level.extract(reading, owners, named=named):
                records[number].nested.setdefault(slot, []).append(record)
            reading.records = own
        return [(parent, record) for parent, record in zip(parent_of, records, strict=True) if self._stands(record)]

    def _stands(self, record: Record) -> bool:
        """A header row or a stray node gives few of the slots that every labelled record had."""
        if len(record.values) == len(self.slots) and self.slots:
            return True
        own = [rule for rule in self.slots if all(way.placement != "shared" for way in rule.first)]
        usual = [rule.slot in record.values for rule in own if rule.usual and self.records]
        return 2 * sum(usual) >= len(usual) and bool(record.nested or any(rule.slot in record.values for rule in own))
