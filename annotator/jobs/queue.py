"""A job's life: queued, run by a worker, cancelled, or taken up again after its worker died."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from importlib import import_module
from typing import Any, NamedTuple

from django.core.files import File
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django_tasks import task

from annotator.jobs import uploads
from annotator.jobs.monitor import Cancelled, JobMonitor
from annotator.models import Job, Project
from learner.errors import RollerError

MAX_ATTEMPTS = 2
SILENCE = timedelta(minutes=2)


class Kind(NamedTuple):
    module: str
    """Its `run(job, monitor)` returns a sentence on what came of it."""
    queue: str
    title: str


KINDS = {
    "load": Kind("annotator.jobs.load", "loading", "Loading pages"),
    "learn": Kind("annotator.jobs.learn", "learning", "Learning"),
    "run": Kind("annotator.jobs.crawl", "crawling", "Running"),
    "rekey": Kind("annotator.jobs.rekey", "learning", "Comparing runs"),
}


def start(project: Project, kind: str, files: Sequence["File[bytes]"] = (), **arguments: Any) -> Job:
    """A job that is just like one still waiting is not queued twice."""
    with transaction.atomic():
        waiting = project.jobs.filter(kind=kind, state=Job.State.QUEUED)
        if not files and (same := next((job for job in waiting if job.arguments == arguments), None)):
            return same
        project.jobs.filter(kind=kind).exclude(state__in=Job.ACTIVE).update(dismissed=True)
        job = project.jobs.create(kind=kind, arguments=arguments, message="Waiting to start")
        if files:
            uploads.keep(job, files)
        _enqueue(job)
    return job


def _enqueue(job: Job) -> None:
    run_job.using(queue_name=KINDS[job.kind].queue).enqueue(job.pk)


@task()
def run_job(job_id: int) -> None:
    waiting = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
    if not waiting.update(state=Job.State.RUNNING, heartbeat=timezone.now(), attempts=F("attempts") + 1):
        return
    job = Job.objects.select_related("project").get(pk=job_id)
    with JobMonitor(job) as monitor:
        try:
            state, message = Job.State.DONE, import_module(KINDS[job.kind].module).run(job, monitor)
        except Cancelled:
            state, message = Job.State.CANCELLED, "Cancelled."
        except RollerError as error:
            state, message = Job.State.FAILED, str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("Job %s failed", job_id)
            state, message = Job.State.FAILED, f"An unexpected error stopped it ({type(error).__name__}: {error})."
        if monitor.row.update(state=state, message=message, problems=monitor.problems, ended=timezone.now()):
            uploads.discard(job)


@transaction.atomic
def cancel(job: Job) -> None:
    """A waiting job ends at once, and a running one at its next report."""
    same = Job.objects.filter(pk=job.pk)
    same.filter(state=Job.State.RUNNING).update(cancel_requested=True)
    waiting = same.filter(state=Job.State.QUEUED)
    if waiting.update(state=Job.State.CANCELLED, message="Cancelled.", ended=timezone.now()):
        uploads.discard(job)


def recover(queue: str, *, blameless: bool = False) -> None:
    """For a queue that has no worker now. `blameless` says that the worker was stopped, and did not crash."""
    jobs = Job.objects.filter(kind__in=[name for name, kind in KINDS.items() if kind.queue == queue])
    running = jobs.filter(state=Job.State.RUNNING)
    if blameless:
        running.update(attempts=0)
    _take_up(running)
    # The worker may have died between claiming a task and starting its job. A second task for a job does nothing.
    for job in jobs.filter(state=Job.State.QUEUED).order_by("id"):
        _enqueue(job)


def recover_silent() -> None:
    silent = Job.objects.filter(state=Job.State.RUNNING, heartbeat__lt=timezone.now() - SILENCE)
    if silent.exists():
        _take_up(silent)


@transaction.atomic
def _take_up(abandoned: QuerySet[Job]) -> None:
    for job in abandoned:
        if job.cancel_requested:
            job.state, job.message = Job.State.CANCELLED, "Cancelled."
        elif job.attempts >= MAX_ATTEMPTS:
            job.state, job.message = Job.State.FAILED, "Its worker stopped twice, perhaps for lack of memory."
        else:
            job.state, job.message, job.progress = Job.State.QUEUED, "Waiting to start again", 0
            _enqueue(job)
        job.ended = None if job.active else timezone.now()
        job.save()
        if not job.active:
            uploads.discard(job)
