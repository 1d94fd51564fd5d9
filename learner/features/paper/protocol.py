"""The paper's Definition 2: what a feature and a relation are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from numpy.typing import NDArray

from learner.features.paper.view import PageView

Values = Sequence[str | float | bool | None] | NDArray[Any]

NO_NUMBER = -1.0
"""What a numeric feature is for a node that lacks it, and for a neighbour that is not there."""


class Feature(Protocol):
    """An attributive feature."""

    @property
    def numeric(self) -> bool:
        """Whether its values are ordered numbers. If not, they are categories: text, true, false or None."""

    @property
    def needs_browser(self) -> bool: ...

    def values(self, view: PageView, /) -> Values:
        """One for each node of `view.outline`."""


@runtime_checkable
class Relation(Protocol):
    """A relational feature."""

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
