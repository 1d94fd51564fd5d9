"""Precision and recall on a whole site, estimated from a random sample of its pages that a person has checked."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from learner.validation.measures import Counts, wilson_interval

Share = tuple[int, int]
"""A part and its whole, such as a page's right values and its extracted ones."""


class Estimate(NamedTuple):
    """A share among the checked values, and the 95% interval of that share on the site."""

    right: int
    of: int
    low: float
    high: float

    @property
    def value(self) -> float:
        return self.right / self.of


class SlotEstimate(NamedTuple):
    """A slot's estimates. One is None where the sample has no extracted value, or no true one."""

    precision: Estimate | None
    recall: Estimate | None


def estimate(checked: Sequence[Share], unsettled: Sequence[int] = (), *, is_all: bool = False) -> Estimate | None:
    """The estimate from a share for each checked page. `is_all` says that the sample is the whole site.

    `unsettled` has the wholes of the pages that were passed over. Those may be the hard ones, so they count as all
    wrong, though as all right for the interval's upper end.
    """
    wholes = [*(whole for _, whole in checked), *unsettled]
    right, total = sum(part for part, _ in checked), sum(wholes)
    if not total:
        return None
    least, most = right / total, (right + sum(unsettled)) / total
    if is_all:
        return Estimate(right, total, least, most)
    # The values of a page stand or fall together, and a long page outweighs short ones: Kish's effective sample size.
    trials = total**2 / sum(whole**2 for whole in wholes)
    return Estimate(right, total, wilson_interval(least, trials)[0], wilson_interval(most, trials)[1])


def slot_estimate(checked: Sequence[Counts], unsettled: Sequence[int] = (), *, is_all: bool = False) -> SlotEstimate:
    """From the slot's counts on each checked page, and its number of extracted values on each that was passed over.

    Nobody has counted the true values of such a page, so it is taken to have as many as the fullest one.
    """

    def shares(mistakes: Callable[[Counts], int]) -> list[Share]:
        return [(one.right, one.right + mistakes(one)) for one in checked]

    found, true = shares(lambda one: one.wrong), shares(lambda one: one.missed)
    fullest = max((*(whole for _, whole in true), *unsettled), default=0)
    return SlotEstimate(
        estimate(found, unsettled, is_all=is_all), estimate(true, [fullest] * len(unsettled), is_all=is_all)
    )
