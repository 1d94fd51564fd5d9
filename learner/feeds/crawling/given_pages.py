"""Fetches given pages as a crawl would: politely, and with the user's headers."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from learner.dataset.browsing.steps import Steps
from learner.feeds.crawling.engine import started
from learner.feeds.crawling.job import CrawlJob, CrawlOptions
from learner.progress import Monitor
from learner.utilities.guard import Guard
from learner.utilities.html.snapshot import Snapshot


def fetch_pages(
    urls: Sequence[str],
    guard: Guard,
    options: CrawlOptions,
    monitor: Monitor,
    *,
    render: bool = False,
    steps: Steps | None = None,
) -> dict[str, Snapshot]:
    """By the address that was asked for, without style sheets or images. A page that fails is a warning.

    Of `steps`, those that sign in are used.
    """
    job = replace(
        CrawlJob.of(urls, options, guard, None, steps and Steps(steps.sign_in)), keep="rendered" if render else "plain"
    )
    pages = {}
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, started(job, Path(folder), monitor) as engine:
        for entry in engine.entries():
            if entry.visit and entry.visit.snapshot:
                pages[entry.url] = entry.visit.snapshot
            elif entry.visit and entry.visit.extraction and entry.visit.extraction.error:
                monitor.warn(entry.visit.extraction.error)
    return pages
