"""Reads pages without a rule, in search of pages like the first."""

import re
import threading

from learner.dataset.page.document import Page
from learner.dataset.record import Extraction
from learner.feeds.crawling.job import CrawlJob
from learner.feeds.crawling.journal import PageFindings, QueuedPage, key_of
from learner.feeds.crawling.page_readers import Outcome
from learner.learners.discovery.similarity import similarity
from learner.learners.link_proposals import propose_links
from learner.rules.links import form_of
from learner.rules.pagers import ANCHORS, address_of
from learner.utilities.browser.discovery import find_chromium
from learner.utilities.loader import Loader
from learner.utilities.web.responses import Response

_LOOKALIKES = 12
_DETOURS = 3
"""Links of another form that are followed from a page, since a detail page's like are found on the lists."""
_MOST_DETOURS = 9
# Following one of these could sign the user out or change something.
_ACTION = re.compile(
    r"log.?(?:in|out|off)|sign.?(?:in|out|up)|cart|basket|delete|remove|subscribe|\.(?:pdf|jpe?g|png|zip)$"
)


def is_safe_to_follow(url: str) -> bool:
    """Whether an address looks like a page, and not like an action or a file."""
    return not _ACTION.search(url.split("/", 3)[-1].lower())


class Explorer:
    """Scores each page's likeness to the first, and follows the links that may lead to more like it."""

    def __init__(self, job: CrawlJob, loader: Loader) -> None:
        self.job, self._loader, self._lock = job, loader, threading.Lock()
        self._first: Page | None = None
        self._render = False
        self._detours = 0
        self._seen: set[str] = set()

    def read(self, document: Response, queued: QueuedPage, spare_loads: int) -> Outcome:
        page = Page.from_snapshot(self._loader.snapshot(document, queued.url, render=False), queued.url)
        if self._first is None:
            self._render = len(self._addresses(page)) < 3 and "<script" in page.html and find_chromium() is not None
        if self._render:
            page = Page.from_snapshot(self._loader.snapshot(document, queued.url, render=True), queued.url)
        with self._lock:
            return self._outcome(page)

    def _outcome(self, page: Page) -> Outcome:
        first = self._first = self._first or page
        home, likeness = first.url or "", similarity(first, page)
        self._seen.add(key_of(page.url or ""))
        fresh = [url for url in self._addresses(page) if key_of(url) not in self._seen]
        fresh.sort(key=lambda url: -_shared_steps(url, home))
        chosen = [url for url in fresh if form_of(url) == form_of(home)][:_LOOKALIKES]
        click = propose_links(page).next if likeness > 0.5 else None
        if click and not isinstance(click, str):
            chosen.insert(0, page.resolve(click.quote))
        if len(chosen) < _LOOKALIKES and self._detours < _MOST_DETOURS:
            others = {form_of(url): url for url in reversed(fresh) if url not in chosen}
            detours = sorted(others.values(), key=fresh.index)[:_DETOURS]
            chosen, self._detours = chosen + detours, self._detours + len(detours)
        self._seen.update(map(key_of, chosen))
        visit = PageFindings(Extraction(page.name, page.url), rendered=self._render, likeness=likeness)
        return Outcome(visit, [(url, "next") for url in chosen])

    def _addresses(self, page: Page) -> list[str]:
        addresses = dict.fromkeys(address_of(page, node) for node in page.tree.css(ANCHORS))
        return [url for url in addresses if url and url in self.job.site and is_safe_to_follow(url)]


def _shared_steps(first: str, second: str) -> int:
    ours, theirs = (re.split(r"[/?&=]", re.sub(r"\d+", "#", url)) for url in (first, second))
    return sum(one == other for one, other in zip(ours, theirs, strict=False))
