"""NNge (Martin, "Instance-based learning: nearest neighbour with generalisation", 1995).

The vectors come one by one. Each splits the box of another slot that it falls into, and joins the nearest box of its
own slot that can grow to hold it without touching another box. Distances are weighted by each feature's mutual
information with the slot. Weka revises those weights and the features' ranges after each vector; here they are worked
out once, from the whole table. As in Weka, and unlike in the thesis, a box's record of right and wrong does not count.
"""

import numpy as np

from learner.features.paper.text_stream import Flags, Numbers
from learner.features.paper.vectors import Category
from learner.learners.paper.base_learners.entropy import ValueCounts, bits
from learner.learners.paper.table import Table, Weights
from learner.rules.paper.exemplars import Axis, Exemplar, Exemplars

ATTEMPTS = 5
"""The most boxes that a vector tries to join."""
INTERVALS = 5
"""The intervals into which a number is put for its mutual information."""

_Sides = tuple[Weights, Weights, Flags]
"""A box's least and greatest numbers, and the categories that it holds."""


def nnge(table: Table) -> Exemplars:
    space = _Space(table)
    boxes = _Boxes(space, table.labels)
    for row in range(len(table)):
        table.pulse()
        boxes.learn(row)
    return boxes.exemplars()


class _Space:
    """The columns that carry information about the slot, with each vector's position along them."""

    def __init__(self, table: Table) -> None:
        tally, bins = ValueCounts.of(table, np.arange(len(table)), table.copies), table.bins
        self.table = table
        self.category_axes: list[Axis] = []
        self.number_axes: list[Axis] = []
        self.categories: list[Category] = []
        """The categories of all the category axes, end to end."""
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
        self.spans = np.array([axis.span for axis in self.number_axes])
        self.number_weights = (np.array([axis.weight for axis in self.number_axes]) / self.spans) ** 2


class _Boxes:
    """Box n's sides are row n of each array. A box that has been split leaves its row, with the slot -1, for reuse."""

    def __init__(self, space: _Space, labels: Numbers) -> None:
        self._space, self._labels = space, labels
        self._members: list[list[int]] = []
        self._slots = np.full(1, -1)
        self._low, self._high = np.zeros((2, 1, len(space.number_axes)))
        self._holds = np.zeros((1, len(space.categories)), bool)

    def learn(self, row: int) -> None:
        distances = self._distances(row)
        nearest = int(distances.argmin())
        if distances[nearest] == 0 and self._slots[nearest] != self._labels[row]:
            self._split(nearest, row)
            distances = self._distances(row)
        own = np.flatnonzero(self._slots == self._labels[row])
        for number in own[distances[own].argsort(kind="stable")[:ATTEMPTS]].tolist():
            if distances[number] == 0:
                self._members[number].append(row)
                return
            if not self._overlaps(number, grown := self._grown(number, row)):
                self._join(number, row, grown)
                return
        self._add([row])

    def _distances(self, row: int) -> Weights:
        """The squared distance from a vector to each box."""
        space, numbers = self._space, self._space.numbers[row]
        gaps = np.maximum(np.maximum(self._low - numbers, numbers - self._high), 0)
        outside = ~self._holds.take(space.places[row], axis=1)
        squares = (gaps * gaps) @ space.number_weights + outside @ space.category_weights
        return np.where(self._slots < 0, np.inf, squares)

    def _grown(self, number: int, row: int) -> _Sides:
        numbers, holds = self._space.numbers[row], self._holds[number].copy()
        holds[self._space.places[row]] = True
        return np.minimum(self._low[number], numbers), np.maximum(self._high[number], numbers), holds

    def _overlaps(self, number: int, sides: _Sides) -> bool:
        low, high, holds = sides
        near = np.flatnonzero(((self._low <= high) & (low <= self._high)).all(axis=1) & (self._slots >= 0))
        shared = (np.logical_or.reduceat(self._holds[one] & holds, self._space.starts) for one in near if one != number)
        return any(axes.all() for axes in shared)

    def _join(self, number: int, row: int, sides: _Sides) -> None:
        self._low[number], self._high[number], self._holds[number] = sides
        self._members[number].append(row)

    def _add(self, rows: list[int]) -> int:
        if self._slots.min() >= 0:
            self._slots = np.append(self._slots, np.full(len(self._slots), -1))
            self._low, self._high = np.tile(self._low, (2, 1)), np.tile(self._high, (2, 1))
            self._holds = np.tile(self._holds, (2, 1))
        number, numbers = int(self._slots.argmin()), self._space.numbers[rows]
        self._members[number : number + 1] = [rows]
        self._slots[number] = self._labels[rows[0]]
        self._low[number], self._high[number], self._holds[number] = numbers.min(axis=0), numbers.max(axis=0), False
        self._holds[number, self._space.places[rows]] = True
        return number

    def _split(self, number: int, row: int) -> None:
        """Cuts the vector out of the box, and forgets the members that equal it.

        The cut is along the number in which it is nearest a side, or the category that the fewest members share with
        it, whichever leaves the larger box. The members that lie in the cut then join a part where they can.
        """
        space, rows = self._space, np.array(self._members[number])
        numbers, places = space.numbers[row], space.places[row]
        below, above = space.numbers[rows] < numbers, space.numbers[rows] > numbers
        differing, choices = space.places[rows] != places, []
        if len(numbers):
            margins = np.minimum(self._high[number] - numbers, numbers - self._low[number]) / space.spans
            axis = np.lexsort((-np.maximum(below.sum(axis=0), above.sum(axis=0)), margins))[0]
            choices.append([above[:, axis], below[:, axis]])
        if len(places):
            choices.append([differing[:, differing.sum(axis=0).argmax()]])
        sides = max(choices, key=lambda sides: max(side.sum() for side in sides), default=[])
        self._slots[number] = -1
        parts = [self._add(rows[side].tolist()) for side in sides if side.any()]
        for loose in rows[((below | above).any(axis=1) | differing.any(axis=1)) & ~np.any(sides, axis=0)].tolist():
            space.table.pulse()
            for part in parts:
                low, high, holds = grown = self._grown(part, loose)
                if not (((low <= numbers) & (numbers <= high)).all() and holds[places].all()):
                    self._join(part, loose, grown)
                    break
            else:
                parts = [*parts, self._add([loose])][:2]

    def exemplars(self) -> Exemplars:
        space, lines = self._space, []
        for number in sorted(range(len(self._members)), key=lambda number: -len(self._members[number])):
            if self._slots[number] >= 0:
                held = np.flatnonzero(self._holds[number])
                by_axis = np.split(held, np.searchsorted(held, space.starts))[1:]
                sides = (
                    *(tuple(space.categories[at] for at in side.tolist()) for side in by_axis),
                    *zip(self._low[number].tolist(), self._high[number].tolist(), strict=True),
                )
                lines.append(Exemplar(slot=space.table.slots[self._slots[number]], sides=sides))
        return Exemplars((*space.category_axes, *space.number_axes), tuple(lines))
