"""The training set as base learners see it: vectors with slots, and weighted histograms of any part of them.

Every value of every feature is a bin. One histogram over all bins holds the counts of every possible condition, so a
base learner's step is a few array operations whatever the number of features.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from learner.features.paper.text_stream import Flags, Numbers
from learner.features.paper.vectors import FeatureColumn, Nodes, Vectors
from learner.rules.paper.decision_list import Condition

Weights = NDArray[np.float64]

NULL = 0
"""The number of the null slot."""
_FEW = 12
"""For fewer than one node in this many, picking them out is quicker than a product over all nodes."""
_REMEMBERED_BYTES = 50_000_000


class Bins:
    """The values of the features that vary. Categories come first, then numbers in rising order."""

    def __init__(self, nodes: Nodes, names: Sequence[str]) -> None:
        ranks = {name: rank for rank, name in enumerate(names)}
        varying = [name for name in names if len(nodes.column(name).values) > 1]
        self.names = sorted(varying, key=lambda name: nodes.column(name).numeric)
        self.columns: list[FeatureColumn] = [nodes.column(name) for name in self.names]
        self.ranks = np.array([ranks[name] for name in self.names])
        self.numeric = np.array([column.numeric for column in self.columns])
        self.sizes = np.array([len(column.values) for column in self.columns])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.size = int(self.sizes.sum())
        self.first_number = int(self.sizes[~self.numeric].sum())
        self.features = np.repeat(np.arange(len(self.names)), self.sizes)
        """Each bin's feature."""
        self.of_nodes = np.stack([column.codes for column in self.columns], axis=1) + self.starts
        # Most nodes have a feature's commonest value, whose count follows from the others'.
        self._commonest = self.starts + [np.bincount(column.codes).argmax() for column in self.columns]
        holders, features = np.nonzero(self.of_nodes != self._commonest)
        places = self.of_nodes[holders, features].astype(np.int32), holders.astype(np.int32)
        self._rare = csr_array((np.ones(len(holders)), places), (self.size, len(self.of_nodes)))

    def histogram(self, nodes: Numbers, weights: Weights) -> Weights:
        if len(nodes) * _FEW > len(self.of_nodes):
            by_node = np.bincount(nodes, weights, len(self.of_nodes))
            nodes = np.flatnonzero(by_node > 0)
            if len(nodes) * _FEW > len(self.of_nodes):
                counts: Weights = self._rare @ by_node
                counts[self._commonest] = by_node.sum() - np.add.reduceat(counts, self.starts)
                return counts
            weights = np.asarray(by_node[nodes], float)
        return np.asarray(np.bincount(self.of_nodes[nodes].ravel(), weights.repeat(len(self.names)), self.size), float)

    def at_most(self, histogram: Weights) -> Weights:
        """Along the last axis, for each bin of a numeric feature, its count with those of the smaller numbers."""
        sums = np.cumsum(histogram[..., self.first_number :], axis=-1)
        # Each feature's bins add up to the same total.
        earlier = self.features[self.first_number :] - np.count_nonzero(~self.numeric)
        return np.asarray(sums - earlier * histogram[..., : self.sizes[0]].sum(axis=-1, keepdims=True))


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(Vectors):
    """A training set: a feature vector for each binding of the context's variables, with the slot of its first node."""

    bins: Bins
    slots: tuple[str | None, ...]
    """The slots by number. The first is None, the null slot."""
    annotation: Numbers
    """Each node's slot."""
    rejected: Flags
    """The nodes that a user has rejected."""
    pulse: Callable[[], None] = lambda: None
    """A base learner calls this often, so that it reports progress and can be cancelled."""
    _met: dict[Hashable, Flags] = field(default_factory=dict, init=False)

    @cached_property
    def labels(self) -> Numbers:
        """Each vector's slot."""
        return self.annotation[self.bindings[0]]

    @cached_property
    def copies(self) -> Weights:
        """How often each vector is replicated, so that every slot has about as many as the commonest (section 3.3).

        The null slot never has fewer than another, and rejected nodes count as much as labelled ones.
        """
        counts = np.maximum(np.bincount(self.labels, minlength=len(self.slots)), 1)
        factors = counts.max() // counts
        factors[NULL] = -(-counts.max() // counts[NULL])
        copies: Weights = factors[self.labels].astype(float)
        rejected = self.rejected[self.bindings[0]]
        copies[rejected] = min(factors.max(), max(counts.max() // max(rejected.sum(), 1), factors[NULL]))
        return copies

    @cached_property
    def _vector_counts(self) -> Numbers:
        return np.bincount(self.bindings[0])

    def _remembered(self, key: Hashable, compute: Callable[[], Flags]) -> Flags:
        if key not in self._met:
            self.pulse()
            if len(self._met) * len(self) > _REMEMBERED_BYTES:
                self._met.clear()
            self._met[key] = compute()
        return self._met[key]

    def meets(self, conditions: Sequence[Condition]) -> Flags:
        met = np.ones(len(self), bool)
        for condition in conditions:
            met &= self._remembered(condition, partial(condition.holds, self))
        return met

    def settles(self, conditions: tuple[Condition, ...]) -> Flags:
        """The vectors of every node of which some vector meets the conditions. The result must not be changed."""

        def spread() -> Flags:
            met = self.meets(conditions)
            if self._vector_counts.max() == 1:
                return met
            nodes = np.zeros(len(self._vector_counts), bool)
            nodes[self.bindings[0][met]] = True
            return nodes.repeat(self._vector_counts)

        return self._remembered(conditions, spread)

    def histogram(self, rows: Numbers, weights: Weights) -> Weights:
        """By variable and bin, the weight of those vectors. `weights` has one for each vector of the table."""
        self.pulse()
        weights = weights[rows]
        return np.stack([self.bins.histogram(binding[rows], weights) for binding in self.bindings])

    def equal(self, variable: int, bin_: int) -> Condition:
        feature = self.bins.features[bin_]
        value = self.bins.columns[feature].values[bin_ - self.bins.starts[feature]]
        return Condition(variable, self.bins.names[feature], "=", value)

    def cut(self, variable: int, below: int, above: int) -> tuple[Condition, Condition]:
        """The two sides of the point halfway between two bins of a numeric feature."""
        feature = self.bins.features[below]
        low, high = self.bins.columns[feature].values[np.array([below, above]) - self.bins.starts[feature]].tolist()
        point = round((low + high) / 2, 4)
        point = point if low <= point < high else low
        name = self.bins.names[feature]
        return Condition(variable, name, "<=", point), Condition(variable, name, ">", point)

    def part(self, rows: Numbers | Flags) -> Self:
        return replace(self, bindings=tuple(binding[rows] for binding in self.bindings))
