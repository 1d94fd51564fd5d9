"""What a user has asked to see of a table of records, and its spelling in an address."""

import math
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from django.http import QueryDict

from annotator.reporting.cells import folded
from learner.errors import RollerError

MAX_WORDS, MAX_LETTERS = 20, 2_000
STATES = ("filled", "empty", "doubtful")
FILTER_PARTS = ("has", "min", "max", "is")
"""In an address, each stands before a dot and a column's key: `min.12=5`."""


class Filter(NamedTuple):
    """The conditions on one column, as they were typed, in the order of `FILTER_PARTS`."""

    column: str
    text: str = ""
    low: str = ""
    high: str = ""
    state: str = ""

    def bounds(self, *, is_date: bool) -> tuple[float, float]:
        """The ends of its range, as the index has numbers and days."""
        return _bound(self.low, is_date) if self.low else -math.inf, _bound(
            self.high, is_date
        ) if self.high else math.inf


def _bound(text: str, is_date: bool) -> float:
    with suppress(ValueError):
        if math.isfinite(bound := date.fromisoformat(text).toordinal() if is_date else float(text)):
            return bound
    raise RollerError(f"“{text[:60]}” is not {'a date such as 2021-03-04' if is_date else 'a number such as 12.5'}.")


class Selection(NamedTuple):
    """A search, filters, an order and a choice of columns. The default is everything, as it was found."""

    search: str = ""
    doubtful: bool = False
    filters: tuple[Filter, ...] = ()
    sort: str = ""
    descending: bool = False
    columns: tuple[str, ...] = ()

    @classmethod
    def from_query(cls, query: QueryDict) -> "Selection":
        sort = query.get("sort", "")
        return cls(
            query.get("q", "").strip(),
            bool(query.get("doubtful")),
            tuple(_filters(query)),
            sort.removeprefix("-"),
            sort.startswith("-"),
            tuple(filter(None, query.getlist("columns"))),
        )

    @property
    def words(self) -> list[str]:
        return folded(self.search)[:MAX_LETTERS].split()[:MAX_WORDS]

    @property
    def narrows(self) -> bool:
        """Whether it may leave records out."""
        return bool(self.search or self.doubtful or self.filters)


def _filters(query: QueryDict) -> Iterable[Filter]:
    named = (name.partition(".") for name in query)
    for column in dict.fromkeys(column for part, _, column in named if part in FILTER_PARTS):
        if any(parts := [query.get(f"{part}.{column}", "").strip() for part in FILTER_PARTS]):
            yield Filter(column, *parts)
