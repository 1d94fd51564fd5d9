"""PART (Frank and Witten, "Generating accurate rule sets without global optimization", 1998).

Each line is the largest leaf of a partial C4.5 tree on the vectors that earlier lines leave. The tree's branches are
expanded in order of rising entropy, until one does not collapse into a leaf under C4.5's pessimistic pruning. Unlike in
C4.5, a numeric bound lies halfway between two values.
"""

from collections.abc import Callable
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from learner.features.paper.text_stream import Numbers
from learner.learners.paper.base_learners.entropy import ValueCounts, bits, least_side
from learner.learners.paper.base_learners.growing import LEAST_COVER
from learner.learners.paper.table import NULL, Table, Weights
from learner.rules.paper.decision_list import Condition, DecisionList, Line

CONFIDENCE = 0.25
_Z = NormalDist().inv_cdf(1 - CONFIDENCE)
_DEEPEST = 200


class _Leaf(NamedTuple):
    """The largest leaf of a partial tree. It has no conditions if the tree is just a leaf."""

    conditions: tuple[Condition, ...]
    slot: int
    weight: float


class _Split(NamedTuple):
    counts: Weights
    """By slot and branch."""
    condition: Callable[[int], Condition]


def part(table: Table) -> DecisionList:
    rest, lines = np.arange(len(table)), []
    while len(rest):
        leaf = _partial_tree(table, rest, 0)
        lines.append(Line(slot=table.slots[leaf.slot], conditions=leaf.conditions))
        covered = table.meets(leaf.conditions) if leaf.slot == NULL else table.settles(leaf.conditions)
        rest = rest[~covered[rest]]
    return DecisionList(tuple(lines))


def _partial_tree(table: Table, rows: Numbers, depth: int) -> _Leaf:
    totals = np.asarray(np.bincount(table.labels[rows], table.copies[rows]), float)
    leaf = _Leaf((), int(totals.argmax()), float(totals.sum()))
    if leaf.weight < 2 * LEAST_COVER or totals.max() == leaf.weight or depth == _DEEPEST:
        return leaf
    tally = ValueCounts.of(table, rows, table.copies)
    if (split := _best_split(tally)) is None:
        return leaf
    sizes = split.counts.sum(axis=0)
    entropies = bits(split.counts) / sizes
    branches: dict[int, _Leaf] = {}
    for branch in np.argsort(entropies, kind="stable").tolist():
        if sizes[branch] < LEAST_COVER:
            continue
        if split.counts[:, branch].max() == sizes[branch]:
            branches[branch] = _Leaf((), int(tally.slots[split.counts[:, branch].argmax()]), sizes[branch])
            continue
        branches[branch] = _partial_tree(table, rows[split.condition(branch).holds(table, rows)], depth + 1)
        if branches[branch].conditions:
            break
    else:
        wrong = sizes - split.counts.max(axis=0)
        if _errors(leaf.weight, leaf.weight - totals.max()) <= sum(map(_errors, sizes, wrong)) + 0.1:
            return leaf
    branch = max(sorted(branches), key=lambda branch: branches[branch].weight)
    return branches[branch]._replace(conditions=(split.condition(branch), *branches[branch].conditions))


def _best_split(tally: ValueCounts) -> _Split | None:
    """The greatest gain ratio among the columns whose gain is at least the average."""
    table, totals, starts = tally.table, tally.totals, tally.starts
    total, numeric = float(totals.sum()), tally.numeric[starts]
    sizes = tally.counts.sum(axis=0)
    low = tally.at_most()
    low_sizes = low.sum(axis=0)
    cuts = tally.numeric & (np.minimum(low_sizes, total - low_sizes) >= least_side(total, len(table.slots)))
    after_cut = np.full(len(sizes), np.inf)
    after_cut[cuts] = bits(low[:, cuts]) + bits(totals[:, None] - low[:, cuts])
    least_after, cut_counts = np.minimum.reduceat(after_cut, starts), np.add.reduceat(cuts * 1, starts)
    best_positions = np.where(after_cut == least_after[tally.columns], np.arange(len(sizes)), len(sizes))
    best_cuts = np.minimum.reduceat(best_positions, starts)
    # Choosing a bound among many costs the bits that it takes to name it.
    after_numbers = least_after + np.log2(np.maximum(cut_counts, 1))
    after = np.where(numeric, after_numbers, np.add.reduceat(bits(tally.counts), starts))
    gains = (bits(totals) - after) / total
    valid = np.where(numeric, gains > 1e-9, np.add.reduceat((sizes >= LEAST_COVER) * 1, starts) >= 2)
    few_values = numeric | (np.tile(table.bins.sizes, len(table.bindings)) < 0.3 * table.copies.sum())
    if not (valid & few_values).any():
        return None
    cut_bits = bits(np.stack([low_sizes[best_cuts], total - low_sizes[best_cuts]]))
    split_bits = np.where(numeric, cut_bits, np.add.reduceat(sizes * np.log2(total / sizes), starts))
    good = valid & (gains >= gains[valid & few_values].mean() - 1e-3)
    ratios = np.where(good, gains, 0) * total / np.maximum(split_bits, 1e-9)
    if ratios.max() <= 1e-9:
        return None
    tied = np.flatnonzero(ratios >= ratios.max() - 1e-9)
    column = int(tied[tally.ranks[starts[tied]].argmin()])
    if numeric[column]:
        below = low[:, best_cuts[column]]
        return _Split(np.stack([below, totals - below], axis=1), tally.cut(best_cuts[column]).__getitem__)
    values = tally.span(column)
    return _Split(tally.counts[:, values], lambda branch: tally.equal(values[branch]))


def _errors(total: float, wrong: float) -> float:
    """C4.5's pessimistic estimate: the upper confidence limit of the number of errors."""
    if not wrong:
        return float(total * (1 - CONFIDENCE ** (1 / total)))
    rate = (wrong + 0.5) / total
    if rate >= 1:
        return total
    spread = _Z * sqrt(rate * (1 - rate) / total + _Z**2 / (4 * total**2))
    return total * (rate + _Z**2 / (2 * total) + spread) / (1 + _Z**2 / total)
