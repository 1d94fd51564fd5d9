"""The time limits of learning, which the operator sets as ROLLER_<NAME>_SECONDS."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Literal, TypeVar

from django.template.defaultfilters import pluralize

from annotator.jobs.monitor import Cancelled
from learner.errors import RollerError
from learner.progress import Monitor

T = TypeVar("T")
Limit = Literal["learning", "comparing", "suggesting"]

DEFAULTS: dict[Limit, int] = {"learning": 3600, "comparing": 24 * 3600, "suggesting": 30}
_ASKING_SECONDS = 0.03
_WINDING_UP_SECONDS = 2


def _variable(limit: Limit) -> str:
    return f"ROLLER_{limit.upper()}_SECONDS"


def seconds(limit: Limit) -> int:
    text = os.environ.get(_variable(limit), "").strip() or str(DEFAULTS[limit])
    if not text.isdecimal() or not int(text):
        raise RollerError(f"{_variable(limit)} is {text}, but must be a whole number of seconds above 0")
    return int(text)


def overrun(limit: Limit) -> str:
    allowed = seconds(limit)
    count, unit = next(
        (allowed // size, unit) for size, unit in ((3600, "hour"), (60, "minute"), (1, "second")) if allowed % size == 0
    )
    advice = (
        "Its finished runs are kept: start it again to go on"
        if limit == "comparing"
        else "Try a quicker learner or fewer pages"
    )
    return f"It was stopped at the limit of {count} {unit}{pluralize(count)}. {advice}, or raise {_variable(limit)}."


class _StopSignal(Monitor):
    def __init__(self) -> None:
        self.given = False

    def progress(self, fraction: float, message: str) -> None:
        if self.given:
            raise Cancelled

    def warn(self, message: str) -> None:
        """Nobody reads the warnings of a rule that is never stored."""


def run_interruptibly(work: Callable[[Monitor], T], monitor: Monitor) -> T:
    """Runs `work` in a thread and keeps asking `monitor`, so that a request can give up on stuck learning.

    Once `monitor` raises, the work ends at its next report, and is not waited for long.
    """
    stop, result = _StopSignal(), Future[T]()

    def run() -> None:
        try:
            result.set_result(work(stop))
        except BaseException as error:
            result.set_exception(error)

    monitor.progress(0, "")
    threading.Thread(target=run, daemon=True).start()
    try:
        while not wait([result], _ASKING_SECONDS).done:
            monitor.progress(0, "")
    finally:
        stop.given = True
        wait([result], _WINDING_UP_SECONDS)
    return result.result()
