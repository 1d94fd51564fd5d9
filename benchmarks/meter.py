"""What one step of a job costs."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

from django.db import connection


class Cost(NamedTuple):
    step: str
    seconds: float
    """Of CPU time, as is `lock`."""
    megabytes: int
    queries: int | None = None
    lock: float | None = None
    """The longest transaction. On SQLite every other writer waits for it."""


class Meter:
    """Measures steps that run in this process. It reads the peak memory from /proc, and so needs Linux."""

    def __init__(self) -> None:
        self.costs: list[Cost] = []
        self._queries, self._lock, self._begun = 0, 0.0, 0.0

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
        self._queries, self._lock, start = 0, 0.0, process_time()
        with connection.execute_wrapper(self._count):
            yield
        peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
        self.costs.append(Cost(name, process_time() - start, int(peak) // 1024, self._queries, self._lock))

    def _count(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        self._queries += 1
        if sql.startswith("BEGIN"):
            self._begun = process_time()
        elif connection.in_atomic_block and not connection.run_on_commit:
            connection.on_commit(self._committed)
        return execute(sql, *rest)

    def _committed(self) -> None:
        self._lock = max(self._lock, process_time() - self._begun)
