"""The pages that a crawl has yet to read: which comes next, and when one that failed gets another try."""

import heapq
import threading
import time
from collections import deque
from collections.abc import Iterable

from learner.feeds.crawling.journal import CrawlJournal, PageFindings, QueuedPage, Role

_BATCH = 64


class Frontier:
    """Hands the journal's waiting pages to the spider's threads, up to the page limit."""

    def __init__(self, journal: CrawlJournal, max_pages: int) -> None:
        self._journal = journal
        self.allowance = max_pages - journal.tally().done
        """How many more pages may be read."""
        self._fresh: deque[QueuedPage] = deque()
        self._last_taken = {False: 0, True: 0}
        self._put_off: list[tuple[float, int, QueuedPage]] = []
        self._in_hand = 0
        self._changed = threading.Condition()

    def take(self) -> QueuedPage | None:
        """Waits for the next page. None when the crawl is at its end."""
        with self._changed:
            while True:
                wait = self._put_off[0][0] - time.monotonic() if self._put_off else None
                if wait is not None and wait <= 0:
                    page = heapq.heappop(self._put_off)[2]
                    break
                if self.allowance > 0 and (self._fresh or self._refill()):
                    page, self.allowance = self._fresh.popleft(), self.allowance - 1
                    break
                if not self._in_hand and wait is None:
                    self._changed.notify_all()
                    return None
                self._changed.wait(wait)
            self._in_hand += 1
            return page

    def _refill(self) -> bool:
        """A sitemap is read only when no page is left, so that a large index does not use up the limit."""
        for sitemaps in (False,) if self._in_hand else (False, True):
            if pages := self._journal.waiting(self._last_taken[sitemaps], 1 if sitemaps else _BATCH, sitemaps=sitemaps):
                self._last_taken[sitemaps] = pages[-1].id
                self._fresh += pages
                return True
        return False

    def settle(self, page: QueuedPage, findings: PageFindings, wanted: Iterable[tuple[str, Role]], loads: int) -> None:
        """`loads` is what the page counts towards the limit."""
        with self._changed:
            self._journal.settle(page, findings, wanted)
            self.allowance -= loads - 1
            self._release()

    def put_off(self, page: QueuedPage, seconds: float) -> None:
        with self._changed:
            heapq.heappush(self._put_off, (time.monotonic() + seconds, page.id, page))
            self._release()

    def _release(self) -> None:
        self._in_hand -= 1
        self._changed.notify_all()
