"""The relations of the paper's Table 4(b), which lead from a node to its neighbours."""

from learner.features.paper.protocol import Relational
from learner.features.paper.view import PageView


def _ancestors(view: PageView, node: int) -> list[int]:
    ancestors, parents = [], view.outline.parents
    while node:
        node = parents[node]
        ancestors.append(node)
    return ancestors


def _left(view: PageView, node: int) -> list[int]:
    position = view.positions[node]
    return [view.siblings(node)[position - 1]] if position else []


def _right(view: PageView, node: int) -> list[int]:
    position = view.positions[node]
    return view.siblings(node)[position + 1 : position + 2]


# The search stops at the first perfect rule, so the relations that give a node one vector come first.
RELATIONS = {
    "parent": Relational(lambda view, node: [view.outline.parents[node]] if node else [], inverse="children"),
    "leftSibling": Relational(_left, inverse="rightSibling"),
    "rightSibling": Relational(_right, inverse="leftSibling"),
    "firstSibling": Relational(lambda view, node: view.siblings(node)[:1]),
    "lastSibling": Relational(lambda view, node: view.siblings(node)[-1:]),
    "children": Relational(lambda view, node: view.children[node], inverse="parent"),
    "ancestor": Relational(_ancestors),
}
