"""What a crawl is asked to do, and the limits of the site that it stays on."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from learner.errors import RollerError
from learner.utilities.guard import Guard
from learner.utilities.urls import login_in, normalise_url, without_login
from learner.utilities.web.site import Site
from learner.utilities.web.visitor import Visitor

MAX_WAIT_SECONDS = 600
"""The longest pause that a crawl sits through. Asked for more, it stops and can be resumed."""


class CrawlOptions(Struct, frozen=True, kw_only=True):
    """The settings of a crawl."""

    max_pages: int = 1000
    delay: float = 1.0
    """Seconds between requests to one host. A longer Crawl-delay in robots.txt wins."""
    sitemap: bool = False
    """Whether to take pages from the sitemaps of the addresses' sites as well."""
    obey_robots: bool = True
    headers: dict[str, str] = {}
    """Cookie, Authorization and the like. They go to the host and port of the first address, and nowhere else."""
    language: str = ""
    """The language to ask for, such as "de". By default it is the rule's."""
    patience: float = 120
    """Seconds for which a site may be down before the crawl pauses. The waits between tries are shares of it."""

    def __post_init__(self) -> None:
        if self.max_pages < 1:
            raise RollerError("The page limit must be 1 or more.")
        if not 0 <= self.delay <= MAX_WAIT_SECONDS:
            raise RollerError(f"The delay must be from 0 to {MAX_WAIT_SECONDS} seconds.")
        if not 0 <= self.patience <= 24 * 3600:
            raise RollerError("The time to wait for a site that is down must be from 0 seconds to a day.")
        Visitor.of("", self.headers, self.language)

    def __repr__(self) -> str:
        return f"CrawlOptions(max_pages={self.max_pages}, delay={self.delay}, {len(self.headers)} headers)"


class CrawlJob(Struct, frozen=True, dict=True):
    """The spider's instructions. They reach it through a pipe, so that no file or command line has the headers."""

    urls: tuple[str, ...]
    options: CrawlOptions
    networks: tuple[str, ...]
    trusted: frozenset[tuple[str, int]]
    rule: bytes | None
    """The rule file. Without one, the spider looks for pages like the first."""
    keep: Literal["plain", "rendered"] | None = None
    """If set, the spider stores a snapshot of each page at `urls`, and follows no link."""

    @classmethod
    def of(cls, urls: Iterable[str], options: CrawlOptions, guard: Guard, rule: bytes | None) -> "CrawlJob":
        typed = [normalise_url(url) for url in ([urls] if isinstance(urls, str) else urls)]
        if not typed:
            raise RollerError("There is no address to start from.")
        headers = Visitor.of("", options.headers).headers
        if login := login_in(typed[0]):
            headers.setdefault("authorization", login.authorization)
        bare = tuple(map(without_login, typed))
        return cls(
            bare, replace(options, headers=headers), tuple(map(str, guard.allowed_networks)), guard.trusted, rule
        )

    @property
    def guard(self) -> Guard:
        return Guard(self.networks, self.trusted)

    @property
    def visitor(self) -> Visitor:
        return Visitor.of(self.urls[0], self.options.headers, self.options.language)

    @cached_property
    def site(self) -> Site:
        return Site(self.urls)
