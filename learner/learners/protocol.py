"""What every learner does, and how it reports while it works."""

from dataclasses import dataclass
from typing import Protocol

from learner.dataset.annotation import Dataset
from learner.progress import Monitor
from learner.rules.rule import Rule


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
