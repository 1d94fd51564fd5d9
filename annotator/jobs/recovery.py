"""Recovery after a worker has ended: its job is queued again, or failed."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django_tasks_db.models import DBTaskResult

from annotator.jobs import queue, uploads
from annotator.locking import taking_turns
from annotator.models import Job

MAX_ATTEMPTS = 2


def tidy() -> None:
    """Removes what kills have left behind. Call it while no worker runs and no request is served."""
    DBTaskResult.objects.running().delete()  # the library prunes only those that have ended
    uploads.discard_strays()


def running() -> list[Job]:
    return list(Job.objects.filter(state=Job.State.RUNNING).defer("arguments", "problems"))


def is_deleted(job: Job) -> bool:
    """Whether its project has been deleted, or has lost its name on the way there."""
    return not Job.objects.filter(pk=job.pk).exclude(project__name="").exists()


def recover(
    name: str, cause: str = "Roller was killed while it ran", *, sparing: Sequence[str] = (), blameless: bool = False
) -> None:
    """Queues the abandoned jobs again, but for those of the workers in `sparing`. `blameless` counts no attempt."""
    jobs = queue.in_queue(name)
    abandoned = jobs.filter(state=Job.State.RUNNING).exclude(worker__in=sparing)
    if blameless:
        abandoned.update(attempts=0)
    for job in abandoned:
        if job.cancel_requested or job.attempts >= MAX_ATTEMPTS:
            give_up(job, f"{cause}. It was tried {MAX_ATTEMPTS} times.")
        else:
            _still_running(job).update(state=Job.State.QUEUED, message="Waiting to start again", progress=0)
    # The worker may have died between claiming a task and starting its job. A second task for a job does nothing.
    for job in jobs.filter(state=Job.State.QUEUED).order_by("id"):
        queue.enqueue(job)


def give_up(job: Job, cause: str) -> None:
    """Ends a job whose worker has ended, as failed or as cancelled."""
    ending = (Job.State.CANCELLED, "Cancelled.") if job.cancel_requested else (Job.State.FAILED, cause)
    with taking_turns(job.project_id):
        queue.end(job, _still_running(job), *ending)


def _still_running(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, worker=job.worker)
