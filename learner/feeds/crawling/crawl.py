"""A crawl, as the command line and the app use it."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from learner.dataset.record import Extraction
from learner.feeds.crawling.engine import Engine, identity_of, started
from learner.feeds.crawling.job import CrawlJob, CrawlOptions
from learner.feeds.crawling.joining import Joiner, Traced
from learner.feeds.crawling.journal import FILE, CrawlJournal, Tally
from learner.progress import Monitor
from learner.rules.rule_file import encode_rule
from learner.rules.rule_set import RuleSet
from learner.utilities.guard import Guard


class Crawl:
    """`for extraction in Crawl(rules, [url], guard).run(state_folder): ...`"""

    def __init__(self, rules: RuleSet, urls: Iterable[str], guard: Guard, options: CrawlOptions | None = None) -> None:
        """`urls` are pages or sitemaps. The guard must allow them: `guard.trusting(urls)` if the owner typed them."""
        self._rules = rules
        options = options or CrawlOptions()
        self._job = CrawlJob.of(
            urls, replace(options, language=options.language or rules.language), guard, encode_rule(rules)
        )
        self._engine: Engine | None = None
        self.complete = False
        """Whether the last run got to the end of the site: neither the limit nor a failed list page stopped it."""

    @property
    def tally(self) -> Tally:
        """Pages done, failed and waiting, as of the last report to the monitor."""
        return self._engine.tally if self._engine else Tally()

    @property
    def trouble(self) -> str:
        """What the crawl is waiting for, such as a site that is down; or nothing."""
        return self._engine.trouble if self._engine else ""

    @property
    def identity(self) -> str:
        """Equal for crawls that can resume one another."""
        return identity_of(self._job)

    def run(self, state: Path, monitor: Monitor | None = None) -> Generator[Extraction, None, None]:
        """Each page's records, joined with their detail pages'; and the pages that failed, with `error`.

        A run on a `state` folder that has been used goes on from there, and gives all the records from the start.
        To cancel, raise from `monitor.progress` or close the generator.
        """
        with closing(self.traced(state, monitor)) as pages:
            yield from (extraction for extraction, _ in pages)

    def traced(self, state: Path, monitor: Monitor | None = None) -> Generator[Traced, None, None]:
        """As `run`, and says of each record which page is its own and whether that gave anything."""
        monitor, self.complete = monitor or Monitor(), False
        has_details = any(template.links and template.links.detail for template in self._rules.templates)
        with started(self._job, state, monitor) as engine:
            self._engine = engine
            joiner = Joiner(engine.settled, has_details=has_details)
            yield from joiner.extractions(engine.entries())
            broken = engine.journal.lost_the_way(self._job.urls) or engine.journal.noted("cut short")
            self.complete = not self.tally.waiting and not broken
        if self.tally.waiting:
            limit = self._job.options.max_pages
            monitor.warn(f"Stopped at the limit of {limit} pages, with {self.tally.waiting} more waiting.")
        if joiner.unjoined:
            monitor.warn(f"Records that lack the values of their detail page: {joiner.unjoined}.")

    @staticmethod
    def pages(state: Path) -> Iterator[Extraction]:
        """What each page of a crawl gave before any joining, which is what a `Checker` wants."""
        with closing(CrawlJournal(state)) as journal:
            yield from (entry.visit.extraction for entry in journal if entry.visit and entry.visit.extraction)

    @staticmethod
    def forget(state: Path) -> None:
        """Removes a crawl's files, and its folder if nothing else is in it."""
        for name in (FILE, f"{FILE}-wal", f"{FILE}-shm", "crawl.lock", "spider.lock"):
            (state / name).unlink(missing_ok=True)
        if state.is_dir() and not any(state.iterdir()):
            state.rmdir()
