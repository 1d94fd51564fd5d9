"""The labels of one page, as they are stored. Slots are named by id, so that renaming one loses nothing."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from annotator.schema import Schema
from learner.dataset.annotation import Annotation, LinkLabels, Rejection
from learner.dataset.page.embedded_json import is_pointer
from learner.dataset.page.locator import Locator
from learner.dataset.record import Record, Value

State = Literal["unlabelled", "started", "recheck", "complete"]

EVERY_RECORD = (0,)
"""The `records` of a value that stands once on a page and belongs to all its records, such as a heading."""


class Label(Struct, frozen=True, omit_defaults=True):
    """One value on a page that the user gave to a slot."""

    id: int
    slot: int
    locator: Locator
    records: tuple[int, ...] = ()
    """The records that it is in, outermost first. No two records of a page have the same number."""
    accepted: bool = False
    """Whether it was a suggestion. One that the user had to give tells more about the site."""

    @property
    def position(self) -> tuple[int, tuple[str, ...], int]:
        """Its element, its place in that element's JSON, and its place in the text."""
        at = self.locator
        keys = (
            tuple(key.zfill(9) for key in at.attribute.split("/")) if at.attribute and is_pointer(at.attribute) else ()
        )
        return at.node, keys, at.span[0] if at.span else -1

    @property
    def is_shared(self) -> bool:
        return self.records == EVERY_RECORD


class Rejected(Struct, frozen=True):
    """A place that the user said is not a value of the slot."""

    slot: int
    locator: Locator


class Summary(Struct, frozen=True, omit_defaults=True):
    """The counts and state of a page's labels, for lists of pages."""

    counts: dict[int, int] = {}
    """Labels by slot."""
    checked: frozenset[int] | None = None
    has_hints: bool = False
    """Whether there are rejections, absent slots or links."""
    records: int = 0
    taught: int = 0
    """How often the user had to step in: labels that were not suggested, rejections and absent slots."""
    guessed: frozenset[int] = frozenset()
    """The slots that have guesses which nothing on this page has overruled."""
    guessed_records: int = 0
    doubted: frozenset[int] = frozenset()
    """The slots that have a rejection, or a guess that was overruled."""

    @property
    def most_records(self) -> int:
        return max(self.records, self.guessed_records)

    def values(self, schema: Schema) -> int:
        return sum(count for slot, count in self.counts.items() if slot in schema.attributes)

    def has_only_nested(self, schema: Schema) -> bool:
        """Whether it has labels or guesses, and all are in nested records."""
        depths = (len(schema.chains[slot]) for slot in (*self.counts, *self.guessed) if slot in schema.slots)
        return min(depths, default=1) > 1

    def state(self, schema: Schema) -> State:
        """A page that was marked complete before a slot was added says nothing yet about that slot."""
        if self.checked is not None:
            return "complete" if schema.attributes.keys() <= self.checked else "recheck"
        return "started" if self.values(schema) or self.has_hints else "unlabelled"


class Labels(Struct, frozen=True, omit_defaults=True):
    """All that the user has said about one page."""

    labels: tuple[Label, ...] = ()
    rejected: tuple[Rejected, ...] = ()
    absent: tuple[int, ...] = ()
    checked: tuple[int, ...] | None = None
    """The slots that there were when the page was marked complete."""
    arranged: bool = False
    """Whether the user has corrected the records, which then no longer re-form by themselves."""
    links: LinkLabels = LinkLabels()
    guessed: tuple[Label, ...] = ()
    """What Roller guessed, and the user did not say. See `annotator.services.studio.kept_guesses`."""
    all_guessed: tuple[int, ...] = ()
    """The slots that have no value on the page besides their guesses."""

    def standing_guesses(self) -> list[Label]:
        """The guesses, less the rejected ones and those of slots that the user has settled or overruled.

        A click overrules its slot's guesses if it is in another place, and those of any other slot that is in its own.
        """
        if not self.guessed:
            return []
        places = {(one.slot, one.locator) for one in self.guessed}
        clicks = [one for one in self.labels if (one.slot, one.locator) not in places and not one.accepted]
        clicked = {one.locator for one in clicks}
        displaced = (one.slot for one in self.guessed if one.locator in clicked)
        overruled = {*(one.slot for one in clicks), *displaced, *self.absent, *(self.checked or ())}
        rejected = {(one.slot, one.locator) for one in self.rejected}
        return [one for one in self.guessed if one.slot not in overruled and (one.slot, one.locator) not in rejected]

    def live(self, schema: Schema) -> list[Label]:
        """The labels of slots that are not deleted, in the page's order."""
        return sorted((one for one in self.labels if one.slot in schema.attributes), key=lambda one: one.position)

    def hidden(self, schema: Schema) -> list[Label]:
        """The labels of deleted slots."""
        return [one for one in self.labels if one.slot not in schema.attributes]

    def updated(self, changed: Iterable[Label]) -> "Labels":
        """A copy in which each changed label takes the place of the one with its id."""
        by_id = {label.id: label for label in changed}
        return replace(self, labels=tuple(by_id.get(label.id, label) for label in self.labels))

    def unused_record(self) -> int:
        """A number above those of all the records."""
        return max((number for label in self.labels for number in label.records), default=0) + 1

    def keeps(self, earlier: "Labels") -> bool:
        """Whether all that was said in the earlier labels still stands."""
        places = {(one.slot, one.locator) for one in self.labels}
        return (
            all((one.slot, one.locator) in places for one in earlier.labels)
            and set(earlier.rejected) <= set(self.rejected)
            and set(earlier.absent) <= set(self.absent)
        )

    def summary(self) -> Summary:
        checked = None if self.checked is None else frozenset((*self.checked, *self.absent))
        hints = len(self.rejected) + len(self.absent)
        standing = frozenset(one.slot for one in self.standing_guesses())
        return Summary(
            dict(Counter(one.slot for one in self.labels)),
            checked,
            bool(hints) or self.links != LinkLabels(),
            len({one.records[0] for one in self.labels if not one.is_shared}),
            hints + sum(not one.accepted for one in self.labels),
            standing,
            len({one.records[0] for one in self.guessed if not one.is_shared}),
            frozenset(one.slot for one in self.guessed).difference(standing).union(one.slot for one in self.rejected),
        )

    def annotation(self, schema: Schema, whole: Iterable[int] = ()) -> Annotation | None:
        """The labels as the learner takes them, or None if they say nothing. `whole` are slots that lack no label."""
        state, live = self.summary().state(schema), self.live(schema)
        if state == "unlabelled":
            return None
        known = {*self.absent, *(self.checked or ())} - {label.slot for label in live}
        return Annotation(
            tuple(_records(live, schema, 0)),
            state == "complete",
            tuple(Rejection(schema.path(one.slot), one.locator) for one in self.rejected if one.slot in schema.slots),
            () if state == "complete" else tuple(schema.path(slot) for slot in schema.attributes if slot in known),
            self.links if self.links != LinkLabels() else None,
            tuple(sorted(map(schema.path, whole))),
        )


def shared_once(labels: Iterable[Label]) -> list[Label]:
    """The labels, with a single shared one for each place that is labelled in all of several records."""
    every = list(labels)
    records = len({one.records[0] for one in every})
    uses = Counter((one.slot, one.locator) for one in every if len(one.records) == 1)
    own, shared = [], {}
    for label in every:
        if uses[label.slot, label.locator] == records > 1:
            shared[label.slot, label.locator] = replace(label, records=EVERY_RECORD)
        else:
            own.append(label)
    return [*shared.values(), *own] if own else every


def by_record(labels: Iterable[Label], depth: int) -> dict[int, list[Label]]:
    records: dict[int, list[Label]] = {}
    for label in labels:
        records.setdefault(label.records[depth], []).append(label)
    return records


def by_slot(labels: Iterable[Label], schema: Schema, depth: int) -> dict[int, list[Label]]:
    """The labels by the slot that each is in, or nested in, at that depth, in the ontology's order."""
    slots: dict[int, list[Label]] = {}
    for label in labels:
        slots.setdefault(schema.chains[label.slot][depth].pk, []).append(label)
    return dict(sorted(slots.items(), key=lambda item: schema.slots[item[0]].position))


def _records(labels: list[Label], schema: Schema, depth: int) -> list[Record]:
    records, groups = [], by_record(labels, depth)
    shared = groups.pop(EVERY_RECORD[0], []) if len(groups) > 1 else []
    for members in groups.values():
        record = Record({}, {})
        for number, own in by_slot((*shared, *members), schema, depth).items():
            slot = schema.slots[number]
            if slot.holds_records:
                record.nested[slot.name] = _records(own, schema, depth + 1)
            else:
                record.values[slot.name] = [Value(label.locator.quote, locator=label.locator) for label in own]
        records.append(record)
    return records
