"""The job that runs a comparison of learners. Taken up again after a stop, it goes on from the runs that it has."""

from django.template.defaultfilters import pluralize

from annotator.models import Job
from annotator.services.rules.comparing import carry_out
from learner.progress import Monitor


def run(job: Job, monitor: Monitor) -> str:
    comparison = job.project.comparisons.get(pk=job.arguments["comparison"])
    made = carry_out(comparison, monitor)
    reused = f" and {comparison.total - made:,} from before" if made < comparison.total else ""
    return f"Compared the learners, with {made:,} new run{pluralize(made)}{reused}."
