"""The paper's BASELEARNER: propositional learners by name."""

from typing import Protocol

from learner.learners.paper.table import Table
from learner.rules.paper.classifier import Model
from learner.utilities.plugins import Registry


class BaseLearner(Protocol):
    def __call__(self, table: Table, /) -> Model:
        """Learns `table.labels`, counting each vector `table.copies` times. The same table gives the same model."""


DEFAULT = "jrip"

BASE_LEARNERS: Registry[BaseLearner] = Registry(
    "base learner",
    "roller.base_learners",
    {
        "jrip": "learner.learners.paper.base_learners.jrip:jrip",
    },
)
