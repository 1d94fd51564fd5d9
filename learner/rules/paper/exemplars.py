"""The model that NNge learns: boxes in feature space, called exemplars."""

import math

import numpy as np
from msgspec import Struct

from learner.features.paper.text_stream import Numbers
from learner.features.paper.vectors import Category, Vectors
from learner.rules.paper.decision_list import Prediction

_NAMED = 5


class Axis(Struct, frozen=True, forbid_unknown_fields=True):
    """A dimension of the feature space: one feature of one node in a vector, with its weight."""

    node: int
    feature: str
    weight: float
    span: float | None = None
    """The range of a numeric feature, by which distances along it are divided."""

    def __post_init__(self) -> None:
        if not (0 <= self.weight < 1e9 and (self.span is None or 1e-9 < self.span < math.inf)):
            raise ValueError(f"the weight or span of {self.feature} is out of range")


class Exemplar(Prediction, frozen=True, kw_only=True):
    """A box in feature space, with its prediction."""

    sides: tuple[tuple[Category, ...], ...]
    """For each axis, the least and greatest number, or the categories."""


class Exemplars(Struct, frozen=True, forbid_unknown_fields=True, tag="exemplars"):
    """A model in which the nearest box gives a vector its slot. Of two that are equally near, the earlier wins."""

    axes: tuple[Axis, ...]
    lines: tuple[Exemplar, ...]

    def __post_init__(self) -> None:
        for line in self.lines:
            if len(line.sides) != len(self.axes):
                raise ValueError("an exemplar needs one side for each axis")
            for axis, side in zip(self.axes, line.sides, strict=True):
                if axis.span and not (len(side) == 2 and all(isinstance(end, float | int) for end in side)):
                    raise ValueError(f"an exemplar's side along {axis.feature} must be two numbers")

    @property
    def tested(self) -> set[tuple[int, str, bool]]:
        return {(axis.node, axis.feature, axis.span is not None) for axis in self.axes}

    def outcomes(self, vectors: Vectors) -> Numbers:
        outcomes = np.full(len(vectors), len(self.lines))
        # Most vectors lie inside a box, and one axis is enough to tell that they are outside another.
        self._find_nearer(vectors, np.full(len(vectors), np.finfo(float).tiny), outcomes)
        self._find_nearer(vectors, np.where(outcomes < len(self.lines), 0, np.inf), outcomes)
        return outcomes

    def _find_nearer(self, vectors: Vectors, nearest: np.ndarray, outcomes: Numbers) -> None:
        """`nearest` has the squared distances to beat."""
        order = sorted(enumerate(self.axes), key=lambda pair: -pair[1].weight)
        for number, line in enumerate(self.lines):
            rows = np.flatnonzero(nearest > 0)
            squares = np.zeros(len(rows))
            for at, axis in order:
                if not len(rows):
                    break
                squares += (self._gaps(axis, line.sides[at], vectors, rows) * axis.weight) ** 2
                near = squares < nearest[rows]
                rows, squares = rows[near], squares[near]
            outcomes[rows], nearest[rows] = number, squares

    @staticmethod
    def _gaps(axis: Axis, side: tuple[Category, ...], vectors: Vectors, rows: Numbers) -> np.ndarray:
        column = vectors.nodes.column(axis.feature)
        codes = column.codes[vectors.bindings[axis.node][rows]]
        if axis.span:
            low, high = (float(end or 0) for end in side)
            values = column.values[codes]
            return np.asarray(np.maximum(np.maximum(low - values, values - high), 0) / axis.span)
        outside = np.ones(len(column.values) + 1)
        outside[[column.numbering.get(value, -1) for value in side]] = 0
        return outside[codes]

    def describe(self, number: int, names: list[str]) -> tuple[str, ...]:
        """The sides along the heaviest axes."""
        sides = sorted(zip(self.axes, self.lines[number].sides, strict=True), key=lambda pair: -pair[0].weight)
        return tuple(
            f"{names[axis.node]}.{axis.feature} is in or near "
            + (f"{side[0]} to {side[1]}" if axis.span else ", ".join(map(repr, side[:_NAMED])))
            + (", …" if len(side) > _NAMED else "")
            for axis, side in sides[:_NAMED]
        )
