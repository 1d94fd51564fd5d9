"""The changes that a user can make to a page's labels. A new one is a subclass of `Change`, named in `AnyChange`."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from annotator.labelling.grouping import grouped
from annotator.labelling.labels import Label, Labels, by_record
from annotator.schema import Schema
from learner.dataset.locator import Locator, locate
from learner.dataset.page import Page
from learner.errors import RollerError


class Context(NamedTuple):
    schema: Schema
    page: Page


class Place(Struct, frozen=True):
    """What the browser points at: an element, an attribute, or the part of either's text that follows `before`."""

    node: int
    quote: str | None = None
    before: str = ""
    attribute: str | None = None

    def locator(self, page: Page) -> Locator:
        if not 0 <= self.node < len(page.elements):
            raise RollerError(f"{page.name} has no element number {self.node}.")
        locator = locate(page, page.elements[self.node], self.quote, before=self.before, attribute=self.attribute)
        if not locator.quote:
            raise RollerError("There is no text there. Click on the value itself.")
        return locator


class Change(Struct, frozen=True, tag_field="type", tag=True, forbid_unknown_fields=True):
    def apply(self, labels: Labels, context: Context) -> Labels:
        raise NotImplementedError


class AddLabel(Change, frozen=True):
    """Takes the place of the slot's labels that it overlaps."""

    slot: int
    place: Place

    def apply(self, labels: Labels, context: Context) -> Labels:
        if self.slot not in context.schema.attributes:
            raise RollerError("That slot has been deleted. Choose another.")
        locator = self.place.locator(context.page)
        new = Label(max((label.id for label in labels.labels), default=0) + 1, self.slot, locator)
        kept = [one for one in labels.labels if one.slot != self.slot or not _overlap(one.locator, locator)]
        labels = replace(
            labels,
            labels=(*kept, new),
            absent=tuple(slot for slot in labels.absent if slot != self.slot),
            rejected=tuple(one for one in labels.rejected if (one.slot, one.locator) != (self.slot, locator)),
        )
        return _placed(labels, [new], context) if labels.arranged else _regrouped(labels, context)


class RemoveLabel(Change, frozen=True):
    label: int

    def apply(self, labels: Labels, context: Context) -> Labels:
        gone = _find(labels, self.label, context)
        labels = replace(labels, labels=tuple(label for label in labels.labels if label is not gone))
        return labels if labels.arranged else _regrouped(labels, context)


class TakeFrom(Change, frozen=True):
    """Reads a label's value from another attribute of its element or, with None, from the element's text."""

    label: int
    attribute: str | None = None

    def apply(self, labels: Labels, context: Context) -> Labels:
        label = _find(labels, self.label, context)
        locator = Place(label.locator.node, attribute=self.attribute).locator(context.page)
        return _with(labels, [replace(label, locator=locator)])


class SplitRecord(Change, frozen=True):
    """Starts a new record at a label: it and what follows it in its record move there."""

    label: int

    def apply(self, labels: Labels, context: Context) -> Labels:
        first, live = _find(labels, self.label, context), labels.live(context.schema)
        moving = [label for label in live[live.index(first) :] if first.records[-1] in label.records]
        return _moved(labels, moving, (*first.records[:-1], _unused_number(labels)))


class JoinRecord(Change, frozen=True):
    """Joins a record to the one before it."""

    record: int

    def apply(self, labels: Labels, context: Context) -> Labels:
        members = [label for label in labels.labels if self.record in label.records]
        live = [label for label in members if label.slot in context.schema.attributes]
        if not live:
            raise RollerError("That record is no longer there.")
        depth = live[0].records.index(self.record)
        return _moved(labels, members, _neighbour(labels, live[0], depth, -1, context))


class MoveLabel(Change, frozen=True):
    """Moves a label to the record before (-1) or after (1) its own."""

    label: int
    by: int

    def apply(self, labels: Labels, context: Context) -> Labels:
        label = _find(labels, self.label, context)
        return _moved(labels, [label], _neighbour(labels, label, len(label.records) - 1, self.by, context))


class Regroup(Change, frozen=True):
    """Drops the user's corrections to the records."""

    def apply(self, labels: Labels, context: Context) -> Labels:
        return _regrouped(replace(labels, arranged=False), context)


class SetComplete(Change, frozen=True):
    """`slots` are those that the user had before their eyes. A complete page without labels has no records."""

    complete: bool
    slots: tuple[int, ...] = ()

    def apply(self, labels: Labels, context: Context) -> Labels:
        return replace(labels, checked=tuple(sorted(self.slots)) if self.complete else None)


AnyChange = AddLabel | RemoveLabel | TakeFrom | SplitRecord | JoinRecord | MoveLabel | Regroup | SetComplete


def _find(labels: Labels, number: int, context: Context) -> Label:
    for label in labels.labels:
        if label.id == number and label.slot in context.schema.attributes:
            return label
    raise RollerError("That label is no longer there.")


def _overlap(one: Locator, other: Locator) -> bool:
    if (one.node, one.attribute) != (other.node, other.attribute):
        return False
    return not one.span or not other.span or (one.span[0] < other.span[1] and other.span[0] < one.span[1])


def _with(labels: Labels, changed: Iterable[Label]) -> Labels:
    by_id = {label.id: label for label in changed}
    return replace(labels, labels=tuple(by_id.get(label.id, label) for label in labels.labels))


def _unused_number(labels: Labels) -> int:
    return max((number for label in labels.labels for number in label.records), default=0) + 1


def _regrouped(labels: Labels, context: Context) -> Labels:
    """Labels of deleted slots have no say, but are kept in the right records should their slot be restored."""
    labels = _with(labels, grouped(labels.live(context.schema), context.schema, context.page))
    if hidden := [label for label in labels.labels if label.slot not in context.schema.attributes]:
        return _placed(labels, hidden, Context(Schema(context.schema.project, with_deleted=True), context.page))
    return labels


def _placed(labels: Labels, new: list[Label], context: Context) -> Labels:
    """Puts labels into the records that there are: each into that of the nearest label that it would be with."""
    proposed = grouped(labels.live(context.schema), context.schema, context.page, _unused_number(labels))
    new_ids = {label.id for label in new}
    settled = {label.id: label.records for label in labels.labels if label.id not in new_ids}
    mates: dict[int, list[Label]] = {}
    for label in proposed:
        for number in label.records if label.id in settled else ():
            mates.setdefault(number, []).append(label)

    def placed(label: Label) -> Label:
        for depth, number in reversed(list(enumerate(label.records, 1))):
            if number in mates:
                nearest = min(mates[number], key=lambda mate: abs(mate.locator.node - label.locator.node))
                return replace(label, records=settled[nearest.id][:depth] + label.records[depth:])
        return label

    return _with(labels, [placed(label) for label in proposed if label.id in new_ids])


def _neighbour(labels: Labels, label: Label, depth: int, by: int, context: Context) -> tuple[int, ...]:
    """The records of the next or previous record of the same class as the label's at that depth."""
    chains = context.schema.chains
    outer = chains[label.slot][:depth]
    kin = by_record((one for one in labels.live(context.schema) if chains[one.slot][:depth] == outer), depth)
    at = list(kin).index(label.records[depth]) + by
    if not 0 <= at < len(kin):
        raise RollerError(f"There is no record {'before' if by < 0 else 'after'} this one.")
    return list(kin.values())[at][0].records[: depth + 1]


def _moved(labels: Labels, moving: list[Label], records: tuple[int, ...]) -> Labels:
    changed = (replace(label, records=records + label.records[len(records) :]) for label in moving)
    return replace(_with(labels, changed), arranged=True)
