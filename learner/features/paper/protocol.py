"""The interfaces of features and relations, after the paper's Definition 2."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from numpy.typing import NDArray

from learner.features.paper.view import PageView

Values = Sequence[str | float | bool | None] | NDArray[Any]

NO_NUMBER = -1.0
"""The value of a numeric feature for a node that lacks it, and for a missing neighbour."""


class Feature(Protocol):
    """An attributive feature: a property of one node, such as its tag or its count of digits."""

    @property
    def numeric(self) -> bool:
        """Whether its values are ordered numbers. If not, they are categories: text, true, false or None."""

    @property
    def needs_browser(self) -> bool: ...

    def values(self, view: PageView, /) -> Values:
        """One value for each node of `view.outline`."""


@runtime_checkable
class Relation(Protocol):
    """A relational feature: a step from a node to its neighbours, such as its parent or its children."""

    @property
    def inverse(self) -> str | None:
        """The name of the relation that leads back."""

    def neighbours(self, view: PageView, node: int, /) -> Sequence[int]: ...


@dataclass(frozen=True)
class Attributive:
    """A feature from a function."""

    values: Callable[[PageView], Values]
    numeric: bool = False
    needs_browser: bool = False


@dataclass(frozen=True)
class Relational:
    """A relation from a function."""

    neighbours: Callable[[PageView, int], Sequence[int]]
    inverse: str | None = None
