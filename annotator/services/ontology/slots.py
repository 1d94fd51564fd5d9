"""Changes to a project's slots: adding, renaming, moving, deleting and restoring them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import TypedDict, Unpack, get_args

from django.db import transaction
from django.db.models import Max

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
    """Adds slots from typed names, such as "name, offer.price". One that exists already is returned as it is."""
    typed = [name for name in re.split(r"[,;\t\r\n，、]", names) if name.strip()]
    if not typed:
        raise RollerError("Type a name for the slot, such as “price”.")
    if len(typed) > MAX_TYPED:
        raise RollerError(f"That is {len(typed):,} names; up to {MAX_TYPED} slots can be added at once.")
    if parent:
        _reread(parent)
    chain = Schema(project).chains[parent.pk] if parent else ()
    # A dot that is followed by a space, or ends the name, is punctuation: "No. of pages".
    return [ensure_path(project, re.split(r"\.(?=\S)", text.strip()), chain) for text in typed]


def ensure_path(project: Project, path: Sequence[str], chain: tuple[Slot, ...] = ()) -> Slot:
    """The slot at that path below the last slot of `chain`. It and the slots that it is in are made if need be."""
    *outer, name = (clean_name(part, "slot") for part in path)
    if len(chain) + len(outer) > MAX_DEPTH:
        raise RollerError(f"“{'.'.join(path)}” is nested more than {MAX_DEPTH} deep.")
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


def free_name(project: Project, parent: Slot | None, name: str) -> str:
    """The name with the lowest number after it that no slot of the record has."""
    numbered = (f"{name[: MAX_NAME - 5]} {number}" for number in count(2))
    return next(one for one in numbered if not _namesake(project, parent.pk if parent else None, one))


def _key_with(slot: Slot) -> list[int]:
    key = [one.pk for one in Schema(slot.project).key(slot.parent)]
    return key if slot.pk in key else []


def _reread(slot: Slot) -> None:
    """Within a transaction, reads the slot again: another tab may have changed or deleted it."""
    slot.refresh_from_db()
    if slot.pk not in Schema(slot.project).slots:
        raise RollerError(f"The slot “{slot.name}” has been deleted meanwhile. Restore it first.")


class SlotChanges(TypedDict, total=False):
    """The fields of a slot that a user can change."""

    name: str
    datatype: str
    many: bool | None
    key: bool


@transaction.atomic
def change_slot(slot: Slot, **changes: Unpack[SlotChanges]) -> None:
    """Changes the given fields of the slot."""
    _reread(slot)
    if (datatype := changes.get("datatype", slot.datatype)) not in DATATYPES:
        raise RollerError(f"There is no datatype “{datatype}”.")
    if "name" in changes:
        slot.name = clean_name(changes["name"], "slot")
        _check_free(slot, slot.name)
    slot.key = changes.get("key", slot.key)
    if slot.key and slot.holds_records:
        raise RollerError(f"“{slot.name}” holds nested records, and a key is made of values.")
    slot.datatype, slot.many = datatype, changes.get("many", slot.many)
    slot.save(update_fields=list(changes))


def name_class(project: Project, name: str) -> None:
    project.class_name = clean_name(name, "class")
    project.save(update_fields=["class_name"])


def _clean_iri(text: str) -> str:
    """A prefixed name such as schema:name is an IRI too, but never the one that was meant."""
    text = text.strip().removeprefix("<").removesuffix(">")
    if text and not (re.fullmatch(r"([a-z]+://|urn:|tag:)\S{1,2000}", text, re.IGNORECASE) and valid_iri(text)):
        raise RollerError(f"“{text[:80]}” is not a whole IRI, such as https://schema.org/name.")
    return text


@transaction.atomic
def identify_class(project: Project, iri: str | None = None, namespace: str | None = None) -> None:
    """Sets the IRI of the records' class and the namespace, where they are given."""
    project.refresh_from_db()
    if iri is not None:
        project.class_iri = _clean_iri(iri)
    if namespace is not None:
        project.namespace = _clean_iri(namespace)
    if project.namespace:
        Terms(Ontology(RecordClass(project.class_name), project.namespace))  # refuses one that no export could use
    project.save(update_fields=["class_iri", "namespace"])


@transaction.atomic
def identify_slot(
    slot: Slot, iri: str | None = None, class_name: str | None = None, class_iri: str | None = None
) -> None:
    """Sets the slot's IRI and its class's name and IRI, where given. A new IRI drops the old one's range."""
    _reread(slot)
    if iri is not None and (iri := _clean_iri(iri)) != slot.iri:
        slot.iri, slot.range = iri, ""
    if slot.holds_records and class_name is not None:
        slot.class_name = clean_name(class_name, "class")
    if slot.holds_records and class_iri is not None:
        slot.class_iri = _clean_iri(class_iri)
    slot.save(update_fields=["iri", "range", "class_name", "class_iri"])


@transaction.atomic
def move_slot(slot: Slot, *, up: bool) -> None:
    """Moves the slot one place up or down among the slots of its record."""
    _reread(slot)
    siblings = Schema(slot.project).children(slot.parent)
    if 0 <= (place := siblings.index(slot) + (-1 if up else 1)) < len(siblings):
        other = siblings[place]
        slot.position, other.position = other.position, slot.position
        Slot.objects.bulk_update([slot, other], ["position"])


@transaction.atomic
def delete_slot(slot: Slot) -> None:
    """The key that it is part of goes too, as the rest of that would take different records for one."""
    slot.project.slots.filter(pk__in=_key_with(slot)).update(key=False)
    slot.deleted = True
    slot.save(update_fields=["deleted"])


@transaction.atomic
def restore_slot(slot: Slot) -> None:
    slot.refresh_from_db()
    _check_free(slot, slot.name)
    if slot.parent_id and slot.parent_id not in Schema(slot.project).slots:
        raise RollerError(f"“{slot.name}” was part of a nested record that is deleted too. Restore that first.")
    slot.deleted = False
    slot.save(update_fields=["deleted"])
