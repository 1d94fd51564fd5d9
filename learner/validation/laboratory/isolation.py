"""Gives each run a new process: it can be stopped whatever it does, and no run is timed with another's caches."""

import os
import subprocess
import sys
from concurrent.futures import CancelledError
from contextlib import suppress
from tempfile import TemporaryFile
from threading import Event

import msgspec
import psutil

from learner.validation.laboratory import trial
from learner.validation.laboratory.runs import Failure, Limits, Result

_POLL_SECONDS = 0.05
_PATIENCE = 5
"""A run that waits uses no CPU time, so it is also stopped after this many times its deadline by the clock."""
# Idle threads of the numeric libraries spin, which would count as the learner's time.
_STEADY = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}


def run_apart(task: trial.Task, limits: Limits, stop: Event) -> Result | Failure:
    """Runs a task in a process of its own, within the limits. Raises CancelledError once `stop` is set."""
    body = msgspec.msgpack.encode(task)
    with TemporaryFile() as answer, TemporaryFile() as noise:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", trial.__name__],
            stdin=subprocess.PIPE,
            stdout=answer,
            stderr=noise,
            env=os.environ | _STEADY | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C must not reach it and be recorded as the learner's failure
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same on Windows
        )
        assert process.stdin is not None
        watched = psutil.Process(process.pid)
        try:
            with suppress(BrokenPipeError):
                process.stdin.write(len(body).to_bytes(trial.LENGTH_BYTES) + body)
                process.stdin.flush()
            failure = _watch(process, watched, limits, stop)
        finally:
            _kill(watched)
            process.wait()
            with suppress(BrokenPipeError):
                process.stdin.close()
        if failure:
            return failure
        answer.seek(0)
        with suppress(msgspec.DecodeError):
            outcome: Result | Failure = msgspec.msgpack.decode(answer.read(), type=Result | Failure)
            return outcome
        noise.seek(max(noise.seek(0, os.SEEK_END) - 300, 0))
        last_words = noise.read().decode(errors="replace").strip().splitlines()[-1:]
        return Failure("error", ": ".join([f"its process ended with status {process.returncode}", *last_words]))


def _watch(process: subprocess.Popen[bytes], watched: psutil.Process, limits: Limits, stop: Event) -> Failure | None:
    # Counting polls leaves out the time for which the comparison was suspended.
    for _ in range(round(_PATIENCE * limits.seconds / _POLL_SECONDS) + 1):
        if stop.wait(_POLL_SECONDS):
            raise CancelledError
        if process.poll() is not None:
            return None
        with suppress(psutil.NoSuchProcess):
            times = watched.cpu_times()
            if times.user + times.system > limits.seconds:
                return Failure("deadline", f"it was stopped after {limits.seconds:g} s of CPU time")
            if watched.memory_info().rss > limits.megabytes * 2**20:
                return Failure("memory", f"it was stopped at {limits.megabytes} MB of memory")
    return Failure("deadline", f"it was stopped after {_PATIENCE * limits.seconds:g} s without an answer")


def _kill(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for one in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                one.kill()
