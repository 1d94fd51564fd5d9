"""The crawling process: Scrapy, fed from the journal. Its job comes on standard input, and it ends when that closes."""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import msgspec
from filelock import FileLock
from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from learner.dataset.page.document import Page
from learner.dataset.record import Extraction
from learner.errors import RollerError
from learner.feeds.crawling.downloader import GuardedDownloads, Hung, Manners, Postponed, Transient
from learner.feeds.crawling.job import ROBOT, USER_AGENT, CrawlJob, cookies_in
from learner.feeds.crawling.journal import CrawlJournal, PageFindings, QueuedPage, Role, key_of
from learner.feeds.crawling.page_readers import Keeper, Outcome, PageReader, RecordReader
from learner.feeds.crawling.sitemaps import is_robots_file, listed_in
from learner.rules.links import is_route
from learner.rules.rule_file import decode_rule
from learner.utilities import limits
from learner.utilities.html.from_bytes import snapshot_from_bytes
from learner.utilities.urls import without_login
from learner.utilities.web import responses

_IN_FLIGHT = 16
_RETRIES = 4


class SiteSpider(Spider):
    name = "roller"

    def __init__(self, job: CrawlJob, journal: CrawlJournal, reader: PageReader) -> None:
        super().__init__()
        self.job, self.journal, self._reader = job, journal, reader
        self.closed_hosts: dict[str, str] = {}
        """Why a host's robots.txt could not be read."""
        self._allowance = job.options.max_pages - journal.tally().done
        self._asked = {False: 0, True: 0}
        self._in_flight = 0
        self._runs: dict[str, tuple[object, int]] = {}
        self._reading = asyncio.Lock()

    def closed(self, reason: str) -> None:
        if not self._in_flight and not self.journal.noted("stopped"):
            self.journal.note("finished", reason)

    async def start(self) -> AsyncIterator[Request]:
        for request in self._due():
            yield request

    def stop(self, cause: str) -> None:
        self._allowance = 0
        self.journal.note("stopped", cause)

    def _due(self) -> Iterator[Request]:
        """A sitemap is read only when no page is left, so that a large index does not use up the limit."""
        for sitemaps in (False, True):
            room = min(self._allowance, (1 if sitemaps else _IN_FLIGHT) - self._in_flight)
            entries = self.journal.waiting(self._asked[sitemaps], max(room, 0), sitemaps=sitemaps)
            self._allowance -= len(entries)
            self._in_flight += len(entries)
            self._asked[sitemaps] = entries[-1].id if entries else self._asked[sitemaps]
            for entry in entries:
                yield Request(
                    entry.url, self._on_response, errback=self._on_failure, dont_filter=True, meta={"entry": entry}
                )

    async def _on_response(self, response: Response) -> list[Request]:
        entry: QueuedPage = response.meta["entry"]
        try:
            outcome = await self._read(entry, response)
        except Transient as error:
            tries = 1 if isinstance(error, Hung) else _RETRIES
            request = response.request
            if request and (again := get_retry_request(request, spider=self, reason=error, max_retry_times=tries)):
                return [again]
            outcome = _failed(entry, responses.load_failure(entry.url, error))
        except RollerError as error:
            outcome = _failed(entry, error)
        except Exception as error:  # one odd page must not keep a crawl from ever ending
            outcome = _failed(entry, responses.load_failure(entry.url, f"reading it raised {type(error).__name__}"))
        return self._settle(entry, outcome)

    async def _read(self, entry: QueuedPage, response: Response) -> Outcome:
        if response.status >= 300 and entry.role == "sitemap" and is_robots_file(entry.url):
            return Outcome(PageFindings(), [(urljoin(entry.url, "/sitemap.xml"), "sitemap")])
        responses.check_status(entry.url, response.status)
        if entry.role in ("start", "sitemap") and (listed := listed_in(response)) is not None:
            return Outcome(PageFindings(), listed)
        if entry.role == "sitemap":
            raise RollerError(f"{entry.url} is not a sitemap.")
        kind = (response.headers.get("Content-Type") or b"").decode("latin-1")
        responses.check_page_headers(entry.url, kind, None)
        url = without_login(response.url if is_route(response.url) else response.url.partition("#")[0])
        page = Page.from_snapshot(snapshot_from_bytes(response.body, entry.url, content_type=kind, url=url), entry.url)
        sent = response.request.headers.getlist("Cookie") if response.request else []
        given = [line.partition(b";")[0] for line in response.headers.getlist("Set-Cookie")]
        cookies = cookies_in(self.job.headers_for(url).get("cookie", ""), b";".join(sent + given).decode("latin-1"))
        async with self._reading:
            outcome = await asyncio.to_thread(self._reader.read, page, cookies, entry.role, max(self._allowance, 0))
            self._allowance -= outcome.loads - 1
            return outcome

    def _on_failure(self, failure: Any) -> list[Request]:
        entry, error = failure.request.meta["entry"], failure.value
        if isinstance(error, Postponed):
            return []
        if not isinstance(error, IgnoreRequest):
            cause = str(error) if isinstance(error, RollerError | Transient) else "it redirects to a malformed address"
        elif "robots" in str(error):
            cause = self.closed_hosts.get(
                urlsplit(failure.request.url).netloc, "the site's robots.txt does not allow it"
            )
        else:
            return self._settle(entry, _failed(entry, responses.too_many_redirects(entry.url)))
        return self._settle(entry, _failed(entry, responses.load_failure(entry.url, cause)))

    def _settle(self, entry: QueuedPage, outcome: Outcome) -> list[Request]:
        wanted: list[tuple[str, Role]] = []
        for url, role in outcome.wanted:
            if not self.job.is_on_site(url):
                self.journal.warn(
                    f"Links to {'/'.join(without_login(url).split('/')[:3])} lead off the site and were not followed."
                )
            elif url == without_login(url) and not self._repeats(outcome.visit, url):
                wanted.append((url, role))
        if outcome.warning:
            self.journal.note("cut short", outcome.warning)
            self.journal.warn(outcome.warning)
        self.journal.settle(entry, outcome.visit, wanted)
        self._in_flight -= 1
        return list(self._due())

    def _repeats(self, visit: PageFindings, url: str) -> bool:
        """Some lists have a next page for ever: an empty one, or the last one again."""
        if url != visit.next or visit.extraction is None:
            return False
        content = [record.plain() for record in visit.extraction.records], visit.details
        before, run = self._runs.pop(key_of(visit.extraction.page), (None, 0))
        self._runs[key_of(url)] = content, (run := run + 1 if content == before else 1)
        return run >= 3


def _failed(entry: QueuedPage, error: RollerError) -> Outcome:
    return Outcome(PageFindings(Extraction(entry.url, entry.url, error=str(error))), [])


def _settings(job: CrawlJob) -> dict[str, Any]:
    return {
        "TWISTED_REACTOR_ENABLED": False,
        # No consoles, no file: or ftp: addresses, and no proxy from the environment.
        "EXTENSIONS_BASE": {},
        "DOWNLOAD_HANDLERS_BASE": {},  # not the place for ours: without a reactor Scrapy puts its own back here
        "DOWNLOAD_HANDLERS": {"http": GuardedDownloads, "https": GuardedDownloads},
        "HTTPPROXY_ENABLED": False,
        "COMPRESSION_ENABLED": False,
        "DOWNLOADER_MIDDLEWARES": {Manners: 60},
        "USER_AGENT": USER_AGENT,
        "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"},
        "ROBOTSTXT_OBEY": job.options.obey_robots,
        "ROBOTSTXT_USER_AGENT": ROBOT,
        "DOWNLOAD_DELAY": job.options.delay,
        "DOWNLOAD_DELAY_JITTER": 0,
        "CONCURRENT_REQUESTS": 2 * _IN_FLIGHT,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1 if job.options.delay else 4,
        "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
        "RETRY_TIMES": _RETRIES,
        "RETRY_EXCEPTIONS": [Transient],
        "REDIRECT_MAX_TIMES": limits.MAX_REDIRECTS,
        "METAREFRESH_MAXDELAY": 5,
        "REFERRER_POLICY": "no-referrer",
        "HTTPERROR_ALLOW_ALL": True,
        "URLLENGTH_LIMIT": 0,
        "LOG_LEVEL": "ERROR",
        "RETRY_GIVE_UP_LOG_LEVEL": "DEBUG",
    }


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main(folder: Path) -> None:
    job = msgspec.json.decode(sys.stdin.buffer.readline(), type=CrawlJob)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if job.keep:
        reader: PageReader = Keeper(job)
    elif job.rule is None:
        from learner.feeds.crawling.exploring import Explorer

        reader = Explorer(job)
    else:
        reader = RecordReader(job, decode_rule(job.rule))
    with FileLock(folder / "spider.lock"):  # the spider of a killed crawl may take a moment to notice
        process = AsyncCrawlerProcess(_settings(job))
        process.crawl(SiteSpider, job, CrawlJournal(folder), reader)
        process.start(install_signal_handlers=False)
        reader.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
