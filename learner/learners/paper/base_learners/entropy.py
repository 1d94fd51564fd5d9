"""Counts by slot, and their entropy, for the learners that split by information gain."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from learner.features.paper.text_stream import Numbers
from learner.learners.paper.base_learners.growing import LEAST_COVER
from learner.learners.paper.table import Table, Weights
from learner.rules.paper.decision_list import Condition


def bits(counts: Weights) -> Weights:
    """The entropy of the counts along the first axis, times their sum."""
    total = counts.sum(axis=0)
    return np.asarray((xlogy(total, total) - xlogy(counts, counts).sum(axis=0)) / np.log(2))


def least_side(total: float, slots: int) -> float:
    """The weight that C4.5 wants on each side of a numeric split."""
    return min(max(0.1 * total / slots, LEAST_COVER), 25)


class ValueCounts(NamedTuple):
    """The values that some vectors have, column after column, each with its weight by slot."""

    table: Table
    slots: Numbers
    """The slots that occur."""
    variables: Numbers
    places: Numbers
    counts: Weights
    """By slot and value."""
    starts: Numbers
    """Where each column begins. A column is one feature of one variable."""
    columns: Numbers
    """Each value's column."""

    @classmethod
    def of(cls, table: Table, rows: Numbers, copies: Weights) -> "ValueCounts":
        labels = table.labels[rows]
        slots = np.flatnonzero(np.bincount(labels))
        histograms = [table.histogram(rows[labels == slot], copies).ravel() for slot in slots]
        seen = np.flatnonzero(sum(histograms, np.zeros(1)) > 0)
        variables, places = np.divmod(seen, table.bins.size)
        columns = variables * len(table.bins.names) + table.bins.features[places]
        starts = np.flatnonzero(np.diff(columns, prepend=-1))
        return cls(table, slots, variables, places, np.stack([one[seen] for one in histograms]), starts, columns)

    @property
    def totals(self) -> Weights:
        """The weight of each slot."""
        return np.asarray(self.counts[:, self.columns == 0].sum(axis=1))

    @property
    def numeric(self) -> np.ndarray:
        return self.places >= self.table.bins.first_number

    @property
    def ranks(self) -> Numbers:
        """The position of each value's feature in the catalogue."""
        return np.asarray(self.table.bins.ranks[self.table.bins.features[self.places]])

    def at_most(self) -> Weights:
        """Each value's counts with those of the values before it in its column."""
        return np.asarray(np.cumsum(self.counts, axis=1) - self.totals[:, None] * self.columns)

    def span(self, column: int) -> range:
        stop = self.starts[column + 1] if column + 1 < len(self.starts) else len(self.places)
        return range(self.starts[column], stop)

    def equal(self, value: int) -> Condition:
        return self.table.equal(int(self.variables[value]), int(self.places[value]))

    def cut(self, value: int) -> tuple[Condition, Condition]:
        """The conditions for the two sides of the point between this value and the next."""
        return self.table.cut(int(self.variables[value]), int(self.places[value]), int(self.places[value + 1]))
