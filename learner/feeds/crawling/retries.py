"""What a crawl does about failures that may pass: it tells a failing page from a site that is down, and backs off."""

import threading
import time
from collections import Counter
from collections.abc import Callable

from learner.errors import RollerError
from learner.feeds.crawling.journal import CrawlJournal, QueuedPage
from learner.feeds.crawling.manners import Manners, Paused
from learner.utilities.guard import endpoint
from learner.utilities.web.responses import TooSlow, Transient

_TRIES, _TRIES_IF_SLOW = 5, 2
_IN_A_ROW = 3
"""So many failures with no success between them put the site itself in doubt."""
_STEPS = 240
"""The first wait is this share of the patience: half a second of two minutes."""


class Retries:
    """Any thread may use it."""

    def __init__(
        self, journal: CrawlJournal, manners: Manners, patience: float, download: Callable[[str], object]
    ) -> None:
        self._journal, self._manners, self._patience, self._download = journal, manners, patience, download
        self._tries: Counter[int] = Counter()
        self._failures: list[tuple[int, bool]] = []
        """Since the last success: each page's id, and whether it was too slow."""
        self._down_since: float | None = None
        self._lock = threading.Lock()

    def succeeded(self) -> None:
        if self._failures:
            with self._lock:
                self._failures, self._down_since = [], None
                self._journal.note("status", "")

    def wait_after(self, page: QueuedPage, error: Transient) -> float | None:
        """The seconds until the page's next try, or None to give it up. Raises `Paused` if the site stays down."""
        host, first_wait, is_slow = endpoint(page.url)[0], self._patience / _STEPS, isinstance(error, TooSlow)
        if error.retry_after is not None:
            self._manners.hold(page.url, error.retry_after)
        with self._lock:
            self._failures.append((page.id, is_slow))
            self._tries[page.id] += 1
            failures, tries = list(self._failures), self._tries[page.id]
        if len(slow := {number for number, was_slow in failures if was_slow}) >= _IN_A_ROW:
            self._journal.postpone(slow)  # or a resumed crawl would stop at the same pages
            raise Paused(f"{host} hangs: {len(slow)} pages in a row did not arrive in time.")
        if is_slow:
            self._journal.note("status", f"{host} is slow to answer")
        is_last_try = tries >= (_TRIES_IF_SLOW if is_slow else _TRIES)
        if (is_last_try or len(failures) % _IN_A_ROW == 0 or self._down_since) and self._is_down(page, failures):
            self._tries[page.id] -= 1
            self._down_since = self._down_since or time.monotonic()
            if (seconds := time.monotonic() - self._down_since) >= self._patience:
                raise Paused(f"{host} has been down for {seconds:.0f} seconds: {error.cause}.")
            self._journal.note("status", f"{host} is down, as {error.cause}; waiting for it")
            self._manners.hold(page.url, min(max(seconds, first_wait), self._patience / 4))
            return 0
        self._down_since = None
        wait = first_wait * 2.0 ** (tries - 1)
        if error.is_overload and error.retry_after is None:
            self._manners.hold(page.url, wait)
        return None if is_last_try else wait

    def _is_down(self, page: QueuedPage, failures: list[tuple[int, bool]]) -> bool:
        """Whether a page like it, which has been read before, fails too."""
        if (known := self._journal.last_read(page)) is None:
            return len({number for number, _ in failures}) >= _IN_A_ROW
        try:
            self._download(known)
        except RollerError as error:
            return isinstance(error, Transient)
        return False
