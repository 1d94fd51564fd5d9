"""NNge (Martin, "Instance-based learning: nearest neighbour with generalisation", 1995).

The vectors come one by one. Each splits the box of another slot that it falls into, and joins the nearest box of its
own slot that can grow to hold it without touching another slot's. Distances are weighted by each feature's mutual
information with the slot. Weka revises those weights and the features' ranges after each vector; here they are worked
out once, from the whole table.
"""

from dataclasses import dataclass, field

import numpy as np

from learner.features.paper.text_stream import Numbers
from learner.features.paper.vectors import Category
from learner.learners.paper.base_learners.entropy import Tally, bits
from learner.learners.paper.table import Table, Weights
from learner.rules.paper.exemplars import Axis, Exemplar, Exemplars

ATTEMPTS = 5
"""Boxes that a vector tries to join."""
INTERVALS = 5
"""For the mutual information of a number."""


def nnge(table: Table) -> Exemplars:
    space = _Space(table)
    boxes = _Boxes(space, table.labels)
    for row, copies in enumerate(table.copies.tolist()):
        table.pulse()
        boxes.learn(row, copies)
    return boxes.exemplars()


class _Space:
    """The columns that tell something of the slot, with each vector's place along them."""

    def __init__(self, table: Table) -> None:
        tally, bins = Tally.of(table, np.arange(len(table)), table.copies), table.bins
        self.table = table
        self.category_axes: list[Axis] = []
        self.number_axes: list[Axis] = []
        self.categories: list[Category] = []
        """Those of all the category axes, end to end."""
        starts, categories, numbers = [], [], []
        for number in range(len(tally.starts)):
            table.pulse()
            variable, feature = divmod(number, len(bins.names))
            column, name, seen = bins.columns[feature], bins.names[feature], tally.span(number)
            codes, counts = tally.places[seen] - bins.starts[feature], tally.counts[:, seen]
            span = float(np.ptp(column.values[codes])) if column.numeric else None
            if span:
                shares = (column.values[codes] - column.values[codes[0]]) / span
                counts = counts @ np.eye(INTERVALS)[np.minimum((shares * INTERVALS).astype(int), INTERVALS - 1)]
            weight = round(float(bits(counts.sum(axis=1)) - bits(counts).sum()) / float(counts.sum()), 6)
            if weight > 0 and span:
                self.number_axes.append(Axis(variable, name, weight, span))
                numbers.append(column.values[table.codes(variable, name)])
            elif weight > 0:
                self.category_axes.append(Axis(variable, name, weight))
                starts.append(len(self.categories))
                categories.append((np.searchsorted(codes, table.codes(variable, name)) + starts[-1]).astype(np.int32))
                self.categories += column.values[codes].tolist()
        self.starts = np.array(starts, np.intp)
        self.places = np.array(categories, np.int32).reshape(-1, len(table)).T.copy()
        self.numbers: Weights = np.array(numbers).reshape(-1, len(table)).T.copy()
        self.category_weights = np.array([axis.weight**2 for axis in self.category_axes])
        self.number_weights = np.array([(axis.weight / (axis.span or 1)) ** 2 for axis in self.number_axes])


@dataclass
class _Box:
    rows: list[int] = field(default_factory=list)
    right: float = 1
    wrong: float = 0


class _Boxes:
    """Box n's sides are row n of each array. A box that has been split leaves its row, with the slot -1, for reuse."""

    def __init__(self, space: _Space, labels: Numbers) -> None:
        self._space, self._labels = space, labels
        self._boxes: list[_Box] = []
        self._slots, self._weights = np.zeros(1, np.intp), np.ones(1)
        self._low, self._high = np.zeros((2, 1, len(space.number_axes)))
        self._holds = np.zeros((1, len(space.categories)), bool)

    def learn(self, row: int, copies: float) -> None:
        distances = self._distances(row)
        if self._boxes:
            nearest = int(distances.argmin())
            same = self._slots[nearest] == self._labels[row]
            self._count(nearest, right=float(same), wrong=float(not same))
            if not same and distances[nearest] == 0:
                self._split(nearest, row)
                distances = self._distances(row)
        self._count(self._generalise(row, distances), right=copies - 1, wrong=0)

    def _count(self, number: int, *, right: float, wrong: float) -> None:
        box = self._boxes[number]
        box.right, box.wrong = box.right + right, box.wrong + wrong
        self._weights[number] = 1 + box.wrong / box.right

    def _distances(self, row: int) -> Weights:
        """Squared."""
        space, size = self._space, len(self._boxes)
        numbers = space.numbers[row]
        gaps = np.maximum(np.maximum(self._low[:size] - numbers, numbers - self._high[:size]), 0)
        outside = ~self._holds[:size].take(space.places[row], axis=1)
        squares = (gaps * gaps) @ space.number_weights + outside @ space.category_weights
        return np.where(self._slots[:size] < 0, np.inf, squares * self._weights[:size] ** 2)

    def _generalise(self, row: int, distances: Weights) -> int:
        """Returns the box that the vector ends up in."""
        space, slots = self._space, self._slots[: len(self._boxes)]
        own = np.flatnonzero(slots == self._labels[row])
        for number in own[distances[own].argsort(kind="stable")[:ATTEMPTS]].tolist():
            if distances[number]:
                low = np.minimum(self._low[number], space.numbers[row])
                high = np.maximum(self._high[number], space.numbers[row])
                holds = self._holds[number].copy()
                holds[space.places[row]] = True
                others = np.flatnonzero((slots != self._labels[row]) & (slots >= 0))
                others = others[((self._low[others] <= high) & (low <= self._high[others])).all(axis=1)]
                if any(np.logical_or.reduceat(self._holds[other] & holds, space.starts).all() for other in others):
                    continue
                self._low[number], self._high[number], self._holds[number] = low, high, holds
            self._boxes[number].rows.append(row)
            return int(number)
        return self._add(_Box([row]))

    def _add(self, box: _Box) -> int:
        free = np.flatnonzero(self._slots[: len(self._boxes)] < 0)
        number = int(free[0]) if len(free) else len(self._boxes)
        if number == len(self._slots):
            self._slots, self._weights = np.tile(self._slots, 2), np.tile(self._weights, 2)
            self._low, self._high = np.tile(self._low, (2, 1)), np.tile(self._high, (2, 1))
            self._holds = np.tile(self._holds, (2, 1))
        self._boxes[number : number + 1] = [box]
        numbers = self._space.numbers[box.rows]
        self._slots[number] = self._labels[box.rows[0]]
        self._low[number], self._high[number], self._holds[number] = numbers.min(axis=0), numbers.max(axis=0), False
        self._holds[number, self._space.places[box.rows]] = True
        self._count(number, right=0, wrong=0)
        return number

    def _split(self, number: int, row: int) -> None:
        """Cuts the vector out, along the number in which it is nearest a side or the category that the fewest share,
        whichever leaves the larger box."""
        space, box = self._space, self._boxes[number]
        rows, low, high = np.array(box.rows), self._low[number], self._high[number]
        below, above = space.numbers[rows] < space.numbers[row], space.numbers[rows] > space.numbers[row]
        differing = space.places[rows] != space.places[row]
        choices = []
        if len(wide := np.flatnonzero(high > low)):
            margins = np.minimum(high - space.numbers[row], space.numbers[row] - low)[wide] / (high - low)[wide]
            axis = wide[np.lexsort((-np.maximum(below.sum(axis=0), above.sum(axis=0))[wide], margins))[0]]
            choices.append([below[:, axis], above[:, axis]])
        if differing.any():
            choices.append([differing[:, differing.sum(axis=0).argmax()]])
        if not choices:
            return  # the box is this very vector, under another slot
        parts = max(choices, key=lambda parts: max(part.sum() for part in parts))
        self._slots[number] = -1
        for part in parts:
            if part.any():
                self._add(_Box(rows[part].tolist(), box.right, box.wrong))
        guard = self._add(_Box([row]))  # so that no box grows back over the vector
        for loose in rows[~np.any(parts, axis=0)].tolist():
            space.table.pulse()
            self._generalise(loose, self._distances(loose))
        self._slots[guard] = -1

    def exemplars(self) -> Exemplars:
        space, lines = self._space, []
        for number in sorted(range(len(self._boxes)), key=lambda number: -len(self._boxes[number].rows)):
            if self._slots[number] >= 0:
                held = np.flatnonzero(self._holds[number])
                by_axis = np.split(held, np.searchsorted(held, space.starts))[1:]
                sides = (
                    *(tuple(space.categories[at] for at in side.tolist()) for side in by_axis),
                    *zip(self._low[number].tolist(), self._high[number].tolist(), strict=True),
                )
                slot, weight = space.table.slots[self._slots[number]], round(float(self._weights[number]), 6)
                lines.append(Exemplar(slot=slot, sides=sides, weight=weight))
        return Exemplars((*space.category_axes, *space.number_axes), tuple(lines))
