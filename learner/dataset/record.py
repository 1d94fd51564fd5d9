"""Records, as a user labels them and as a rule extracts them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator, locate

SlotPath = tuple[str, ...]
"""Slot names from the top record down: ("offer", "price")."""


def path_name(path: SlotPath) -> str:
    return ".".join(path)


class Value(Struct, frozen=True, omit_defaults=True, gc=False):
    text: str
    confidence: float | None = None
    """How far the evidence for an extracted value goes, from 0 to 1. It ranks values; it is not a probability."""
    rule: str | None = None
    """Which of the slot's rules found it."""
    source: Any = None
    """While the page is in memory: (node, attribute or None, the text before the value, the value as it stands).

    For a value in an element's text, the text before it may be just its length, less white space.
    A locator costs more than extracting does, so `Extraction.located` makes them only for those who ask.
    """
    locator: Locator | None = None
    typed: Any = None
    """The value in its slot's datatype, as a JSON value, where the slot has one and the text converts."""
    problem: str | None = None
    """Why the text did not convert."""


class Record(Struct, frozen=True, omit_defaults=True, gc=False):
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
        plain: dict[str, list[Any]] = {
            slot: [value.text if value.typed is None else value.typed for value in values]
            for slot, values in self.values.items()
        }
        for slot, records in self.nested.items():
            plain[slot] = [record.plain() for record in records]
        return plain


def walk(records: Iterable[Record]) -> Iterator[tuple[SlotPath, Value]]:
    for record in records:
        yield from record.walk()


class Extraction(Struct, frozen=True, omit_defaults=True):
    """What a rule found on one page: the reference architecture's result set."""

    page: str
    url: str | None = None
    records: list[Record] = []
    fits: bool = True
    """False if the page is of none of the rule's templates: an error page, a robot check, another part of the site."""
    template: str | None = None
    error: str | None = None
    """Why the page could not be read."""

    def located(self, page: Page) -> "Extraction":
        """The same with a locator on every value and no tie to the page's tree, so that msgspec can store it."""

        def with_locator(_: SlotPath, value: Value) -> Value:
            if value.source is None:
                return value
            node, attribute, before, quote = value.source
            return replace(value, source=None, locator=locate(page, node, quote, before=before, attribute=attribute))

        return replace(self, records=[record.mapped(with_locator) for record in self.records])
