"""Labels and guesses from whole records, such as a program gives in the shape of the examples file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, zip_longest
from typing import Any

import msgspec
from msgspec.structs import replace

from annotator.labelling.edits import Change, Context
from annotator.labelling.labels import Label, Labels, Rejected, shared_once
from annotator.labelling.records import carried_over, reunited
from annotator.labelling.suggested import suggestions
from learner.dataset.annotation import Annotation, Dataset, Example, LinkLabels
from learner.dataset.examples.json_lines import record_from
from learner.dataset.pinning import pinned
from learner.dataset.record import Record, SlotPath, path_name, walk
from learner.errors import RollerError

SlotIds = dict[SlotPath, int]


class SetAnnotation(Change, frozen=True):
    """The replacement of the page's labels of some slots by an annotation whose values all have locators."""

    annotation: Annotation
    slots: SlotIds
    """The slots that the annotation covers, and is complete for if it is complete. Others keep their labels."""

    def apply(self, labels: Labels, context: Context) -> Labels:
        given, ids = self.annotation, self.slots
        covered = set(ids.values())
        kept = [label for label in labels.labels if label.slot not in covered]
        numbers = count(max((number for label in kept for number in (label.id, *label.records)), default=0) + 1)
        new = shared_once(_labels(given.records, (), (), ids, numbers))
        places = {(label.slot, label.locator) for label in new}
        rejected = (*labels.rejected, *(Rejected(ids[x.slot], x.locator) for x in given.rejected if x.slot in ids))
        absent = {*labels.absent, *(ids[slot] for slot in given.absent if slot in ids)}
        replaced = replace(
            labels,
            labels=(*kept, *new),
            rejected=tuple(one for one in rejected if (one.slot, one.locator) not in places),
            absent=tuple(sorted(absent - {label.slot for label in new})),
            checked=tuple(sorted(covered)) if given.complete else None,
            arranged=bool(new) or (labels.arranged and bool(kept)),
            links=given.links or labels.links,
        )
        if not kept:
            return replaced
        return reunited(carried_over(replaced, labels, new, kept), new, kept, context.schema, context.page)


class SetGuesses(Change, frozen=True):
    """The keeping of `Context.found` as the page's guesses for some slots, and of links where none are taught."""

    slots: frozenset[int]
    links: LinkLabels | None = None
    are_all: bool = False
    """Whether the page has no further values of those slots."""

    def apply(self, labels: Labels, context: Context) -> Labels:
        offered = suggestions(context.found, Labels(), context.schema, context.page)
        guessed = tuple(one.label for one in offered if one.label.slot in self.slots)
        links = self.links if self.links and labels.links == LinkLabels() else labels.links
        all_guessed = tuple(sorted(self.slots)) if self.are_all else ()
        return replace(labels, guessed=guessed, all_guessed=all_guessed, links=links)


class SetRecords(Change, frozen=True):
    """The replacement of the page's labels by records of texts, which are looked for on the page."""

    records: list[dict[str, Any]]
    locators: list[dict[str, Any]]
    complete: bool
    slots: frozenset[int] | None = None
    """The slots that the program knows of, besides those in its records. None stands for all."""

    def apply(self, labels: Labels, context: Context) -> Labels:
        schema, records = context.schema, self._found(context)
        ids = schema.ids
        if self.slots is not None:
            named = {path for path, _ in walk(records)}
            ids = {path: slot for path, slot in ids.items() if slot in self.slots or path in named}
        return SetAnnotation(Annotation(records, self.complete), ids).apply(labels, context)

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
    records: Sequence[Record], prefix: SlotPath, outer: tuple[int, ...], ids: SlotIds, numbers: Iterator[int]
) -> Iterator[Label]:
    for record in records:
        chain = (*outer, next(numbers))
        for slot, values in record.values.items():
            for value in values:
                assert value.locator
                yield Label(next(numbers), ids[*prefix, slot], value.locator, chain)
        for slot, nested in record.nested.items():
            yield from _labels(nested, (*prefix, slot), chain, ids, numbers)
