"""A job's life: queued, run by a worker, cancelled, or taken up again after its worker died."""

import logging
import os
from collections.abc import Sequence
from datetime import datetime
from importlib import import_module
from typing import Any, NamedTuple

from django.core.files import File
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django_tasks import task

from annotator.jobs import uploads
from annotator.jobs.monitor import Cancelled, JobMonitor
from annotator.locking import taking_turns
from annotator.models import Job, Project
from learner.errors import RollerError

MAX_ATTEMPTS = 2


class Kind(NamedTuple):
    module: str
    """Its `run(job, monitor)` returns a sentence on what came of it."""
    queue: str
    title: str


KINDS = {
    "load": Kind("annotator.jobs.load", "loading", "Loading pages"),
    "learn": Kind("annotator.jobs.learn", "learning", "Learning"),
    "extract-again": Kind("annotator.jobs.extract_again", "learning", "Running earlier rules"),
    "compare": Kind("annotator.jobs.compare", "comparing", "Comparing learners"),
    "trace-search": Kind("annotator.jobs.trace_search", "learning", "Following the search"),
    "run": Kind("annotator.jobs.crawl", "crawling", "Running"),
    "rekey": Kind("annotator.jobs.rekey", "learning", "Comparing runs"),
    "repair": Kind("annotator.jobs.repair", "loading", "Repairing"),
    "similar": Kind("annotator.jobs.similar", "loading", "Finding pages"),
}


def start(project: Project, kind: str, files: Sequence["File[bytes]"] = (), **arguments: Any) -> Job:
    """A job that is just like one still waiting is not queued twice."""
    with taking_turns(project.pk), transaction.atomic():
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


def _in_queue(queue: str) -> QuerySet[Job]:
    return Job.objects.filter(kind__in=[name for name, kind in KINDS.items() if kind.queue == queue])


@task()
def run_job(job_id: int) -> None:
    """A project's jobs in a queue run one by one, in order, or an older rule might go live after a newer one."""
    job = Job.objects.filter(pk=job_id).first()
    if job is None:
        return
    with taking_turns(job.project_id):
        if _claim(job):
            job.refresh_from_db()
            _run(job)
            _call_next(job)


def _line_of(job: Job) -> QuerySet[Job]:
    return _in_queue(KINDS[job.kind].queue).filter(project_id=job.project_id)


def _call_next(ended: Job) -> None:
    """Its task may have come, and gone again, while it had to wait."""
    if waiting := _line_of(ended).filter(state=Job.State.QUEUED).order_by("id").first():
        _enqueue(waiting)


@transaction.atomic
def _claim(job: Job) -> bool:
    line = _line_of(job)
    if line.filter(Q(state=Job.State.RUNNING) | Q(state=Job.State.QUEUED, pk__lt=job.pk)).exists():
        return False
    waiting, worker = line.filter(pk=job.pk, state=Job.State.QUEUED), os.environ.get("ROLLER_WORKER", "")
    return bool(
        waiting.update(state=Job.State.RUNNING, worker=worker, heartbeat=timezone.now(), attempts=F("attempts") + 1)
    )


def _run(job: Job) -> None:
    with JobMonitor(job) as monitor:
        try:
            state, message = Job.State.DONE, import_module(KINDS[job.kind].module).run(job, monitor)
        except Cancelled:
            state, message = Job.State.CANCELLED, "Cancelled."
        except RollerError as error:
            state, message = Job.State.FAILED, str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("Job %s failed", job.pk)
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
        _call_next(job)


def recover(queue: str, *, sparing: Sequence[str] = (), blameless: bool = False) -> None:
    """Takes up the jobs of all workers but those named in `sparing`. `blameless` says that they did not crash."""
    jobs = _in_queue(queue)
    running = jobs.filter(state=Job.State.RUNNING).exclude(worker__in=sparing)
    if blameless:
        running.update(attempts=0)
    _take_up(running)
    # The worker may have died between claiming a task and starting its job. A second task for a job does nothing.
    for job in jobs.filter(state=Job.State.QUEUED).order_by("id"):
        _enqueue(job)


def heartbeats() -> list[tuple[str, datetime | None]]:
    """Of the running jobs, each with its worker's name."""
    return list(Job.objects.filter(state=Job.State.RUNNING).values_list("worker", "heartbeat"))


@transaction.atomic
def _take_up(abandoned: QuerySet[Job]) -> None:
    for job in abandoned.select_for_update():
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
