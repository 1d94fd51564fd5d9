"""The crawling process. Its job comes on standard input, its pages from the journal, and it ends with its parent."""

import gc
import os
import sys
import threading
import traceback
from base64 import b64encode
from functools import partial
from pathlib import Path
from urllib.parse import urljoin

import msgspec
from filelock import FileLock
from msgspec.structs import replace

from learner.dataset.browsing.session import SignInFailed, SiteSession, StepFailed
from learner.dataset.record import Extraction
from learner.errors import RollerError
from learner.feeds.crawling.frontier import Frontier
from learner.feeds.crawling.job import CrawlJob
from learner.feeds.crawling.journal import CrawlJournal, PageFindings, QueuedPage, Role, key_of
from learner.feeds.crawling.manners import Manners, Paused
from learner.feeds.crawling.page_readers import Outcome, PageKeeper, PageReader, RecordReader
from learner.feeds.crawling.repeats import RepeatWatch
from learner.feeds.crawling.retries import Retries
from learner.feeds.crawling.sitemaps import is_robots_file, listed_in
from learner.rules.rule_file import decode_rule
from learner.utilities.limits import AT_A_TIME
from learner.utilities.loader import Loader
from learner.utilities.urls import origin_as_written, without_login
from learner.utilities.web.responses import LoadFailure, Response, SignInNeeded, Transient

_MAX_THREADS = 16


class Spider:
    """Reads a job's pages in a few threads, until none is left or the crawl has to pause."""

    def __init__(self, job: CrawlJob, journal: CrawlJournal, loader: Loader) -> None:
        self._job, self._journal, self._loader = job, journal, loader
        rules, options = decode_rule(job.rule) if job.rule else None, job.options
        self._manners, self._frontier = Manners(job, journal, loader.client), Frontier(journal, job.options.max_pages)
        self._retries = Retries(journal, self._manners, job.options.patience, self._download)
        self._session = SiteSession(
            loader,
            job.urls,
            job.steps.sign_in,
            options.secrets,
            sign_in_hosts=options.sign_in_hosts,
            without_browser=rules.without_browser if rules else (),
            around=self._manners.turn,
        )
        self._reader = RecordReader(job, rules, self._session, self._manners) if rules else _reader_for(job, loader)
        self._repeats: dict[str, RepeatWatch] = {}
        """One for each list, by the key of its next page."""
        self._ended = threading.Event()
        if rules and rules.rendered and not rules.without_browser:
            loader.prepare_browser()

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
            outcome = self._session.signed_in(partial(self._read, page))
            self._retries.succeeded()
        except Transient as error:
            if (seconds := self._retries.wait_after(page, error)) is not None:
                self._frontier.put_off(page, seconds)
                return
            outcome = _failed(page, error)
        except Paused:
            raise
        except RollerError as error:
            if isinstance(error, StepFailed) and error.picture:
                self._journal.note("picture", b64encode(error.picture).decode())
            if isinstance(error, SignInFailed) or (isinstance(error, SignInNeeded) and self._job.options.session):
                self._journal.note("sign in", "wanted")
                raise Paused(str(error)) from None
            outcome = _failed(page, error)
        except Exception as error:  # one odd page must not keep a crawl from ever ending
            outcome = _failed(page, LoadFailure(page.url, f"reading it raised {type(error).__name__}"))
        if not self._ended.is_set():  # or the failure may be that of closing the browser
            self._settle(page, outcome)

    def _download(self, url: str) -> Response:
        around = self._manners.spaced if is_robots_file(url) else partial(self._manners.turn, url)
        return self._loader.download(url, around=around)

    def _spare_loads(self) -> int:
        return max(self._frontier.allowance, 0)

    def _read(self, page: QueuedPage) -> Outcome:
        if isinstance(self._reader, RecordReader) and self._job.steps.steps and page.row is not None:
            return self._reader.read_after_steps(page, self._spare_loads)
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
        return self._reader.read(document, page, self._spare_loads())

    def _settle(self, page: QueuedPage, outcome: Outcome) -> None:
        wanted: list[tuple[str, Role]] = []
        findings = outcome.findings
        if findings.next and not findings.further and self._is_going_round(page, findings, findings.next):
            findings = replace(findings, is_last=True)
        for url, role in outcome.wanted:
            if url not in self._job.site:
                origin = origin_as_written(without_login(url))
                self._journal.warn(f"Links to {origin} lead off the site and were not followed.")
            elif url == without_login(url) and not (findings.is_last and url == findings.next):
                wanted.append((url, role))
        self._frontier.settle(page, findings, wanted, outcome.loads)

    def _is_going_round(self, page: QueuedPage, findings: PageFindings, following: str) -> bool:
        repeats = self._repeats[key_of(following)] = self._repeats.pop(page.key, RepeatWatch())
        repeats.add([findings])
        return repeats.is_going_round


def _reader_for(job: CrawlJob, loader: Loader) -> PageReader:
    if job.keep:
        return PageKeeper(loader, render=job.keep == "rendered")
    from learner.feeds.crawling.exploring import Explorer

    return Explorer(job, loader)


def _failed(page: QueuedPage, error: RollerError) -> Outcome:
    return Outcome(PageFindings(Extraction(page.url, page.url, error=str(error))), [])


def _end_with(parent: int) -> None:
    """It watches the process and not the pipe: on Windows, a blocked read of standard input makes imports hang."""
    import psutil

    try:
        psutil.Process(parent).wait()
    finally:
        os._exit(1)


def main(parent: int) -> None:
    path, job = msgspec.json.decode(sys.stdin.buffer.read(), type=tuple[bytes, CrawlJob])
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    gc.set_threshold(20_000)  # a page makes thousands of short-lived objects, and next to no cycles
    folder, loader = Path(os.fsdecode(path)), Loader(job.guard, render=False, resources=False, visitor=job.visitor)
    with FileLock(folder / "spider.lock"):  # the spider of a killed crawl may take a moment to notice
        Spider(job, CrawlJournal(folder), loader).run()
        # Threads may still be waiting for the site. Playwright's driver closes the browser when its pipe ends.
        os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
