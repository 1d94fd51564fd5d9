"""Precision, recall, F1, specificity and accuracy, with their counts.

The reference architecture does not say what a true negative is. Counting every node or token that a rule leaves alone
would give any rule an accuracy near 1. Here a true negative is a vacancy that the rule leaves empty: a labelled record
without a value of the slot, or a page without records. Each wrong value on a page is taken to have filled one of them.
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from math import sqrt
from operator import add

from msgspec import Struct
from msgspec.structs import astuple

_Z = 1.96


class Counts(Struct, frozen=True):
    """The numbers of right, wrong and missed values, from which the measures follow."""

    right: int = 0
    wrong: int = 0
    missed: int = 0
    pages: int = 0
    """The number of pages that the counts come from."""
    vacancies: int = 0
    true_negatives: int = 0

    @classmethod
    def comparing(cls, found: Counter[Hashable], wanted: Counter[Hashable], vacancies: int = 0) -> "Counts":
        """The counts for one page."""
        right = (found & wanted).total()
        wrong, missed = found.total() - right, wanted.total() - right
        return cls(right, wrong, missed, int(bool(found or wanted)), vacancies, max(vacancies - wrong, 0))

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(add, astuple(self), astuple(other)))

    @property
    def precision(self) -> float | None:
        """The precision, or None, which is shown as "undefined", if nothing was extracted."""
        return _ratio(self.right, self.right + self.wrong)

    @property
    def recall(self) -> float | None:
        return _ratio(self.right, self.right + self.missed)

    @property
    def f1(self) -> float | None:
        return _ratio(2 * self.right, 2 * self.right + self.wrong + self.missed)

    @property
    def specificity(self) -> float | None:
        """The specificity, or None where there was no vacancy, and so nothing to leave empty."""
        return _ratio(self.true_negatives, self.true_negatives + self.wrong) if self.vacancies else None

    @property
    def accuracy(self) -> float | None:
        good = self.right + self.true_negatives
        return _ratio(good, good + self.wrong + self.missed)

    def interval(self, measure: float | None) -> tuple[float, float] | None:
        """The 95% interval for one of the measures.

        A page counts as one trial however many values it has, because a rule that fails on a page tends to fail on
        all its values.
        """
        return None if measure is None or not self.pages else wilson_interval(measure, self.pages)


def wilson_interval(share: float, trials: float) -> tuple[float, float]:
    """Wilson's 95% interval with continuity correction. Without that, it too often misses a share close to 1."""

    def lower(share: float) -> float:
        spread, share = _Z * _Z / trials, max(share - 0.5 / trials, 0)
        return max(share + spread / 2 - sqrt(spread * (share * (1 - share) + spread / 4)), 0) / (1 + spread)

    return lower(share), 1 - lower(1 - share)


MEASURES = ("precision", "recall", "f1", "specificity", "accuracy")


def weighted_mean(counts: Iterable[Counts], measure: str) -> float | None:
    """The mean of a measure over the counts for which it is defined.

    Each weighs as many as its labelled values or, if it has none, as its wrong ones, so that mistakes still count.
    """
    terms = [(one.right + one.missed or one.wrong, getattr(one, measure)) for one in counts]
    defined = [(weight, score) for weight, score in terms if score is not None]
    total = sum(weight for weight, _ in defined)
    return sum(weight * score for weight, score in defined) / total if total else None


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def shown(measure: float | None, digits: int = 2) -> str:
    """A measure as text, rounded down so that only a flawless result reads 1.00."""
    if measure is None:
        return "undefined"
    return f"{int(measure * 10**digits + 1e-9) / 10**digits:.{digits}f}"
