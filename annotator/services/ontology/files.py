"""The upload of an OWL file, and the choice of a class and its properties as slots."""

from collections.abc import Collection
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from annotator.batches import as_json
from annotator.models import OntologyFile, Project
from annotator.schema import Schema
from annotator.services.ontology.merging import adopt_ontology
from learner.dataset.ontology import Ontology, RecordClass, Slot
from learner.dataset.owl import Vocabulary, VocabularyClass, read_vocabulary
from learner.dataset.record import SlotPath
from learner.errors import RollerError

MAX_UNASKED = 25
"""Slots that a file adds without the user picking them."""


class OfferedProperty(NamedTuple):
    """A property of a class, as the slot that it would become."""

    slot: Slot
    key: str
    origin: str
    """The class that it is inherited from, "any class", or nothing for the class's own."""
    inner: "list[OfferedProperty]"


def upload_ontology(project: Project, name: str, body: bytes) -> tuple[bool, list[str]]:
    """Stores the file, and adds its slots if the user need not pick. Returns whether it did, and warnings."""
    vocabulary = read_vocabulary(body, name)
    _keep(project, name, vocabulary)
    root = vocabulary.suggested_root()
    if root and (vocabulary.layout or len(list(vocabulary.ontology(root).root.attributes())) <= MAX_UNASKED):
        return True, [*vocabulary.warnings, *adopt_class(project, root)]
    return False, [*vocabulary.warnings]


def upload_class(project: Project, name: str, body: bytes, iri: str | None) -> list[str]:
    """Adds all the slots of the class or none, for a program, which cannot be asked to pick. Returns warnings."""
    vocabulary = read_vocabulary(body, name)
    iri, classes = iri or vocabulary.suggested_root(), [one.iri for one in vocabulary.classes]
    if iri is None or iri not in classes:
        raise RollerError(f"Say with class_iri which class the records are of, such as: {', '.join(classes[:10])}")
    warnings = adopt_ontology(project, _ontology(project, vocabulary, iri))
    _keep(project, name, vocabulary)
    return [*vocabulary.warnings, *warnings]


def _keep(project: Project, name: str, vocabulary: Vocabulary) -> None:
    stored = {"name": name, "vocabulary": as_json(vocabulary)}
    OntologyFile.objects.update_or_create(project=project, defaults=stored)


def stored_name(project: Project) -> str | None:
    return OntologyFile.objects.filter(project=project).values_list("name", flat=True).first()


def stored_vocabulary(project: Project) -> tuple[str, Vocabulary] | None:
    file = OntologyFile.objects.filter(project=project).first()
    return (file.name, msgspec.json.decode(file.vocabulary, type=Vocabulary)) if file else None


def search_classes(vocabulary: Vocabulary, words: str) -> list[VocabularyClass]:
    """Without words, the classes that have properties. With them, those whose name or label has them all."""
    if not (wanted := words.casefold().split()):
        return vocabulary.candidates()
    names = ((one, " ".join((one.name, *one.labels, one.iri)).casefold()) for one in vocabulary.classes)
    found = [one for one, text in names if all(word in text for word in wanted)]
    return sorted(found, key=lambda one: (wanted[0] not in one.name.casefold(), len(one.name)))


def offered_slots(project: Project, vocabulary: Vocabulary, chosen: VocabularyClass) -> list[OfferedProperty]:
    """The class's own properties, then the inherited ones."""
    above = sorted((one for one in vocabulary.classes if one.iri in chosen.ancestors), key=lambda c: -len(c.ancestors))
    origins = {property.iri: one.name for one in above for property in one.properties}  # the most general comes last
    origins |= {property.iri: "any class" for property in chosen.properties if property.general}

    def offered(record_class: RecordClass, path: SlotPath) -> list[OfferedProperty]:
        return [
            OfferedProperty(
                slot,
                _key((*path, slot.name)),
                "" if path else origins.get(slot.iri or "", ""),
                offered(slot.record, (*path, slot.name)) if slot.record else [],
            )
            for slot in record_class.slots
        ]

    slots = offered(_ontology(project, vocabulary, chosen.iri).root, ())
    return sorted(slots, key=lambda one: (one.origin == "any class", one.origin, bool(one.inner)))


def adopt_class(project: Project, iri: str, keys: Collection[str] | None = None) -> list[str]:
    """Adds the class's slots, or only `keys` with the nested records that lead to them. Returns warnings."""
    if (stored := stored_vocabulary(project)) is None:
        raise RollerError("Upload an ontology first.")
    name, vocabulary = stored
    if not any(one.iri == iri for one in vocabulary.classes):
        raise RollerError(f"{name} has no class {iri}.")
    ontology = _ontology(project, vocabulary, iri)
    if keys is not None:
        if not keys:
            raise RollerError("Tick at least one property.")
        if not set(keys) <= {_key(path) for path, _ in ontology.root.attributes()}:
            raise RollerError("The slots or the file have changed meanwhile. Tick the properties again.")
        ontology = replace(ontology, root=_narrowed(ontology.root, (), keys))
    return adopt_ontology(project, ontology)


def _ontology(project: Project, vocabulary: Vocabulary, iri: str) -> Ontology:
    return vocabulary.ontology(iri, [slot.name for slot in Schema(project).children(None)])


def _key(path: SlotPath) -> str:
    """A property's name may have a dot in it."""
    return as_json(path)


def _narrowed(record_class: RecordClass, path: SlotPath, keys: Collection[str]) -> RecordClass:
    slots = []
    for slot in record_class.slots:
        if slot.record is None:
            slots += [slot] * (_key((*path, slot.name)) in keys)
        elif (nested := _narrowed(slot.record, (*path, slot.name), keys)).slots:
            slots.append(replace(slot, record=nested))
    if not set(record_class.key) <= set(slots):  # a part of a key is none
        slots = [replace(slot, key=False) for slot in slots]
    return replace(record_class, slots=tuple(slots))
