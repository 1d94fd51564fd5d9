"""Decision lists, after the paper's Definition 5: the first line that a vector meets gives its slot."""

import json
import math
from typing import Literal

import numpy as np
from msgspec import Struct

from learner.features.paper.text_stream import Flags, Numbers
from learner.features.paper.vectors import Category, Vectors

Operator = Literal["=", "!=", "<=", ">"]
_OPPOSITES: dict[Operator, Operator] = {"=": "!=", "!=": "=", "<=": ">", ">": "<="}


class Condition(Struct, frozen=True, forbid_unknown_fields=True):
    """A comparison of one feature of one node in a vector with a value."""

    node: int
    """A variable of the context."""
    feature: str
    operator: Operator
    value: Category

    def __post_init__(self) -> None:
        if self.ordered and not (isinstance(self.value, float | int) and math.isfinite(self.value)):
            raise ValueError(f"{self.operator} needs a number, not {self.value!r}")

    @property
    def ordered(self) -> bool:
        return self.operator in ("<=", ">")

    def negated(self) -> "Condition":
        return Condition(self.node, self.feature, _OPPOSITES[self.operator], self.value)

    def holds(self, vectors: Vectors, rows: Numbers | None = None) -> Flags:
        column, nodes = vectors.nodes.column(self.feature), vectors.bindings[self.node]
        codes = column.codes[nodes if rows is None else nodes[rows]]
        if self.ordered:
            met = codes < np.searchsorted(column.values, float(self.value or 0), "right")
        else:
            met = codes == column.numbering.get(self.value, -1)
        return met if self.operator in ("=", "<=") else ~met

    def describe(self, names: list[str]) -> str:
        value = f"{self.value:g}" if isinstance(self.value, float) else json.dumps(self.value, ensure_ascii=False)
        return f"{names[self.node]}.{self.feature} {self.operator} {value}"


class Prediction(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """One outcome of a model: the slot that it gives, and how often that was right on the examples."""

    slot: str | None
    """None is the paper's null slot."""
    right: int = 0
    covered: int = 0
    """The example nodes that came to it, of which `right` were of its slot."""

    def __post_init__(self) -> None:
        if not 0 <= self.right <= self.covered < 2**53:
            raise ValueError(f"a line cannot be right on {self.right} of {self.covered} nodes")

    @property
    def trusted(self) -> bool:
        return self.slot is not None and 2 * self.right > self.covered

    @property
    def confidence(self) -> float:
        return round((self.right + 1) / (self.covered + 2), 3)


class Line(Prediction, frozen=True, kw_only=True):
    """A line of a decision list: a prediction for the vectors that meet all its conditions."""

    conditions: tuple[Condition, ...] = ()


class DecisionList(Struct, frozen=True, forbid_unknown_fields=True, tag="decision-list"):
    """A model whose lines are tried in order. A vector that meets none is of the null slot."""

    lines: tuple[Line, ...]

    @property
    def tested(self) -> set[tuple[int, str, bool]]:
        """(variable, feature, whether it must be numeric)."""
        return {(one.node, one.feature, one.ordered) for line in self.lines for one in line.conditions}

    def outcomes(self, vectors: Vectors) -> Numbers:
        """The number of each vector's line, or the number of lines."""
        outcomes, rest = np.full(len(vectors), len(self.lines)), np.arange(len(vectors))
        for number, line in enumerate(self.lines):
            rows = rest
            for condition in line.conditions:
                rows = rows[condition.holds(vectors, rows)]
                if not len(rows):
                    break
            else:
                outcomes[rows] = number
                rest = rest[outcomes[rest] > number]
        return outcomes

    def describe(self, number: int, names: list[str]) -> tuple[str, ...]:
        return tuple(condition.describe(names) for condition in self.lines[number].conditions)
