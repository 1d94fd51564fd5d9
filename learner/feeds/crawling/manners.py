"""A crawl's manners: it stays on its site, obeys robots.txt, and leaves time between requests."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from learner.feeds.crawling.job import MAX_WAIT_SECONDS, CrawlJob
from learner.feeds.crawling.journal import CrawlJournal
from learner.utilities.guard import endpoint
from learner.utilities.limits import AT_A_TIME
from learner.utilities.urls import origin_as_written
from learner.utilities.web.client import HttpClient, Request
from learner.utilities.web.responses import LoadFailure, SignInNeeded, Transient
from learner.utilities.web.sign_in import is_sign_in_url
from learner.utilities.web.visitor import ROBOT

if TYPE_CHECKING:
    from protego import Protego

_ROBOTS_FILE = Request(accept="text/plain,*/*;q=0.8", max_bytes=512 * 1024)
"""The size is the least that RFC 9309 asks a crawler to read."""


class Paused(Exception):
    """The crawl has to stop, and can be resumed later. The message says why."""


class _Host:
    def __init__(self, delay: float, held_until: float) -> None:
        self.delay, self.held_until = delay, held_until
        self.slots = threading.Semaphore(AT_A_TIME)
        self.queue = threading.Lock()
        self.last_request = 0.0


class Manners:
    """Decides whether and when a request may leave. Any thread may use it."""

    def __init__(self, job: CrawlJob, journal: CrawlJournal, client: HttpClient) -> None:
        self._job, self._journal, self._client = job, journal, client
        self._hosts: dict[str, _Host] = {}
        self._robots: dict[str, Protego | None] = {}
        self._reading_robots = threading.Lock()

    @contextmanager
    def turn(self, name: str, url: str) -> Iterator[None]:
        """Surrounds a request for `url`, to which the page `name` has led."""
        if url not in self._job.site:
            if is_sign_in_url(url):
                raise SignInNeeded(name, f"it led to a sign-in page on {endpoint(url)[0]}")
            raise LoadFailure(name, f"it leads off the site, to {url}")
        if (
            self._job.options.obey_robots
            and (robots := self._robots_for(name, url))
            and not robots.can_fetch(url, ROBOT)
        ):
            raise LoadFailure(name, "the site's robots.txt does not allow it")
        with self.spaced(url):
            yield

    @contextmanager
    def spaced(self, url: str) -> Iterator[None]:
        """Waits for the host's next free moment. With a delay, its requests go one at a time."""
        host = self._host(url)
        with host.queue if host.delay else host.slots:
            while (
                seconds := max(host.held_until - time.time(), host.last_request + host.delay - time.monotonic())
            ) > 0:
                if host.held_until - time.time() > MAX_WAIT_SECONDS:
                    raise Paused(f"{endpoint(url)[0]} asks not to be called for {seconds / 60:.0f} minutes.")
                time.sleep(seconds)
            host.last_request = time.monotonic()
            yield

    def hold(self, url: str, seconds: float) -> None:
        """Leaves a host alone for a while. The journal has that too, so that a restart does not cut it short."""
        host = self._host(url)
        host.held_until = max(host.held_until, time.time() + seconds)
        self._journal.note(f"pause {endpoint(url)[0]}", str(host.held_until))

    def _host(self, url: str) -> _Host:
        if (name := endpoint(url)[0]) not in self._hosts:
            held_until = float(self._journal.noted(f"pause {name}") or 0)
            self._hosts.setdefault(name, _Host(self._job.options.delay, held_until))
        return self._hosts[name]

    def _robots_for(self, name: str, url: str) -> "Protego | None":
        origin = origin_as_written(url)
        if origin not in self._robots:
            with self._reading_robots:
                if origin not in self._robots:
                    self._robots[origin] = self._read_robots(name, origin)
        return self._robots[origin]

    def _read_robots(self, name: str, origin: str) -> "Protego | None":
        """As RFC 9309 says, a file that is missing allows everything, and one that fails allows nothing."""
        try:
            response = self._client.fetch(f"{origin}/robots.txt", _ROBOTS_FILE, self.spaced, name=name)
        except Transient:
            raise
        except LoadFailure:  # the page will fail in the same way, or the file is lost in redirects
            return None
        if response.status >= 500 or response.status == 429:
            cause = f"its robots.txt cannot be read, as the server answered {response.status}"
            raise Transient(name, cause, response.retry_after)
        if response.status >= 300:
            return None
        from protego import Protego

        robots, host = Protego.parse(response.body.decode("utf-8-sig", "replace")), self._host(origin)
        if (delay := robots.crawl_delay(ROBOT) or 0) > host.delay:
            self._journal.warn(f"The robots.txt of {endpoint(origin)[0]} asks for {delay:g} seconds between pages.")
            host.delay = delay
        return robots
