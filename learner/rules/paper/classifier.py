"""The paper's pair of a context and a rule, which gives each node of a page a slot.

The paper does not say how the vectors of one node vote. Here a node takes the slot of the first trusted line that any
of its vectors comes to. A line is trusted if it was right on most of the example nodes that no earlier trusted line
took. Balancing makes a base learner accept a line that is wrong a hundred times for each time that it is right, and
such a line extracts nothing.
"""

import numpy as np
from msgspec import Struct

from learner.errors import RollerError
from learner.features.paper.catalogue import feature, relation
from learner.features.paper.text_stream import Numbers
from learner.features.paper.vectors import Context, Nodes, Vectors
from learner.features.paper.view import PageView
from learner.rules.paper.decision_list import DecisionList
from learner.rules.paper.exemplars import Exemplars

Model = DecisionList | Exemplars
"""The output of a base learner."""

MAX_LINKS = 8
MAX_FEATURES = 300
MAX_VECTORS = 3_000_000
"""For one page. A few relations with many neighbours each would otherwise fill the memory."""


class Classifier(Struct, frozen=True, forbid_unknown_fields=True):
    """A context, which makes vectors of nodes, and the model that classifies those vectors."""

    context: Context
    model: Model

    def __post_init__(self) -> None:
        if len(self.context) > MAX_LINKS:
            raise ValueError(f"a context may have at most {MAX_LINKS} links")
        if len({name for _, name, _ in self.model.tested}) > MAX_FEATURES:
            raise ValueError(f"a rule may test at most {MAX_FEATURES} features")
        try:
            for number, link in enumerate(self.context):
                relation(link.relation)
                if not 0 <= link.source <= number:
                    raise ValueError(f"node {number + 1} of the context comes from node {link.source}, not an earlier")
            for variable, name, ordered in self.model.tested:
                if not 0 <= variable <= len(self.context):
                    raise ValueError(f"the context has no node {variable}")
                if not feature(name).numeric and ordered:
                    raise ValueError(f"{name} is not a number")
        except RollerError as error:
            raise ValueError(str(error)) from error

    @property
    def needs_browser(self) -> bool:
        return any(feature(name).needs_browser for _, name, _ in self.model.tested)

    @property
    def names(self) -> list[str]:
        """The name of each variable, such as "node.parent.leftSibling"."""
        names = ["node"]
        for link in self.context:
            names.append(f"{names[link.source]}.{link.relation}")
        return names

    def classify(self, view: PageView) -> dict[int, int]:
        """The nodes that have a slot, in document order, each with the number of the line that gave it."""
        vectors = Vectors(Nodes([view]), (np.arange(view.size),))
        for link in self.context:
            vectors = vectors.expanded(link, MAX_VECTORS)
        lines = self.votes(vectors, self.model.outcomes(vectors))
        return {node: int(lines[node]) for node in np.flatnonzero(lines < len(self.model.lines)).tolist()}

    def votes(self, vectors: Vectors, outcomes: Numbers) -> Numbers:
        """Each node's line, or the number of lines."""
        none = len(self.model.lines)
        trusted = np.array([*(line.trusted for line in self.model.lines), False])[outcomes]
        lines = np.full(vectors.nodes.size, none)
        np.minimum.at(lines, vectors.bindings[0][trusted], outcomes[trusted])
        return lines
