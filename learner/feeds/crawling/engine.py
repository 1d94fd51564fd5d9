"""Starts the spider on a journal, reports how it gets on, and ends it."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import IO
from urllib.parse import urljoin

import msgspec
from filelock import FileLock, Timeout

from learner.errors import RollerError
from learner.feeds.crawling.job import CrawlJob
from learner.feeds.crawling.journal import CrawlJournal, QueuedPage, Role, Tally
from learner.progress import Monitor
from learner.utilities.limits import MEGABYTE

_POLL_SECONDS = 0.05
_REPORT_SECONDS = 0.25
# At a site's first cookie, Scrapy would download the list of public suffixes: past the guard, and with no time limit.
_BUNDLED_SUFFIXES = {"TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS": ""}


def identity_of(job: CrawlJob) -> str:
    """What must stay the same for a crawl to be resumed."""
    return sha256(msgspec.json.encode((job.urls, job.rule))).hexdigest()[:20]


class Engine:
    def __init__(
        self, job: CrawlJob, journal: CrawlJournal, spider: "subprocess.Popen[bytes]", log: IO[bytes], monitor: Monitor
    ) -> None:
        self.journal, self.tally = journal, Tally()
        self._job, self._spider, self._log, self._monitor = job, spider, log, monitor
        self._warned, self._reported = 0, 0.0

    def settled(self, url: str) -> QueuedPage | None:
        """Waits for a page. None if it is not part of the crawl, or lies beyond the limit."""
        while True:
            running = self._is_running()
            entry = self.journal.find(url)
            if entry is None or entry.visit or not running:
                return entry if entry and entry.visit else None
            time.sleep(_POLL_SECONDS)

    def entries(self) -> Iterator[QueuedPage]:
        """The settled pages in the order in which they were heard of, and then the sitemaps."""
        number, sitemaps = 0, []
        while True:
            running = self._is_running()
            entry = self.journal.after(number)
            if entry and (entry.visit or entry.role == "sitemap" or not running):
                number = entry.id
                if entry.role == "sitemap":
                    sitemaps.append(entry.url)
                elif entry.visit:
                    yield entry
            elif running:
                time.sleep(_POLL_SECONDS)
            else:
                break
        self._report()
        yield from filter(None, map(self.settled, sitemaps))

    def _is_running(self) -> bool:
        status = self._spider.poll()
        if time.monotonic() - self._reported > _REPORT_SECONDS:
            self._report()
        if status is not None and not self.journal.noted("finished"):
            self._log.seek(0)
            last_words = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            cause = self.journal.noted("stopped") or f"The crawler broke down: {last_words or f'status {status}'}."
            if shutil.disk_usage(self.journal.folder).free < MEGABYTE:  # then there may have been no room to say so
                cause = "The disk is full."
            raise RollerError(f"{cause} Start the crawl again to go on where it stopped.")
        return status is None

    def _report(self) -> None:
        self.tally, self._reported = self.journal.tally(), time.monotonic()
        for number, warning in self.journal.warnings(self._warned):
            self._warned = number
            self._monitor.warn(warning)
        done, failed, waiting = self.tally
        known = min(done + failed + waiting, self._job.options.max_pages)
        self._monitor.progress(
            min((done + failed) / known, 1), f"{done} pages read, {failed} failed, {waiting} waiting"
        )


@contextmanager
def started(job: CrawlJob, folder: Path, monitor: Monitor) -> Iterator[Engine]:
    with ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / "crawl.lock", timeout=0, thread_local=False))
            journal = stack.enter_context(closing(CrawlJournal(folder)))
        except Timeout:
            raise RollerError(f"{folder}: another crawl is running on this state.") from None
        except (OSError, sqlite3.Error) as error:
            raise RollerError(f"{folder}: the crawl's state cannot be kept here: {error}") from error
        if journal.noted("identity") not in (None, identity_of(job)):
            raise RollerError(f"{folder} holds a crawl with another rule or other addresses. Remove it to start anew.")
        journal.note("identity", identity_of(job))
        if done := journal.tally().done:
            monitor.warn(f"Resuming the crawl begun at {journal.noted('begun')}, with {done} pages read.")
        else:
            journal.note("begun", time.strftime("%Y-%m-%d %H:%M"))
        wanted: list[tuple[str, Role]] = [(url, "start") for url in job.urls]
        wanted += [(urljoin(url, "/robots.txt"), "sitemap") for url in job.urls if job.options.sitemap]
        journal.begin(wanted)
        log = stack.enter_context(tempfile.TemporaryFile())
        command = [sys.executable, "-m", "learner.feeds.crawling.spider", str(folder.resolve())]
        home = Path(__file__).parents[3]  # not the user's folder, where a file could stand in for a module
        environment = os.environ | _BUNDLED_SUFFIXES
        spider = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, cwd=home, env=environment)
        stack.enter_context(spider)
        stack.callback(spider.kill)
        assert spider.stdin
        with suppress(BrokenPipeError):  # the engine will say why
            spider.stdin.write(msgspec.json.encode(job) + b"\n")
            spider.stdin.flush()
        yield Engine(job, journal, spider, log, monitor)
