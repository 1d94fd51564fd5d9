"""Records, as a user labels them and as a rule extracts them."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator, locate
from learner.dataset.page.text import squeezed

SlotPath = tuple[str, ...]
"""Slot names from the top record down: ("offer", "price")."""


def path_name(path: SlotPath) -> str:
    return ".".join(path)


class FoundAt(Struct, frozen=True, gc=False):
    """The place in a parsed page from which a value was extracted."""

    node: Any
    attribute: str | None
    before: str | int
    """The node's text before the value, or the number of its characters that are not white space."""
    quote: str
    """The value as the page writes it."""

    @property
    def skipped(self) -> int:
        return self.before if isinstance(self.before, int) else len(squeezed(self.before))


class PageVisit(Struct, frozen=True, omit_defaults=True, gc=False):
    """A page's address, and when it was fetched."""

    url: str
    fetched: datetime | None = None


class Value(Struct, frozen=True, omit_defaults=True, gc=False):
    """One value of a slot: its text and, if a rule extracted it, where and how it was found."""

    text: str
    confidence: float | None = None
    """How far the evidence for an extracted value goes, from 0 to 1. It ranks values; it is not a probability."""
    rule: str | None = None
    """Which of the slot's rules found it."""
    source: FoundAt | None = None
    """Only while the page is in memory. `Extraction.located` turns it into a locator, which costs more to make."""
    locator: Locator | None = None
    typed: Any = None
    """The value in its slot's datatype, as a JSON value, where the slot has one and the text converts."""
    problem: str | None = None
    """Why the text did not convert."""
    origin: PageVisit | None = None
    """The page that it stands on, where a crawl took it from another page than its extraction's."""

    @property
    def found_at(self) -> FoundAt:
        """The `source` of a value that has just been extracted."""
        assert self.source is not None
        return self.source


class Record(Struct, frozen=True, omit_defaults=True, gc=False):
    """One item of a page, such as a product: its values and its nested records, by slot name."""

    values: dict[str, list[Value]] = {}
    nested: dict[str, list["Record"]] = {}

    def walk(self, prefix: SlotPath = ()) -> Iterator[tuple[SlotPath, Value]]:
        """Every value, at any depth."""
        for slot, values in self.values.items():
            for value in values:
                yield (*prefix, slot), value
        for slot, records in self.nested.items():
            for record in records:
                yield from record.walk((*prefix, slot))

    def mapped(self, change: Callable[[SlotPath, Value], Value], prefix: SlotPath = ()) -> "Record":
        return Record(
            {slot: [change((*prefix, slot), value) for value in values] for slot, values in self.values.items()},
            {slot: [one.mapped(change, (*prefix, slot)) for one in records] for slot, records in self.nested.items()},
        )

    def plain(self) -> dict[str, list[Any]]:
        """The shape of the examples file and of `extract`: typed values where there are any, else text."""
        plain: dict[str, list[Any]] = {}
        for slot, values in self.values.items():
            shown = plain[slot] = []
            for value in values:  # a comprehension for each slot would take twice as long
                shown.append(value.text if value.typed is None else value.typed)
        for slot, records in self.nested.items():
            plain[slot] = [record.plain() for record in records]
        return plain


def walk(records: Iterable[Record]) -> Iterator[tuple[SlotPath, Value]]:
    for record in records:
        yield from record.walk()


def pruned(records: Iterable[Record], keep: Callable[[Value], bool]) -> list[Record]:
    """The records with only the values to keep, and without the slots and records that are then empty."""
    kept = []
    for record in records:
        values = {slot: left for slot, some in record.values.items() if (left := list(filter(keep, some)))}
        nested = {slot: inner for slot, some in record.nested.items() if (inner := pruned(some, keep))}
        if values or nested:
            kept.append(Record(values, nested))
    return kept


class Unreached(Struct, frozen=True):
    """Records of a page's list that the rule does not get to: it would have to scroll, or has lost its next link."""

    kind: Literal["scroll", "next"]
    message: str


class Extraction(Struct, frozen=True, omit_defaults=True):
    """The result of a rule on one page: the reference architecture's result set."""

    page: str
    url: str | None = None
    records: list[Record] = []
    fits: bool = True
    """False if the page is of none of the rule's templates: an error page, a robot check, another part of the site."""
    template: str | None = None
    error: str | None = None
    """Why the page could not be read."""
    unreached: Unreached | None = None
    fetched: datetime | None = None
    """When a crawl read the page."""
    first_number: int = 1
    """The number that tables give its first record, where a page's records come in several pieces."""

    def located(self, page: Page) -> "Extraction":
        """A copy whose values have locators in place of tree nodes, so that msgspec can store it."""

        def with_locator(_: SlotPath, value: Value) -> Value:
            if (at := value.source) is None:
                return value
            locator = locate(page, at.node, at.quote, before=at.skipped, attribute=at.attribute)
            return replace(value, source=None, locator=locator)

        return replace(self, records=[record.mapped(with_locator) for record in self.records])
