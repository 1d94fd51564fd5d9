"""Checks on an archive's entries as they become rows. An archive may be a stranger's file, so none is trusted."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Model
from msgspec import Struct

from annotator.archives.container import Damage
from learner.dataset.ontology import Datatype
from learner.dataset.record import Record, SlotPath, path_name
from learner.errors import RollerError
from learner.utilities.html.size_guard import check_size, check_structure
from learner.utilities.html.snapshot import Snapshot

T = TypeVar("T")
Row = TypeVar("Row", bound=Model)
_NUMBERS = {"integer": re.compile(r"-?[0-9]+"), "decimal": re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?")}


class ByNumber(dict[int, T]):
    """The imported things of one kind, by their numbers in the archive. A missing number raises `Damage`."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self._kind = kind

    def __missing__(self, number: int) -> T:
        raise Damage(f"names {self._kind} {number}, which the archive does not have")

    def extend(self, things: Iterable[T]) -> None:
        self.update(enumerate(things, len(self) + 1))


@contextmanager
def as_damage() -> Iterator[None]:
    """Turns the refusal of a check that Roller also makes of typed input into `Damage`."""
    try:
        yield
    except RollerError as error:
        raise Damage(f"has what Roller cannot take: {error}") from error


def plausible(moment: datetime) -> datetime:
    """The moment, unless it is so near an end of the calendar that a change of time zone would overflow."""
    if not 1970 <= moment.year < 3000:
        raise Damage(f"has a date in the year {moment.year}")
    return moment


def row_from(entry: Struct, model: type[Row], **given: object) -> Row:
    """An unsaved row whose plain columns, apart from those given, are the entry's fields of the same names."""
    columns = {field.name for field in model._meta.concrete_fields if not field.is_relation}
    return model(**{name: getattr(entry, name) for name in columns.intersection(entry.__struct_fields__)} | given)


def create(model: type[Row], rows: Iterable[Row]) -> list[Row]:
    made = list(rows)  # before the transaction, which other writers wait for
    with transaction.atomic():
        return model._default_manager.bulk_create(made)


def create_dated(model: type[Row], rows: Sequence[Row]) -> None:
    """Inserts the rows with their own `created`, which Django would overwrite. Call it within a transaction."""
    moments = [plausible(vars(row)["created"]) for row in rows]
    model._default_manager.bulk_create(rows)
    for row, moment in zip(rows, moments, strict=True):
        vars(row)["created"] = moment
    model._default_manager.bulk_update(rows, ["created"])


def check_snapshot(snapshot: Snapshot, name: str) -> None:
    with as_damage():
        check_size(len(snapshot.html), name)
        check_structure(snapshot.html, name)
    if (layout := snapshot.rendering) and any(row and len(row) != len(layout.properties) for row in layout.rows):
        raise Damage(f"has a layout of {name} whose rows do not match its properties")


def check_record(record: Record, datatypes: Mapping[SlotPath, Datatype], prefix: SlotPath = ()) -> None:
    for name in (*record.values, *record.nested):
        if (*prefix, name) not in datatypes:
            raise Damage(f"has a record with “{path_name((*prefix, name))[:200]}”, which is no slot of its rule")
    for name, values in record.values.items():
        if not all(one.source is None and _is_of(datatypes[*prefix, name], one.typed) for one in values):
            raise Damage(f"has a value of “{path_name((*prefix, name))}” that its rule cannot have given")
    for name, records in record.nested.items():
        for one in records:
            check_record(one, datatypes, (*prefix, name))


def _is_of(datatype: Datatype, typed: Any) -> bool:
    """Whether a typed value is of the datatype. Exports write it as the number or date that it claims to be."""
    match datatype, typed:
        case (_, None) | ("boolean", bool()) | ("text" | "url", str()):
            return True
        case "price", {"amount": amount, "currency": str() | None} if amount is not None:
            return _is_of("decimal", amount)
        case "decimal" | "integer", str() | int() | float():
            return bool(_NUMBERS[datatype].fullmatch(str(typed)))
        case "date" | "datetime", str():
            with suppress(ValueError):
                return bool((datetime if "T" in typed else date).fromisoformat(typed))
    return False
