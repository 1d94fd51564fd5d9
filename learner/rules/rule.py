"""The interface of every kind of rule, and the types in which a rule explains itself."""

from typing import ClassVar, Protocol

from msgspec import Struct

from learner.dataset.page.document import Page
from learner.dataset.record import Record, SlotPath


class Clause(Struct, frozen=True):
    """One way in which a rule finds a slot's values, or its records."""

    role: str
    """The name of the clause within its slot, as `Value.rule` gives it: "first", "spare", "line 3"."""
    sentence: str
    conditions: tuple[str, ...] = ()
    css: str | None = None
    xpath: str | None = None
    """Selectors for Scrapy, given only where they were seen to find the same values on the examples."""


class Explanation(Struct, frozen=True):
    """The clauses for one slot."""

    slot: SlotPath
    """Empty for the page's records themselves."""
    clauses: tuple[Clause, ...]


class Rule(Protocol):
    """An extractor for the pages of one template. It is a msgspec Struct, which is all that the rule file needs."""

    kind: ClassVar[str]
    """Its name in the rule file and in `learner.rules.rule_file.KINDS`."""

    @property
    def needs_browser(self) -> bool:
        """Whether it asks for boxes or computed styles."""

    def extract(self, page: Page) -> list[Record]: ...

    def explain(self) -> list[Explanation]: ...
