"""The job that watches the paper's search."""

from django.template.defaultfilters import pluralize

from annotator.models import Job
from annotator.models.projects import PAPER_LEARNER
from annotator.services.rules.search_traces import record_search
from learner.progress import Monitor
from learner.validation.laboratory import Variant


def run(job: Job, monitor: Monitor) -> str:
    comparison = job.project.comparisons.get(pk=job.arguments["comparison"])
    variant = Variant(PAPER_LEARNER, job.arguments["base_learner"], job.arguments["scorer"])
    steps = sum(len(steps) for _, steps in record_search(comparison, variant, monitor).searches)
    return f"The search took {steps} step{pluralize(steps)}."
