"""A crawl, as the command line and the app use it."""

import dataclasses
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from learner.dataset.browsing.steps import Steps
from learner.dataset.ontology import Ontology, Slot
from learner.dataset.record import Extraction
from learner.feeds.crawling.completeness import Audit, Ending
from learner.feeds.crawling.engine import Engine, identity_of, started
from learner.feeds.crawling.job import CrawlJob, CrawlOptions
from learner.feeds.crawling.joining import Joiner, Traced
from learner.feeds.crawling.journal import FILE, CrawlJournal, Tally
from learner.feeds.spider_process import SpiderProcess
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
        options = replace(options, language=options.language or rules.language)
        # The rule is part of the crawl's identity, and a crawl may go on after its sign-in has been mended.
        own = dataclasses.replace(rules, steps=rules.steps and Steps(steps=rules.steps.steps))
        job = CrawlJob.of(urls, options, guard, encode_rule(own), rules.steps)
        self._job = replace(job, has_lists=any(one.links and one.links.lists for one in rules.templates))
        self._job.check_inputs()
        self._engine: Engine | None = None
        self.spider: SpiderProcess | None = None
        """For the next run, if the caller has started one ahead of it."""
        self.ending: Ending | None = None
        """How the last run ended, once it has given all its records."""

    @property
    def complete(self) -> bool:
        """Whether there is reason to think that the last run has everything. `ending` says why not."""
        return self.ending is not None and self.ending.complete

    @property
    def ontology(self) -> Ontology:
        """The rule's, with a slot for each column of the inputs."""
        ontology = self._rules.ontology
        columns = dict.fromkeys(name for row in self._job.options.inputs for name in row)
        slots = (*ontology.root.slots, *(Slot(name) for name in columns if not ontology.root.slot(name)))
        return replace(ontology, root=replace(ontology.root, slots=slots))

    @property
    def picture(self) -> bytes | None:
        """A PNG of the page on which a step failed, if one did."""
        return self._engine.picture if self._engine else None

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
        monitor, self.ending, records = monitor or Monitor(), None, 0
        has_details = any(one.links and (one.links.detail or one.links.rest) for one in self._rules.templates)
        spider, self.spider = self.spider, None
        with started(self._job, state, monitor, spider) as engine:
            self._engine, audit = engine, Audit(self._rules, strays=self._job.options.sitemap)
            joiner = Joiner(self._job, engine.settled, audit, has_details=has_details)
            for extraction, origins in joiner.extractions(engine.entries()):
                records += len(extraction.records)
                yield extraction, origins
            limited = bool(self.tally.waiting or joiner.is_limited or engine.journal.noted("cut short"))
        joiner.end(limited=limited)
        self.ending = audit.ending(records, self._job.options.max_pages if limited else None)
        if limited:
            waiting = f", with {self.tally.waiting} more waiting" * bool(self.tally.waiting)
            monitor.warn(f"Stopped at the limit of {self._job.options.max_pages} pages{waiting}.")
        if joiner.doubles:
            monitor.warn(
                f"Records that stood on an earlier page of their list too, and come out once: {joiner.doubles}."
            )
        for shortfall in self.ending.shortfalls:
            if shortfall.kind != "unread":  # those pages came with their errors
                monitor.warn(shortfall.message)

    @staticmethod
    def pages(state: Path) -> Iterator[Extraction]:
        """What each page of a crawl gave before any joining, which is what a `Checker` wants."""
        with closing(CrawlJournal(state)) as journal:
            yield from (page.gave for entry in journal if entry.visit for page in entry.visit.to_check())

    @staticmethod
    def forget(state: Path) -> None:
        """Removes a crawl's files, and its folder if nothing else is in it."""
        for name in (FILE, f"{FILE}-wal", f"{FILE}-shm", "crawl.lock", "spider.lock"):
            (state / name).unlink(missing_ok=True)
        if state.is_dir() and not any(state.iterdir()):
            state.rmdir()
