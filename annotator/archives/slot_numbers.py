"""Slots have one set of numbers in a database and another in an archive."""

from collections.abc import Iterable

from msgspec.structs import replace

from annotator.labelling.labels import Labels, Rejected
from annotator.models.runs import PAGE_ADDRESS


def renumbered_labels(labels: Labels, slots: dict[int, int]) -> Labels:
    """`checked` is as the browser sent it, and may name what is no slot."""
    return replace(
        labels,
        labels=tuple(replace(one, slot=slots[one.slot]) for one in labels.labels),
        rejected=tuple(Rejected(slots[one.slot], one.locator) for one in labels.rejected),
        absent=tuple(slots[one] for one in labels.absent),
        checked=None if labels.checked is None else tuple(slots[one] for one in labels.checked if one in slots),
    )


def renumbered_key(key: Iterable[int], slots: dict[int, int]) -> list[int]:
    return [one if one == PAGE_ADDRESS else slots[one] for one in key]
