"""One rule for all slots, as Weka's ConjunctiveRule learns it.

Conditions are added while they lower the entropy of the covered and the uncovered vectors, and then cut back to the
prefix that is most accurate on a third of the data. Each side gets its commonest slot, so at most two slots are given.
"""

import numpy as np

from learner.features.paper.text_stream import Flags
from learner.learners.paper.base_learners.entropy import ValueCounts, bits, least_side
from learner.learners.paper.base_learners.growing import LEAST_COVER, Splitter, WeightedSample
from learner.learners.paper.table import Table, Weights
from learner.rules.paper.decision_list import Condition, DecisionList, Line


def conjunctive_rule(table: Table) -> DecisionList:
    growing, pruning = Splitter(table).split()
    grown: list[Condition] = []
    while condition := _best(growing, table.meets(grown)):
        grown.append(condition)
    best, best_right = DecisionList(()), -1.0
    for size in range(len(grown) + 1):
        met = table.meets(grown[:size])
        inside, outside = (int(_by_slot(growing, side).argmax()) for side in (met, ~met))
        right = _by_slot(pruning, met)[inside] + _by_slot(pruning, ~met)[outside]
        if right > best_right:
            rule = Line(slot=table.slots[inside], conditions=tuple(grown[:size]))
            best, best_right = DecisionList((rule, Line(slot=table.slots[outside]))), right
    return best


def _by_slot(sample: WeightedSample, chosen: Flags) -> Weights:
    return np.asarray(np.bincount(sample.table.labels, sample.copies * chosen, len(sample.table.slots)), float)


def _best(sample: WeightedSample, covered: Flags) -> Condition | None:
    table = sample.table
    tally = ValueCounts.of(table, np.flatnonzero(covered & sample.present), sample.copies)
    whole, totals, numeric = _by_slot(sample, sample.present), tally.totals[:, None], tally.numeric
    low = np.where(numeric, tally.at_most(), tally.counts)
    inside = np.zeros((len(whole), 2, len(numeric)))
    inside[tally.slots] = np.stack([low, (totals - low) * numeric], axis=1)
    sizes, total = inside.sum(axis=0), float(totals.sum())
    allowed = np.where(numeric, sizes.min(axis=0) >= least_side(total, len(whole)), sizes >= LEAST_COVER)
    own = bits(inside)
    after = np.where(allowed, own + bits(whole[:, None, None] - inside), np.inf)
    now = _by_slot(sample, covered)
    if after.min() >= bits(now) + bits(whole - now) - 1e-6:
        return None
    sides, values = np.nonzero(after <= after.min() + 1e-6)
    best = np.lexsort((own[sides, values] / sizes[sides, values], tally.ranks[values]))[0]
    return tally.cut(values[best])[int(sides[best])] if numeric[values[best]] else tally.equal(values[best])
