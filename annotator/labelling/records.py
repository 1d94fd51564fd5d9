"""The upkeep of a page's records as labels come and go.

The labels of a deleted slot are hidden, but go on shaping the records, so that deleting a slot regroups nothing and
restoring it finds each label where it belongs.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from annotator.labelling.grouping import grouped
from annotator.labelling.labels import EVERY_RECORD, Label, Labels
from annotator.labelling.place_index import PlaceIndex
from annotator.schema import Schema
from learner.dataset.page.document import Page


def regrouped(labels: Labels, schema: Schema, page: Page) -> Labels:
    """Forms all the records anew."""
    shaping = _shaping_slots(labels, schema)
    labels = labels.updated(grouped(labels.live(shaping), shaping, page))
    replaced = labels.hidden(shaping)
    return _placed(labels, replaced, schema.with_deleted, page) if replaced else labels


def placed(labels: Labels, new: list[Label], schema: Schema, page: Page) -> Labels:
    """Puts new labels into the records that there are: each into that of the nearest label that it would be with."""
    return _placed(labels, new, _shaping_slots(labels, schema), page)


def with_guessed_labels(labels: Labels, slots: frozenset[int], schema: Schema, page: Page) -> Labels:
    """The labels as they would be if the user accepted the guesses that stand for these slots."""
    guessed, own = [one for one in labels.standing_guesses() if one.slot in slots], labels.live(schema)
    if {(one.slot, one.locator) for one in own} <= {(one.slot, one.locator) for one in guessed} and not labels.arranged:
        return replace(labels, labels=tuple(guessed))
    taken = PlaceIndex(((one.slot, one.locator) for one in own), page)
    first = max(label.id for label in (*labels.labels, *guessed)) + 1 if guessed else 0
    fresh = (one for one in guessed if not taken.overlapping(one.slot, one.locator))
    new = [replace(one, id=number) for number, one in enumerate(fresh, first)]
    together = replace(labels, labels=(*labels.labels, *new))
    if labels.arranged:
        return placed(together, [one for one in new if not one.is_shared], schema, page)
    together = regrouped(together, schema, page)
    if labels.summary().most_records > 1:
        return together
    # A page about one thing stays so, though a slot with several values may seem to start further records.
    return together.updated(replace(one, records=(1, *one.records[1:])) for one in together.labels)


def carried_over(labels: Labels, earlier: Labels, new: list[Label], kept: list[Label]) -> Labels:
    """Moves the labels that were kept from `earlier` to where the other values of their records are among the new."""
    uses = Counter((label.slot, label.locator) for label in new)
    records_at = {(one.slot, one.locator): one.records for one in new if uses[one.slot, one.locator] == 1}
    moves = [(one, records_at[at]) for one in earlier.labels if (at := (one.slot, one.locator)) in records_at]
    return labels.updated(_following(kept, moves))


def reunited(labels: Labels, new: list[Label], kept: list[Label], schema: Schema, page: Page) -> Labels:
    """Moves kept labels that have a record to themselves into that of the new labels that they would be with."""
    if not kept or not new:
        return labels
    ids, settled = {label.id for label in kept}, {label.id: label.records for label in new}
    now = {label.id: label.records for label in labels.labels}
    shared = {number for label in labels.labels if label.id not in ids for number in label.records}
    proposed = grouped(labels.live(schema.with_deleted), schema.with_deleted, page, labels.unused_record())
    moves = [(label, settled[label.id]) for label in proposed if label.id in settled]
    moved = _following((label for label in proposed if label.id in ids), moves)

    def was_alone(label: Label) -> bool:
        left = set(now[label.id]) - set(label.records)
        return shared.isdisjoint(left) and any(number in shared for number in set(label.records) - set(now[label.id]))

    return labels.updated(filter(was_alone, moved))


def partition(labels: Labels, schema: Schema) -> set[frozenset[int]]:
    """Which labels are together in a record, whatever the records' numbers."""
    members: dict[int, set[int]] = {}
    for label in labels.live(schema):
        for number in label.records:
            members.setdefault(number, set()).add(label.id)
    return set(map(frozenset, members.values()))


def _shaping_slots(labels: Labels, schema: Schema) -> Schema:
    """The slots whose labels decide the records.

    Deleted ones count until one of their values is labelled under another slot: the user is then giving the records
    another shape, such as a nested one, which the old labels would stand in the way of.
    """
    named = {*(label.slot for label in labels.labels), *labels.absent, *(labels.checked or ())}
    if named <= schema.attributes.keys():
        return schema
    places = {label.locator for label in labels.hidden(schema)}
    return schema if any(label.locator in places for label in labels.live(schema)) else schema.with_deleted


def _placed(labels: Labels, new: list[Label], schema: Schema, page: Page) -> Labels:
    proposed = grouped(labels.live(schema), schema, page, labels.unused_record())
    new_ids = {label.id for label in new}
    settled = {label.id: label.records for label in labels.labels if label.id not in new_ids}
    moves = [(label, settled[label.id]) for label in proposed if label.id in settled]
    return labels.updated(_following((label for label in proposed if label.id in new_ids), moves))


def _following(labels: Iterable[Label], moves: list[tuple[Label, tuple[int, ...]]]) -> Iterator[Label]:
    """Each label in the records to which the nearest label of its own record moves. With none, it stays as it is."""
    mates: dict[int, list[tuple[int, tuple[int, ...]]]] = {}
    for mate, records in moves:
        for number in () if mate.is_shared or records == EVERY_RECORD else mate.records:
            mates.setdefault(number, []).append((mate.locator.node, records))
    nested: dict[int, tuple[int, ...]] = {}
    for label in labels:
        depth = max((depth for depth, number in enumerate(label.records, 1) if number in mates), default=0)
        if not depth:
            yield label
            continue
        _, outer = min(mates[label.records[depth - 1]], key=lambda mate: abs(mate[0] - label.locator.node))
        if inner := label.records[depth:]:
            outer = nested.setdefault(inner[0], outer)  # a nested record moves as a whole
        yield replace(label, records=outer[:depth] + inner)
