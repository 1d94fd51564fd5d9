"""The IRI of each class and slot of an ontology, chosen so that whatever uses them stays in OWL 2 DL."""

from collections.abc import Iterator
from itertools import count

from pyoxigraph import NamedNode, Triple

from learner.dataset.ontology import Ontology, RecordClass, Slot
from learner.dataset.owl.literals import BUILT_IN, STRING, range_of
from learner.dataset.owl.namespaces import PROV, RDFS, RESERVED, ROLLER, XSD
from learner.dataset.owl.syntax import LABEL, TYPE, literal, owl, starts_xml_name, valid_iri
from learner.dataset.record import SlotPath
from learner.errors import RollerError

PAGE = NamedNode(PROV + "Entity")
DERIVED_FROM = NamedNode(PROV + "wasDerivedFrom")
RETRIEVED = NamedNode("http://purl.org/pav/retrievedOn")
ON_PAGE = NamedNode(ROLLER + "page")
CURRENCY = NamedNode(ROLLER + "currency")
ANNOTATIONS = frozenset({RDFS + "label", RDFS + "comment"})
"""Built-in properties that a slot may use as they are, undeclared."""


class Terms:
    """The IRIs of an ontology's classes and properties, by slot path. The root class has the empty path."""

    def __init__(self, ontology: Ontology) -> None:
        namespace = valid_iri(ontology.namespace + ("" if ontology.namespace.endswith(("/", "#", ":")) else "#"))
        if namespace is None or namespace.value.startswith(RESERVED) or not valid_iri(namespace.value + "name"):
            raise RollerError(f"the namespace {ontology.namespace!r} is not an IRI such as https://example.org/terms#")
        self.namespace = namespace.value
        self.record_classes = dict(_record_classes(ontology.root, ()))
        self.slots = {(*path, slot.name): slot for path, owner in self.record_classes.items() for slot in owner.slots}
        self.classes: dict[SlotPath, NamedNode] = {}
        self.properties: dict[SlotPath, NamedNode] = {}
        self.minted: set[NamedNode] = set()
        self._taken = {one.iri for one in self.record_classes.values()} | {slot.iri for slot in self.slots.values()}
        self._taken |= {self.namespace + "records", self.namespace + "ontology"}
        self._name_classes()
        self._name_properties()
        data = {path: slot for path, slot in self.slots.items() if not slot.record}
        self.currencies = {path: self._mint(*path, "currency") for path in data if data[path].datatype == "price"}
        typed = (path for path in data if range_of(data[path]).value != STRING)
        self.unconverted = {path: self._mint(*path, "unconverted") for path in typed}
        self.keys = {
            path: sorted(((*path, slot.name) for slot in one.key), key=lambda slot: self.properties[slot].value)
            for path, one in self.record_classes.items()
        }
        """The paths of each class's key slots, in an order that moving a slot does not change."""
        single = (path for path, slot in self.slots.items() if slot.many is False and self.keys[path[:-1]])
        self.alternatives = {path: self._mint(*path, "alternative") for path in single}
        """For each slot of one value in a class with a key: the annotation for what a later source says instead."""

    def declarations(self) -> Iterator[Triple]:
        """The ontology's own classes and properties, and those of its XML Schema datatypes that OWL 2 lacks."""
        for iri, name in {iri: self.record_classes[path].name for path, iri in self.classes.items()}.items():
            yield Triple(iri, TYPE, owl("Class"))
            yield Triple(iri, LABEL, literal(name))
        for iri, slot in {iri: self.slots[path] for path, iri in self.properties.items()}.items():
            if iri.value not in ANNOTATIONS:
                yield Triple(iri, TYPE, owl("ObjectProperty" if slot.record else "DatatypeProperty"))
                yield Triple(iri, LABEL, literal(slot.name))
        for iri in dict.fromkeys(range_of(slot) for slot in self.slots.values() if not slot.record):
            if iri.value.startswith(XSD) and iri.value not in BUILT_IN:
                yield Triple(iri, TYPE, NamedNode(RDFS + "Datatype"))

    def export_declarations(self) -> Iterator[Triple]:
        """The further terms that an export of records uses."""
        yield Triple(PAGE, TYPE, owl("Class"))
        yield Triple(DERIVED_FROM, TYPE, owl("ObjectProperty"))
        for iri in self.currencies.values():
            yield Triple(iri, TYPE, owl("DatatypeProperty"))
        for iri in (*self.unconverted.values(), *self.alternatives.values(), *([CURRENCY] if self.currencies else [])):
            yield Triple(iri, TYPE, owl("AnnotationProperty"))

    def _name_classes(self) -> None:
        known: dict[RecordClass, NamedNode] = {}
        for path, record_class in self.record_classes.items():
            if record_class not in known:
                iri = _given(record_class)
                usable = iri and not iri.value.startswith(RESERVED)
                known[record_class] = iri if iri and usable else self._mint(record_class.name)
            self.classes[path] = known[record_class]

    def _name_properties(self) -> None:
        """One IRI cannot be both a data and an object property, so a slot that would make it both gets its own."""
        holds_records = {DERIVED_FROM.value: True} | dict.fromkeys(ANNOTATIONS, False)
        known: dict[tuple[RecordClass, str], NamedNode] = {}
        for path, slot in self.slots.items():
            key = self.record_classes[path[:-1]], slot.name
            if key not in known:
                iri = _given(slot)
                usable = (
                    iri
                    and (iri.value in ANNOTATIONS or not iri.value.startswith((*RESERVED, ROLLER)))
                    and holds_records.setdefault(iri.value, bool(slot.record)) == bool(slot.record)
                )
                known[key] = iri if iri and usable else self._mint(*path)
            self.properties[path] = known[key]

    def _mint(self, *names: str) -> NamedNode:
        """A new IRI that ends in an XML name, as RDF/XML needs of a property."""
        name = ".".join("".join(map(_name_character, name)) or "_" for name in names)
        stem = self.namespace + (name if starts_xml_name(name[0]) else f"_{name}")
        spellings = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        iri = NamedNode(next(spelling for spelling in spellings if spelling not in self._taken))
        self._taken.add(iri.value)
        self.minted.add(iri)
        return iri


def _record_classes(record_class: RecordClass, path: SlotPath) -> Iterator[tuple[SlotPath, RecordClass]]:
    yield path, record_class
    for slot in record_class.slots:
        if slot.record:
            yield from _record_classes(slot.record, (*path, slot.name))


def _given(term: RecordClass | Slot) -> NamedNode | None:
    if not term.iri:
        return None
    if iri := valid_iri(term.iri):
        return iri
    raise RollerError(f"{term.name}: {term.iri!r} is not an IRI such as https://schema.org/name")


def _name_character(character: str) -> str:
    if character in "0123456789-" or starts_xml_name(character):
        return character
    return "_" if character.isascii() else f"u{ord(character):04X}"
