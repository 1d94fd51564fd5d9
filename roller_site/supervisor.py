"""The supervisor, which keeps each queue's workers alive, ends those that are stuck, and recovers their jobs."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Self

from django.db import Error, connection
from django_tasks_db.models import DBTaskResult

from annotator.jobs import queue, recovery, time_limits
from annotator.models import Job
from annotator.tasks import clock
from roller_site.worker import Worker

SILENT_CHECKS = 120
"""Counted in checks that reached the database, so that an outage or a laptop's sleep is not held against a worker."""
CANCEL_SECONDS = 5
"""How long a cancelled job has to stop by itself."""
MOST_WORKERS = {"crawling": 16, "loading": 4}
"""The queues whose jobs mostly wait for a site, and how many workers each may grow to. A loader has a browser."""
_ALWAYS_USED = ("loading", "learning")
"""The queues whose workers get ready at the start, so that a user's first page does not wait for them."""
# Building this query with the ORM would take most of an idle server's time.
_READY_TASKS = f"SELECT id, queue_name FROM {DBTaskResult._meta.db_table} WHERE status = 'READY'"


def _woken_worker(queue: str) -> Worker:
    """A worker that looks at its queue at once, where tasks may be waiting that are no longer new."""
    worker = Worker(queue)
    worker.wake()
    return worker


class Supervisor:
    """The owner of the worker processes. It requeues a job only once its worker has ended, so no two have it."""

    def __init__(
        self, queues: Sequence[str], workers_each: int = 1, renew_lock: Callable[[], None] = lambda: None
    ) -> None:
        self._queues, self._workers_each, self._renew_lock = queues, workers_each, renew_lock
        self._ready: set[tuple[object, str]] = set()
        recovery.tidy()
        for name in queues:
            recovery.recover(name)
        self._workers = [
            _woken_worker(name) if name in _ALWAYS_USED else Worker(name)
            for name in queues
            for _ in range(workers_each)
        ]
        self._beats: Counter[tuple[int, datetime | None]] = Counter()
        self._since: dict[tuple[int, str, bool], float] = {}
        self._busy: dict[str, Job] = {}
        self._trouble = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        for worker in self._workers:
            worker.stop()
        if failure:  # the lock may be another server's now, and so may the running jobs
            return
        try:
            for name in self._queues:
                recovery.recover(name, blameless=True)
        except Error as error:
            self._report(error)  # the next start takes them up

    def wake_workers(self) -> None:
        """Wakes the workers of each queue that has a new task. They do not poll, which keeps an idle app idle."""
        with suppress(Error), connection.cursor() as cursor:  # `check` reports the error
            cursor.execute(_READY_TASKS)
            known, self._ready = self._ready, set(cursor.fetchall())
            queues = {name for _, name in self._ready - known}
            for worker in self._workers:
                if worker.queue in queues:
                    worker.wake()

    def check(self) -> None:
        try:
            self._renew_lock()
            stuck = self._stuck()
            for number, worker in enumerate(self._workers):
                if worker.name in stuck or not worker.alive:
                    self._workers[number] = self._replace(worker, stuck.get(worker.name))
            for name, most in MOST_WORKERS.items():
                self._fit_to_demand(name, most)
            clock.tick()
            self._trouble = ""
        except Error as error:  # a busy database, a restart of it or a full disk may pass
            self._report(error)
            # A sound one stays open: SQLite removes the log's index with the last connection, and a full disk
            # would have no room for another, without which nothing can be read.
            if connection.connection and not connection.is_usable():
                connection.close()

    def _fit_to_demand(self, name: str, most: int) -> None:
        """Gives each site with jobs in a queue a worker, so that a slow site holds up no other."""
        own = [worker for worker in self._workers if worker.queue == name]
        if len(own) <= self._workers_each and all(waiting != name for _, waiting in self._ready):
            return
        wanted = max(self._workers_each, min(queue.demand(name), most))
        self._workers += [_woken_worker(name) for _ in range(wanted - len(own))]
        if len(own) > wanted and (idle := next((one for one in own[::-1] if one.name not in self._busy), None)):
            idle.stop()
            others = [one.name for one in own if one is not idle]
            recovery.recover(name, sparing=others, blameless=True)  # it may just have taken a job
            self._workers.remove(idle)

    def _report(self, error: Error) -> None:
        if str(error) != self._trouble:
            logging.getLogger(__name__).error("The jobs could not be checked: %s", error)
        self._trouble = str(error)

    def _replace(self, worker: Worker, stuck: Job | None) -> Worker:
        cause = "Its worker stopped answering" if worker.alive else worker.cause_of_death
        worker.stop()
        if stuck and (limit := self._overrun(stuck)):
            recovery.give_up(stuck, time_limits.overrun(limit))
        recovery.recover(worker.queue, cause, sparing=[one.name for one in self._workers if one is not worker])
        return _woken_worker(worker.queue)

    def _stuck(self) -> dict[str, Job | None]:
        """The jobs to stop, by worker name. They are timed here, as a learner can block its whole process."""
        jobs, now = recovery.running(), time.monotonic()
        self._beats = Counter({(job.pk, job.heartbeat): self._beats[job.pk, job.heartbeat] + 1 for job in jobs})
        phases = [(job.pk, job.worker, cancelled) for job in jobs for cancelled in {False, job.cancel_requested}]
        self._since = {phase: self._since.get(phase, now) for phase in phases}
        before, self._busy = self._busy, {job.worker: job for job in jobs}
        # A job goes with its project, and nothing would then hold it to a limit.
        stuck: dict[str, Job | None] = {
            worker: None for worker, job in before.items() if worker not in self._busy and recovery.is_deleted(job)
        }
        reasons = (self._overrun, self._ignores_cancel, self._silent)
        return stuck | {job.worker: job for job in jobs if any(holds(job) for holds in reasons)}

    def _overrun(self, job: Job) -> time_limits.Limit | None:
        limit, taken = queue.KINDS[job.kind].limit, time.monotonic() - self._since[job.pk, job.worker, False]
        return limit if limit and taken > time_limits.seconds(limit) else None

    def _ignores_cancel(self, job: Job) -> bool:
        return job.cancel_requested and time.monotonic() - self._since[job.pk, job.worker, True] > CANCEL_SECONDS

    def _silent(self, job: Job) -> bool:
        """Whether the job's heartbeat has stopped. One with a time limit may spend it all in one call."""
        return not queue.KINDS[job.kind].limit and self._beats[job.pk, job.heartbeat] > SILENT_CHECKS
