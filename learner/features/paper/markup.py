"""HTML features: a node's tag, its attributes and its place in the tree."""

from collections import Counter
from collections.abc import Sequence

from learner.dataset.page.text import TEXT
from learner.features.paper.protocol import Attributive
from learner.features.paper.view import PageView

ATTRIBUTE = "@"
"""Any attribute is a feature, under its name after this sign."""
_MOST_ATTRIBUTES = 30
_LONGEST_VALUE = 200

MARKUP = {
    "tag": Attributive(lambda view: ["#text" if tag == TEXT else tag for tag in view.outline.tags]),
    "hidden": Attributive(lambda view: [veil >= 0 for veil in view.outline.veils]),
    "depth": Attributive(lambda view: view.outline.depths, numeric=True),
    "index": Attributive(lambda view: view.positions, numeric=True),
    "countOfSiblings": Attributive(lambda view: [len(view.siblings(n)) - 1 for n in range(view.size)], numeric=True),
    "countOfChildren": Attributive(lambda view: [len(children) for children in view.children], numeric=True),
}


def attribute(name: str) -> Attributive:
    def value(attributes: dict[str, str | None]) -> str | None:
        return " ".join((attributes[name] or "")[:_LONGEST_VALUE].split()) if name in attributes else None

    return Attributive(lambda view: list(map(value, view.attributes)))


def attribute_features(views: Sequence[PageView]) -> list[str]:
    """The attributes worth a column: those that say what an element is, then the commonest on the pages' bodies."""
    visible = (view.attributes[node] for view in views for node in range(view.size) if view.outline.veils[node] < 0)
    counts = Counter(name for attributes in visible for name in attributes)
    names = [name for name in ("itemprop", "property", "id", "class") if name in counts]
    names += [name for name, _ in counts.most_common(_MOST_ATTRIBUTES) if name not in names]
    return [ATTRIBUTE + name for name in names]
