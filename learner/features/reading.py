"""The cache that features share while a rule runs on one page."""

from collections import defaultdict
from typing import Any

from learner.dataset.page.document import Page


class Reading:
    """A page, with the record nodes and feature values that have been worked out on it so far."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.records: set[int] = set()
        """The `mem_id` of each node that has been taken for a record."""
        self.memos: dict[str, dict[int, Any]] = defaultdict(dict)
        """By feature and `mem_id`. Features that walk along siblings stay linear by stopping at a known one."""
