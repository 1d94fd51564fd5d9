"""The job behind a run: it crawls, keeps the records, checks them and compares them."""

import dataclasses
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager

import msgspec
from django.db import transaction
from django.template.defaultfilters import pluralize
from django.utils import timezone
from msgspec.structs import replace

from annotator.batches import as_json
from annotator.jobs.monitor import Cancelled, JobMonitor
from annotator.models import FailedPage, Job, Run, RunRecord, RunSample
from annotator.services import network
from annotator.services.data.record_sets import RunRecords
from annotator.services.rules.datasets import dataset_of
from annotator.services.runs import lifecycle
from annotator.services.runs.changes import RunComparison, baseline_of
from annotator.services.runs.checks import Review, has_only_accepted_gaps, losses, rule_for
from annotator.services.runs.sources import crawl_options
from annotator.services.site_steps import steps_of
from learner.dataset.browsing.session import SIGN_IN
from learner.dataset.browsing.steps import Steps
from learner.dataset.record import Extraction, SlotPath
from learner.errors import RollerError
from learner.feeds.crawling import Crawl, CrawlPaused, SignInWanted
from learner.feeds.crawling.doubles import Origin
from learner.progress import Monitor
from learner.rules.rehearsal import rehearsed

_FLUSH_SECONDS = 1
_FLUSH_RECORDS = 500
_TALLIED = ("pages_read", "pages_failed", "pages_waiting", "record_count", "paused", "needs_sign_in", "picture")


def run(job: Job, monitor: JobMonitor) -> str:
    crawled = Run.objects.select_related("site", "version").get(job=job)
    if not crawled.outcome:  # or its worker died at the very end
        _tidy(crawled)
        _rehearse(crawled, monitor)
        _Recorder(crawled, monitor).record()
        RunRecords(crawled).stored_index()
        _conclude(crawled, monitor)
    shutil.rmtree(lifecycle.state_folder(crawled), ignore_errors=True)
    lifecycle.prune(crawled.site)
    return f"Found {crawled.record_count:,} record{pluralize(crawled.record_count)}."


def _tidy(crawled: Run) -> None:
    """Only the newest run of each site can be resumed."""
    folders = set(lifecycle.crawls_folder(crawled.project_id).glob("*"))  # first, as another site may start a run
    for folder in folders - set(map(lifecycle.state_folder, lifecycle.newest_runs(crawled.project).values())):
        shutil.rmtree(folder, ignore_errors=True)
    lifecycle.prune(crawled.site)


def _rehearse(crawled: Run, monitor: JobMonitor) -> None:
    """Finds out what needs no browser, unless the last good run knew or the crawl has begun."""
    rules, site, baseline = crawled.version.rule, crawled.site, baseline_of(crawled)
    if not rules.rendered or lifecycle.state_folder(crawled).exists():
        return
    known = baseline.without_browser if baseline and baseline.version_id == crawled.version_id else []
    if not known:
        monitor.progress(0, "Trying the labelled pages without a browser")
        with network.site_session(site, crawled.urls[0], crawled.vouched, render=False, resources=False) as session:
            tried = rehearsed(dataclasses.replace(rules, steps=steps_of(site)), dataset_of(site), session)
        known = [name for name in tried.without_browser if name != SIGN_IN]  # those steps may be changed later
    crawled.without_browser = known
    with _writing(monitor):
        crawled.save(update_fields=["without_browser"])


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
        inputs = msgspec.json.decode(crawled.inputs, type=tuple[dict[str, str], ...])
        # Signing in is done as the site has it now, which a user may have mended while the run was paused.
        steps = replace(msgspec.json.decode(crawled.steps, type=Steps), sign_in=steps_of(crawled.site).sign_in)
        rules = rule_for(crawled, baseline_of(crawled))
        plain = (*rules.without_browser, *crawled.without_browser)
        rules = dataclasses.replace(rules, steps=steps or None, without_browser=plain)
        self._crawl = Crawl(rules, crawled.urls, network.guard(crawled.vouched), replace(options, inputs=inputs))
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
            crawled.paused, crawled.needs_sign_in = isinstance(error, CrawlPaused), isinstance(error, SignInWanted)
            self._flush()
            raise
        self._flush()
        crawled.complete, crawled.ending = self._crawl.complete, as_json(self._crawl.ending)
        crawled.filled = [
            [slot, self._filled[path]] for path, slot in crawled.version.slot_ids.items() if self._filled[path]
        ]

    def _take(self, extraction: Extraction, origins: list[Origin]) -> None:
        page = _storable(extraction.page)
        if extraction.error or not extraction.fits:
            self._failures.append(FailedPage(run=self._run, page=page, error=_storable(extraction.error or "")))
        for record, origin in zip(extraction.records, origins, strict=True):
            row = RunRecord(run=self._run, position=self._run.record_count, page=page, fetched=extraction.fetched)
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
        crawled.picture = self._crawl.picture or b""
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
    is_whole = crawled.complete or has_only_accepted_gaps(crawled, baseline)
    alarms = review.alarms or list(losses(crawled, baseline, review.last_pages) if is_whole else ())
    crawled.lacks_only_details = review.lacks_only_details
    crawled.outcome = Run.Outcome.GOOD if is_whole and not alarms else Run.Outcome.BROKEN
    comparison = RunComparison(crawled, baseline, monitor, trusted=crawled.shows_removals)
    with transaction.atomic():
        crawled.site.locked()
        with _writing(monitor):
            comparison.store()
            RunSample.objects.bulk_create(review.samples)
            review.draw.store()
            crawled.alarms, crawled.standard = msgspec.to_builtins(alarms), review.standard
            crawled.save()
