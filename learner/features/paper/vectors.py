"""Figures 4 and 5: nodes as vectors of their own and their neighbours' features.

No vector is ever written out. A variable of the context is a column of node numbers, and a feature's value is looked up
through it. A node without the neighbour keeps its vector, with nulls, as in Table 3; Figure 5 would drop it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, NamedTuple, Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from learner.errors import RollerError
from learner.features.paper.catalogue import feature, relation
from learner.features.paper.protocol import NO_NUMBER, Values
from learner.features.paper.text_stream import Numbers
from learner.features.paper.view import PageView

Category = str | float | bool | None


class Link(Struct, frozen=True, forbid_unknown_fields=True):
    """A context tuple. The context's n-th link binds variable n + 1; variable 0 is the node itself."""

    relation: str
    source: int


Context = tuple[Link, ...]


class TooManyVectors(RollerError):
    """The error for a context that would give the nodes more vectors than the limit."""

    pass


@dataclass(frozen=True, eq=False)
class FeatureColumn:
    """A feature's values on all nodes: node n has `values[codes[n]]`. The last node is the one that is not there."""

    numeric: bool
    values: NDArray[Any]
    """The distinct values. Numbers are in rising order."""
    codes: Numbers

    @classmethod
    def of(cls, parts: Sequence[Values], *, numeric: bool) -> Self:
        if numeric:
            numbers = np.concatenate([*(np.asarray(part, float) for part in parts), [NO_NUMBER]])
            return cls(True, *np.unique(np.where(np.isfinite(numbers), numbers, NO_NUMBER), return_inverse=True))
        found = [*chain.from_iterable(part.tolist() if isinstance(part, np.ndarray) else part for part in parts), None]
        numbering = {value: code for code, value in enumerate(dict.fromkeys(found))}
        codes = np.fromiter(map(numbering.__getitem__, found), np.intp, len(found))
        return cls(False, np.array(list(numbering), object), codes)

    @cached_property
    def numbering(self) -> dict[Category, int]:
        return {value: code for code, value in enumerate(self.values.tolist())}


class Neighbours(NamedTuple):
    """A relation on all nodes. The neighbours of node n are `targets[starts[n]:starts[n + 1]]`, at least one."""

    starts: Numbers
    targets: Numbers


class Nodes:
    """The nodes of some pages in one numbering. A feature or relation is computed when it is first asked for."""

    def __init__(self, views: Sequence[PageView]) -> None:
        self.views = views
        *self.offsets, self.size = accumulate((view.size for view in views), initial=0)
        self._columns: dict[str, FeatureColumn] = {}
        self._neighbours: dict[str, Neighbours] = {}

    def column(self, name: str) -> FeatureColumn:
        if name not in self._columns:
            found = feature(name)
            column = FeatureColumn.of([found.values(view) for view in self.views], numeric=found.numeric)
            if len(column.codes) != self.size + 1:
                raise RollerError(f"the feature {name!r} does not give one value for each node")
            self._columns[name] = column
        return self._columns[name]

    def neighbours(self, name: str, limit: int) -> Neighbours:
        if name not in self._neighbours:
            find, total = relation(name).neighbours, 0
            counts, targets = [np.zeros(1, np.intp)], []
            for view, offset in zip(self.views, self.offsets, strict=True):
                found = []
                for node in range(view.size):
                    found.append(find(view, node) or [self.size - offset])
                    total += len(found[-1])
                    _check(total, max(limit, self.size))
                counts.append(np.fromiter(map(len, found), np.intp))
                targets.append(np.fromiter(chain.from_iterable(found), np.intp) + offset)
            starts = np.cumsum(np.concatenate([*counts, [1]]))
            self._neighbours[name] = Neighbours(starts, np.concatenate([*targets, [self.size]]))
        return self._neighbours[name]


def _check(vectors: int, limit: int) -> None:
    if vectors > limit:
        raise TooManyVectors(f"the rule's context gives the nodes more than {limit:,} vectors")


@dataclass(frozen=True, eq=False)
class Vectors:
    """The feature vectors of some nodes under a context, held as the nodes that each vector binds."""

    nodes: Nodes
    bindings: tuple[Numbers, ...]
    """For each variable, the node that it stands for in each vector. A node's vectors lie side by side."""
    context: Context = ()

    def __len__(self) -> int:
        return len(self.bindings[0])

    def expanded(self, link: Link, limit: int) -> Self:
        """Each vector once for each neighbour. Raises TooManyVectors if that would grow their number past `limit`."""
        starts, targets = self.nodes.neighbours(link.relation, limit)
        sources = self.bindings[link.source]
        counts = np.diff(starts)[sources]
        _check(int(counts.sum()), max(limit, len(self)))
        old = np.repeat(np.arange(len(self)), counts)
        new = targets[(starts[sources] - np.cumsum(counts) + counts)[old] + np.arange(len(old))]
        bindings = (*(binding[old] for binding in self.bindings), new)
        return replace(self, bindings=bindings, context=(*self.context, link))

    def codes(self, variable: int, name: str) -> Numbers:
        return self.nodes.column(name).codes[self.bindings[variable]]
