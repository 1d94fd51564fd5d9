"""Locators, which say where on a page a value stands, and the function that makes them."""

from array import array
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

from msgspec import Struct
from selectolax.lexbor import LexborNode

from learner.dataset.page.document import Page, once_per_page
from learner.dataset.page.embedded_json import is_pointer, text_at
from learner.dataset.page.text import attribute_text, reader_text, squeezed, text_pieces
from learner.errors import RollerError

_LONG = 300


class Locator(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The place of a value: all or part of an element's text or attribute. It holds only while `quote` is there."""

    node: int
    xpath: str
    quote: str
    attribute: str | None = None
    """An attribute's name or, in a script that holds JSON, a JSON Pointer."""
    span: tuple[int, int] | None = None
    """Offsets, in code points, into the element's reader text or the attribute's value. None means all of it."""

    def element(self, page: Page) -> LexborNode | None:
        """The element, by its number or else by its XPath, provided that the quote is there."""
        if 0 <= self.node < len(page.elements) and self._holds(page, page.elements[self.node]):
            return page.elements[self.node]
        paths = _xpaths(page)
        if self.xpath in paths and self._holds(page, element := page.elements[paths.index(self.xpath)]):
            return element
        return None

    def _holds(self, page: Page, element: LexborNode) -> bool:
        text = text_of(page, element, self.attribute).text
        return (text[self.span[0] : self.span[1]] if self.span else text) == self.quote


def source_text(element: LexborNode, attribute: str | None) -> str:
    if not attribute:
        return reader_text(element)
    return text_at(element, attribute) if is_pointer(attribute) else attribute_text(element, attribute)


class SourceText:
    """An element's text or attribute, with cached offsets, as one text may hold thousands of values."""

    def __init__(self, element: LexborNode, attribute: str | None) -> None:
        self._element, self.text = element, source_text(element, attribute)
        self.bare = squeezed(self.text)

    @cached_property
    def offsets(self) -> "array[int]":
        """Where each character of `bare` is in `text`."""
        return array("I", (offset for offset, character in enumerate(self.text) if character != " "))

    @cached_property
    def child_starts(self) -> dict[int, int]:
        """Where each child begins in `bare`, by `mem_id`."""
        children = list(self._element.iter(include_text=True))
        lengths = (sum(len(squeezed(text)) for _, text in text_pieces([child])) for child in children)
        return dict(zip((child.mem_id for child in children), accumulate(lengths, initial=0), strict=False))

    @cached_property
    def pieces(self) -> tuple[list[LexborNode], list[int]]:
        """The text nodes that make up `bare`, and where each begins; the last offset is its end."""
        found = text_pieces(self._element.iter(include_text=True))
        lengths = [(node, length) for node, text in found if node is not None and (length := len(squeezed(text)))]
        return [node for node, _ in lengths], list(accumulate((length for _, length in lengths), initial=0))


_long_texts: Callable[[Page], dict[tuple[int, str | None], SourceText]] = once_per_page(lambda _: {})


def text_of(page: Page, element: LexborNode, attribute: str | None) -> SourceText:
    known = _long_texts(page)
    if (found := known.get((element.mem_id, attribute))) is None:
        found = SourceText(element, attribute)
        if len(found.text) > _LONG:
            known[element.mem_id, attribute] = found
    return found


def locate(
    page: Page, node: LexborNode, quote: str | None = None, *, before: str | int = "", attribute: str | None = None
) -> Locator:
    """The locator of `quote`, or of all the text, in an element, a text node or an attribute.

    `before` is the text between the start of `node` and the quote, and tells equal quotes apart. White space in either
    is ignored, so they may come from a browser's selection, and `before` may be just the count of its other
    characters. The quote may run on past `node` into its next siblings.
    """
    if quote and not before and not attribute and _is_only_text(node, quote):  # most values, and a long list has many
        return Locator(number := page.number(node), _xpaths(page)[number], quote)
    skipped = before if isinstance(before, int) else len(squeezed(before))
    element, source = node, text_of(page, node, attribute)
    wanted = source.bare if quote is None else squeezed(quote)
    if not attribute and (not node.is_element_node or skipped + len(wanted) > len(source.bare)) and node.parent:
        element, source = node.parent, text_of(page, node.parent, None)
        skipped += source.child_starts[node.mem_id]
    number = page.number(element)
    xpath = _xpaths(page)[number]
    if source.bare == wanted:
        return Locator(number, xpath, source.text, attribute)
    start = _nearest(source.bare, wanted, skipped)
    if start < 0 or not wanted:
        raise RollerError(f"{page.name}: {quote!r} is not in the element at {xpath}")
    span = source.offsets[start], source.offsets[start + len(wanted) - 1] + 1
    return Locator(number, xpath, source.text[span[0] : span[1]], attribute, span)


def _is_only_text(node: LexborNode, quote: str) -> bool:
    child = node.first_child
    return child is not None and child.next is None and child.is_text_node and reader_text(node) == quote


def _nearest(text: str, wanted: str, near: int) -> int:
    if text.startswith(wanted, near):
        return near
    found = [at for at in (text.find(wanted, near), text.rfind(wanted, 0, near + len(wanted))) if at >= 0]
    return min(found, key=lambda at: abs(at - near), default=-1)


@once_per_page
def _xpaths(page: Page) -> list[str]:
    """Every element's XPath, by number. One pass for all keeps a long table's locators linear in its length."""
    paths = ["/html"]
    seen: Counter[tuple[int, str]] = Counter()
    for element in page.elements[1:]:
        assert element.parent is not None
        parent, tag = page.number(element.parent), element.tag or ""
        step = tag if tag.replace("-", "").isalnum() else f"*[name()={tag!r}]"
        seen[parent, tag] += 1
        paths.append(f"{paths[parent]}/{step}[{seen[parent, tag]}]")
    return paths
