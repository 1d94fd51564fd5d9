"""Changing a project's ontology."""

import re
from collections import Counter
from typing import get_args

from django.db import transaction
from django.db.models import Max
from msgspec.structs import replace

from annotator.models import Project, Slot
from annotator.models.ontology import COLOURS
from annotator.schema import Schema
from learner.dataset.ontology import Datatype, Ontology, RecordClass
from learner.dataset.owl.syntax import valid_iri
from learner.dataset.owl.terms import Terms
from learner.errors import RollerError

DATATYPES: tuple[str, ...] = get_args(Datatype)
MAX_NAME = 200
MAX_DEPTH = 10
MAX_TYPED = 200


def clean_name(text: str, of: str, limit: int = MAX_NAME) -> str:
    name = "".join(character for character in " ".join(text.split()) if character.isprintable())
    if not name:
        raise RollerError(f"A {of} needs a name.")
    if len(name) > limit:
        raise RollerError(f"“{name[:30]}…” is too long: a {of}’s name may have up to {limit} characters.")
    return name


@transaction.atomic
def add_slots(project: Project, names: str, parent: Slot | None = None) -> list[Slot]:
    """From names as they are typed, such as "name, offer.price". A slot that is there already is returned as it is."""
    typed = [name for name in re.split(r"[,;\t\r\n，、]", names) if name.strip()]
    if not typed:
        raise RollerError("Type a name for the slot, such as “price”.")
    if len(typed) > MAX_TYPED:
        raise RollerError(f"That is {len(typed):,} names; up to {MAX_TYPED} slots can be added at once.")
    chain = Schema(project, with_deleted=True).chains[parent.pk] if parent else ()
    return [_add_path(project, text, chain) for text in typed]


def _add_path(project: Project, text: str, chain: tuple[Slot, ...]) -> Slot:
    # A dot that is followed by a space, or ends the name, is punctuation: "No. of pages".
    *outer, name = (clean_name(part, "slot") for part in re.split(r"\.(?=\S)", text.strip()))
    if len(chain) + len(outer) > MAX_DEPTH:
        raise RollerError(f"“{text.strip()}” is nested more than {MAX_DEPTH} deep.")
    parent = chain[-1] if chain else None
    for part in outer:
        parent = ensure_slot(project, parent, part, class_name=part[:1].upper() + part[1:])
    return ensure_slot(project, parent, name)


def ensure_slot(project: Project, parent: Slot | None, name: str, class_name: str = "") -> Slot:
    """The slot of that name, made if need be. With `class_name` it holds nested records."""
    if existing := _namesake(project, parent.pk if parent else None, name):
        if existing.holds_records != bool(class_name):
            holds = "nested records, not text" if existing.holds_records else "text, not nested records"
            raise RollerError(f"The slot “{existing.name}” holds {holds}. Rename or delete it first.")
        return existing
    used = Counter(project.slots.filter(deleted=False, class_name="").values_list("colour", flat=True))
    return project.slots.create(
        parent=parent,
        name=name,
        class_name=class_name,
        position=(project.slots.aggregate(last=Max("position"))["last"] or 0) + 1,
        colour=min(range(COLOURS), key=lambda colour: used[colour]),
    )


def _namesake(project: Project, parent_id: int | None, name: str) -> Slot | None:
    siblings = project.slots.filter(deleted=False)
    siblings = siblings.filter(parent_id=parent_id) if parent_id else siblings.filter(parent=None)
    return next((slot for slot in siblings if slot.name.casefold() == name.casefold()), None)


def _check_free(slot: Slot, name: str) -> None:
    if (other := _namesake(slot.project, slot.parent_id, name)) and other.pk != slot.pk:
        raise RollerError(f"There is already a slot called “{other.name}”.")


@transaction.atomic
def change_slot(slot: Slot, *, name: str, datatype: str, many: bool | None) -> None:
    if datatype not in DATATYPES:
        raise RollerError(f"There is no datatype “{datatype}”.")
    slot.name, slot.datatype, slot.many = clean_name(name, "slot"), datatype, many
    _check_free(slot, slot.name)
    slot.save(update_fields=["name", "datatype", "many"])


def name_class(project: Project, name: str) -> None:
    project.class_name = clean_name(name, "class")
    project.save(update_fields=["class_name"])


def _clean_iri(text: str) -> str:
    """A prefixed name such as schema:name is an IRI too, but never the one that was meant."""
    text = text.strip().removeprefix("<").removesuffix(">")
    if text and not (re.fullmatch(r"([a-z]+://|urn:|tag:)\S{1,2000}", text, re.IGNORECASE) and valid_iri(text)):
        raise RollerError(f"“{text[:80]}” is not a whole IRI, such as https://schema.org/name.")
    return text


def identify_class(project: Project, iri: str, namespace: str) -> None:
    iri, namespace = _clean_iri(iri), _clean_iri(namespace)
    if namespace:
        Terms(Ontology(RecordClass(project.class_name), namespace))  # refuses one that no export could use
    project.class_iri, project.namespace = iri, namespace
    project.save(update_fields=["class_iri", "namespace"])


def identify_slot(slot: Slot, iri: str, class_name: str = "", class_iri: str = "") -> None:
    """The range that came with a property does not pass to another."""
    if (iri := _clean_iri(iri)) != slot.iri:
        slot.iri, slot.range = iri, ""
    if slot.holds_records:
        slot.class_name, slot.class_iri = clean_name(class_name, "class"), _clean_iri(class_iri)
    slot.save(update_fields=["iri", "range", "class_name", "class_iri"])


@transaction.atomic
def move_slot(slot: Slot, *, up: bool) -> None:
    """Among the slots of its record."""
    siblings = Schema(slot.project).children(slot.parent)
    if 0 <= (place := siblings.index(slot) + (-1 if up else 1)) < len(siblings):
        other = siblings[place]
        slot.position, other.position = other.position, slot.position
        Slot.objects.bulk_update([slot, other], ["position"])


def delete_slot(slot: Slot) -> None:
    slot.deleted = True
    slot.save(update_fields=["deleted"])


@transaction.atomic
def restore_slot(slot: Slot) -> None:
    _check_free(slot, slot.name)
    if slot.parent_id and slot.parent_id not in Schema(slot.project).slots:
        raise RollerError(f"“{slot.name}” was part of a nested record that is deleted too. Restore that first.")
    slot.deleted = False
    slot.save(update_fields=["deleted"])


@transaction.atomic
def adopt_ontology(project: Project, ontology: Ontology) -> None:
    """Adds the ontology's slots. One that the project has under the same name keeps its id, and so its labels."""
    project.class_name, project.class_iri = ontology.root.name[:MAX_NAME], ontology.root.iri or ""
    project.namespace = ontology.namespace
    project.save(update_fields=["class_name", "class_iri", "namespace"])
    _adopt_class(project, None, ontology.root)


@transaction.atomic
def adopt_starter(project: Project, starter: Ontology) -> None:
    """Like an ontology, but the project keeps its namespace, and its slots keep what the user has set on them."""
    before = list(project.slots.filter(deleted=False))
    adopt_ontology(project, replace(starter, namespace=project.namespace))
    Slot.objects.bulk_update(before, ["datatype", "many"])
    Slot.objects.bulk_update([slot for slot in before if slot.iri], ["iri", "range"])


def _adopt_class(project: Project, parent: Slot | None, record_class: RecordClass) -> None:
    for described in record_class.slots:
        nested = described.record
        class_name = nested.name[:MAX_NAME] if nested else ""
        slot = ensure_slot(project, parent, described.name[:MAX_NAME], class_name)
        slot.iri, slot.datatype, slot.many = described.iri or "", described.datatype, described.many
        slot.range = described.range or ""
        slot.class_name, slot.class_iri = class_name, (nested and nested.iri) or ""
        slot.save()
        if nested:
            _adopt_class(project, slot, nested)
