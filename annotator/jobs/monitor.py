"""The monitor of a running job: its progress, its heartbeat, and its cancelling."""

import threading
import time
from typing import Self

from django.db import Error, connection
from django.utils import timezone

from annotator.models import Job
from learner.progress import Monitor

HEARTBEAT_SECONDS = 5
REPORT_SECONDS = 0.25
MAX_PROBLEMS = 200


class Cancelled(BaseException):
    """The signal that ends a cancelled job. It is no Exception, so that no handler takes it for a failure."""


class JobMonitor(Monitor):
    """A monitor that writes a job's progress and heartbeat to its row, and raises `Cancelled` when asked to."""

    def __init__(self, job: Job) -> None:
        # A job that recovery has handed to another attempt no longer matches, and this one stops.
        self.row = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts, worker=job.worker)
        self._problems: list[str] = []
        self._next_report = 0.0
        self._ended = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._beat, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()

    def _beat(self) -> None:
        while not self._ended.wait(HEARTBEAT_SECONDS):
            try:
                self.row.update(heartbeat=timezone.now())
            except Error:  # a long write elsewhere, or a lost connection, costs one beat
                connection.close()
        connection.close()

    def progress(self, fraction: float, message: str) -> None:
        if time.monotonic() < self._next_report:
            return
        if not self.row.filter(cancel_requested=False).update(progress=fraction, message=message):
            raise Cancelled
        self._next_report = time.monotonic() + REPORT_SECONDS

    def warn(self, message: str) -> None:
        self._problems.append(message)

    @property
    def problems(self) -> list[str]:
        more = len(self._problems) - MAX_PROBLEMS
        return self._problems[:MAX_PROBLEMS] + ([f"… and {more:,} more."] if more > 0 else [])
