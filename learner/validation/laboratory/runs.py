"""A run, which is one variant on one split, with its limits and its outcome."""

from collections.abc import Iterable
from math import inf
from statistics import fmean
from typing import Literal, get_args

from msgspec import Struct

from learner.errors import RollerError
from learner.validation.cross_validation import SlotScore
from learner.validation.laboratory.variants import Variant
from learner.validation.measures import Counts

Measure = Literal["precision", "recall", "f1", "learning_time", "extraction_time"]
MEASURES: tuple[Measure, ...] = get_args(Measure)
TIMES: tuple[Measure, ...] = ("learning_time", "extraction_time")
"""The measures of which less is better."""


class Limits(Struct, frozen=True):
    """The CPU time and memory for one run. The defaults are the paper's deadline and its computer's memory."""

    seconds: float = 900.0
    megabytes: int = 4096

    def __post_init__(self) -> None:
        if not (0 < self.seconds < inf and self.megabytes > 0):
            raise RollerError("a run's deadline and memory must be numbers above 0")


class Failure(Struct, frozen=True, tag="failure"):
    """Why a run gave no result."""

    kind: Literal["deadline", "memory", "error"]
    cause: str


class Result(Struct, frozen=True, tag="result"):
    """A run's scores and CPU times."""

    slots: tuple[SlotScore, ...]
    records: Counts
    learning_time: float
    extraction_time: float
    """CPU seconds for all the testing pages, parsing included."""
    needs_browser: bool = False
    """Whether the rule asks for layouts, whose cost is in neither time."""

    def measure(self, measure: Measure) -> float | None:
        """Precision, recall and F1 are means over the slots for which they are defined."""
        if measure in TIMES:
            return float(getattr(self, measure))
        return mean_of(getattr(slot.counts, measure) for slot in self.slots)


class Traits(Struct, frozen=True):
    """Means over a dataset's complete pages, as in the paper's Table 14."""

    kibibytes: float
    markup_errors: float


class Run(Struct, frozen=True):
    """One variant on one split of one dataset, with its outcome."""

    key: str
    """A digest of all that decides the outcome but the limits."""
    position: int
    """Its number in the comparison, as runs finish in any order."""
    dataset: str
    variant: Variant
    split: int
    repeat: int
    limits: Limits
    traits: Traits
    outcome: Result | Failure

    def holds_under(self, limits: Limits) -> bool:
        """Whether the outcome would be the same under these limits. With higher ones, only a success would."""
        roomier = limits.seconds >= self.limits.seconds and limits.megabytes >= self.limits.megabytes
        return limits == self.limits or (roomier and isinstance(self.outcome, Result))


def mean_of(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None
