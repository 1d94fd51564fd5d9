"""Reduced-error pruning, which several base learners use: the random split, and growing a rule by FOIL's gain."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from learner.features.paper.text_stream import Flags
from learner.learners.paper.table import Table, Weights
from learner.rules.paper.decision_list import Condition

Conditions = tuple[Condition, ...]

FOLDS = 3
"""One fold is for pruning, and the others for growing."""
LEAST_COVER = 2
SEED = 1


class WeightedSample:
    """A sample of a table's vectors, as the number of copies of each."""

    def __init__(self, table: Table, copies: Weights) -> None:
        self.table, self.copies = table, copies
        self.present: Flags = copies > 0
        self._total = float(copies.sum())

    @cached_property
    def _whole(self) -> Weights:
        return self.table.histogram(np.flatnonzero(self.present), self.copies)

    def weight(self, chosen: Flags) -> float:
        if 2 * np.count_nonzero(chosen) > len(chosen):
            return self._total - float(self.copies[np.flatnonzero(~chosen)].sum())
        return float(self.copies[np.flatnonzero(chosen)].sum())

    def histogram(self, chosen: Flags) -> Weights:
        if 2 * np.count_nonzero(chosen) > len(chosen):
            return self._whole - self.table.histogram(np.flatnonzero(self.present & ~chosen), self.copies)
        return self.table.histogram(np.flatnonzero(self.present & chosen), self.copies)


class Splitter:
    """Deals the copies of each slot's vectors into folds, and lets the folds take turns to prune."""

    def __init__(self, table: Table) -> None:
        shuffled = np.random.default_rng(SEED).permutation(len(table))
        order = shuffled[np.argsort(table.labels[shuffled].astype(np.int16), kind="stable")]
        copies = table.copies.astype(np.intp)
        dealt = np.empty(len(table), np.intp)
        dealt[order] = np.cumsum(copies[order])
        self._splits = []
        for fold in range(FOLDS):
            pruning = (dealt + fold) // FOLDS - (dealt - copies + fold) // FOLDS
            growing = WeightedSample(table, table.copies - pruning)
            self._splits.append((growing, WeightedSample(table, pruning.astype(float))))
        self._turn = -1

    def split(self) -> tuple[WeightedSample, WeightedSample]:
        """A growing and a pruning sample."""
        self._turn += 1
        return self._splits[self._turn % FOLDS]


def grow(sample: WeightedSample, among: Flags, positive: Flags, start: Conditions = ()) -> Conditions:
    """Adds the condition with the greatest gain until the rule covers no negative vector or none gains."""
    table, conditions = sample.table, list(start)
    covered = among & table.meets(start)
    while 0 < (hits := sample.weight(covered & positive)) < (total := sample.weight(covered)):
        condition = _best(table, sample.histogram(covered & positive), sample.histogram(covered), hits, total)
        if condition is None:
            break
        conditions.append(condition)
        covered &= table.meets([condition])
    return tuple(conditions)


def prefixes(sample: WeightedSample, among: Flags, positive: Flags, rule: Conditions) -> Iterator[tuple[float, float]]:
    """The positive and the total weight that the rule covers, after each of its conditions."""
    for condition in rule:
        among = among & sample.table.meets([condition])
        yield sample.weight(among & positive), sample.weight(among)


def _best(table: Table, positives: Weights, everything: Weights, hits: float, total: float) -> Condition | None:
    """The condition of greatest gain. Only positive vectors' values are tried, as other bounds add only negatives."""
    bins = table.bins
    variables, places = np.divmod(np.flatnonzero(positives > 0), bins.size)
    numeric = places >= bins.first_number
    own_hits, own_totals = positives[variables, places], everything[variables, places]
    at = variables[numeric], places[numeric] - bins.first_number
    low_hits, low_totals = bins.at_most(positives)[at], bins.at_most(everything)[at]
    p = np.concatenate([own_hits[~numeric], low_hits, hits - low_hits + own_hits[numeric]])
    t = np.concatenate([own_totals[~numeric], low_totals, total - low_totals + own_totals[numeric]])
    gains = p * (np.log2((p + 1) / (t + 1)) - np.log2((hits + 1) / (total + 1))) * ((p >= LEAST_COVER) & (t < total))
    if gains.max() <= 1e-9:
        return None
    variables, places = (np.concatenate([one[~numeric], one[numeric], one[numeric]]) for one in (variables, places))
    tied = np.flatnonzero(gains >= gains.max() * (1 - 1e-12))
    best = int(tied[np.argmin(bins.ranks[bins.features[places[tied]]])])
    variable, place = int(variables[best]), int(places[best])
    if place < bins.first_number:
        return table.equal(variable, place)
    seen = everything[variable] > 0
    if best < len(numeric):
        return table.cut(variable, place, place + 1 + int(seen[place + 1 :].argmax()))[0]
    return table.cut(variable, place - 1 - int(seen[:place][::-1].argmax()), place)[1]
