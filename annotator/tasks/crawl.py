"""The job behind a run: it crawls, keeps the records, checks them and compares them."""

import shutil
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager

import msgspec
from django.db import transaction
from django.template.defaultfilters import pluralize
from django.utils import timezone

from annotator.jobs.monitor import Cancelled, JobMonitor
from annotator.models import FailedPage, Job, Run, RunChange, RunRecord, RunSample
from annotator.services import network
from annotator.services.runs import lifecycle
from annotator.services.runs.changes import RunComparison, baseline_of
from annotator.services.runs.checks import Review, losses
from annotator.services.runs.sources import crawl_options
from learner.dataset.record import Extraction, SlotPath
from learner.errors import RollerError
from learner.feeds.crawling import Crawl, CrawlPaused
from learner.feeds.crawling.joining import Origin
from learner.progress import Monitor

_FLUSH_SECONDS = 1
_FLUSH_RECORDS = 500
_TALLIED = ("pages_read", "pages_failed", "pages_waiting", "record_count", "paused")


def run(job: Job, monitor: JobMonitor) -> str:
    crawled = Run.objects.select_related("site", "version").get(job=job)
    if not crawled.outcome:  # or its worker died at the very end
        _tidy(crawled)
        _Recorder(crawled, monitor).record()
        _conclude(crawled, monitor)
    shutil.rmtree(lifecycle.state_folder(crawled), ignore_errors=True)
    lifecycle.prune(crawled.site)
    return f"Found {crawled.record_count:,} record{pluralize(crawled.record_count)}."


def _tidy(crawled: Run) -> None:
    """Only the newest run of each site can be resumed."""
    resumable = set(map(lifecycle.state_folder, lifecycle.newest_runs(crawled.project).values()))
    for folder in set(lifecycle.crawls_folder(crawled.project_id).glob("*")) - resumable:
        shutil.rmtree(folder, ignore_errors=True)
    lifecycle.prune(crawled.site)


@contextmanager
def _writing(monitor: JobMonitor) -> Iterator[None]:
    """A worker that was given up for dead, and whose job another has taken, writes nothing more."""
    with transaction.atomic():
        if not monitor.row.update(heartbeat=timezone.now()):
            raise Cancelled
        yield


class _Recorder(Monitor):
    """A resumed crawl gives all its records from the start, so each attempt begins with none."""

    def __init__(self, crawled: Run, monitor: JobMonitor) -> None:
        self._run, self._monitor = crawled, monitor
        options = crawl_options(crawled.site, crawled.urls, crawled.max_pages, sitemap=crawled.sitemap)
        self._crawl = Crawl(crawled.version.rule, crawled.urls, network.guard(crawled.vouched), options)
        self._records: list[RunRecord] = []
        self._failures: list[FailedPage] = []
        self._filled: Counter[SlotPath] = Counter()
        self._next_flush = 0.0

    def record(self) -> None:
        crawled = self._run
        crawled.record_count = 0
        with _writing(self._monitor):
            crawled.records.all().delete()
            crawled.failures.all().delete()
            crawled.save(update_fields=["record_count"])
        try:
            with closing(self._crawl.traced(lifecycle.state_folder(crawled), self)) as pages:
                for extraction, origins in pages:
                    self._take(extraction, origins)
        except (Cancelled, RollerError) as error:
            crawled.paused = isinstance(error, CrawlPaused)
            self._flush()
            raise
        self._flush()
        crawled.complete = self._crawl.complete
        crawled.filled = [[crawled.version.slot_ids[slot], count] for slot, count in self._filled.items()]

    def _take(self, extraction: Extraction, origins: list[Origin]) -> None:
        page = _storable(extraction.page)
        if extraction.error or not extraction.fits:
            self._failures.append(FailedPage(run=self._run, page=page, error=_storable(extraction.error or "")))
        for record, origin in zip(extraction.records, origins, strict=True):
            row = RunRecord(run=self._run, position=self._run.record_count, page=page)
            row.url, row.data = _storable(extraction.url or page), msgspec.json.encode(record).decode()
            row.detail, row.partial = _storable(origin.detail or ""), origin.partial
            self._records.append(row)
            self._filled.update({slot for slot, _ in record.walk()})
            self._run.record_count += 1
        if len(self._records) >= _FLUSH_RECORDS:
            self._flush()

    def _flush(self) -> None:
        crawled = self._run
        crawled.pages_read, crawled.pages_failed, crawled.pages_waiting = self._crawl.tally
        with _writing(self._monitor):
            RunRecord.objects.bulk_create(self._records)
            FailedPage.objects.bulk_create(self._failures)
            crawled.save(update_fields=_TALLIED)
        self._records, self._failures = [], []
        self._next_flush = time.monotonic() + _FLUSH_SECONDS

    def progress(self, fraction: float, message: str) -> None:
        if time.monotonic() >= self._next_flush:
            self._flush()
        self._monitor.progress(fraction, self._crawl.trouble or "Crawling")

    def warn(self, message: str) -> None:
        self._monitor.warn(_storable(message))


def _storable(text: str) -> str:
    """A site can put a NUL into an address, and PostgreSQL has none."""
    return text.replace("\0", "%00")


def _conclude(crawled: Run, monitor: JobMonitor) -> None:
    baseline = baseline_of(crawled)
    review = Review(crawled, baseline, monitor)
    if baseline and review.dead_ends:
        # A robot check in place of a list ends a crawl as quietly as the last page does.
        unseen = baseline.changes.filter(kind=RunChange.Kind.UNSEEN)
        known = {*baseline.records.values_list("page", flat=True), *unseen.values_list("page", flat=True)}
        crawled.complete &= known.isdisjoint(review.dead_ends)
    alarms = review.alarms or list(losses(crawled, baseline, review.last_pages))
    comparison = RunComparison(crawled, baseline, monitor, trusted=crawled.complete and not alarms)
    with transaction.atomic():
        crawled.site.locked()
        with _writing(monitor):
            comparison.store()
            RunSample.objects.bulk_create(review.samples)
            crawled.alarms, crawled.standard = msgspec.to_builtins(alarms), review.standard
            crawled.outcome = Run.Outcome.BROKEN if alarms else Run.Outcome.GOOD
            crawled.save()
