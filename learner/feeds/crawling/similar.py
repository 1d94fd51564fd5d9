"""Finds more pages like a given one."""

from pathlib import Path
from tempfile import TemporaryDirectory

from learner.dataset.browsing.steps import Steps
from learner.errors import RollerError
from learner.feeds.crawling.engine import started
from learner.feeds.crawling.job import CrawlJob, CrawlOptions
from learner.feeds.crawling.journal import key_of
from learner.progress import Monitor
from learner.utilities.guard import Guard

_ALIKE = 0.6


def search_options(count: int) -> CrawlOptions:
    """The default options of a search for so many pages."""
    return CrawlOptions(max_pages=20 + 3 * count, delay=0.5, patience=20)


def find_similar_pages(
    url: str,
    guard: Guard,
    count: int = 10,
    options: CrawlOptions | None = None,
    monitor: Monitor | None = None,
    steps: Steps | None = None,
) -> list[str]:
    """Up to `count` other addresses on the site whose markup is like that of `url`, the most alike first."""
    job = CrawlJob.of([url], options or search_options(count), guard, None, steps and Steps(steps.sign_in))
    found: dict[str, tuple[float, str]] = {}
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        started(job, Path(folder), monitor or Monitor()) as engine,
    ):
        for entry in engine.entries():
            if entry.visit and (page := entry.visit.extraction):
                if page.error and not found:
                    raise RollerError(page.error)
                if entry.visit.likeness >= _ALIKE and page.url:
                    found.setdefault(key_of(page.url), (entry.visit.likeness, page.url))
            if len(found) > count:
                break
    return [address for _, address in sorted(list(found.values())[1:], key=lambda pair: -pair[0])]
