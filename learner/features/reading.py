"""The cache that features share while a rule runs on one page."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from selectolax.lexbor import LexborNode

from learner.dataset.page.document import Page


class Reading:
    """A page, with the record nodes and feature values that have been worked out on it so far."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.records: set[int] = set()
        """The `mem_id` of each node that has been taken for a record."""
        self.memos: dict[str, dict[int, Any]] = defaultdict(dict)
        """By feature and `mem_id`. Features that walk along siblings stay linear by stopping at a known one."""
        self._upwards: dict[object, dict[int, bool]] = defaultdict(dict)
        self._found: dict[tuple[int, str], list[LexborNode]] = {}

    def holds_upwards(self, test: Callable[[LexborNode, "Reading"], bool], node: LexborNode | None) -> bool:
        """Whether the node or an ancestor is an element that passes the test. An ancestor is tested once."""
        if node is None or (node.is_element_node and test(node, self)):
            return node is not None
        known, passed, holds = self._upwards[test], [], None
        node = node.parent
        while node is not None and (holds := known.get(key := node.mem_id)) is None:
            passed.append(key)
            if holds := node.is_element_node and test(node, self):
                break
            node = node.parent
        holds = bool(holds)
        for key in passed:
            known[key] = holds
        return holds

    def css(self, root: LexborNode, query: str) -> list[LexborNode]:
        """`root.css(query)`, which slots often share. The list must not be changed."""
        if (found := self._found.get(key := (root.mem_id, query))) is None:
            found = self._found[key] = root.css(query)
        return found
