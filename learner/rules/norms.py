"""What a rule normally finds on the pages of a template, as counts that later batches are held against."""

from msgspec import Struct

from learner.dataset.record import SlotPath


class SlotNorm(Struct, frozen=True, forbid_unknown_fields=True):
    slot: SlotPath
    filled: int
    """Records, at the top level, that have the slot."""
    values: int
    spare: int
    """Values that the spare rule found."""
    distinct: int
    """Different values, counted up to 50."""
    confidence: float
    length: float
    """The means over the values."""
    shapes: dict[str, int]


class Norms(Struct, frozen=True, forbid_unknown_fields=True):
    pages: int
    """Those with records."""
    empty: int
    records: int
    fewest: int
    most: int
    slots: tuple[SlotNorm, ...]
