"""The changes that a user can make to a page's labels. A new one is a subclass of `Change`, named in `AnyChange`."""

from collections.abc import Iterable
from typing import ClassVar, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from annotator.labelling.grouping import grouped
from annotator.labelling.labels import Label, Labels, Rejected, by_record
from annotator.labelling.nearby import Nearby
from annotator.labelling.places import Place, control_locator, overlap
from annotator.labelling.suggested import Found, suggestions
from annotator.schema import Schema
from learner.dataset.page import Page
from learner.errors import RollerError


class Context(NamedTuple):
    schema: Schema
    page: Page
    found: tuple[Found, ...] = ()
    """What the rule had found on the page, as the user had it before their eyes."""


class Change(Struct, frozen=True, tag_field="type", tag=True, forbid_unknown_fields=True):
    names_places: ClassVar[bool] = False
    """Whether it speaks only of places in the page, and so means the same whatever was labelled meanwhile."""

    def apply(self, labels: Labels, context: Context) -> Labels:
        raise NotImplementedError


class AddLabel(Change, frozen=True):
    """Takes the place of the slot's labels that it overlaps."""

    names_places: ClassVar[bool] = True

    slot: int
    place: Place

    def apply(self, labels: Labels, context: Context) -> Labels:
        _check_slot(self.slot, context)
        locator = self.place.locator(context.page)
        new = Label(max((label.id for label in labels.labels), default=0) + 1, self.slot, locator)
        kept = [
            one for one in labels.labels if one.slot != self.slot or not overlap(one.locator, locator, context.page)
        ]
        labels = _affirmed(replace(labels, labels=(*kept, new)), [new], context)
        return _placed(labels, [new], context) if labels.arranged else _regrouped(labels, context)


class Accept(Change, frozen=True):
    """Turns suggestions, named by their places in `Context.found`, into labels."""

    names_places: ClassVar[bool] = True

    found: frozenset[int]
    as_shown: bool = False
    """Whether their records are accepted too. A rule's records can be poor while the first labels are being given."""

    def apply(self, labels: Labels, context: Context) -> Labels:
        offered = suggestions(context.found, labels, context.schema, context.page)
        first = max((label.id for label in labels.labels), default=0) + 1
        taken = (one.label for one in offered if one.number in self.found)
        new = [replace(label, id=number) for number, label in enumerate(taken, first)]
        every = (*labels.labels, *new)
        # Only the rule's records can have one place in several of them.
        as_shown = self.as_shown or len({(one.slot, one.locator) for one in every}) < len(every)
        labels = _affirmed(replace(labels, labels=every), new, context)
        if labels.arranged:
            return labels
        formed = _regrouped(labels, context)
        differs = as_shown and _partition(formed, context) != _partition(labels, context)
        return replace(labels, arranged=True) if differs else formed


class Reject(Change, frozen=True):
    """Says that a place is not a value of the slot, be it suggested, labelled or neither, or takes that back."""

    names_places: ClassVar[bool] = True

    slot: int
    place: Place
    rejected: bool = True

    def apply(self, labels: Labels, context: Context) -> Labels:
        _check_slot(self.slot, context)
        this = Rejected(self.slot, self.place.locator(context.page))
        others = tuple(one for one in labels.rejected if one != this)
        if not self.rejected:
            return replace(labels, rejected=others)
        own = (one for one in labels.labels if one.slot == self.slot)
        gone = [one for one in own if overlap(one.locator, this.locator, context.page)]
        labels = replace(labels, rejected=(*others, this))
        return _without(labels, gone, context) if gone else labels


class SetAbsent(Change, frozen=True):
    """Says that the slot has no value anywhere on the page."""

    slot: int
    absent: bool

    def apply(self, labels: Labels, context: Context) -> Labels:
        _check_slot(self.slot, context)
        others = tuple(slot for slot in labels.absent if slot != self.slot)
        if not self.absent:
            return replace(labels, absent=others)
        gone = [one for one in labels.labels if one.slot == self.slot]
        return _without(replace(labels, absent=(*others, self.slot)), gone, context)


class RemoveLabel(Change, frozen=True):
    label: int

    def apply(self, labels: Labels, context: Context) -> Labels:
        return _without(labels, [_find(labels, self.label, context)], context)


class ClearLabels(Change, frozen=True):
    def apply(self, labels: Labels, context: Context) -> Labels:
        return _without(replace(labels, arranged=False), labels.live(context.schema), context)


class TakeFrom(Change, frozen=True):
    """Reads a label's value from another place, such as an attribute of its element. It stays in its record."""

    label: int
    place: Place

    def apply(self, labels: Labels, context: Context) -> Labels:
        label = _find(labels, self.label, context)
        taken = replace(label, locator=self.place.locator(context.page), accepted=False)
        twins = [
            one for one in labels.labels if (one.slot, one.locator) == (taken.slot, taken.locator) and one != label
        ]
        return _without(_affirmed(_with(labels, [taken]), [taken], context), twins, context)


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


class SetLink(Change, frozen=True):
    """Teaches the links or the button that the elements are, or are in. With none, forgets it."""

    kind: Literal["next", "detail", "more"]
    nodes: tuple[int, ...] = ()

    def apply(self, labels: Labels, context: Context) -> Labels:
        clicks = tuple(control_locator(context.page, node, button=self.kind == "more") for node in self.nodes)
        taught = clicks if self.kind == "detail" else next(iter(clicks), None)
        return replace(labels, links=replace(labels.links, **{self.kind: taught}))


class SetScroll(Change, frozen=True):
    scroll: bool

    def apply(self, labels: Labels, context: Context) -> Labels:
        return replace(labels, links=replace(labels.links, scroll=self.scroll))


AnyChange = (
    AddLabel | Accept | Reject | SetAbsent | RemoveLabel | ClearLabels | TakeFrom | SplitRecord | JoinRecord | MoveLabel
    | Regroup | SetComplete | SetLink | SetScroll
)  # fmt: skip


def _check_slot(slot: int, context: Context) -> None:
    if slot not in context.schema.attributes:
        raise RollerError("That slot has been deleted. Choose another.")


def _affirmed(labels: Labels, new: list[Label], context: Context) -> Labels:
    """Drops what was said earlier against the new labels."""
    fresh = Nearby(((label.slot, label.locator) for label in new if labels.rejected), context.page)
    slots = {label.slot for label in new}
    absent = tuple(slot for slot in labels.absent if slot not in slots)
    rejected = tuple(one for one in labels.rejected if not fresh.overlapping(one.slot, one.locator))
    return replace(labels, absent=absent, rejected=rejected)


def _without(labels: Labels, gone: list[Label], context: Context) -> Labels:
    ids = {label.id for label in gone}
    labels = replace(labels, labels=tuple(label for label in labels.labels if label.id not in ids))
    return labels if labels.arranged else _regrouped(labels, context)


def _partition(labels: Labels, context: Context) -> set[frozenset[int]]:
    """Which labels are together in a record, whatever the records' numbers."""
    members: dict[int, set[int]] = {}
    for label in labels.live(context.schema):
        for number in label.records:
            members.setdefault(number, set()).add(label.id)
    return set(map(frozenset, members.values()))


def _find(labels: Labels, number: int, context: Context) -> Label:
    for label in labels.labels:
        if label.id == number and label.slot in context.schema.attributes:
            return label
    raise RollerError("That label is no longer there.")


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
