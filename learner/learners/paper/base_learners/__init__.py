"""The paper's BASELEARNER: propositional learners by name."""

from typing import Protocol

from learner.learners.paper.table import Table
from learner.rules.paper.classifier import Model
from learner.utilities.plugins import Registry


class BaseLearner(Protocol):
    """A propositional learner: a function from a table of feature vectors to a model that gives each a slot."""

    def __call__(self, table: Table, /) -> Model:
        """Learns `table.labels`, counting each vector `table.copies` times. The same table gives the same model."""


DEFAULT = "jrip"

BASE_LEARNERS: Registry[BaseLearner] = Registry(
    "base learner",
    "roller.base_learners",
    {
        "conjunctive-rule": "learner.learners.paper.base_learners.conjunctive_rule:conjunctive_rule",
        "decision-table": "learner.learners.paper.base_learners.decision_table:decision_table",
        "jrip": "learner.learners.paper.base_learners.jrip:jrip",
        "nnge": "learner.learners.paper.base_learners.nnge:nnge",
        "part": "learner.learners.paper.base_learners.part:part",
        "ridor": "learner.learners.paper.base_learners.ridor:ridor",
        "tree": "learner.learners.paper.base_learners.tree:tree",
        "wittgenstein": "learner.learners.paper.base_learners.wittgenstein_ripper:wittgenstein_ripper",
    },
)
