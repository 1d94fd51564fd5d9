"""Changing a project's ontology."""

import re
from collections import Counter
from typing import get_args

from django.db import transaction
from django.db.models import Max

from annotator.models import Project, Slot
from annotator.models.ontology import COLOURS
from annotator.schema import Schema
from learner.dataset.ontology import Datatype, Ontology, RecordClass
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
def add_slots(project: Project, names: str) -> list[Slot]:
    """From names as they are typed, such as "name, offer.price". A slot that is there already is returned as it is."""
    typed = [name for name in re.split(r"[,;\t\r\n，、]", names) if name.strip()]
    if not typed:
        raise RollerError("Type a name for the slot, such as “price”.")
    if len(typed) > MAX_TYPED:
        raise RollerError(f"That is {len(typed):,} names; up to {MAX_TYPED} slots can be added at once.")
    return [_add_path(project, text) for text in typed]


def _add_path(project: Project, text: str) -> Slot:
    # A dot that is followed by a space, or ends the name, is punctuation: "No. of pages".
    *outer, name = (clean_name(part, "slot") for part in re.split(r"\.(?=\S)", text.strip()))
    if len(outer) > MAX_DEPTH:
        raise RollerError(f"“{text.strip()}” is nested more than {MAX_DEPTH} deep.")
    parent = None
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
