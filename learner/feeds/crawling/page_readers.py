"""What a crawl makes of a downloaded page: its records and links, or a copy of it."""

import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from math import ceil
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from learner.dataset.browsing.session import SiteSession
from learner.dataset.page.document import Page
from learner.dataset.record import Extraction
from learner.feeds.crawling.job import CrawlJob
from learner.feeds.crawling.journal import PageFindings, QueuedPage, Role, key_of
from learner.feeds.crawling.manners import Manners
from learner.feeds.crawling.repeats import RepeatWatch
from learner.feeds.crawling.rows import stored
from learner.rules.fetched_data import DetailData
from learner.rules.findings import Findings
from learner.rules.live_reading import LiveReader, Reading
from learner.rules.rule_set import Part, RuleSet
from learner.utilities.loader import Loader
from learner.utilities.web.responses import LoadFailure, Response


class Outcome(NamedTuple):
    """What came of one page of a crawl."""

    findings: PageFindings
    wanted: list[tuple[str, Role]]
    """The pages that it leads to."""
    loads: int = 1
    """What counts towards the page limit: the page, and each time that it was asked for more."""


class PageReader(Protocol):
    """Turns a downloaded page into findings and further links. Any thread may call it."""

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

    def __init__(self, job: CrawlJob, rules: RuleSet, session: SiteSession, manners: Manners) -> None:
        self._job, self._rules, self._session, self._manners = job, rules, session, manners
        self._live, self._one_search = LiveReader(rules, session), threading.Lock()
        self._dialog_data: dict[str, DetailData] = defaultdict(DetailData)

    def read(self, document: Response, queued: QueuedPage, spare_loads: int) -> Outcome:
        return self._outcome(queued, *self._pages_at(document, queued.url, queued, spare_loads))

    def read_after_steps(self, queued: QueuedPage, spare_loads: Callable[[], int]) -> Outcome:
        """The whole list that the steps lead to. A site may keep one search for each session, so they take turns."""
        steps, find = self._job.steps.steps, partial(self._find, None, queued)
        with self._one_search:
            spare, inputs = spare_loads(), self._job.inputs_of(queued.row)
            pages, loads = self._walked(
                self._live.read_after(queued.url, steps, inputs, find), find, spare, is_first=True
            )
            seen, repeats = set[str](), RepeatWatch()
            repeats.add(pages)
            while (url := pages[-1].next) and key_of(url) not in seen and not repeats.is_going_round:
                if loads > spare:
                    pages[-1] = replace(pages[-1], limited=True)
                    break
                seen.add(key_of(url))
                further, more = self._pages_at(self._session.download(url), url, queued, spare - loads)
                pages += further
                loads += more
                repeats.add(further)
        return self._outcome(queued, [*pages[:-1], replace(pages[-1], next=None)], loads)

    def _pages_at(self, document: Response, url: str, queued: QueuedPage, spare: int) -> tuple[list[PageFindings], int]:
        find = partial(self._find, document, queued)
        is_first = url == queued.url and queued.role in ("start", "list")
        return self._walked(self._live.read(document, url, find), find, spare, is_first=is_first)

    def _walked(
        self,
        reading: AbstractContextManager[Reading],
        find: Callable[[Page, Part], Findings],
        spare_loads: int,
        *,
        is_first: bool,
    ) -> tuple[list[PageFindings], int]:
        with reading as (found, driver):
            may_have_data = is_first and found.next and (found.total or 0) > found.size
            if driver is None or not (found.needs_tab or may_have_data):
                return [stored(found)], 1
            from learner.feeds.crawling.list_walk import ListWalk
            from learner.feeds.crawling.live_list import LiveList

            live = LiveList(driver, find, self._manners, self._job.site, spare_loads)
            return ListWalk(live, found, self._dialog_data[found.template.name]).pages(), 1 + ceil(live.loads)

    @staticmethod
    def _outcome(queued: QueuedPage, pages: list[PageFindings], loads: int) -> Outcome:
        findings = replace(pages[0], further=tuple(pages[1:])) if pages[1:] else pages[0]
        wanted: list[tuple[str, Role]] = []
        for page in findings.with_parts():
            wanted += [(url, "part" if page.leads_to_rest else "detail") for url in page.details if url]
            wanted += [(url, "list") for url in page.lists]
        if following := pages[-1].next:
            wanted.append((following, queued.role if queued.role in ("detail", "part") else "next"))
        return Outcome(findings, wanted, loads)

    def _find(self, document: Response | None, queued: QueuedPage, page: Page, part: Part = "page") -> Findings:
        if page.rendered and (page.url or "") not in self._job.site:
            raise LoadFailure(queued.url, "its scripts lead off the site")
        is_detail = queued.role in ("detail", "part") or part == "dialog"
        part = "nested" if queued.role == "part" and part == "page" else part
        link = document.link if document else None
        return Findings(self._rules, page, part, is_detail=is_detail, is_sublist=queued.role == "list", link=link)
