"""The interface of a learner."""

from dataclasses import dataclass
from typing import Protocol

from learner.dataset.annotation import Dataset
from learner.progress import Monitor
from learner.rules.rule import Rule


@dataclass(frozen=True)
class Options:
    """The user's choices for learning. A learner that has no base learner or scorer refuses a name for one."""

    base_learner: str | None = None
    scorer: str | None = None
    locale: str | None = None
    """How the site writes numbers and dates, such as "en_GB", where its pages and values leave that open."""


class Learner(Protocol):
    """A technique that learns the rule for one template."""

    def __init__(self, options: Options) -> None: ...

    def learn(self, dataset: Dataset, monitor: Monitor) -> Rule:
        """A rule from labelled pages of one template, of whose values at least one is on its page."""
