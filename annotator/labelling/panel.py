"""A page's labels as the studio lists them: records within records."""

from typing import NamedTuple

from annotator.labelling.labels import Label, by_record, by_slot
from annotator.models import Slot
from annotator.schema import Schema
from learner.dataset.page import Page
from learner.dataset.text import attribute_text, reader_text

_PRESENTATION = frozenset({"class", "style", "width", "height", "target", "rel", "srcset", "loading", "align"})


class ShownValue(NamedTuple):
    label: Label
    slot: Slot
    sources: list[tuple[str, str]]
    """What else the element offers: attributes by name, and its text under ""."""


class ShownRecord(NamedTuple):
    number: int
    name: str
    values: list[ShownValue]
    nested: list["ShownRecord"]


def shown_records(labels: list[Label], schema: Schema, page: Page, name: str, depth: int = 0) -> list[ShownRecord]:
    records = []
    for place, (number, members) in enumerate(by_record(labels, depth).items(), 1):
        record = ShownRecord(number, f"{name} {place}", [], [])
        for slot_id, own in by_slot(members, schema, depth).items():
            slot = schema.slots[slot_id]
            if slot.holds_records:
                record.nested.extend(shown_records(own, schema, page, slot.name, depth + 1))
            else:
                record.values.extend(ShownValue(label, slot, _sources(label, page)) for label in own)
        records.append(record)
    return records


def _sources(label: Label, page: Page) -> list[tuple[str, str]]:
    element = page.elements[label.locator.node]
    offered = {"": reader_text(element)}
    offered |= {name: attribute_text(element, name) for name in element.attributes if name not in _PRESENTATION}
    return [(name, text) for name, text in offered.items() if text and text != label.locator.quote]
