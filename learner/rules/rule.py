"""What every kind of rule can do."""

from typing import ClassVar, Protocol

from msgspec import Struct

from learner.dataset.page.document import Page
from learner.dataset.record import Record, SlotPath


class Clause(Struct, frozen=True):
    """One way in which a rule finds a slot's values, or its records."""

    role: str
    """What the clause is to its slot, as `Value.rule` names it: "first", "spare", "line 3"."""
    sentence: str
    conditions: tuple[str, ...] = ()
    css: str | None = None
    xpath: str | None = None
    """Selectors for Scrapy, given only where they were seen to find the same values on the examples."""


class Explanation(Struct, frozen=True):
    slot: SlotPath
    """Empty for the page's records themselves."""
    clauses: tuple[Clause, ...]


class Rule(Protocol):
    """Extracts from the pages of one template. A rule is a msgspec Struct, which is all that the rule file needs."""

    kind: ClassVar[str]
    """Its name in the rule file and in `learner.rules.rule_file.KINDS`."""

    @property
    def needs_browser(self) -> bool:
        """Whether it asks for boxes or computed styles."""

    def extract(self, page: Page) -> list[Record]: ...

    def explain(self) -> list[Explanation]: ...
