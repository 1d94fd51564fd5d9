"""The outline of a page: its tree with numbers for nodes, so that learners test order and descent by comparing."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from learner.dataset.page.document import Page, once_per_page
from learner.dataset.page.text import TEXT, UNSEEN, is_hidden

_ROW_SIZE = 80

ALIKE = {"strong": "b", "em": "i"}
"""Tags that sites swap for one another without meaning anything by it."""


class Outline:
    """The elements and the text nodes that are not blank, in document order. A node is its index in these lists."""

    def __init__(self, page: Page) -> None:
        self.nodes: list[LexborNode] = []
        self.tags: list[str] = []
        self.parents: list[int] = []
        self.depths: list[int] = []
        self.ranks: list[int] = []
        """How many of the node's earlier siblings have its tag."""
        self.veils: list[int] = []
        """The nearest hidden element at or above the node, or -1 if a reader sees the node."""
        self.paths: list[int] = []
        """Equal for nodes, on any page, that have the same tags above them."""
        self._read(page.root)
        self.ends = list(range(1, len(self.nodes) + 1))
        """A node's subtree is `range(node, ends[node])`."""
        for node in range(len(self.nodes) - 1, 0, -1):
            self.ends[self.parents[node]] = max(self.ends[self.parents[node]], self.ends[node])
        self.index = {node.mem_id: number for number, node in enumerate(self.nodes)}

    def _read(self, root: LexborNode) -> None:
        stack: list[tuple[LexborNode, str, int, int]] = [(root, "html", -1, 0)]
        while stack:
            node, tag, parent, rank = stack.pop()
            number = len(self.nodes)
            self.nodes.append(node)
            self.tags.append(tag)
            self.parents.append(parent)
            self.ranks.append(rank)
            self.depths.append(self.depths[parent] + 1 if number else 0)
            hidden = tag != TEXT and number > 0 and (tag == "head" or tag in UNSEEN or is_hidden(node))
            self.veils.append(number if hidden else self.veils[parent] if number else -1)
            self.paths.append(self._path(parent, tag) if number else 0)
            if tag == TEXT or (tag in UNSEEN and tag != "noscript"):
                continue
            counts: dict[str, int] = {}
            children = []
            for child in node.iter(include_text=True):
                text = child.text_content
                if child.is_element_node or (text and not text.isspace()):
                    name = child.tag or ""
                    name = ALIKE.get(name, name)
                    counts[name] = counts.get(name, 0) + 1
                    children.append((child, name, number, counts[name] - 1))
            stack.extend(reversed(children))

    def _path(self, parent: int, tag: str) -> int:
        # Tags left open put each record one `font` deeper than the last, so a repeated tag counts once.
        if tag == self.tags[parent] and tag != "div":
            return self.paths[parent]
        return hash((self.paths[parent], int.from_bytes(tag.encode())))

    def holds(self, ancestor: int, node: int) -> bool:
        return ancestor <= node < self.ends[ancestor]

    def meeting(self, first: int, second: int) -> int:
        """The lowest common ancestor."""
        while not first <= second < self.ends[first]:
            first = self.parents[first]
        return first

    def above(self, node: int, depth: int) -> int:
        """The node's ancestor at that depth, or the node itself if it lies no deeper."""
        while self.depths[node] > depth:
            node = self.parents[node]
        return node

    def up(self, node: int, steps: int) -> int:
        """The ancestor so many levels above the node, or the root."""
        return self.above(node, max(self.depths[node] - steps, 0))

    def row_around(self, node: int) -> int | None:
        """The nearest table row or list item that is small enough to be one of many, and not the page's layout."""
        while node > 0 and self.ends[node] - node < _ROW_SIZE:
            if self.tags[node] in ("tr", "li"):
                return None if "tr" in self.tags[node + 1 : self.ends[node]] else node
            node = self.parents[node]
        return None

    def children(self, node: int) -> list[int]:
        children, child = [], node + 1
        while child < self.ends[node]:
            children.append(child)
            child = self.ends[child]
        return children

    def siblings(self, node: int) -> Iterator[int]:
        """One by one, so that a search among thousands can stop at the first."""
        sibling, end = self.parents[node] + 1, self.ends[self.parents[node]]
        while sibling < end:
            if sibling != node:
                yield sibling
            sibling = self.ends[sibling]


outline_of = once_per_page(Outline)
