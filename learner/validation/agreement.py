"""The agreement between a slot's first rule and its spare, which needs no labels. It is a sign, and no score."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from learner.dataset.page.document import Page
from learner.dataset.page.text import squeezed
from learner.dataset.record import SlotPath, walk
from learner.rules.rule_set import RuleSet
from learner.rules.slots.level import Level
from learner.rules.slots.rule import SlotsRule
from learner.rules.slots.slot_rule import FIRST

_PAGES = 10


class Agreement(Struct, frozen=True):
    """How many of the values that a slot's first rule found are also found by its spare, which uses other evidence."""

    slot: SlotPath
    same: int
    values: int

    @property
    def share(self) -> float:
        return self.same / self.values


def agreements(rules: RuleSet, pages: Iterable[Page]) -> list[Agreement]:
    """One for each slot that has a spare, and values on the first few pages."""
    same, values = Counter[SlotPath](), Counter[SlotPath]()
    for page in islice(pages, _PAGES):
        extraction = rules.extract(page)
        if not extraction.records or not isinstance(rule := rules.template_of(extraction).rule, SlotsRule):
            continue
        swapped: set[SlotPath] = set()
        spare = replace(rule, top=_with_spares_first(rule.top, (), swapped))
        first, second = (
            Counter((slot, squeezed(one.text)) for slot, one in walk(records) if slot in swapped and one.rule == FIRST)
            for records in (extraction.records, spare.extract(page))
        )
        values.update(slot for slot, _ in first.elements())
        same.update(slot for slot, _ in (first & second).elements())
    return [Agreement(slot, same[slot], count) for slot, count in values.items()]


def _with_spares_first(level: Level, path: SlotPath, swapped: set[SlotPath]) -> Level:
    """The level with each slot's spares in the place of its first ways. Those slots are added to `swapped`."""
    swapped.update((*path, one.slot) for one in level.slots if one.spare)
    return replace(
        level,
        slots=tuple(replace(one, first=one.spare, spare=()) if one.spare else one for one in level.slots),
        nested={name: _with_spares_first(inner, (*path, name), swapped) for name, inner in level.nested.items()},
    )
