"""The changes that a user can make to a page's labels. A new one is a subclass of `Change`, named in `AnyChange`."""

from typing import ClassVar, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from annotator.labelling.labels import EVERY_RECORD, Label, Labels, Rejected, by_record
from annotator.labelling.place_index import PlaceIndex
from annotator.labelling.places import Place, control_locator, overlap
from annotator.labelling.records import partition, placed, regrouped, reunited
from annotator.labelling.suggested import FoundValue, suggestions
from annotator.schema import Schema
from learner.dataset.page.document import Page
from learner.errors import RollerError


class Context(NamedTuple):
    """What a change is applied with: the slots, the page, and the rule's values as the user saw them."""

    schema: Schema
    page: Page
    found: tuple[FoundValue, ...] = ()


class Lacking(RollerError):
    """The refusal to mark a page complete while it has no label for slots that it is expected to have."""

    def __init__(self, slots: list[int]) -> None:
        super().__init__("This page lacks slots that the other pages have.")
        self.slots = slots


class Change(Struct, frozen=True, tag_field="type", tag=True, forbid_unknown_fields=True):
    """One change to a page's labels, as the browser sends it."""

    names_places: ClassVar[bool] = False
    """Whether it refers only to places in the page, and so means the same whatever was labelled meanwhile."""

    def apply(self, labels: Labels, context: Context) -> Labels:
        raise NotImplementedError


class AddLabel(Change, frozen=True):
    """A new label, which replaces the slot's labels that it overlaps."""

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
        added = _without_contradictions(replace(labels, labels=(*kept, new)), [new], context)
        added = placed(added, [new], context.schema, context.page) if added.arranged else _formed(added, context)
        return _unchecked_if_grown(added, labels, context)


class Accept(Change, frozen=True):
    """The acceptance of suggestions as labels. `found` has their indexes in `Context.found`."""

    names_places: ClassVar[bool] = True

    found: frozenset[int]
    as_shown: bool = False
    """Whether their records are accepted too. A rule's records can be poor while the first labels are being given."""

    def apply(self, labels: Labels, context: Context) -> Labels:
        offered = suggestions(context.found, labels, context.schema, context.page)
        first = max((label.id for label in labels.labels), default=0) + 1
        taken = (one.label for one in offered if one.number in self.found)
        new = [replace(label, id=number) for number, label in enumerate(taken, first)]
        shared = PlaceIndex(((one.slot, one.locator) for one in new if one.is_shared), context.page)
        every = (*(one for one in labels.labels if not shared.overlapping(one.slot, one.locator)), *new)
        # Only the rule's records can have one place in several of them.
        as_shown = self.as_shown or (any(one.is_shared for one in new) and labels.summary().records > 1)
        as_shown = as_shown or len({(one.slot, one.locator) for one in every}) < len(every)
        shown, schema = _without_contradictions(replace(labels, labels=every), new, context), context.schema
        added = _formed(shown, context)
        if labels.arranged or (as_shown and partition(added, schema) != partition(shown, schema)):
            added = reunited(replace(shown, arranged=True), new, labels.hidden(schema), schema, context.page)
        return _unchecked_if_grown(added, labels, context)


class Reject(Change, frozen=True):
    """The statement that a place is not a value of the slot, or with `rejected` false its withdrawal."""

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
    """The statement that the slot has no value anywhere on the page, or its withdrawal."""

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
    """The removal of one label."""

    label: int

    def apply(self, labels: Labels, context: Context) -> Labels:
        return _without(labels, [_find(labels, self.label, context)], context)


class ClearLabels(Change, frozen=True):
    """The removal of all labels of the `slots`, which are those that the user could see."""

    slots: frozenset[int]

    def apply(self, labels: Labels, context: Context) -> Labels:
        gone = [label for label in labels.live(context.schema) if label.slot in self.slots]
        return _without(replace(labels, arranged=labels.arranged and len(gone) < len(labels.labels)), gone, context)


class TakeFrom(Change, frozen=True):
    """The move of a label to another place, such as an attribute of its element. It stays in its record."""

    label: int
    place: Place

    def apply(self, labels: Labels, context: Context) -> Labels:
        label = _find(labels, self.label, context)
        taken = replace(label, locator=self.place.locator(context.page), accepted=False)
        twins = [
            one for one in labels.labels if (one.slot, one.locator) == (taken.slot, taken.locator) and one != label
        ]
        return _without(_without_contradictions(labels.updated([taken]), [taken], context), twins, context)


class SplitRecord(Change, frozen=True):
    """The start of a new record at a label: it and what follows it in its record move there."""

    label: int

    def apply(self, labels: Labels, context: Context) -> Labels:
        first, every = _find(labels, self.label, context), labels.live(context.schema.with_deleted)
        moving = [label for label in every[every.index(first) :] if first.records[-1] in label.records]
        return _moved(labels, moving, (*first.records[:-1], labels.unused_record()))


class JoinRecord(Change, frozen=True):
    """The joining of a record to the one before it."""

    record: int

    def apply(self, labels: Labels, context: Context) -> Labels:
        members = [label for label in labels.labels if self.record in label.records]
        live = [label for label in members if label.slot in context.schema.attributes]
        if not live:
            raise RollerError("That record is no longer there.")
        depth = live[0].records.index(self.record)
        return _moved(labels, members, _neighbour(labels, live[0], depth, -1, context))


class MoveLabel(Change, frozen=True):
    """The move of a label to the record before (-1) or after (1) its own."""

    label: int
    by: int

    def apply(self, labels: Labels, context: Context) -> Labels:
        label = _find(labels, self.label, context)
        return _moved(labels, [label], _neighbour(labels, label, len(label.records) - 1, self.by, context))


class ShareLabel(Change, frozen=True):
    """The giving of a label to all the page's records or, with `shared` false, to the nearest one alone."""

    label: int
    shared: bool

    def apply(self, labels: Labels, context: Context) -> Labels:
        label = _find(labels, self.label, context)
        others = [one for one in labels.live(context.schema) if one != label and not one.is_shared]
        if len(label.records) > 1 or not others:
            raise RollerError("Only a value of the outermost records can be shared, once those have labels.")
        nearest = min(others, key=lambda one: abs(one.locator.node - label.locator.node))
        twins = [one for one in others if (one.slot, one.locator) == (label.slot, label.locator) and self.shared]
        return _without(_moved(labels, [label], EVERY_RECORD if self.shared else nearest.records[:1]), twins, context)


class Regroup(Change, frozen=True):
    """The dropping of the user's corrections to the records, which then form by themselves again."""

    def apply(self, labels: Labels, context: Context) -> Labels:
        return _formed(replace(labels, arranged=False), context)


class SetComplete(Change, frozen=True):
    """The marking of a page as complete for the `slots` that the user could see, or its reopening."""

    complete: bool
    slots: tuple[int, ...] = ()
    expected: frozenset[int] = frozenset()
    """Slots for which `Lacking` is raised, if they have no label and the user has not yet said that they are absent."""

    def apply(self, labels: Labels, context: Context) -> Labels:
        settled = {*(label.slot for label in labels.labels), *labels.absent, *(labels.checked or ())}
        wanted = self.expected.intersection(self.slots) - settled
        if self.complete and (lacking := [slot for slot in context.schema.attributes if slot in wanted]):
            raise Lacking(lacking)
        return replace(labels, checked=tuple(sorted(self.slots)) if self.complete else None)


class SetLink(Change, frozen=True):
    """The teaching of the links or the button that `nodes` are, or are in. With no nodes it is forgotten."""

    kind: Literal["next", "detail", "more", "lists"]
    nodes: tuple[int, ...] = ()

    def apply(self, labels: Labels, context: Context) -> Labels:
        clicks = tuple(control_locator(context.page, node) for node in self.nodes)
        if self.kind == "lists" and not all(one.attribute for one in clicks):
            raise RollerError("That is not a link with an address. To go through a drop-down, use Browse and inputs.")
        taught = clicks if self.kind in ("detail", "lists") else next(iter(clicks), None)
        return replace(labels, links=replace(labels.links, **{self.kind: taught}))


class SetTotal(Change, frozen=True):
    """The teaching of the place where the page says how many records its list has. With no place it is forgotten."""

    place: Place | None = None

    def apply(self, labels: Labels, context: Context) -> Labels:
        total = self.place and self.place.locator(context.page)
        if total and (total.attribute or not any(map(str.isdecimal, total.quote))):
            raise RollerError("There is no number in that text. Click where the page says how many records there are.")
        return replace(labels, links=replace(labels.links, total=total))


class SetScroll(Change, frozen=True):
    """The statement that the page shows more records as it, or a box in it, is scrolled, or that it does not."""

    scroll: bool

    def apply(self, labels: Labels, context: Context) -> Labels:
        return replace(labels, links=replace(labels.links, scroll=self.scroll))


AnyChange = (
    AddLabel | Accept | Reject | SetAbsent | RemoveLabel | ClearLabels | TakeFrom | SplitRecord | JoinRecord | MoveLabel
    | ShareLabel | Regroup | SetComplete | SetLink | SetTotal | SetScroll
)  # fmt: skip


def _check_slot(slot: int, context: Context) -> None:
    if slot not in context.schema.attributes:
        raise RollerError("That slot has been deleted. Choose another.")


def _without_contradictions(labels: Labels, new: list[Label], context: Context) -> Labels:
    """The labels without the earlier rejections and absences that the new labels contradict."""
    fresh = PlaceIndex(((label.slot, label.locator) for label in new if labels.rejected), context.page)
    slots = {label.slot for label in new}
    absent = tuple(slot for slot in labels.absent if slot not in slots)
    rejected = tuple(one for one in labels.rejected if not fresh.overlapping(one.slot, one.locator))
    return replace(labels, absent=absent, rejected=rejected)


def _without(labels: Labels, gone: list[Label], context: Context) -> Labels:
    ids = {label.id for label in gone}
    return _formed(replace(labels, labels=tuple(label for label in labels.labels if label.id not in ids)), context)


def _formed(labels: Labels, context: Context) -> Labels:
    """Forms the records anew, unless the user has corrected them."""
    return labels if labels.arranged else regrouped(labels, context.schema, context.page)


def _unchecked_if_grown(labels: Labels, earlier: Labels, context: Context) -> Labels:
    """Takes deleted slots out of `checked` if the page has gained a record, which has no labels of them."""
    if labels.checked is None:
        return labels
    ids = {label.id for label in earlier.labels}
    known = {number for label in labels.labels if label.id in ids for number in label.records}
    if all(known.issuperset(label.records) for label in labels.labels):
        return labels
    return replace(labels, checked=tuple(slot for slot in labels.checked if slot in context.schema.attributes))


def _find(labels: Labels, number: int, context: Context) -> Label:
    for label in labels.labels:
        if label.id == number and label.slot in context.schema.attributes:
            return label
    raise RollerError("That label is no longer there.")


def _neighbour(labels: Labels, label: Label, depth: int, by: int, context: Context) -> tuple[int, ...]:
    """The records of the next or previous record of the same class as the label's at that depth."""
    chains = context.schema.chains
    outer = chains[label.slot][:depth]
    if label.is_shared:
        raise RollerError("That value belongs to every record.")
    unshared = (one for one in labels.live(context.schema) if not one.is_shared)
    kin = by_record((one for one in unshared if chains[one.slot][:depth] == outer), depth)
    at = list(kin).index(label.records[depth]) + by
    if not 0 <= at < len(kin):
        raise RollerError(f"There is no record {'before' if by < 0 else 'after'} this one.")
    return list(kin.values())[at][0].records[: depth + 1]


def _moved(labels: Labels, moving: list[Label], records: tuple[int, ...]) -> Labels:
    changed = (replace(label, records=records + label.records[len(records) :]) for label in moving)
    return replace(labels.updated(changed), arranged=True)
