"""Tells the pages of a rule's template from error pages, robot checks and other parts of the site."""

from functools import cached_property

from msgspec import Struct

from learner.dataset.page.document import Page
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
        if named and self.name:  # a class says enough, and outlasts a wrapper more or less above it
            return f"{''.join(map(css.tag, self.tags[-1:]))}.{css.name(self.name)}"
        text = f":lexbor-contains({css.string(self.text)})" if self.text else ""
        return (" > ".join(map(css.tag, self.tags)) or "*") + text


class Build(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """The class names around the values of the example pages. When all are gone, the site has been rebuilt."""

    names: tuple[str, ...] = ()

    @cached_property
    def _selectors(self) -> list[str]:
        """The first name alone, as it is nearly always there and each further one slows the search; then the rest."""
        classes = [f".{css.name(name)}" for name in self.names]
        return [", ".join(some) for some in (classes[:1], classes[1:]) if some]

    def made(self, page: Page) -> bool:
        """Whether the page still has one of the names. Elsewhere in a rule, the answer is called `named`."""
        return not self.names or any(map(page.has, self._selectors))


class Profile(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, dict=True):
    """The marks of a template's pages: landmarks, phrases, class names and the slots that are always filled."""

    landmarks: tuple[Landmark, ...]
    phrases: tuple[Landmark, ...]
    """Texts from all over the example pages, which tell the site where class names cannot."""
    build: Build
    usual: tuple[str, ...]
    """The slots that had a value on every example page with records."""
    telling: bool = True
    """False if the landmarks stand in the site's header or footer too, so that only the slots can tell."""
    notices: tuple[str, ...] = ()
    """Texts that read like "nothing found" and yet stood on every example page, beside its records."""

    @cached_property
    def _selectors(self) -> dict[bool, list[str]]:
        return {named: [mark.selector(named=named) for mark in self.landmarks] for named in (True, False)}

    @cached_property
    def _phrases(self) -> list[str]:
        return [mark.selector(named=False) for mark in self.phrases]

    def likeness(self, page: Page) -> float:
        """The share of the landmarks that the page has."""
        named = self.build.made(page)
        selectors = self._selectors[named]
        if not self._is_of_site(page, named):
            return 0.0
        return sum(map(page.has, selectors)) / len(selectors) if selectors else 1.0

    def fits(self, page: Page, records: list[Record]) -> bool:
        """Whether the page is of the template. Found slots make up for missing landmarks, and the other way round."""
        missing = set(self.usual)
        for record in records:
            missing.difference_update(record.values, record.nested)
            if not missing:
                break
        found = len(self.usual) - len(missing)
        if not self.telling and 2 * found <= len(self.usual) > 0:
            return False
        # One slot found is little evidence, since a rule for a heading matches the heading of any page.
        needed = 0.75 - 0.6 * found / (len(self.usual) + 1)
        named = self.build.made(page)
        if named and self.build.names and found == len(self.usual) > 1:
            needed /= 2
        return _has_at_least(page, self._selectors[named], needed * len(self.landmarks)) and self._is_of_site(
            page, named
        )

    def has_frame(self, page: Page) -> bool:
        """Whether a page has much of the text that stood around the examples' values."""
        return _has_at_least(page, self._phrases, len(self.phrases) / 3) if self.phrases else self.build.made(page)

    def _is_of_site(self, page: Page, named: bool) -> bool:
        return (named and bool(self.build.names)) or _has_at_least(page, self._phrases, len(self.phrases) / 5)


def _has_at_least(page: Page, selectors: list[str], wanted: float) -> bool:
    for selector in selectors:
        if wanted <= 0:
            break
        wanted -= page.has(selector)
    return wanted <= 0
