"""Tells the pages of a rule's template from error pages, robot checks and other parts of the site."""

from functools import cached_property

from msgspec import Struct

from learner.dataset.page import Page
from learner.dataset.record import Record
from learner.features import css


class Landmark(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, order=True):
    """An element that every example page has near its values."""

    tags: tuple[str, ...]
    """Its tag, after those of its nearest ancestors."""
    name: str = ""
    """One of its classes."""
    text: str = ""

    def selector(self, *, named: bool) -> str:
        return (
            " > ".join(map(css.tag, self.tags))
            + (f".{css.name(self.name)}" if named and self.name else "")
            + (f":lexbor-contains({css.string(self.text)})" if self.text else "")
        ) or ":not(*)"


class Build(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """Class names around the values of the example pages. When all are gone, the site has been rebuilt."""

    names: tuple[str, ...] = ()

    @cached_property
    def _selector(self) -> str:
        return ", ".join(f".{css.name(name)}" for name in self.names)

    def made(self, page: Page) -> bool:
        return not self.names or page.tree.css_first(self._selector) is not None


class Profile(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    landmarks: tuple[Landmark, ...]
    build: Build
    usual: tuple[str, ...]
    """The slots that had a value on every example page with records."""

    @cached_property
    def _selectors(self) -> dict[bool, list[str]]:
        return {named: [mark.selector(named=named) for mark in self.landmarks] for named in (True, False)}

    def likeness(self, page: Page) -> float:
        """The share of the landmarks that the page has."""
        selectors, find = self._selectors[self.build.made(page)], page.tree.css_first
        return sum(find(selector) is not None for selector in selectors) / len(selectors) if selectors else 1.0

    def fits(self, page: Page, records: list[Record]) -> bool:
        """Finding the usual slots makes up for missing landmarks, and the other way round."""
        found = sum(any(slot in record.values or slot in record.nested for record in records) for slot in self.usual)
        # One slot found is little evidence, since a rule for a heading matches the heading of any page.
        filled = found / (len(self.usual) + 1)
        needed = 0.75 - 0.75 * filled
        selectors, find = self._selectors[self.build.made(page)], page.tree.css_first
        wanted = needed * len(selectors)
        for selector in selectors:
            if wanted <= 0:
                break
            wanted -= find(selector) is not None
        return wanted <= 0
