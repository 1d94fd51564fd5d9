"""Runs a base learner's model on its training set, node by node, and scores it."""

from statistics import fmean
from typing import NamedTuple, Protocol

import numpy as np
from msgspec.structs import replace

from learner.learners.paper.table import Table
from learner.rules.paper.classifier import Model
from learner.utilities.plugins import Registry


class Confusion(NamedTuple):
    """The nodes of a test set, by whether they are of one slot and whether the rule gives it to them."""

    tp: int
    fp: int
    fn: int
    tn: int


class RuleScorer(Protocol):
    """A function from one slot's confusion counts to a score from 0 to 1. A score of 1 ends the search."""

    def __call__(self, counts: Confusion, /) -> float:
        """The counts have at least one node of the slot, and one of another."""


DEFAULT = "kappa"

PAPER_SCORERS = (
    "information-content", "collective-strength", "confidence", "jaccard", "kappa", "laplace", "leverage",
    "odds-ratio", "phi", "satisfaction", "support", "yules-q",
)  # fmt: skip
_OWN = {name: f"learner.learners.paper.scorers:{name.replace('-', '_')}" for name in PAPER_SCORERS}
SCORERS: Registry[RuleScorer] = Registry("scorer", "roller.scorers", _OWN)


def evaluated(model: Model, table: Table) -> tuple[Model, list[Confusion]]:
    """The model with each line's counts, and each slot's confusion. Nodes vote as `Classifier` describes."""
    outcomes = model.outcomes(table)
    giving = np.flatnonzero(np.array([*(line.slot is not None for line in model.lines), False])[outcomes])
    giving = giving[np.argsort(outcomes[giving], kind="stable")]
    edges = np.searchsorted(outcomes[giving], np.arange(len(model.lines) + 1))
    given = np.zeros(table.nodes.size, np.intp)
    lines = []
    for number, line in enumerate(model.lines):
        if line.slot is not None:
            nodes = np.unique(table.bindings[0][giving[edges[number] : edges[number + 1]]])
            nodes, slot = nodes[given[nodes] == 0], table.slots.index(line.slot)
            line = replace(line, right=int(np.count_nonzero(table.annotation[nodes] == slot)), covered=len(nodes))
            given[nodes] = slot * line.trusted
        lines.append(line)
    known, size = np.flatnonzero(np.bincount(table.bindings[0])), len(table.slots)
    matrix = np.bincount(table.annotation[known] * size + given[known], minlength=size * size).reshape(size, size)
    counts = zip(matrix.diagonal().tolist(), matrix.sum(axis=0).tolist(), matrix.sum(axis=1).tolist(), strict=True)
    confusions = [Confusion(tp, said - tp, real - tp, len(known) - said - real + tp) for tp, said, real in counts]
    return replace(model, lines=tuple(lines)), confusions[1:]


def score(scorer: RuleScorer, confusions: list[Confusion]) -> float:
    """The paper's scorers are for two classes. A rule's score is their mean over its slots, each against the rest."""
    return round(fmean(scorer(counts) for counts in confusions), 12)
