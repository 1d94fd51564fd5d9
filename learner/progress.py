"""How a long task reports its progress and warnings, and is cancelled."""

import logging


class Monitor:
    """Hears from a running learner. To cancel, raise from `progress`, which a learner calls at least once a second."""

    def progress(self, fraction: float, message: str) -> None:
        """`fraction` runs from 0 to 1."""

    def warn(self, message: str) -> None:
        logging.getLogger("learner").warning(message)

    def leave_out(self, slot: tuple[str, ...]) -> None:
        """The learner has warned that it cannot express the slot, so its missed values need no further warning."""


class Stage(Monitor):
    """Reports a part of a longer task as the range from `start` to `end` of it."""

    def __init__(self, whole: Monitor, start: float, end: float, *, quiet: bool = False, message: str = "") -> None:
        self._whole, self._start, self._end, self._quiet, self._message = whole, start, end, quiet, message

    def progress(self, fraction: float, message: str) -> None:
        self._whole.progress(self._start + fraction * (self._end - self._start), self._message or message)

    def warn(self, message: str) -> None:
        if not self._quiet:
            self._whole.warn(message)

    def leave_out(self, slot: tuple[str, ...]) -> None:
        self._whole.leave_out(slot)
