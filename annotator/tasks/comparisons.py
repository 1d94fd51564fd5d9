"""The jobs that compare: learners with each other, the steps of the paper's search, and a run with the one before."""

from django.template.defaultfilters import pluralize

from annotator.models import Job
from annotator.models.sites import PAPER_LEARNER
from annotator.services.rules.comparing import record_search, run_plan
from annotator.services.runs.changes import compare_again
from learner.errors import RollerError
from learner.progress import Monitor
from learner.validation.laboratory import Variant


def compare_learners(job: Job, monitor: Monitor) -> str:
    comparison = job.project.comparisons.get(pk=job.arguments["comparison"])
    made = run_plan(comparison, monitor)
    reused = f" and {comparison.total - made:,} from before" if made < comparison.total else ""
    return f"Compared the learners, with {made:,} new run{pluralize(made)}{reused}."


def trace_search(job: Job, monitor: Monitor) -> str:
    comparison = job.project.comparisons.get(pk=job.arguments["comparison"])
    variant = Variant(PAPER_LEARNER, job.arguments["base_learner"], job.arguments["scorer"])
    steps = sum(len(steps) for _, steps in record_search(comparison, job.site, variant, monitor).searches)
    return f"The search took {steps} step{pluralize(steps)}."


def compare_run_again(job: Job, monitor: Monitor) -> str:
    """Compares a run again, after the key has changed or the run was accepted."""
    compared = job.project.runs.filter(number=job.arguments["run"]).first()
    if compared is None:
        raise RollerError(f"Run {job.arguments['run']} has been deleted.")
    compare_again(compared, monitor)
    return f"Compared run {compared.number} again."
