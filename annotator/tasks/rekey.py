"""The job that compares a run again, after the key has changed or the run was accepted."""

from annotator.models import Job
from annotator.services.runs.changes import compare_again
from learner.errors import RollerError
from learner.progress import Monitor


def run(job: Job, monitor: Monitor) -> str:
    compared = job.project.runs.filter(number=job.arguments["run"]).first()
    if compared is None:
        raise RollerError(f"Run {job.arguments['run']} has been deleted.")
    compare_again(compared, monitor)
    return f"Compared run {compared.number} again."
