"""Ripple-down rules (Gaines and Compton, 1995), induced as Weka's Ridor does.

A default slot has exceptions, each learnt by incremental reduced-error pruning, and each exception is again a default
with exceptions. Of all slots, the default is the one whose exceptions are most accurate. The tree is written out as a
decision list, exceptions first. Unlike in Weka, an exception learns only from what the earlier ones leave.
"""

from collections.abc import Iterator

import numpy as np

from learner.features.paper.text_stream import Flags
from learner.learners.paper.base_learners.growing import FOLDS, Conditions, Splitter, WeightedSample, grow, prefixes
from learner.learners.paper.table import Table
from learner.rules.paper.decision_list import DecisionList, Line


def ridor(table: Table) -> DecisionList:
    whole = WeightedSample(table, table.copies)
    return DecisionList(tuple(_lines(whole, Splitter(table), np.ones(len(table), bool), ())))


def _lines(whole: WeightedSample, splitter: Splitter, among: Flags, path: Conditions) -> Iterator[Line]:
    table = whole.table
    weights = np.bincount(table.labels[among], table.copies[among], len(table.slots))
    default, most_right = int(weights.argmax()), float(weights.max())
    exceptions: list[Conditions] = []
    if len(slots := np.flatnonzero(weights >= FOLDS)) > 1:
        for slot in slots.tolist():
            rules, right = _exceptions(whole, splitter, among, table.labels != slot)
            if right > most_right + 1e-6 * weights.sum():
                default, most_right, exceptions = slot, right, rules
            if most_right >= weights.sum():
                break
    rest = among & (table.labels != default)
    for rule in exceptions:
        yield from _lines(whole, splitter, rest & table.meets(rule), (*path, *rule))
        rest &= ~table.meets(rule)
    yield Line(slot=table.slots[default], conditions=path)


def _exceptions(
    whole: WeightedSample, splitter: Splitter, rest: Flags, others: Flags
) -> tuple[list[Conditions], float]:
    """Rules for the vectors of the other slots, and the weight that they and the default are expected to get right."""
    rules, right = [], 0.0
    while whole.weight(rest & others) >= FOLDS:
        growing, pruning = splitter.split()
        if not (rule := grow(growing, rest, others)):
            break
        rates = [hits / total if total else 0 for hits, total in prefixes(pruning, rest, others, rule)]
        while len(rates) > 1 and rates[-1] < rates[-2]:
            rates.pop()
        useless = len(rates) == 1 and rates[0] * pruning.weight(rest) < pruning.weight(rest & others)
        if useless or rates[-1] < 0.5:
            break
        rules.append(rule[: len(rates)])
        met = rest & whole.table.meets(rules[-1])
        right += rates[-1] * whole.weight(met)
        rest = rest & ~met
    return rules, right + whole.weight(rest & ~others)
