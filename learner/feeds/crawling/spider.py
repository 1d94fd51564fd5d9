"""The crawling process. Its job comes on standard input, its pages from the journal, and it ends with its parent."""

import gc
import os
import sys
import threading
import traceback
from functools import partial
from pathlib import Path
from urllib.parse import urljoin

import msgspec
from filelock import FileLock

from learner.dataset.record import Extraction
from learner.errors import RollerError
from learner.feeds.crawling.frontier import Frontier
from learner.feeds.crawling.job import CrawlJob
from learner.feeds.crawling.journal import CrawlJournal, PageFindings, QueuedPage, Role, key_of
from learner.feeds.crawling.manners import Manners, Paused
from learner.feeds.crawling.page_readers import Outcome, PageKeeper, PageReader, RecordReader
from learner.feeds.crawling.retries import Retries
from learner.feeds.crawling.sitemaps import is_robots_file, listed_in
from learner.rules.rule_file import decode_rule
from learner.utilities.limits import AT_A_TIME
from learner.utilities.loader import Loader
from learner.utilities.urls import without_login
from learner.utilities.web.responses import LoadFailure, Response, Transient

_MAX_THREADS = 16


class Spider:
    """Reads a job's pages in a few threads, until none is left or the crawl has to pause."""

    def __init__(self, job: CrawlJob, journal: CrawlJournal, loader: Loader) -> None:
        self._job, self._journal, self._loader = job, journal, loader
        self._manners, self._frontier = Manners(job, journal, loader.client), Frontier(journal, job.options.max_pages)
        self._retries = Retries(journal, self._manners, job.options.patience, self._download)
        self._reader = _reader_for(job, loader, self._manners)
        self._runs: dict[str, tuple[object, int]] = {}
        self._ended = threading.Event()

    def run(self) -> None:
        for _ in range(min(AT_A_TIME * len(self._job.site.hosts), _MAX_THREADS)):
            threading.Thread(target=self._work, daemon=True).start()
        self._ended.wait()

    def _work(self) -> None:
        try:
            while not self._ended.is_set() and (page := self._frontier.take()):
                self._visit(page)
            if not self._ended.is_set():
                self._journal.note("finished", "finished")
        except Paused as pause:
            self._journal.note("stopped", str(pause))
        except Exception:
            traceback.print_exc()
        finally:
            self._ended.set()

    def _visit(self, page: QueuedPage) -> None:
        try:
            outcome = self._read(page)
            self._retries.succeeded()
        except Transient as error:
            if (seconds := self._retries.wait_after(page, error)) is not None:
                self._frontier.put_off(page, seconds)
                return
            outcome = _failed(page, error)
        except Paused:
            raise
        except RollerError as error:
            outcome = _failed(page, error)
        except Exception as error:  # one odd page must not keep a crawl from ever ending
            outcome = _failed(page, LoadFailure(page.url, f"reading it raised {type(error).__name__}"))
        if not self._ended.is_set():  # or the failure may be that of closing the browser
            self._settle(page, outcome)

    def _download(self, url: str) -> Response:
        around = self._manners.spaced if is_robots_file(url) else partial(self._manners.turn, url)
        return self._loader.download(url, around=around)

    def _read(self, page: QueuedPage) -> Outcome:
        try:
            document = self._download(page.url)
        except LoadFailure as error:
            if isinstance(error, Transient) or page.role != "sitemap" or not is_robots_file(page.url):
                raise
            return Outcome(PageFindings(), [(urljoin(page.url, "/sitemap.xml"), "sitemap")])
        if page.role in ("start", "sitemap") and (listed := listed_in(document, page.url)) is not None:
            return Outcome(PageFindings(), listed)
        if page.role == "sitemap":
            raise RollerError(f"{page.url} is not a sitemap.")
        return self._reader.read(document, page, max(self._frontier.allowance, 0))

    def _settle(self, page: QueuedPage, outcome: Outcome) -> None:
        wanted: list[tuple[str, Role]] = []
        for url, role in outcome.wanted:
            if url not in self._job.site:
                origin = "/".join(without_login(url).split("/")[:3])
                self._journal.warn(f"Links to {origin} lead off the site and were not followed.")
            elif url == without_login(url) and not self._repeats(outcome.findings, url):
                wanted.append((url, role))
        if outcome.warning:
            self._journal.note("cut short", outcome.warning)
            self._journal.warn(outcome.warning)
        self._frontier.settle(page, outcome.findings, wanted, outcome.loads)

    def _repeats(self, findings: PageFindings, url: str) -> bool:
        """Some lists have a next page for ever: an empty one, or the last one again."""
        if url != findings.next or findings.extraction is None:
            return False
        content = [record.plain() for record in findings.extraction.records], findings.details
        before, run = self._runs.pop(key_of(findings.extraction.page), (None, 0))
        self._runs[key_of(url)] = content, (run := run + 1 if content == before else 1)
        return run >= 3


def _reader_for(job: CrawlJob, loader: Loader, manners: Manners) -> PageReader:
    if job.keep:
        return PageKeeper(loader, render=job.keep == "rendered")
    if job.rule is None:
        from learner.feeds.crawling.exploring import Explorer

        return Explorer(job, loader)
    return RecordReader(job, decode_rule(job.rule), loader, manners)


def _failed(page: QueuedPage, error: RollerError) -> Outcome:
    return Outcome(PageFindings(Extraction(page.url, page.url, error=str(error))), [])


def _end_with(parent: int) -> None:
    """It watches the process and not the pipe: on Windows, a blocked read of standard input makes imports hang."""
    import psutil

    try:
        psutil.Process(parent).wait()
    finally:
        os._exit(1)


def main(folder: Path, parent: int) -> None:
    job = msgspec.json.decode(sys.stdin.buffer.read(), type=CrawlJob)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    gc.set_threshold(20_000)  # a page makes thousands of short-lived objects, and next to no cycles
    # The spider of a killed crawl may take a moment to notice.
    with (
        FileLock(folder / "spider.lock"),
        Loader(job.guard, render=False, resources=False, visitor=job.visitor) as loader,
    ):
        Spider(job, CrawlJournal(folder), loader).run()
    os._exit(0)  # after a pause, threads may still be waiting for the site


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
