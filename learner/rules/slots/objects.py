"""Records that stand only in a page's embedded JSON, an object each."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from selectolax.lexbor import LexborNode

from learner.dataset.page import embedded_json
from learner.dataset.record import FoundAt, Record, Value
from learner.features.reading import Reading
from learner.rules.slots.assembly import Owners
from learner.rules.slots.slot_rule import FIRST
from learner.rules.slots.source import follow, may_hold


class Objects(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The rule for records that are JSON objects: the keys that lead to them, and to each slot's values."""

    keys: tuple[str, ...]
    """The keys to the records: from the parent record, or else from the objects of the `type`, or from the top."""
    confidence: float
    type: str = ""
    slots: dict[str, tuple[str, ...]] = {}
    """For each slot, the keys that lead from a record to its values."""
    nested: dict[str, "Objects"] = {}

    def extract(self, reading: Reading, parents: Owners | None) -> Iterator[tuple[int, Record]]:
        scripts = [one for one in reading.page.tree.css(embedded_json.SCRIPTS) if may_hold(one, self.type, self.keys)]
        for parent, script in parents.assign(scripts, "inside") if parents else ((0, one) for one in scripts):
            yield from ((parent, record) for record in self._records(script, "", embedded_json.document(script)))

    def _records(self, script: LexborNode, start: str, data: Any) -> Iterator[Record]:
        for pointer, found in follow(start, data, self.type, self.keys):
            record = Record({}, {})
            for slot, keys in self.slots.items():
                for at, leaf in follow(pointer, found, "", keys):
                    if text := embedded_json.leaf_text(leaf):
                        value = Value(text, self.confidence, FIRST, FoundAt(script, at, "", text))
                        record.values.setdefault(slot, []).append(value)
            for slot, objects in self.nested.items():
                if records := list(objects._records(script, pointer, found)):
                    record.nested[slot] = records
            if record.values or record.nested:
                yield record
