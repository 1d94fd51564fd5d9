"""The records of one site or of several as one table, with the columns that say where each came from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from annotator.models import Project, RuleVersion
from annotator.schema import Schema
from annotator.services.runs.changes import renaming
from learner.dataset.ontology import Ontology, RecordClass, Slot
from learner.dataset.record import Extraction, Record, SlotPath, Value

SITE, UNCONFIRMED = "site", "unconfirmed"


class Part(NamedTuple):
    """One site's share of a table: the rule that found its records, and the columns of the inputs that they carry."""

    version: RuleVersion
    inputs: Sequence[str] = ()


class Table:
    """The columns of a table, and the conversion of each part's records to them."""

    def __init__(self, parts: Sequence[Part], joint: Project | None = None, *, with_site: bool = True) -> None:
        """A `joint` table has the project's present slots, and perhaps `site`. Otherwise its rule names them."""
        self.parts, self._schema = parts, Schema(joint) if joint else None
        described = self._schema.ontology() if self._schema else _with_present_keys(parts[0].version)
        self._datatypes = {path: slot.datatype for path, slot in described.root.attributes()}
        self._taken = {slot.name for slot in described.root.slots}
        self.site = self._unused(SITE) if joint and with_site else None
        self.inputs = {name: self._unused(name) for name in dict.fromkeys(n for one in parts for n in one.inputs)}
        self.unconfirmed = self._unused(UNCONFIRMED) if any(one.version.guessed for one in parts) else None
        before = [Slot(name) for name in (self.site, *self.inputs.values()) if name]
        after = [Slot(self.unconfirmed)] if self.unconfirmed else []
        self.ontology: Ontology = replace(
            described, root=replace(described.root, slots=(*before, *described.root.slots, *after))
        )

    def _unused(self, name: str) -> str:
        while name in self._taken:
            name = f"_{name}"
        self._taken.add(name)
        return name

    def extractions(self, found: Iterable[Iterable[Extraction]]) -> Iterator[Extraction]:
        """`found` has the extractions of each part."""
        for part, extractions in zip(self.parts, found, strict=True):
            convert = self.converter(part)
            yield from (replace(one, records=list(map(convert, one.records))) for one in extractions)

    def converter(self, part: Part) -> Callable[[Record], Record]:
        version, marks = part.version, {}
        if self.site:
            marks[self.site] = [Value(version.site.name)]
        if self.unconfirmed and version.guessed:
            marks[self.unconfirmed] = [Value("yes")]
        own = self._in_present_slots(version, self._schema) if self._schema else None

        def convert(record: Record) -> Record:
            inputs = {self.inputs[name]: record.values[name] for name in part.inputs if name in record.values}
            record = own(record) if own else record
            return Record(inputs | record.values | marks, record.nested)

        return convert

    def _in_present_slots(self, version: RuleVersion, schema: Schema) -> Callable[[Record], Record]:
        """Slots may have been renamed or deleted since the rule was learnt, or been given another datatype."""
        then = {version.slot_ids[path]: slot.datatype for path, slot in version.rule.ontology.root.attributes()}
        now = {schema.path(n): n for n, slot in schema.slots.items() if slot.holds_records != (n in then)}
        retyped = {path for path, n in now.items() if n in then and then[n] != self._datatypes[path]}
        renamed = renaming(version.slot_ids, now)

        def as_text(path: SlotPath, value: Value) -> Value:
            if path not in retyped:
                return value
            stale = f"rule {version.number} was learnt before the slot had this datatype"
            return replace(value, typed=None, problem=None if self._datatypes[path] == "text" else stale)

        return (lambda record: renamed(record).mapped(as_text)) if retyped else renamed


def _with_present_keys(version: RuleVersion) -> Ontology:
    """The rule's ontology with the keys that the project has now, as they take no learning."""
    schema, ids = Schema(version.project), version.slot_ids

    def keyed(described: RecordClass, path: SlotPath) -> RecordClass:
        own = {slot.name: ids.get((*path, slot.name)) for slot in described.slots}
        parent = schema.slots.get(ids.get(path, 0))
        key = {slot.pk for slot in schema.key(parent)}
        is_whole = key <= set(own.values())  # or the rule lacks a slot of the key, and the rest identify nothing
        slots = (
            replace(
                slot,
                key=is_whole and own[slot.name] in key,
                record=slot.record and keyed(slot.record, (*path, slot.name)),
            )
            for slot in described.slots
        )
        return replace(described, slots=tuple(slots))

    return replace(version.rule.ontology, root=keyed(version.rule.ontology.root, ()))
