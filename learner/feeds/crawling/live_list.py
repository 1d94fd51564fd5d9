"""A list that is open in a tab: acting on it within the crawl's manners and limit, and waiting for the result."""

import time
from collections.abc import Callable
from contextlib import nullcontext

from learner.dataset.browsing.tab_driver import TabDriver
from learner.dataset.page.document import Page
from learner.feeds.crawling.manners import Manners
from learner.rules.findings import Findings
from learner.rules.rule_set import Part
from learner.utilities.web.responses import Transient
from learner.utilities.web.site import Site

_LATE_SECONDS = 2.0
_ACTIONS_A_LOAD = 20
"""An action that asks nothing of the site counts this much less towards the page limit."""


class LimitReached(Exception):
    """The page limit allows no further action."""


class Stuck(Exception):
    """The list cannot be read to its end. The message says why."""


class LiveList:
    """A tab with a list in it."""

    def __init__(
        self, driver: TabDriver, find: Callable[[Page, Part], Findings], manners: Manners, site: Site, spare_loads: int
    ) -> None:
        self.driver, self.tab, self.site, self._find, self._manners = driver, driver.tab, site, find, manners
        self._allowed, self.loads, self.download = spare_loads, 0.0, driver.download
        self._stays: dict[Part, bool] = {}
        """Whether what first seemed whole was still the same when the page had come to rest."""
        self.page_number = 1
        self.requests = -1
        """How many the tab had finished before the last action."""

    def look(self, part: Part = "page") -> Findings:
        self.driver.look()
        return self.as_last_seen(part)

    def as_last_seen(self, part: Part = "page") -> Findings:
        found = self._find(self.driver.page, part)
        found.number = self.page_number
        return found

    @property
    def has_asked(self) -> bool:
        """Whether the last action made the page ask the site for something."""
        return len(self.tab.traffic.finished) != self.requests

    def act(self, action: Callable[[], object]) -> None:
        """Actions wait their turn as requests do, unless the last one led to none."""
        self.count(1 if self.has_asked else 1 / _ACTIONS_A_LOAD)
        with self._manners.spaced(self.driver.page.url or self.tab.name) if self.has_asked else nullcontext():
            self.requests = len(self.tab.traffic.finished)
            self.tab.traffic.lost_data.clear()
            action()

    @property
    def spare(self) -> float:
        return self._allowed - self.loads

    def count(self, loads: float) -> None:
        if loads > self.spare:
            raise LimitReached
        self.loads += loads

    def wait_for(
        self,
        is_new: Callable[[Findings], bool],
        is_whole: Callable[[Findings], bool],
        *,
        part: Part = "page",
        patient: bool = True,
    ) -> Findings:
        """The page once it shows something new, or once it is clear that it will not. A request that failed raises."""
        while self.tab.wait_for_change():
            if is_new(found := self.look(part)):
                if (seems_whole := is_whole(found)) and self._stays.get(part):
                    return found
                self.tab.settle()
                early, found = found, self.look(part)
                if seems_whole:
                    self._stays.setdefault(part, early.content == found.content)
                if is_new(found):
                    return found
        if not is_new(found := self.look(part)) and patient:
            self._check_requests()
            time.sleep(_LATE_SECONDS)
            self.tab.settle(timers=False)
            if not is_new(found := self.look(part)):
                self._check_requests()
        return found

    def _check_requests(self) -> None:
        """Raises if a request for more records failed, which would otherwise pass for the end of the list."""
        causes = [cause for url, cause in self.tab.traffic.lost_data.items() if url in self.site]
        if causes or self.tab.is_unfinished:
            raise Transient(self.tab.name, f"{(*causes, 'no answer came')[0]} when asked for more records")
