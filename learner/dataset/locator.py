"""Where on a page a value stands."""

from collections import Counter
from weakref import WeakKeyDictionary

from msgspec import Struct
from selectolax.lexbor import LexborNode

from learner.dataset.embedded_json import is_pointer, text_at
from learner.dataset.page import Page
from learner.dataset.text import attribute_text, reader_text, squeezed, text_pieces
from learner.errors import RollerError


class Locator(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """An element's text or attribute, or a part of either. It is trusted only while it finds its `quote`."""

    node: int
    xpath: str
    quote: str
    attribute: str | None = None
    """An attribute's name or, in a script that holds JSON, a JSON Pointer."""
    span: tuple[int, int] | None = None
    """Offsets, in code points, into the element's reader text or the attribute's value. None means all of it."""

    def element(self, page: Page) -> LexborNode | None:
        """The element, by its number or else by its XPath, provided that the quote is there."""
        if 0 <= self.node < len(page.elements) and self._holds(page.elements[self.node]):
            return page.elements[self.node]
        paths = _xpaths(page)
        if self.xpath in paths and self._holds(element := page.elements[paths.index(self.xpath)]):
            return element
        return None

    def _holds(self, element: LexborNode) -> bool:
        text = source_text(element, self.attribute)
        return (text[self.span[0] : self.span[1]] if self.span else text) == self.quote


def source_text(element: LexborNode, attribute: str | None) -> str:
    if not attribute:
        return reader_text(element)
    return text_at(element, attribute) if is_pointer(attribute) else attribute_text(element, attribute)


def locate(
    page: Page, node: LexborNode, quote: str | None = None, *, before: str | int = "", attribute: str | None = None
) -> Locator:
    """The locator of `quote`, or of all the text, in an element, a text node or an attribute.

    `before` is the text between the start of `node` and the quote, and tells equal quotes apart. White space in either
    is ignored, so they may come from a browser's selection, and `before` may be just the count of its other
    characters. The quote may run on past `node` into its next siblings.
    """
    skipped = before if isinstance(before, int) else len(squeezed(before))
    if quote is None:
        quote = source_text(node, attribute)
    wanted = squeezed(quote)
    element = node
    text = source_text(element, attribute)
    if not attribute and (not node.is_element_node or skipped + len(wanted) > len(squeezed(text))) and node.parent:
        element = node.parent
        text = reader_text(element)
        skipped += _characters_before(node, element)
    number = page.number(element)
    xpath = _xpaths(page)[number]
    if squeezed(text) == wanted:
        return Locator(number, xpath, text, attribute)
    start = _nearest(squeezed(text), wanted, skipped)
    if start < 0 or not wanted:
        raise RollerError(f"{page.name}: {quote!r} is not in the element at {xpath}")
    offsets = [offset for offset, character in enumerate(text) if character != " "]
    span = offsets[start], offsets[start + len(wanted) - 1] + 1
    return Locator(number, xpath, text[span[0] : span[1]], attribute, span)


def _characters_before(node: LexborNode, parent: LexborNode) -> int:
    earlier = []
    for sibling in parent.iter(include_text=True):
        if sibling.mem_id == node.mem_id:
            break
        earlier.append(sibling)
    return sum(len(squeezed(text)) for _, text in text_pieces(earlier))


def _nearest(text: str, wanted: str, near: int) -> int:
    found = [at for at in (text.find(wanted, near), text.rfind(wanted, 0, near + len(wanted))) if at >= 0]
    return min(found, key=lambda at: abs(at - near), default=-1)


_XPATHS: WeakKeyDictionary[Page, list[str]] = WeakKeyDictionary()


def _xpaths(page: Page) -> list[str]:
    """Every element's XPath, by number. One pass for all keeps a long table's locators linear in its length."""
    if page not in _XPATHS:
        paths = ["/html"] * len(page.elements)
        seen: Counter[tuple[int, str]] = Counter()
        for number, element in enumerate(page.elements[1:], 1):
            assert element.parent is not None
            parent, tag = page.number(element.parent), element.tag or ""
            step = tag if tag.replace("-", "").isalnum() else f"*[name()={tag!r}]"
            seen[parent, tag] += 1
            paths[number] = f"{paths[parent]}/{step}[{seen[parent, tag]}]"
        _XPATHS[page] = paths
    return _XPATHS[page]
