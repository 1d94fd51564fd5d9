"""The job behind "Find more pages like this"."""

from django.template.defaultfilters import pluralize
from msgspec.structs import replace

from annotator.models import Job
from annotator.services import network
from annotator.services.rules import results
from annotator.services.runs.sources import crawl_options
from annotator.services.site_steps import steps_of
from annotator.tasks.intake import Intake
from learner.feeds.crawling.similar import find_similar_pages, search_options
from learner.progress import Monitor, Stage

WANTED = 9


def run(job: Job, monitor: Monitor) -> str:
    first, guard = job.arguments["url"], network.guard(job.arguments["vouched"])
    usual, own = search_options(WANTED), crawl_options(job.site, [first], 1)
    options = replace(own, max_pages=usual.max_pages, delay=usual.delay, obey_robots=True, patience=usual.patience)
    steps = steps_of(job.site) if own.secrets or own.session else None
    found = find_similar_pages(first, guard, WANTED, options, Stage(monitor, 0, 0.5, quiet=True), steps)
    intake = Intake(job, monitor)
    try:
        intake.fetch([first, *found], job.arguments["vouched"], Stage(monitor, 0.5, 1))
    finally:
        results.catch_up(job.site, Monitor())
    if not found:
        monitor.warn("No link near that page leads to a page like it. Paste a few more addresses yourself.")
    return f"Found {len(found)} more page{pluralize(len(found))} like it, and added {intake.outcomes['added']} in all."
