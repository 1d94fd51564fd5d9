"""Progress reports during calls that take seconds and report nothing, so that the learner can be cancelled."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from time import monotonic
from typing import TypeVar

from learner.progress import Monitor

T = TypeVar("T")
_SECONDS = 0.2


class Heartbeat:
    """A monitor's last progress report, which `pulse` repeats at most five times a second."""

    def __init__(self, monitor: Monitor) -> None:
        self._monitor, self._fraction, self._message, self._last = monitor, 0.0, "", monotonic()

    def report(self, fraction: float, message: str) -> None:
        self._fraction, self._message, self._last = fraction, message, monotonic()
        self._monitor.progress(fraction, message)

    def pulse(self) -> None:
        if monotonic() - self._last >= _SECONDS:
            self.report(self._fraction, self._message)


def with_pulse(call: Callable[[], T], pulse: Callable[[], None]) -> T:
    """Pulses while another thread makes the call. If `pulse` raises, the call is left to run out by itself."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(call())
        except BaseException as error:
            result.set_exception(error)

    Thread(target=run, daemon=True).start()
    while not wait([result], _SECONDS).done:
        pulse()
    return result.result()
