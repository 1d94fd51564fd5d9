"""Keeps one worker alive for each queue, and takes up the jobs that a dead one left."""

import logging
from collections.abc import Iterable
from typing import Self

from django.db import DatabaseError

from annotator.jobs import queue
from roller_site.worker import Worker


class Supervisor:
    def __init__(self, queues: Iterable[str]) -> None:
        self._workers = [self._start(name) for name in queues]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.stop()
            queue.recover(worker.queue, blameless=True)

    def check(self) -> None:
        try:
            for number, worker in enumerate(self._workers):
                if not worker.alive:
                    worker.stop()
                    self._workers[number] = self._start(worker.queue)
            queue.recover_silent()
        except DatabaseError:  # a busy database or a full disk may pass, and the next check tries again
            logging.getLogger(__name__).exception("The jobs could not be checked")

    @staticmethod
    def _start(name: str) -> Worker:
        queue.recover(name)
        return Worker(name)
