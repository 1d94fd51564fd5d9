"""A web page and its tree."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar
from weakref import WeakKeyDictionary

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError
from stringzilla import contains

from learner.errors import RollerError
from learner.utilities.byte_search import folded
from learner.utilities.html.snapshot import Rendering, Snapshot
from learner.utilities.urls import absolute_url

_Made = TypeVar("_Made")

# Once a block this big has been freed, glibc keeps that much free memory for reuse. Otherwise it returns each page's
# tree to the system and asks for it again, which can cost as much as parsing.
bytes(16 * 1024 * 1024)


@dataclass(frozen=True, eq=False)
class Page:
    """A web page: its HTML, parsed on first use. Nothing may change the tree, as locators count its elements."""

    html: str = field(repr=False)
    url: str | None = None
    name: str = "page"
    """What messages and output call the page."""
    rendered: bool = False
    rendering: Rendering | None = field(default=None, repr=False)

    @classmethod
    def from_snapshot(cls, snapshot: Snapshot, name: str) -> "Page":
        page = cls(snapshot.html, snapshot.url, name, snapshot.rendered, snapshot.rendering)
        vars(page)["utf8"] = snapshot.utf8  # saves encoding it again
        return page

    @cached_property
    def utf8(self) -> bytes:
        return self.html.encode(errors="ignore")

    @cached_property
    def tree(self) -> LexborHTMLParser:
        # The parser's events take a sixth of its time, and change the tree only by filling this one element.
        needs_events = contains(folded(self.utf8), b"<selectedcontent")
        try:
            return LexborHTMLParser(self.utf8, options=0 if needs_events else LexborDocumentOptions.WO_EVENTS)
        except (SelectolaxError, MemoryError) as error:  # no markup is an error to the parser
            raise RollerError(f"{self.name} is too big for this machine's memory.") from error

    @cached_property
    def root(self) -> LexborNode:
        root = self.tree.root
        assert root is not None  # an HTML parser always makes the html element
        return root

    @cached_property
    def elements(self) -> list[LexborNode]:
        """The elements in document order. An element's place here is its number."""
        return self.tree.css("*")

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return {element.mem_id: number for number, element in enumerate(self.elements)}

    def number(self, element: LexborNode) -> int:
        return self._numbers[element.mem_id]

    def has(self, selector: str) -> bool:
        """Whether an element matches the CSS selector."""
        if (found := self._has.get(selector)) is None:
            found = self._has[selector] = self.tree.css_first(selector) is not None
        return found

    @cached_property
    def _has(self) -> dict[str, bool]:
        return {}

    @cached_property
    def base_url(self) -> str | None:
        """What relative links are resolved against, if the page's address or its `base` element tells."""
        base = self.tree.css_first("base[href]")
        address = absolute_url(self.url, base.attributes["href"] or "") if base else self.url
        return address if address and "://" in address else None

    def resolve(self, link: str) -> str:
        return absolute_url(self.base_url, link) if self.base_url else link


def once_per_page(make: Callable[[Page], _Made]) -> Callable[[Page], _Made]:
    """A decorator that caches a function's result for as long as the page lives."""
    results: WeakKeyDictionary[Page, _Made] = WeakKeyDictionary()
    return lambda page: results[page] if page in results else results.setdefault(page, make(page))
