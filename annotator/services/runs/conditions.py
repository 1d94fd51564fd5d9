"""The choice of when to be told of a run, and the records that meet a condition such as "price below 20"."""

import re
from collections.abc import Iterator
from typing import Literal, get_args

import msgspec
from django.db import transaction

from annotator.batches import as_json, each
from annotator.models import Project, Run, RunChange
from annotator.reporting.cells import NUMERIC, as_text, folded, number_of
from annotator.schema import Schema
from learner.dataset.record import Record, SlotPath, Value, path_name
from learner.errors import RollerError

Test = Literal["is below", "is above", "is", "contains"]
TESTS: tuple[Test, ...] = get_args(Test)
_OF_NUMBERS = ("is below", "is above")
_NUMBER = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,18})?")
_LONGEST = 200


class Condition(msgspec.Struct, frozen=True):
    """A test of the values of the slot with that id."""

    slot: int
    test: Test
    value: str

    def holds_for(self, value: Value) -> bool:
        number = number_of(value)
        if number is not None and self.test != "contains" and _NUMBER.fullmatch(self.value):
            limit = float(self.value)
            return {"is below": number < limit, "is above": number > limit, "is": number == limit}[self.test]
        texts = [folded(as_text(one)) for one in (value.text, value.typed) if one is not None]
        if self.test == "contains":
            return any(folded(self.value) in text for text in texts)
        return self.test == "is" and folded(self.value) in texts


def condition_of(project: Project) -> Condition | None:
    return msgspec.json.decode(project.condition, type=Condition) if project.condition else None


@transaction.atomic
def set_when(project: Project, when: str, slot: str = "", test: str = "", value: str = "") -> None:
    """Sets when to be told. The rest is a condition as it was typed, and counts only if `when` asks for one."""
    if when not in Project.When.values:
        raise RollerError("Choose when to be told.")
    project.tell_when = when
    project.condition = as_json(_checked(project, slot, test, value.strip())) if when == Project.When.CONDITION else ""
    project.save(update_fields=["tell_when", "condition"])


def _checked(project: Project, slot_id: str, typed_test: str, value: str) -> Condition:
    slot = next((slot for slot in Schema(project).attributes.values() if str(slot.pk) == slot_id), None)
    test = next((one for one in TESTS if one == typed_test), None)
    if slot is None or test is None or not folded(value) or len(value) > _LONGEST or not value.isprintable():
        raise RollerError(f"A condition needs a slot, a test, and a value of up to {_LONGEST} characters.")
    if test in _OF_NUMBERS and slot.datatype not in NUMERIC:
        raise RollerError(
            f"“{slot.name}” holds no numbers. Give it the type price, decimal or integer, and learn again."
        )
    if test in _OF_NUMBERS and not _NUMBER.fullmatch(value):
        raise RollerError(f"“{value}” is not a plain number, such as 20 or 19.99.")
    return Condition(slot.pk, test, value)


def in_words(condition: Condition, project: Project) -> str:
    return f"{path_name(Schema(project, with_deleted=True).path(condition.slot))} {condition.test} {condition.value}"


def path_in(run: Run, condition: Condition) -> SlotPath | None:
    """The condition's slot in the run's records. None if its rule lacks that, or gives no numbers to compare."""
    for path, slot in run.version.rule.ontology.root.attributes():
        if run.version.slot_ids[path] == condition.slot:
            return None if condition.test in _OF_NUMBERS and slot.datatype not in NUMERIC else path
    return None


def newly_met(run: Run, condition: Condition, path: SlotPath) -> Iterator[RunChange]:
    """The records with a value that meets the condition and that they did not have. In a first run all are new."""

    def meeting(record: Record | None) -> set[str]:
        values = (value for slot, value in record.walk() if slot == path) if record else ()
        return {as_text(one.text if one.typed is None else one.typed) for one in values if condition.holds_for(one)}

    if run.compared_with:
        changes = each(run.changes.exclude(after=""))
    else:
        rows = each(run.records.all())
        changes = (
            RunChange(kind=RunChange.Kind.ADDED, page=one.page, detail=one.detail, after=one.data) for one in rows
        )
    return (one for one in changes if meeting(one.new) - meeting(one.old))
