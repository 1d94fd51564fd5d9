"""The proposal of a key for each class, from its slots' names and the records that the live rules found."""

import re
from collections import defaultdict
from typing import NamedTuple

import msgspec

from annotator.models import RuleVersion, Slot
from annotator.schema import Schema
from annotator.services.rules.results import by_slot_id, rows_of
from learner.dataset.record import Record

SAMPLE = 300
"""Records of each site that are looked at."""
_SITES = 5
_FILLED = 0.9
_CODE = re.compile(r"\b(isbn|issn|sku|upc|ean|gtin|asin|mpn|doi|orcid|vin|id|identifier)\d*\b")
_MAY_IDENTIFY = [_CODE, re.compile(r"\b(code|ref|reference|number)$"), re.compile(r"^(url|link|name|title)$")]
"""The names of slots that may be a key, the likeliest first. A price can be unique by chance."""


class ClassKey(NamedTuple):
    """A class, the slots that could be in its key, and the one that is proposed while none is."""

    parent: Slot | None
    name: str
    slots: list[Slot]
    proposed: Slot | None


def class_keys(schema: Schema) -> list[ClassKey]:
    sites = schema.project.sites.exclude(live_rule=None).select_related("live_rule")[:_SITES]
    samples = [_by_class(site.live_rule) for site in sites if site.live_rule]
    found = []
    for parent in (None, *(slot for slot in schema.slots.values() if slot.holds_records)):
        if slots := [slot for slot in schema.children(parent) if not slot.holds_records]:
            own = [sample[parent.pk if parent else None] for sample in samples]
            proposed = None if schema.key(parent) else _proposed(slots, own)
            found.append(ClassKey(parent, parent.class_name if parent else schema.project.class_name, slots, proposed))
    return found


def _by_class(version: RuleVersion) -> dict[int | None, list[Record]]:
    """Some of its records, with slot ids for names, by the slot that they are nested in."""
    records: dict[int | None, list[Record]] = defaultdict(list)

    def gather(record: Record, parent: int | None) -> None:
        records[parent].append(record)
        for slot, nested in record.nested.items():
            for one in nested:
                gather(one, int(slot))

    for data in rows_of(version).values_list("data", flat=True)[:SAMPLE]:
        gather(by_slot_id(version, msgspec.json.decode(data, type=Record)), None)
    return records


def _proposed(slots: list[Slot], sites: list[list[Record]]) -> Slot | None:
    """With no record to check it on, only a slot that is named like a standard code."""
    sites = [records for records in sites if records]
    for pattern in _MAY_IDENTIFY if sites else [_CODE]:
        for slot in slots:
            is_named = pattern.search(slot.name.casefold().replace("_", " ")) and not slot.many
            if is_named and all(_identifies(str(slot.pk), records) for records in sites):
                return slot
    return None


def _identifies(slot: str, records: list[Record]) -> bool:
    """Whether records that share its one value agree on all else, and those that are like them have a value too."""
    said: dict[tuple[str, str], list[str]] = {}
    keyed = [record for record in records if slot in record.values]
    for record in keyed:
        key, *others = record.values[slot]
        for name, values in record.values.items():
            texts = [value.text for value in values]
            if others or said.setdefault((key.text, name), texts) != texts:
                return False
    # A list's records lack what only the detail pages have, so they do not count against it.
    shapes = {frozenset(record.values) - {slot} for record in keyed if len(record.values) > 1}
    alike = sum(frozenset(record.values) - {slot} in shapes for record in records)
    return len({record.values[slot][0].text for record in keyed}) > 1 and len(keyed) >= _FILLED * alike
