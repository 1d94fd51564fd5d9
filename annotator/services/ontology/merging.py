"""The merging of an ontology's or a starter's slots into a project's, without undoing what the user set."""

from collections.abc import Iterator

from django.db import transaction

from annotator.models import Project, Slot
from annotator.schema import Schema
from annotator.services.ontology.slots import MAX_NAME, ensure_slot, free_name
from learner.dataset.ontology import Ontology, RecordClass
from learner.dataset.ontology import Slot as Described

_COUNTS = {False: "one value", True: "many values"}


@transaction.atomic
def adopt_ontology(project: Project, ontology: Ontology) -> list[str]:
    """Adds the ontology's slots. Returns a warning for each that keeps a name or setting, or changes its IRI."""
    project.refresh_from_db()
    if ontology.namespace != Ontology(ontology.root).namespace:
        project.namespace = ontology.namespace
    _name_class(project, ontology.root, Project().class_name)
    project.save(update_fields=["class_name", "class_iri", "namespace"])
    return list(_adopt_class(project, None, ontology.root))


@transaction.atomic
def adopt_starter(project: Project, starter: Ontology) -> None:
    """Adds a starter's slots. Those that the project has gain no more than an IRI, and only if they lack one."""
    before = list(project.slots.filter(deleted=False))
    adopt_ontology(project, starter)
    Slot.objects.bulk_update(before, ["datatype", "many"])
    Slot.objects.bulk_update([slot for slot in before if slot.iri], ["iri", "range"])


def _name_class(owner: Project | Slot, record_class: RecordClass, default_name: str) -> None:
    """A class that the user has named keeps its name, unless its IRI shows that another class takes its place."""
    is_another = owner.class_iri and record_class.iri and owner.class_iri != record_class.iri
    if is_another or (not owner.class_iri and owner.class_name.casefold() == default_name.casefold()):
        owner.class_name = record_class.name[:MAX_NAME]
    owner.class_iri = record_class.iri or owner.class_iri


def _adopt_class(project: Project, parent: Slot | None, record_class: RecordClass) -> Iterator[str]:
    known = _known_by_iri(Schema(project).children(parent), record_class.slots)
    taken = {slot.name.casefold() for slot in known.values()}
    has_key = bool(Schema(project).key(parent))
    if has_key and record_class.key and not all(one.name in known and known[one.name].key for one in record_class.key):
        yield f"{record_class.name} keeps its key; the ontology has {', '.join(one.name for one in record_class.key)}."
    for described in record_class.slots:
        name, nested = described.name[:MAX_NAME], described.record
        if (slot := known.get(described.name)) is None:
            free = free_name(project, parent, name) if name.casefold() in taken else name
            slot = ensure_slot(project, parent, free, nested.name[:MAX_NAME] if nested else "")
        if slot.name.casefold() != name.casefold():
            yield f"The property “{name}” is the slot “{slot.name}”."
        yield from _describe(slot, described)
        slot.key = slot.key if has_key else described.key
        if nested:
            _name_class(slot, nested, slot.name)
        slot.save()
        if nested:
            yield from _adopt_class(project, slot, nested)


def _known_by_iri(slots: list[Slot], properties: tuple[Described, ...]) -> dict[str, Slot]:
    """By property name, the slot that has its IRI. Where several share an IRI, equal names pair off first."""
    pairs = [
        (one, slot)
        for one in properties
        for slot in slots
        if slot.iri == one.iri and slot.holds_records == bool(one.record)
    ]
    known: dict[str, Slot] = {}
    for one, slot in sorted(pairs, key=lambda pair: pair[0].name.casefold() != pair[1].name.casefold()):
        if one.name not in known and slot not in known.values():
            known[one.name] = slot
    return known


def _describe(slot: Slot, described: Described) -> Iterator[str]:
    """Gives the slot the property's IRI, and its type and count unless the user has chosen them."""
    if not slot.iri or (slot.iri, slot.range) != (described.iri, described.range or ""):
        slot.datatype = described.datatype if slot.datatype == "text" else slot.datatype
        slot.many = described.many if slot.many is None else slot.many
    if described.datatype not in ("text", slot.datatype):
        yield f"“{slot.name}” keeps the type {slot.datatype}; the ontology has {described.datatype}."
    if slot.many is not None and described.many is not None and slot.many != described.many:
        yield f"“{slot.name}” keeps {_COUNTS[slot.many]} a record; the ontology has {_COUNTS[described.many]}."
    if described.iri and slot.iri not in ("", described.iri):
        yield f"“{slot.name}” now stands for {described.iri}, in place of {slot.iri}."
    if described.iri or not slot.iri:
        slot.iri, slot.range = described.iri or "", described.range or ""
