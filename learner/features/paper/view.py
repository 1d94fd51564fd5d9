"""The view of a page that the paper's features are computed from."""

from functools import cached_property

from learner.dataset.page.document import Page
from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import TEXT
from learner.features.paper.text_stream import TextStream
from learner.utilities.html.snapshot import Rendering


class PageView:
    """A page's outline, text, attributes and boxes. Each is worked out when a feature first asks for it."""

    def __init__(self, page: Page, rendering: Rendering | None = None) -> None:
        self.page, self.outline, self.rendering = page, outline_of(page), rendering or page.rendering
        self.size = len(self.outline.nodes)

    @cached_property
    def text(self) -> TextStream:
        return TextStream(self.outline)

    @cached_property
    def attributes(self) -> list[dict[str, str | None]]:
        nodes = zip(self.outline.nodes, self.outline.tags, strict=True)
        return [{} if tag == TEXT else node.attributes for node, tag in nodes]

    @cached_property
    def children(self) -> list[list[int]]:
        return [self.outline.children(node) for node in range(self.size)]

    @cached_property
    def positions(self) -> list[int]:
        """How many siblings come before each node."""
        positions = [0] * self.size
        for children in self.children:
            for position, child in enumerate(children):
                positions[child] = position
        return positions

    def siblings(self, node: int) -> list[int]:
        """The children of the node's parent, the node among them."""
        return self.children[self.outline.parents[node]] if node else [node]

    @cached_property
    def boxes(self) -> list[tuple[str | float, ...] | None]:
        """Each node's row of the rendering. A text node has its parent's, as a browser measures only elements."""
        rows = dict(enumerate(self.rendering.rows if self.rendering else ()))
        boxes: list[tuple[str | float, ...] | None] = []
        for node, tag, parent in zip(self.outline.nodes, self.outline.tags, self.outline.parents, strict=True):
            boxes.append(boxes[parent] if tag == TEXT else rows.get(self.page.number(node)))
        return boxes
