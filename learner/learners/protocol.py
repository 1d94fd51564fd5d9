"""What every learner does, and how it reports while it works."""

import logging
from dataclasses import dataclass
from typing import Protocol

from learner.dataset.annotation import Dataset
from learner.dataset.record import SlotPath
from learner.rules.rule import Rule


class Monitor:
    """Hears from a running learner. To cancel, raise from `progress`, which a learner calls at least once a second."""

    def progress(self, fraction: float, message: str) -> None:
        """`fraction` runs from 0 to 1."""

    def warn(self, message: str) -> None:
        logging.getLogger("learner").warning(message)

    def leave_out(self, slot: SlotPath) -> None:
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

    def leave_out(self, slot: SlotPath) -> None:
        self._whole.leave_out(slot)


@dataclass(frozen=True)
class Options:
    base_learner: str | None = None
    scorer: str | None = None
    """The paper's variation points. None is the learner's default; a learner without the point refuses a name."""
    locale: str | None = None
    """How the site writes numbers and dates, such as "en_GB", where its pages and values leave that open."""


class Learner(Protocol):
    def __init__(self, options: Options) -> None: ...

    def learn(self, dataset: Dataset, monitor: Monitor) -> Rule:
        """The dataset's labelled pages are of one template, and at least one of their values is on its page."""
