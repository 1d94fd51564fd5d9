"""Notices when a list's pages begin to repeat, as on sites that answer any page number."""

from collections.abc import Iterable

from learner.feeds.crawling.journal import PageFindings

_EQUAL_IN_A_ROW = 3


class RepeatWatch:
    """The digests of one list's pages so far."""

    def __init__(self) -> None:
        self._first_places: dict[bytes, int] = {}
        self._last: bytes | None = None
        self._count = self._equal_in_a_row = 0
        self.is_going_round = False
        """Whether the last page is the third equal one in a row, or has several rows and came two or more pages ago."""

    def add(self, pages: Iterable[PageFindings]) -> None:
        for page in pages:
            digest = page.digest
            self._equal_in_a_row = self._equal_in_a_row + 1 if digest == self._last else 1
            pages_ago = self._count - self._first_places.setdefault(digest, self._count)
            self.is_going_round = self._equal_in_a_row >= _EQUAL_IN_A_ROW or (page.size > 1 and pages_ago > 1)
            self._last, self._count = digest, self._count + 1
