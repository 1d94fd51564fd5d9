"""The job behind "Find more pages like this"."""

from django.template.defaultfilters import pluralize

from annotator.jobs.resuming import names_since
from annotator.models import Job
from annotator.services import network, results
from annotator.services.pages import store_page
from learner.errors import RollerError
from learner.feeds.crawling import find_similar_pages
from learner.learners.protocol import Monitor, Stage
from learner.utilities.loader import Loader

WANTED = 9


def run(job: Job, monitor: Monitor) -> str:
    first, guard = job.arguments["url"], network.guard(job.arguments["vouched"])
    found = find_similar_pages(first, guard, WANTED, monitor=Stage(monitor, 0, 0.5, quiet=True))
    urls, stored, added = [first, *found], names_since(job), 0
    try:
        with Loader(guard, render=job.arguments["render"]) as loader:
            for number, url in enumerate(urls):
                monitor.progress(0.5 + 0.5 * number / len(urls), f"{number + 1} of {len(urls)}: {url}")
                try:
                    added += url in stored or bool(store_page(job.project, url, loader.load(url)))
                except RollerError as error:
                    monitor.warn(str(error))
    finally:
        results.catch_up(job.project, Monitor())
    if not found:
        monitor.warn("No link near that page leads to a page like it. Paste a few more addresses yourself.")
    return f"Found {len(found)} more page{pluralize(len(found))} like it, and added {added} in all."
