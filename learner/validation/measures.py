"""Precision, recall and F1, with their counts."""

from collections import Counter
from collections.abc import Hashable
from math import sqrt

from msgspec import Struct

_Z = 1.96


class Counts(Struct, frozen=True):
    right: int = 0
    wrong: int = 0
    missed: int = 0
    pages: int = 0
    """The pages that the counts come from."""

    @classmethod
    def comparing(cls, found: Counter[Hashable], wanted: Counter[Hashable]) -> "Counts":
        right = (found & wanted).total()
        return cls(right, found.total() - right, wanted.total() - right, int(bool(found or wanted)))

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.right + other.right, self.wrong + other.wrong, self.missed + other.missed, self.pages + other.pages
        )

    @property
    def precision(self) -> float | None:
        """None, which is shown as "undefined", when nothing was extracted."""
        return _ratio(self.right, self.right + self.wrong)

    @property
    def recall(self) -> float | None:
        return _ratio(self.right, self.right + self.missed)

    @property
    def f1(self) -> float | None:
        return _ratio(2 * self.right, 2 * self.right + self.wrong + self.missed)

    def interval(self, measure: float | None) -> tuple[float, float] | None:
        """Wilson's 95% interval for one of the measures.

        A page counts as one trial however many values it has, because a rule that fails on a page tends to fail on
        all its values.
        """
        if measure is None:
            return None
        spread = _Z * _Z / self.pages
        middle = (measure + spread / 2) / (1 + spread)
        half = sqrt(spread * (measure * (1 - measure) + spread / 4)) / (1 + spread)
        return max(middle - half, 0.0), min(middle + half, 1.0)


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def shown(measure: float | None, digits: int = 2) -> str:
    """Rounded down, so that only a flawless result reads 1.00."""
    if measure is None:
        return "undefined"
    return f"{int(measure * 10**digits + 1e-9) / 10**digits:.{digits}f}"
