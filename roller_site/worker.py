"""A worker process for one queue, which lives exactly as long as the server that started it."""

import ctypes
import gc
import os
import signal
import subprocess
import sys
import threading
import uuid
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from learner.utilities.threads import take_standard_input

if TYPE_CHECKING:
    from django_tasks import TaskResult

_PR_SET_PDEATHSIG = 1


class Worker:
    """The server's handle on a worker, which does nothing until it is first woken."""

    def __init__(self, queue: str) -> None:
        self.queue, self.name = queue, uuid.uuid4().hex
        # -P keeps a `learner` folder in the user's working directory from standing in for ours.
        # In a session of its own it does not hear Ctrl-C: the server decides when it stops.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, queue],
            stdin=subprocess.PIPE,
            bufsize=0,
            env=os.environ | {"ROLLER_WORKER": self.name},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same on Windows
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def cause_of_death(self) -> str:
        if (status := self._process.returncode) >= 0:
            return f"Its worker ended with status {status}; the server's log has the details"
        if -status == signal.SIGKILL:
            return "Its worker was killed, most likely for lack of memory"
        return f"Its worker crashed ({signal.strsignal(-status)})"

    def wake(self) -> None:
        assert self._process.stdin
        with suppress(OSError):  # it has died, and the one that replaces it is woken as it starts
            self._process.stdin.write(b".")

    def stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        try:
            self._process.wait(timeout=3)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def _listen_to_server(pipe: int, woken: threading.Event) -> None:
    """Any byte says that there is a new task. However the server ends, even killed, the system closes the pipe."""
    while os.read(pipe, 4096):
        woken.set()
    os._exit(0)


def _leave_after_fault(task_result: "TaskResult[Any]", **_: object) -> None:
    """Ends the worker if a job's state could not be read or written, so that the server recovers the job."""
    if task_result.errors:
        print(f"A worker stops: {task_result.errors[-1].traceback}", file=sys.stderr, flush=True)
        os._exit(1)


def _work(queue: str) -> None:
    if sys.platform == "linux":  # the thread gets no turn while a learner is inside one long native call
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    woken = threading.Event()
    threading.Thread(target=_listen_to_server, args=(take_standard_input(), woken), daemon=True).start()
    woken.wait()  # a queue that is never used costs neither the time nor the memory to load Django
    from django.core.management import call_command
    from django.db import Error
    from django_tasks.signals import task_finished

    from learner.utilities.full_disk import is_full_disk
    from roller_site.startup import set_up

    gc.set_threshold(20_000)  # as for the commands: collecting would take a quarter of a large job
    set_up()
    from annotator.jobs.queue import KINDS

    for kind in KINDS.values():
        if kind.queue == queue:
            kind.load()  # now, so that a worker that is woken before its first job is ready for it
    task_finished.connect(_leave_after_fault)
    try:
        while True:
            woken.clear()
            options = ("--batch", "--no-reload", "--no-startup-delay")  # a batch ends when the queue is empty
            call_command("db_worker", *options, queue_name=queue, interval=0.15, verbosity=0)
            woken.wait()
    except Error as error:
        if not is_full_disk(error):
            raise
        sys.exit(1)  # the server says so once, and starts another when there is room


if __name__ == "__main__":
    _work(sys.argv[1])
