"""Starts the process of a crawl's spider. It imports little, so that a command can start one before anything else."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path


class SpiderProcess:
    """A spider, which loads its code and then waits for its job. It ends with this process."""

    def __init__(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (`close` does it)
        command = [sys.executable, "-m", "learner.feeds.crawling.spider", str(os.getpid())]
        home = Path(__file__).parents[2]  # not the user's folder, where a file could stand in for a module
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=self._log, stderr=self._log, cwd=home)

    def give(self, job: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin:  # `status` will tell
            self._process.stdin.write(job)

    @property
    def status(self) -> int | None:
        """None while it runs."""
        return self._process.poll()

    @property
    def last_words(self) -> str:
        self._log.seek(0)
        return self._log.read().decode(errors="replace").strip().rpartition("\n")[2] or f"status {self.status}"

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        if self._process.stdin:
            self._process.stdin.close()
        self._log.close()
