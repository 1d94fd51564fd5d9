"""Labels from records that a program gives as texts, in the shape of the examples file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, zip_longest
from typing import Any

import msgspec
from msgspec.structs import replace

from annotator.labelling.edits import Change, Context
from annotator.labelling.labels import Label, Labels
from annotator.models import Slot
from annotator.schema import Schema
from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.examples_file import record_from
from learner.dataset.pinning import pinned
from learner.dataset.record import Record, SlotPath, path_name, walk
from learner.errors import RollerError


class SetRecords(Change, frozen=True):
    """Takes the place of all the page's labels."""

    records: list[dict[str, Any]]
    locators: list[dict[str, Any]]
    complete: bool

    def apply(self, labels: Labels, context: Context) -> Labels:
        schema, found = context.schema, self._found(context)
        # Labels of deleted slots stay, so that restoring a slot brings them back.
        hidden = [label for label in labels.labels if label.slot not in schema.attributes]
        numbers = count(max((number for label in hidden for number in (label.id, *label.records)), default=0) + 1)
        new = tuple(_labels(found, None, (), schema, numbers))
        places = {(label.slot, label.locator) for label in new}
        return replace(
            labels,
            labels=(*hidden, *new),
            rejected=tuple(one for one in labels.rejected if (one.slot, one.locator) not in places),
            absent=tuple(slot for slot in labels.absent if all(label.slot != slot for label in new)),
            checked=tuple(sorted(schema.attributes)) if self.complete else None,
            arranged=bool(new),
        )

    def _found(self, context: Context) -> tuple[Record, ...]:
        paired = zip_longest(self.records, self.locators[: len(self.records)])
        try:
            given = tuple(record_from(plain, pins) for plain, pins in paired)
        except (ValueError, msgspec.ValidationError) as error:
            raise RollerError(f"The records cannot be read: {error}.") from error
        known = [context.schema.path(slot) for slot in context.schema.attributes]
        for slot, _ in walk(given):
            if slot not in known:
                names = ", ".join(map(path_name, known)) or "none yet"
                raise RollerError(f"There is no slot {path_name(slot)!r} that holds text. The project has: {names}.")
        dataset = Dataset((Example(context.page, Annotation(given, self.complete)),), context.schema.ontology())
        found = pinned(dataset).labelled[0][1].records
        for slot, text in _values(given) - _values(found):
            raise RollerError(f"{text[:80]!r}, given for {path_name(slot)}, is not on {context.page.name}.")
        return found


def _values(records: Sequence[Record]) -> Counter[tuple[SlotPath, str]]:
    return Counter((slot, value.text) for slot, value in walk(records))


def _labels(
    records: Sequence[Record], parent: Slot | None, outer: tuple[int, ...], schema: Schema, numbers: Iterator[int]
) -> Iterator[Label]:
    for record in records:
        chain = (*outer, next(numbers))
        for slot in schema.children(parent):
            yield from _labels(record.nested.get(slot.name, ()), slot, chain, schema, numbers)
            for value in record.values.get(slot.name, ()):
                assert value.locator
                yield Label(next(numbers), slot.pk, value.locator, chain)
