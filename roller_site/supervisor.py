"""Keeps the workers of each queue alive, and takes up the jobs that a dead one left."""

import logging
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Self

from django.db import Error, close_old_connections

from annotator.jobs import clock, queue
from roller_site.worker import Worker

SILENT_CHECKS = 120
"""Counted in checks that reached the database, so that an outage or a laptop's sleep is not held against a worker."""


class Supervisor:
    """A job is taken up again only once its worker's process has ended, so two workers never have the same one."""

    def __init__(self, queues: Sequence[str], workers_each: int = 1) -> None:
        self._queues = queues
        for name in queues:
            queue.recover(name)
        self._workers = [Worker(name) for name in queues for _ in range(workers_each)]
        self._seen: Counter[tuple[str, datetime | None]] = Counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.stop()
        for name in self._queues:
            queue.recover(name, blameless=True)

    def check(self) -> None:
        try:
            silent = self._silent()
            for number, worker in enumerate(self._workers):
                if worker.name in silent or not worker.alive:
                    worker.stop()
                    queue.recover(worker.queue, sparing=[one.name for one in self._workers if one is not worker])
                    self._workers[number] = Worker(worker.queue)
            clock.tick()
        except Error as error:  # a busy database, a restart of it or a full disk may pass
            logging.getLogger(__name__).error("The jobs could not be checked: %s", error)
            close_old_connections()

    def _silent(self) -> set[str]:
        self._seen = Counter({beat: self._seen[beat] + 1 for beat in queue.heartbeats()})
        return {worker for (worker, _), checks in self._seen.items() if checks > SILENT_CHECKS}
