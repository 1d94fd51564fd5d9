"""What a crawl is asked to do, and the limits of the site that it stays on."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from learner.errors import RollerError
from learner.utilities.guard import Guard, endpoint
from learner.utilities.urls import login_in, normalise_url, without_login

ROBOT = "Roller"
USER_AGENT = f"Mozilla/5.0 (compatible; {ROBOT}/0.1; record crawler)"
MAX_WAIT_SECONDS = 600
"""The longest pause that a crawl sits through. Asked for more, it stops and can be resumed."""

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[\t\x20-\x7e\xa0-\xff]*")
# Headers copied from a browser hold these too, and they would cut a page short or ask for a form that cannot be read.
_OF_ONE_REQUEST = re.compile(r"host|connection|accept-encoding|content-.*|transfer-encoding|range|if-.*|te")


class CrawlOptions(Struct, frozen=True, kw_only=True):
    max_pages: int = 1000
    delay: float = 1.0
    """Seconds between requests to one host. A longer Crawl-delay in robots.txt wins."""
    sitemap: bool = False
    """Whether to take pages from the sitemaps of the addresses' sites as well."""
    obey_robots: bool = True
    headers: dict[str, str] = {}
    """Cookie, Authorization and the like. They go to the host and port of the first address, and nowhere else."""

    def __post_init__(self) -> None:
        if self.max_pages < 1:
            raise RollerError("The page limit must be 1 or more.")
        if not 0 <= self.delay <= MAX_WAIT_SECONDS:
            raise RollerError(f"The delay must be from 0 to {MAX_WAIT_SECONDS} seconds.")
        for number, (name, value) in enumerate(self.headers.items(), 1):
            if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
                raise RollerError(f"Header number {number} holds a character that HTTP does not allow there.")

    def __repr__(self) -> str:
        return f"CrawlOptions(max_pages={self.max_pages}, delay={self.delay}, {len(self.headers)} headers)"


class CrawlJob(Struct, frozen=True, dict=True):
    """It reaches the spider through a pipe, so that the headers are in no file and on no command line."""

    urls: tuple[str, ...]
    options: CrawlOptions
    networks: tuple[str, ...]
    trusted: frozenset[tuple[str, int]]
    rule: bytes | None
    """The rule file. Without one, the spider looks for pages like the first."""
    keep: Literal["plain", "rendered"] | None = None
    """Has it keep the pages at `urls` instead, and follow no link."""

    @classmethod
    def of(cls, urls: Iterable[str], options: CrawlOptions, guard: Guard, rule: bytes | None) -> "CrawlJob":
        typed = [normalise_url(url) for url in ([urls] if isinstance(urls, str) else urls)]
        if not typed:
            raise RollerError("There is no address to start from.")
        headers = {name.lower(): value.strip() for name, value in options.headers.items()}
        headers = {name: value for name, value in headers.items() if not _OF_ONE_REQUEST.fullmatch(name)}
        if login := login_in(typed[0]):
            headers.setdefault("authorization", login.authorization)
        bare = tuple(map(without_login, typed))
        return cls(
            bare, replace(options, headers=headers), tuple(map(str, guard.allowed_networks)), guard.trusted, rule
        )

    @property
    def guard(self) -> Guard:
        return Guard(self.networks, self.trusted)

    @cached_property
    def _sites(self) -> set[tuple[str, int | None]]:
        return set(map(_site_of, self.urls))

    def is_on_site(self, url: str) -> bool:
        """The start addresses' hosts, with or without "www.", and the hosts below them."""
        try:
            host, port = _site_of(url)
        except RollerError:
            return False
        labels = host.split(".")
        return any((".".join(labels[at:]), port) in self._sites for at in range(len(labels)))

    def headers_for(self, url: str) -> dict[str, str]:
        try:
            home, there = endpoint(self.urls[0]), endpoint(url)
        except RollerError:
            return {}
        secure = url.startswith("https:")
        same = there == home and secure == self.urls[0].startswith("https:")
        return dict(self.options.headers) if same or (secure and home[1] == 80 and there == (home[0], 443)) else {}


def cookies_in(*headers: str) -> dict[str, str]:
    """A later header wins, so that a session which the site has renewed replaces the one that the user gave."""
    pairs = (pair.strip().partition("=") for header in headers for pair in header.split(";"))
    return {name: value for name, _, value in pairs if name}


def _site_of(url: str) -> tuple[str, int | None]:
    host, port = endpoint(url)
    return host.removeprefix("www."), None if port in (80, 443) else port
