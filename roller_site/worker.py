"""A worker process for one queue, which lives exactly as long as the server that started it."""

import os
import subprocess
import sys
import threading
import uuid


class Worker:
    """The server's handle on a worker."""

    def __init__(self, queue: str) -> None:
        self.queue, self.name = queue, uuid.uuid4().hex
        # -P keeps a `learner` folder in the user's working directory from standing in for ours.
        # In a session of its own it does not hear Ctrl-C: the server decides when it stops.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, queue],
            stdin=subprocess.PIPE,
            env=os.environ | {"ROLLER_WORKER": self.name},
            start_new_session=True,
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        try:
            self._process.wait(timeout=3)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def _leave_with_server() -> None:
    """However the server ends, even killed, the system closes its end of this pipe."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _work(queue: str) -> None:
    threading.Thread(target=_leave_with_server, daemon=True).start()
    from django.core.management import call_command

    from roller_site.startup import set_up

    set_up()
    call_command("db_worker", "--no-reload", "--no-startup-delay", queue_name=queue, interval=0.15, verbosity=0)


if __name__ == "__main__":
    _work(sys.argv[1])
