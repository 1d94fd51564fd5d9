"""The decision table with a majority default (Kohavi, "The power of decision tables", 1995), as in Weka.

Numbers are put into intervals by Fayyad and Irani's method. A best-first search then looks for the columns whose table
makes the fewest errors when each vector in turn is left out. It is left out with all its copies, as Weka does with a
weight; otherwise a table of the labelled texts would be flawless. Each cell that differs from the default is a line.
"""

from collections.abc import Iterator
from math import log2
from typing import NamedTuple

import numpy as np

from learner.features.paper.text_stream import Numbers
from learner.learners.paper.base_learners.entropy import ValueCounts, bits
from learner.learners.paper.table import Table, Weights
from learner.rules.paper.decision_list import Condition, DecisionList, Line

STALE_LIMIT = 5
"""The search ends after this many expansions without a better table, and keeps as many tables open."""


class _Column(NamedTuple):
    variable: int
    codes: Numbers
    """Each node's category or interval."""
    first_bin: int
    cuts: list[tuple[Condition, Condition]] | None

    def conditions(self, table: Table, code: int) -> list[Condition]:
        if self.cuts is None:
            return [table.equal(self.variable, self.first_bin + code)]
        return [*(cut[1] for cut in self.cuts[:code][-1:]), *(cut[0] for cut in self.cuts[code:][:1])]


class _Cells(NamedTuple):
    """A decision table, less the cells that hold only the default slot: those stay right however they are divided."""

    errors: float
    columns: tuple[int, ...]
    rows: Numbers
    cells: Numbers
    counts: Weights
    """By cell and slot."""


def decision_table(table: Table) -> DecisionList:
    everything = np.arange(len(table))
    totals = np.asarray(np.bincount(table.labels, table.copies, len(table.slots)), float)
    default, columns = int(totals.argmax()), list(_columns(ValueCounts.of(table, everything, table.copies)))
    copies = np.floor(totals / np.maximum(np.bincount(table.labels, minlength=len(totals)), 1))
    best = _Cells(_errors(totals[None], default, copies), (), everything, np.zeros(len(table), np.intp), totals[None])
    waiting, stale, tried = [best], 0, set()
    while waiting and stale < STALE_LIMIT and best.errors:
        current, stale = waiting.pop(0), stale + 1
        for number, column in enumerate(columns):
            if number not in current.columns and (key := frozenset((*current.columns, number))) not in tried:
                tried.add(key)
                divided = _divided(table, current, number, column, default, copies)
                waiting = sorted([*waiting, divided], key=lambda one: one.errors)[:STALE_LIMIT]
                if divided.errors < best.errors:
                    best, stale = divided, 0
    lines = []
    for counts, at in zip(best.counts, np.unique(best.cells, return_index=True)[1], strict=True):
        if counts.max() > counts[default]:
            conditions: list[Condition] = []
            for column in (columns[number] for number in best.columns):
                conditions += column.conditions(table, column.codes[table.bindings[column.variable][best.rows[at]]])
            lines.append(Line(slot=table.slots[int(counts.argmax())], conditions=tuple(conditions)))
    return DecisionList((*lines, Line(slot=table.slots[default])))


def _divided(table: Table, cells: _Cells, number: int, column: _Column, default: int, copies: Weights) -> _Cells:
    table.pulse()
    keys = cells.cells * table.bins.size + column.codes[table.bindings[column.variable][cells.rows]]
    labels, slots = table.labels[cells.rows], len(table.slots)
    kept = np.unique(keys[labels != default])
    found = np.minimum(np.searchsorted(kept, keys), len(kept) - 1)
    inside = np.flatnonzero(kept[found] == keys)
    rows, found = cells.rows[inside], found[inside]
    counts = np.asarray(np.bincount(found * slots + labels[inside], table.copies[rows], len(kept) * slots), float)
    counts = counts.reshape(-1, slots)
    return _Cells(_errors(counts, default, copies), (*cells.columns, number), rows, found, counts)


def _errors(counts: Weights, default: int, copies: Weights) -> float:
    """The leave-one-out errors. Only a cell's commonest slot can be right, and only if it stays the commonest.

    `copies` is how many copies a vector of each slot has.
    """
    cells, commonest = np.arange(len(counts)), counts.argmax(axis=1)
    without = counts.copy()
    without[cells, commonest] -= copies[commonest]
    right = np.where(without.any(axis=1), without.argmax(axis=1), default) == commonest
    return float(counts.sum() - counts[cells, commonest][right].sum())


def _columns(tally: ValueCounts) -> Iterator[_Column]:
    bins = tally.table.bins
    for number in np.argsort(tally.ranks[tally.starts], kind="stable").tolist():
        tally.table.pulse()
        variable, feature = divmod(number, len(bins.names))
        values, column, first = tally.span(number), bins.columns[feature], int(bins.starts[feature])
        if not column.numeric:
            if len(values) > 1:
                yield _Column(variable, column.codes, first, None)
        elif cuts := [tally.cut(values[at]) for at in _cut_points(tally.counts[:, values])]:
            intervals = np.searchsorted([float(below.value or 0) for below, _ in cuts], column.values)
            yield _Column(variable, intervals[column.codes], first, cuts)


def _cut_points(counts: Weights) -> list[int]:
    """The values after which to cut: the best cut of each interval, while it saves more bits than it costs."""
    points, intervals = [], [(0, counts.shape[1])]
    while intervals:
        start, stop = intervals.pop()
        sums = np.cumsum(counts[:, start:stop], axis=1)
        if np.count_nonzero(sums[:, -1]) < 2 or stop - start < 2:
            continue
        after = bits(sums[:, :-1]) + bits(sums[:, -1:] - sums[:, :-1])
        at = int(after.argmin())
        parts = np.stack([sums[:, -1], sums[:, at], sums[:, -1] - sums[:, at]], axis=1)
        own, slots = bits(parts), np.count_nonzero(parts, axis=0)
        whole, low, high = slots * own / parts.sum(axis=0)
        if own[0] - after[at] > log2(stop - start - 1) + log2(3 ** int(slots[0]) - 2) - (whole - low - high):
            points.append(start + at)
            intervals += [(start, start + at + 1), (start + at + 1, stop)]
    return sorted(points)
