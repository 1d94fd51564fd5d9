"""The job that adds pages, from addresses and from uploaded files."""

from collections import Counter
from collections.abc import Iterator

from django.template.defaultfilters import pluralize

from annotator.jobs import uploads
from annotator.models import Job
from annotator.services import network, results
from annotator.services.pages import store_page
from learner.errors import RollerError
from learner.learners.protocol import Monitor, Stage
from learner.utilities.files import Source, read_source
from learner.utilities.loader import Loader
from learner.utilities.snapshot import Snapshot

Loaded = tuple[str, Snapshot | RollerError]


def run(job: Job, monitor: Monitor) -> str:
    source = _from_files if job.arguments.get("names") else _from_urls
    outcomes: Counter[str] = Counter()
    try:
        for name, loaded in source(job, Stage(monitor, 0, 0.95)):
            if isinstance(loaded, RollerError):
                monitor.warn(str(loaded))
                outcomes["failed"] += 1
            else:
                outcomes["added" if store_page(job.project, name, loaded) else "known"] += 1
    finally:  # the pages that came before a cancel stay, so they get their records too
        results.catch_up(job.project, Monitor())
    if not outcomes["added"] and not outcomes["known"]:
        raise RollerError("No page could be loaded.")
    sentences = [f"Added {outcomes['added']:,} page{pluralize(outcomes['added'])}."]
    if known := outcomes["known"]:
        sentences.append(f"{known:,} {pluralize(known, 'was,were')} in the project already.")
    if failed := outcomes["failed"]:
        sentences.append(f"{failed:,} could not be loaded.")
    return " ".join(sentences)


def _from_files(job: Job, monitor: Monitor) -> Iterator[Loaded]:
    names: list[str] = job.arguments["names"]
    if not uploads.folder_of(job).exists():  # as after a restore from a backup
        raise RollerError("The uploaded files are no longer on the server. Upload them again.")
    for number, name in enumerate(names):
        with (uploads.folder_of(job) / str(number)).open("rb") as stream:
            for loaded in read_source(Source(name, stream)):
                monitor.progress(number / len(names), loaded[0])
                yield loaded


def _from_urls(job: Job, monitor: Monitor) -> Iterator[Loaded]:
    urls: list[str] = job.arguments["urls"]
    with Loader(network.guard(job.arguments["vouched"]), render=job.arguments["render"]) as loader:
        for number, url in enumerate(urls):
            monitor.progress(number / len(urls), f"{number + 1} of {len(urls)}: {url}")
            try:
                yield url, loader.load(url)
            except RollerError as error:
                yield url, error
        if loader.missing_browser:
            monitor.warn(f"The pages' scripts were not run. {loader.missing_browser}")
