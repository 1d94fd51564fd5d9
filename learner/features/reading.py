"""One pass of a rule over one page, with what it has worked out so far."""

from collections import defaultdict
from typing import Any

from learner.dataset.page.document import Page


class Reading:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.records: set[int] = set()
        """The `mem_id` of each node that has been taken for a record."""
        self.memos: dict[str, dict[int, Any]] = defaultdict(dict)
        """By feature and `mem_id`. Features that walk along siblings stay linear by stopping at a known one."""
