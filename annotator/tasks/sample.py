"""The job that loads the next pages of a run's sample again, so that they can be shown and labelled."""

from django.db import transaction
from django.template.defaultfilters import pluralize

from annotator.batches import as_json
from annotator.jobs.monitor import JobMonitor
from annotator.models import DrawnPage, Job, Page
from annotator.services.pages.store import documents
from annotator.services.rules import results
from annotator.services.runs.sample.answers import AT_A_TIME
from annotator.tasks.intake import Intake
from learner.errors import RollerError
from learner.progress import Monitor
from learner.rules.findings import Findings

_ENOUGH_FAILURES = 3
"""If so many pages that the run read all fail, the site is taken to be down."""


def run(job: Job, monitor: JobMonitor) -> str:
    crawled = job.site.runs.select_related("version").filter(number=job.arguments["run"]).first()
    if crawled is None:
        raise RollerError(f"Run {job.arguments['run']} has been deleted.")
    batch = list(crawled.drawn.filter(ready=False)[:AT_A_TIME])
    wanted = [one for one in batch if not one.way and "robots.txt" not in one.failure]
    copies = Intake(job, monitor).fetch([one.url for one in wanted], crawled.vouched, monitor) if wanted else {}
    if not copies and sum(not one.failure for one in wanted) >= _ENOUGH_FAILURES:
        raise RollerError(f"No page could be loaded. {monitor.problems[0]}")
    for drawn in wanted:
        if page := copies.get(drawn.url):
            _take_copy(drawn, page)
        else:
            causes = (one for one in monitor.problems if one.startswith(f"{drawn.url} "))
            drawn.uncopied_because = next(causes, "It could not be loaded again.")
    results.catch_up(job.site, Monitor())
    with transaction.atomic():
        for drawn in batch:
            drawn.ready = True
        DrawnPage.objects.bulk_update(batch, ["ready", "page", "gives", "uncopied_because"])
    return f"{len(batch)} page{pluralize(len(batch))} can be checked."


def _take_copy(drawn: DrawnPage, page: Page) -> None:
    """Runs the run's rule on the copy as the crawl did."""
    for _, document in documents([page]):
        is_detail = drawn.kind == DrawnPage.Kind.DETAIL
        found = Findings(drawn.run.version.rule, document, "nested" if drawn.is_part else "page", is_detail=is_detail)
        if found.records or not drawn.run_records:
            drawn.page, drawn.gives = page, as_json(found.extraction.located(document).records)
        else:
            drawn.uncopied_because = "It has changed since the run, and the rule now finds nothing on it."
