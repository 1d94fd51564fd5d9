"""The wittgenstein package's RIPPER, for one slot after another.

It knows two classes, bins numbers, has no weights and is slow on wide tables. So for each slot it gets yes-or-no
columns, from the commonest categories and the bounds of the slot's vectors; equal vectors only a few times; and, of the
other slots' vectors, those that differ from the slot's in the fewest columns. Balancing comes after that.
"""

import warnings
from functools import partial
from typing import Any

import numpy as np
from pandas import DataFrame
from wittgenstein import RIPPER

from learner.features.paper.text_stream import Flags
from learner.learners.paper.base_learners.growing import SEED, Conditions
from learner.learners.paper.heartbeat import with_pulse
from learner.learners.paper.table import Table
from learner.rules.paper.decision_list import Condition, DecisionList, Line

NEGATIVES = 300
REPEATS = 6
"""The most copies of equal vectors. A single one could not be in both the growing and the pruning set."""
LEAST_SHARE = 0.2
"""The share of a slot's vectors that a category needs to get a column."""


def wittgenstein_ripper(table: Table) -> DecisionList:
    rest, lines = np.ones(len(table), bool), []
    for slot in range(1, len(table.slots)):
        positive = rest & (table.labels == slot)
        for rule in _rules(table, rest & ~positive, positive) if positive.any() else ():
            lines.append(Line(slot=table.slots[slot], conditions=rule))
            rest &= ~table.settles(rule)
    return DecisionList(tuple(lines))


def _conditions(table: Table, positive: Flags) -> list[Condition]:
    bins, conditions = table.bins, []
    counts = table.histogram(np.flatnonzero(positive), np.ones(len(table)))
    for feature in np.argsort(bins.ranks):
        start, stop = bins.starts[feature], bins.starts[feature] + bins.sizes[feature]
        for variable, own in enumerate(counts[:, start:stop]):
            if bins.numeric[feature]:
                low, high = (start + np.flatnonzero(own)[[0, -1]]).tolist()
                conditions += [table.cut(variable, low - 1, low)[1]] if low > start else []
                conditions += [table.cut(variable, high, high + 1)[0]] if high + 1 < stop else []
            else:
                common = np.flatnonzero(own >= LEAST_SHARE * own.sum())
                conditions += [table.equal(variable, start + code) for code in common]
    return conditions


def _rules(table: Table, negative: Flags, positive: Flags) -> list[Conditions]:
    conditions = _conditions(table, positive)
    if not conditions or not negative.any():
        return [] if negative.any() else [()]
    matrix = np.stack([table.meets([condition]) for condition in conditions], axis=1)
    yes, no = (with_pulse(partial(_without_excess_copies, matrix[rows]), table.pulse) for rows in (positive, negative))
    no = no[np.argsort((no != (yes.mean(axis=0) > 0.5)).sum(axis=1), kind="stable")[:NEGATIVES]]
    yes = yes.repeat(max(len(no) // len(yes), 1), axis=0)
    rows = np.concatenate([yes, no])
    columns = np.sort(np.unique(rows, axis=1, return_index=True)[1])
    frame = DataFrame(np.where(rows[:, columns], "yes", "no"), columns=columns.astype(str), dtype=object)
    found = with_pulse(partial(_fit, frame, np.arange(len(rows)) < len(yes)), table.pulse)
    return [
        tuple(conditions[int(c.feature)] if c.val == "yes" else conditions[int(c.feature)].negated() for c in one.conds)
        for one in found
    ]


def _without_excess_copies(rows: Flags) -> Flags:
    packed = np.packbits(rows, axis=1)
    _, firsts, counts = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_counts=True)
    return rows[firsts.repeat(np.minimum(counts, REPEATS))]


def _fit(frame: DataFrame, positive: Flags) -> Any:
    ripper = RIPPER(random_state=SEED)
    with warnings.catch_warnings(record=True):  # it warns when it finds no rule, which the score tells
        ripper.fit(frame, positive.tolist(), pos_class=True)
    return ripper.ruleset_.rules
