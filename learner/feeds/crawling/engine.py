"""Starts the spider on a journal, reports how it gets on, and ends it."""

import os
import re
import shutil
import sqlite3
import time
from base64 import b64decode
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from hashlib import sha256
from pathlib import Path
from urllib.parse import urljoin

import msgspec
from filelock import FileLock, Timeout

from learner.errors import RollerError
from learner.feeds.crawling.job import CrawlJob
from learner.feeds.crawling.journal import CrawlJournal, QueuedPage, Role, Tally
from learner.feeds.spider_process import SpiderProcess
from learner.progress import Monitor
from learner.utilities.limits import MEGABYTE

_POLL_SECONDS = 0.02
_REPORT_SECONDS = 0.25
_GO_ON = "Resume the crawl, or start it again, to go on where it stopped."
_RESTARTS = 2
"""How often a spider that died is started again, without a page having been read in between."""


def identity_of(job: CrawlJob) -> str:
    """What must stay the same for a crawl to be resumed. The version of the rule's file format need not."""
    rule = job.rule and re.sub(rb'"version": \d+', b'"version": 1', job.rule, count=1)
    inputs = [job.options.inputs] * bool(job.options.inputs)
    return sha256(msgspec.json.encode((job.urls, rule, *inputs))).hexdigest()[:20]


class CrawlPaused(RollerError):
    """The crawl stopped for a cause that may pass, such as a site that is down, and can be resumed."""


class SignInWanted(CrawlPaused):
    """The session has ended, and a person has to sign in before the crawl can be resumed."""


class Engine:
    """The parent's side of a crawl: it keeps a spider running, and reads what that writes to the journal."""

    def __init__(self, job: CrawlJob, journal: CrawlJournal, spider: SpiderProcess, monitor: Monitor) -> None:
        self.journal, self.tally, self.trouble = journal, Tally(), ""
        self.picture: bytes | None = None
        self._job, self._monitor = job, monitor
        self._warned, self._reported = 0, 0.0
        self._deaths: Counter[int] = Counter()
        """By the number of pages that had been read."""
        self._spider = self._started(spider)

    def _started(self, spider: SpiderProcess) -> SpiderProcess:
        spider.give(msgspec.json.encode((os.fsencode(self.journal.folder.resolve()), self._job)))
        return spider

    def close(self) -> None:
        self._spider.close()

    def settled(self, key: str) -> QueuedPage | None:
        """Waits for a page. None if it is not part of the crawl, or lies beyond the limit."""
        while True:
            running = self._is_running()
            entry = self.journal.find(key)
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
                    sitemaps.append(entry.key)
                elif entry.visit:
                    yield entry
            elif running:
                time.sleep(_POLL_SECONDS)
            else:
                break
        self._report()
        yield from filter(None, map(self.settled, sitemaps))

    def _is_running(self) -> bool:
        status = self._spider.status
        if time.monotonic() - self._reported > _REPORT_SECONDS:
            self._report()
        if status is None or self.journal.noted("finished"):
            return status is None
        self._report()
        if cause := self.journal.noted("stopped"):
            raise (SignInWanted if self.journal.noted("sign in") else CrawlPaused)(f"{cause} {_GO_ON}")
        if shutil.disk_usage(self.journal.folder).free < MEGABYTE:  # it may have had no room to say so
            raise RollerError(f"The disk is full. {_GO_ON}")
        self._deaths[self.tally.done] += 1
        if self._deaths[self.tally.done] > _RESTARTS:
            raise RollerError(f"The crawler broke down: {self._spider.last_words}. {_GO_ON}")
        self._spider.close()
        self._spider = self._started(SpiderProcess())
        return True

    def _report(self) -> None:
        self.tally, self._reported = self.journal.tally(), time.monotonic()
        for number, warning in self.journal.warnings(self._warned):
            self._warned = number
            self._monitor.warn(warning)
        self.picture = self.picture or b64decode(self.journal.noted("picture") or "") or None
        done, failed, waiting = self.tally
        known = min(done + failed + waiting, self._job.options.max_pages)
        self.trouble = self.journal.noted("status") or ""
        message = self.trouble or f"{done} pages read, {failed} failed, {waiting} waiting"
        self._monitor.progress(min((done + failed) / known, 1), message)


@contextmanager
def started(job: CrawlJob, folder: Path, monitor: Monitor, spider: SpiderProcess | None = None) -> Iterator[Engine]:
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
            raise RollerError(
                f"{folder} holds a crawl with another rule, other addresses or other inputs. Remove it to start anew."
            )
        journal.note("identity", identity_of(job))
        if done := journal.tally().done:
            monitor.warn(f"Resuming the crawl begun at {journal.noted('begun')}, with {done} pages read.")
        else:
            journal.note("begun", time.strftime("%Y-%m-%d %H:%M"))
        wanted: list[tuple[str, Role]] = [(url, "start") for url, row in job.starts() if row is None]
        wanted += [(urljoin(url, "/robots.txt"), "sitemap") for url in job.urls if job.options.sitemap]
        journal.begin(wanted, ((url, row) for url, row in job.starts() if row is not None))
        yield stack.enter_context(closing(Engine(job, journal, spider or SpiderProcess(), monitor)))
