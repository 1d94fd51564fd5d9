"""The queue of jobs: starting, running, ending and cancelling them."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypeVar

from django.core.files import File
from django.db import Error, transaction
from django.db.models import Count, F, Min, Q, QuerySet
from django.utils import timezone
from django_tasks import task

from annotator import disk
from annotator.jobs import uploads
from annotator.jobs.monitor import Cancelled, JobMonitor
from annotator.jobs.time_limits import Limit
from annotator.locking import taking_turns
from annotator.models import Job, Site
from learner.errors import RollerError
from learner.utilities.full_disk import is_full_disk

T = TypeVar("T")
SITES_AT_ONCE = 4
"""Of one project, in one queue. The other workers are left to other projects."""
_ROOM_POLL_SECONDS = 1


class Kind(NamedTuple):
    """A kind of job. One without a `limit` takes as long as its pages, each of which has limits of its own."""

    function: str
    """Its name in `annotator.tasks`. It takes the job and a monitor, and returns a sentence on the outcome."""
    queue: str
    title: str
    limit: Limit | None = None

    def load(self) -> Callable[[Job, JobMonitor], str]:
        """Imports and returns the function that does the job."""
        function: Callable[[Job, JobMonitor], str] = resolve_name(f"annotator.tasks.{self.function}")
        return function


KINDS = {
    "load": Kind("load:run", "loading", "Loading pages"),
    "survey": Kind("survey:run", "loading", "Looking at the site"),
    "get-all": Kind("rules:get_all", "learning", "Learning", "learning"),
    "learn": Kind("rules:learn", "learning", "Learning", "learning"),
    "catch-up": Kind("rules:catch_up", "learning", "Running the rule on new pages"),
    "extract-again": Kind("rules:extract_again", "learning", "Running earlier rules"),
    "compare": Kind("comparisons:compare_learners", "comparing", "Comparing learners", "comparing"),
    "trace-search": Kind("comparisons:trace_search", "learning", "Following the search", "learning"),
    "run": Kind("crawl:run", "crawling", "Running"),
    "rekey": Kind("comparisons:compare_run_again", "learning", "Comparing runs"),
    "repair": Kind("repair:run", "loading", "Repairing", "learning"),
    "check": Kind("sample:run", "loading", "Loading pages to check"),
    "similar": Kind("similar:run", "loading", "Finding pages"),
}


def start(site: Site, kind: str, files: Sequence["File[bytes]"] = (), **arguments: Any) -> Job:
    """Queues a job. If one just like it is still waiting, that one is returned."""
    with ExitStack() as unless_queued:
        folder = unless_queued.enter_context(uploads.received(files)) if files else None
        with taking_turns(site.project_id), transaction.atomic():
            waiting = site.jobs.filter(kind=kind, state=Job.State.QUEUED)
            if not files and (same := next((job for job in waiting if job.arguments == arguments), None)):
                return same
            site.jobs.filter(kind=kind).exclude(state__in=Job.ACTIVE).update(dismissed=True)
            job = site.jobs.create(
                project_id=site.project_id, kind=kind, arguments=arguments, message="Waiting to start"
            )
            enqueue(job)
            if folder:
                uploads.give(job, folder)
                unless_queued.callback(uploads.discard, job)  # a full disk may refuse the commit
        unless_queued.pop_all()
    return job


def enqueue(job: Job) -> None:
    run_job.using(queue_name=KINDS[job.kind].queue).enqueue(job.pk)


def in_queue(queue: str) -> QuerySet[Job]:
    return Job.objects.filter(kind__in=[name for name, kind in KINDS.items() if kind.queue == queue])


def demand(queue: str) -> int:
    """How many of a queue's jobs could run at once."""
    projects = (
        in_queue(queue).filter(state__in=Job.ACTIVE).values("project").annotate(sites=Count("site", distinct=True))
    )
    return sum(min(one["sites"], SITES_AT_ONCE) for one in projects)


@task()
def run_job(job_id: int) -> None:
    """Runs a job. A site's jobs in a queue run in order, or an older rule might go live after a newer one."""
    _wait_for_room()
    job = Job.objects.filter(pk=job_id).first()
    if job is None:
        return
    with taking_turns(job.project_id):
        if _retry_on_full_disk(lambda: _claim(job)):
            job.refresh_from_db()
            _run(job)


@task(queue_name="browsing")
def keep_tab(tab_id: int) -> None:
    """Has a worker take on a live tab. That is no job: it shows no progress, and is not taken up again after a kill."""
    resolve_name("annotator.tasks.live_tab:start")(tab_id)


def _wait_for_room() -> None:
    while disk.is_full():
        time.sleep(_ROOM_POLL_SECONDS)


def _retry_on_full_disk(write: Callable[[], T]) -> T:
    """Writes a job's state, which must be on record however long the disk stays full."""
    while True:
        try:
            return write()
        except Error as error:
            if not is_full_disk(error):
                raise
            time.sleep(_ROOM_POLL_SECONDS)


def _jobs_in_line_with(job: Job) -> QuerySet[Job]:
    return in_queue(KINDS[job.kind].queue).filter(project_id=job.project_id)


def _enqueue_next(ended: Job) -> None:
    """Gives the project's next jobs new tasks, as their first may have been used up while they had to wait."""
    line = _jobs_in_line_with(ended)
    busy = line.filter(state=Job.State.RUNNING).values("site")
    firsts = line.filter(state=Job.State.QUEUED).exclude(site__in=busy).values("site").annotate(first=Min("id"))
    for waiting in line.filter(pk__in=firsts.values("first")).order_by("id")[:SITES_AT_ONCE]:
        enqueue(waiting)


@transaction.atomic
def _claim(job: Job) -> bool:
    line = _jobs_in_line_with(job)
    ahead = line.filter(Q(state=Job.State.RUNNING) | Q(state=Job.State.QUEUED, pk__lt=job.pk), site=job.site_id)
    if ahead.exists() or line.filter(state=Job.State.RUNNING).count() >= SITES_AT_ONCE:
        return False
    waiting, worker = line.filter(pk=job.pk, state=Job.State.QUEUED), os.environ.get("ROLLER_WORKER", "")
    return bool(
        waiting.update(state=Job.State.RUNNING, worker=worker, heartbeat=timezone.now(), attempts=F("attempts") + 1)
    )


def _run(job: Job) -> None:
    with JobMonitor(job) as monitor:
        try:
            state, message = Job.State.DONE, KINDS[job.kind].load()(job, monitor)
        except Cancelled:
            state, message = Job.State.CANCELLED, "Cancelled."
        except Exception as error:
            state, message = Job.State.FAILED, _cause(error, job)
        _retry_on_full_disk(lambda: end(job, monitor.row, state, message, problems=monitor.problems))


def _cause(error: Exception, job: Job) -> str:
    if is_full_disk(error) or disk.is_full():  # Chromium and the crawler fail in words of their own
        return disk.FULL
    if isinstance(error, RollerError):
        return str(error)
    if isinstance(error, MemoryError):
        return "It needs more memory than the server has."
    logging.getLogger(__name__).exception("Job %s failed", job.pk)
    return f"An unexpected error stopped it ({type(error).__name__}: {error})."


def end(job: Job, row: QuerySet[Job], state: Job.State, message: str, **more: Any) -> None:
    """Stores how a job ended. `row` selects the job's row only while the caller still has the right to end it."""
    if job.kind == "load":
        more["arguments"] = {}  # an address may have a password in it
    with transaction.atomic():
        if not row.update(state=state, message=message, ended=timezone.now(), **more):
            return
        _enqueue_next(job)
        if state != Job.State.DONE and job.kind != "catch-up":
            catch_up(Site.objects.get(pk=job.site_id))
    uploads.discard(job)


def catch_up(site: Site) -> None:
    """Queues the live rule for pages that a job stored before it was cut short, which results would lack."""
    if site.live_rule and site.live_rule.pending_pages().exists():
        start(site, "catch-up")


@transaction.atomic
def cancel(job: Job) -> None:
    """Cancels a waiting job at once, and a running one at its next report or, failing that, with its worker."""
    same = Job.objects.filter(pk=job.pk)
    same.filter(state=Job.State.RUNNING).update(cancel_requested=True)
    end(job, same.filter(state=Job.State.QUEUED), Job.State.CANCELLED, "Cancelled.")
