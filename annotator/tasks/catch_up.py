"""The job that gives pages their records, after the job that should have done so was cut short."""

from annotator.models import Job
from annotator.services.rules import results
from learner.progress import Monitor


def run(job: Job, monitor: Monitor) -> str:
    results.catch_up(job.project, monitor)
    return "Ran the live rule on the new pages."
