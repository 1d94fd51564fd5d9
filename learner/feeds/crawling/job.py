"""What a crawl is asked to do, and the limits of the site that it stays on."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from learner.dataset.browsing.steps import Steps
from learner.errors import RollerError
from learner.feeds.crawling.inputs import MAX_STARTS, Inputs, count_of, expanded, placeholders_in
from learner.utilities.guard import Guard
from learner.utilities.urls import login_in, normalise_url, without_login
from learner.utilities.web.site import Site
from learner.utilities.web.visitor import Visitor

DEFAULT_MAX_PAGES = 1000
MAX_WAIT_SECONDS = 600
"""The longest pause that a crawl sits through. Asked for more, it stops and can be resumed."""


class CrawlOptions(Struct, frozen=True, kw_only=True):
    """The settings of a crawl."""

    max_pages: int = DEFAULT_MAX_PAGES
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
    inputs: tuple[Inputs, ...] = ()
    """The steps run, and the addresses are filled in, once for each row. Its columns are added to its records."""
    secrets: dict[str, str] = {}
    """What steps type for the placeholders that are no column of the inputs."""
    sign_in_hosts: tuple[str, ...] = ()
    """Hosts besides the site's own on which a secret may be typed."""
    session: str = ""
    """A session to go on with, from `Loader.saved_session`."""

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
    steps: Steps = Steps()
    has_lists: bool = False
    """Whether the rule has links to further lists."""
    stand_ins: tuple[tuple[str, int], ...] = ()

    @classmethod
    def of(
        cls, urls: Iterable[str], options: CrawlOptions, guard: Guard, rule: bytes | None, steps: Steps | None = None
    ) -> "CrawlJob":
        typed = [normalise_url(url) for url in ([urls] if isinstance(urls, str) else urls)]
        if not typed:
            raise RollerError("There is no address to start from.")
        headers = Visitor.of("", options.headers).headers
        if login := login_in(typed[0]):
            headers.setdefault("authorization", login.authorization)
        bare = tuple(map(without_login, typed))
        networks = tuple(map(str, guard.allowed_networks))
        options = replace(options, headers=headers)
        return cls(bare, options, networks, guard.trusted, rule, steps=steps or Steps(), stand_ins=guard.stand_ins)

    def check_inputs(self) -> None:
        """Raises unless each placeholder has a value, and the inputs have a use."""
        columns = {name for row in self.options.inputs for name in row}
        used = {*placeholders_in(self.urls), *(name for step in self.steps.steps for name in step.placeholders)}
        if missing := sorted(used - columns - self.options.secrets.keys()):
            there = f"; they have {', '.join(sorted(columns))}" if columns else ""
            raise RollerError(f"{{{missing[0]}}} needs a value: give inputs with a column “{missing[0]}”{there}.")
        if columns and not columns & used:
            raise RollerError(
                f"No step or address uses the inputs. Write {{{min(columns)}}} where their value belongs."
            )
        if sum(map(count_of, self.urls)) * max(len(self.options.inputs), 1) > MAX_STARTS + len(self.urls):
            raise RollerError(f"The ranges and inputs make more than {MAX_STARTS:,} start pages.")

    def starts(self) -> Iterator[tuple[str, int | None]]:
        """Each start page, with the number of its row if it has inputs or steps."""
        rows = range(len(self.options.inputs)) or [0 if self.steps.steps else None]
        for row in rows:
            for url in self.urls:
                yield from ((one, row) for one in (expanded(url, self.inputs_of(row)) if self.rule else [url]))

    def inputs_of(self, row: int | None) -> Inputs:
        return self.options.inputs[row] if self.options.inputs and row is not None else {}

    @cached_property
    def has_ranges(self) -> bool:
        return sum(map(count_of, self.urls)) > len(self.urls)

    @property
    def guard(self) -> Guard:
        return Guard(self.networks, self.trusted, self.stand_ins)

    @property
    def visitor(self) -> Visitor:
        return Visitor.of(self.urls[0], self.options.headers, self.options.language, self.options.session)

    @cached_property
    def site(self) -> Site:
        return Site(self.urls)
