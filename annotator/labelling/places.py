"""Places in a page, as the browser names them and as labels store them."""

from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cachetools import cached
from msgspec import Struct
from selectolax.lexbor import LexborNode

from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator, locate
from learner.dataset.page.text import reader_text, squeezed, text_pieces
from learner.errors import RollerError
from learner.learners.clicks import clicked
from learner.rules.pagers import address_of


class Place(Struct, frozen=True):
    """A place as the browser names it: an element, an attribute, or the part of either's text after `before`."""

    node: int
    quote: str | None = None
    before: str | int = ""
    """The text before the quote, or how many characters it has besides white space."""
    attribute: str | None = None

    def locator(self, page: Page) -> Locator:
        locator = locate(page, element_of(page, self.node), self.quote, before=self.before, attribute=self.attribute)
        if not locator.quote:
            raise RollerError("There is no text there. Click on the value itself.")
        return locator


def element_of(page: Page, node: int) -> LexborNode:
    if not 0 <= node < len(page.elements):
        raise RollerError(f"{page.name} has no element number {node}.")
    return page.elements[node]


class TreeIndex(NamedTuple):
    """A page's tree by the elements' numbers."""

    parents: list[int]
    """-1 for the root."""
    ends: list[int]
    """The number that follows an element's last descendant."""


@cached(WeakKeyDictionary(), key=lambda page: page)
def tree_index_of(page: Page) -> TreeIndex:
    parents = [-1, *(page.number(element.parent or element) for element in page.elements[1:])]
    ends = list(range(1, len(parents) + 1))
    for node in range(len(parents) - 1, 0, -1):
        ends[parents[node]] = max(ends[parents[node]], ends[node])
    return TreeIndex(parents, ends)


def overlap(one: Locator, other: Locator, page: Page) -> bool:
    """Whether two places share text. A heading and the link that fills it do."""
    if one.attribute != other.attribute:
        return False
    if one.node == other.node:
        return not one.span or not other.span or (one.span[0] < other.span[1] and other.span[0] < one.span[1])
    outer, inner = (one, other) if one.node < other.node else (other, one)
    if one.attribute or not inner.xpath.startswith(f"{outer.xpath}/"):
        return False
    if not outer.span:
        return True
    start, end = span_within(outer.node, inner, page)
    return start < outer.span[1] and outer.span[0] < end


def span_within(node: int, inner: Locator, page: Page) -> tuple[int, int]:
    """Where a descendant's quote stands in an element's text."""
    outer, element = page.elements[node], page.elements[inner.node]
    before = len(squeezed(reader_text(element)[: inner.span[0]])) if inner.span else 0
    for text_node, text in text_pieces(outer.iter(include_text=True)):
        holder = text_node and text_node.parent
        while holder is not None and holder.mem_id not in (element.mem_id, outer.mem_id):
            holder = holder.parent
        if holder is not None and holder.mem_id == element.mem_id:
            found = locate(page, outer, inner.quote, before=before)
            return found.span or (0, len(found.quote))
        before += len(squeezed(text))
    return 0, 0  # it is hidden, and so no part of that text


def lineage(element: LexborNode) -> Iterator[LexborNode]:
    """The element, then the elements that it is in."""
    node: LexborNode | None = element
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def control_locator(page: Page, node: int) -> Locator:
    """The locator of the link or button that an element is in. Scripts can make a button of any element."""
    element = element_of(page, node)
    control = clicked(page, locate(page, element)) or element
    return locate(page, control, attribute="href" if address_of(page, control) else None)
