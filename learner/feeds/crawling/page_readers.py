"""What a crawl makes of a downloaded page: its records and links, or a copy of it."""

from functools import partial
from typing import NamedTuple, Protocol

from learner.dataset.page.document import Page
from learner.dataset.record import Extraction
from learner.feeds.crawling.job import CrawlJob
from learner.feeds.crawling.journal import PageFindings, QueuedPage, Role
from learner.feeds.crawling.manners import Manners
from learner.rules.batch import detached
from learner.rules.links import Links
from learner.rules.live_reading import Findings, LiveReader
from learner.rules.rule_set import RuleSet
from learner.utilities.loader import Loader
from learner.utilities.web.responses import LoadFailure, Response


class Outcome(NamedTuple):
    """What came of one page of a crawl."""

    findings: PageFindings
    wanted: list[tuple[str, Role]]
    """The pages that it leads to."""
    loads: int = 1
    """What counts towards the page limit: the page, and each time that it was asked for more."""
    warning: str | None = None


class PageReader(Protocol):
    """Any thread may call it."""

    def read(self, document: Response, queued: QueuedPage, spare_loads: int) -> Outcome: ...


class PageKeeper:
    """Keeps a snapshot of each page, and follows no link."""

    def __init__(self, loader: Loader, *, render: bool) -> None:
        self._loader, self._render = loader, render

    def read(self, document: Response, queued: QueuedPage, spare_loads: int) -> Outcome:
        snapshot = self._loader.snapshot(document, queued.url, render=self._render)
        return Outcome(PageFindings(Extraction(queued.url, snapshot.url), snapshot=snapshot), [])


class RecordReader:
    """Applies a rule, and follows the links that it has learnt."""

    def __init__(self, job: CrawlJob, rules: RuleSet, loader: Loader, manners: Manners) -> None:
        self._job, self._rules, self._manners, self._live = job, rules, manners, LiveReader(rules, loader)

    def read(self, document: Response, queued: QueuedPage, spare_loads: int) -> Outcome:
        find, loads, warning = partial(self._find, document, queued), 1, None
        with self._live.read(document, queued.url, find, self._unfolds) as (found, tab):
            if tab and self._unfolds(found):
                from learner.feeds.crawling.unfolding import unfold

                layout, turn = self._rules.needs_browser, partial(self._manners.spaced, queued.url)
                links, is_ours = self._links(found.extraction), self._job.site.__contains__
                found, loads, cut_short = unfold(tab, found, links, find, layout, turn, is_ours, spare_loads)
                warning = f"{queued.url} may have more records than the page limit let it load." if cut_short else None
        wanted: list[tuple[str, Role]] = [(url, "detail") for url in found.details if url]
        if found.next:
            wanted.append((found.next, "detail" if queued.role == "detail" else "next"))
        findings = PageFindings(detached(found.extraction), found.details, found.next, rendered=tab is not None)
        return Outcome(findings, wanted, loads, warning)

    def _unfolds(self, found: Findings) -> bool:
        links = self._links(found.extraction)
        return bool(links.more or links.scroll)

    def _links(self, extraction: Extraction) -> Links:
        return (extraction.fits and self._rules.template_of(extraction).links) or Links()

    def _find(self, document: Response, queued: QueuedPage, page: Page) -> Findings:
        if page.rendered and (page.url or "") not in self._job.site:
            raise LoadFailure(queued.url, "its scripts lead off the site")
        extraction = self._rules.extract(page)
        links, records = self._links(extraction), extraction.records
        readable = len(self._rules.templates) > 1  # or no detail page was labelled
        details = links.detail_pages(page, records) if links.detail and readable else ()
        # On a detail page, rel=next leads to another record and not to more of this one.
        following = links.next_page(page) if queued.role != "detail" or links.next or len(records) > 1 else None
        return Findings(page, extraction, tuple(map(document.link, details)), document.link(following))
