"""The K rank, from section 3.1 of the Roller paper.

Two departures. Where all values are 0, the paper normalises them to 1, and here they stay 0.

The paper divides by a variant's deviation unless that is 0, so a variant that is flawless on every
dataset scores 1 where one at 0.90 ± 0.05 scores 16. Here a deviation of 0 counts as the least that another variant has.
"""

from collections.abc import Mapping, Sequence
from math import isclose
from statistics import fmean, stdev

from msgspec import Struct
from msgspec.structs import astuple

from learner.errors import RollerError
from learner.validation.laboratory.runs import MEASURES, TIMES, Measure


class Weights(Struct, frozen=True):
    """The weight of each measure in the K rank."""

    precision: float = 0.0
    recall: float = 0.0
    f1: float = 0.7
    learning_time: float = 0.1
    extraction_time: float = 0.2

    def __post_init__(self) -> None:
        if min(astuple(self)) < 0 or not isclose(sum(astuple(self)), 1):
            raise RollerError("the weights must lie between 0 and 1, and add up to 1")


def deviation(values: Sequence[float]) -> float:
    return stdev(values) if len(values) > 1 else 0.0


def mdr(mean: float, spread: float) -> float:
    """The mean-to-deviation ratio."""
    return mean * mean / spread if spread else mean


def k_ranks(variants: Sequence[Mapping[Measure, Sequence[float]]], weights: Weights) -> list[float]:
    """Each variant's K, from its values of each measure: one for each dataset on which it worked."""
    ranks = [0.0] * len(variants)
    for measure in MEASURES:
        columns = _normalised([values.get(measure, ()) for values in variants], measure in TIMES)
        spreads = [round(deviation(column), 12) for column in columns]
        least = min(filter(None, spreads), default=0.0)
        ratios = [
            mdr(fmean(column), spread or least) if len(column) > 1 else sum(column)  # one value shows no steadiness
            for column, spread in zip(columns, spreads, strict=True)
        ]
        for number, ratio in enumerate(ratios):
            ranks[number] += getattr(weights, measure) * ratio / (max(ratios) or 1)
    return ranks


def _normalised(columns: list[Sequence[float]], less_is_better: bool) -> list[list[float]]:
    values = [value for column in columns for value in column]
    low, high = min(values, default=0), max(values, default=0)
    tie = float(high > 0)
    shares = [[(value - low) / (high - low) if high > low else tie for value in column] for column in columns]
    return [[1 - share for share in column] for column in shares] if less_is_better else shares
