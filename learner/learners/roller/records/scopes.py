"""The zones in which a level's slots are learnt, once it is known what its records are."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from learner.dataset.pinning import PinnedRecord
from learner.dataset.record import SlotPath
from learner.learners.roller.scopes import PAGE, Sheet, Zone, zones_at
from learner.rules.slots.assembly import Owners
from learner.rules.slots.level import Boundary

_UNLABELLED_RECORDS = 20
_OF_A_FORM = 25
"""Labelled records a page that are learnt from, of those that have the same tags and slots."""


def single_record_zone(parent: Zone, path: SlotPath) -> Zone:
    empty = PinnedRecord({}, {}) if parent.is_complete(path) else None
    return Zone(parent.sheet, parent.node, parent.spans, next(iter(parent.children), empty))


def record_zones(
    parents: Sequence[Zone], nodes: dict[PinnedRecord, int], boundary: Boundary, path: SlotPath
) -> list[Zone]:
    """The labelled records, and those that the new rule finds where labels are not complete."""
    by_sheet: dict[Sheet, list[Zone]] = defaultdict(list)
    for parent in parents:
        by_sheet[parent.sheet].append(parent)
    zones = []
    for sheet, own in by_sheet.items():
        outline = sheet.outline
        records: dict[int, PinnedRecord | None] = {}
        if not all(parent.is_complete(path) for parent in own):
            owners = None if own[0].node == PAGE else Owners([outline.nodes[parent.node] for parent in own])
            found = boundary.find(sheet.reading, owners, named=True)
            records = {outline.index[node.mem_id]: None for _, node in found if node.mem_id in outline.index}
        known = (record for parent in own for record in parent.children if record in nodes)
        records |= {nodes[record]: record for record in known if not record.guessed or nodes[record] in records}
        sheet.take_as_records(records)
        found_zones = zones_at(sheet, records)
        for record in (record for parent in own for record in parent.children if record not in nodes):
            first = next(record.walk())[1].chosen.first
            for zone in [zone for zone in found_zones if first in zone.spans["after"]][-1:]:
                held = zone.record or PinnedRecord({}, {})
                zone.record = PinnedRecord(held.labels | record.labels, held.nested | record.nested)
        zones += _sample(found_zones)
    return zones


def _sample(zones: list[Zone]) -> list[Zone]:
    """A long list teaches no more than a few records of each form that it has."""
    seen: Counter[object] = Counter()
    kept: list[Zone] = []
    for zone in zones:
        form: object = None
        if zone.record:
            span = zone.spans["after"]
            labels = [
                (slot, label.guessed, label.chosen.whole, _punctuation(label.value.text))
                for slot, label in zone.record.walk()
            ]
            form = frozenset(labels), tuple(zone.sheet.outline.tags[span.start : span.stop][:100])
        seen[form] += 1
        rejected = zone.sheet.annotation and zone.sheet.annotation.rejected
        if rejected or seen[form] <= (max(_OF_A_FORM - len(kept), 2) if form else _UNLABELLED_RECORDS):
            kept.append(zone)
    return kept


def _punctuation(text: str) -> frozenset[tuple[str, int]]:
    return frozenset((sign, min(text.count(sign), 3)) for sign in "-,:;(/|")
