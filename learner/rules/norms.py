"""Norms: counts of what a rule normally finds on a template's pages, with which later batches are compared."""

from typing import Annotated

from msgspec import Meta, Struct

from learner.dataset.record import SlotPath

Count = Annotated[int, Meta(ge=0, le=10**12)]


class SlotNorm(Struct, frozen=True, forbid_unknown_fields=True):
    """The counts for one slot."""

    slot: SlotPath
    filled: Count
    """Records, at the top level, that have the slot."""
    values: Count
    spare: Count
    """Values that a spare, the fallback for a slot, found."""
    distinct: Count
    """Different values, counted up to 50."""
    confidence: float
    length: float
    """The means over the values."""
    shapes: dict[str, Count]

    def __post_init__(self) -> None:
        if max(self.filled, self.spare, sum(self.shapes.values())) > self.values or not self.filled:
            raise ValueError("the counts of a slot's values contradict each other")


class Norms(Struct, frozen=True, forbid_unknown_fields=True):
    """The counts for one template: its pages, its records, the fewest and most on a page, and its slots."""

    pages: Count
    """Pages with records. `empty` counts those without."""
    empty: Count
    records: Count
    fewest: Count
    most: Count
    slots: tuple[SlotNorm, ...]

    def __post_init__(self) -> None:
        if max((self.pages, *(slot.filled for slot in self.slots))) > self.records or (self.records and not self.pages):
            raise ValueError("the counts of pages and records contradict each other")
