"""A step of the paper's search as it is drawn: the context as a tree, and the candidates by their scores."""

from typing import NamedTuple

from learner.features.paper.vectors import Context, Link
from learner.learners.paper.search import PERFECT, Step

INDENT, ROW = 22, 32


class Node(NamedTuple):
    """A node of the drawn context. `edge` is the SVG path from the node that it is a neighbour of."""

    label: str
    x: int
    y: int
    edge: str
    new: bool


class Tried(NamedTuple):
    """A candidate neighbour, with the score that it gave."""

    name: str
    score: float | None
    taken: bool


class DrawnStep(NamedTuple):
    """One step of the search, ready for its template."""

    score: float
    nodes: list[Node]
    height: int
    candidates: list[Tried]
    taken: Tried | None
    perfect: bool


def drawn(step: Step) -> DrawnStep:
    links = (*step.context, step.taken) if step.taken else step.context
    tried = [Tried(_name(step.context, one.link), one.score, one.link == step.taken) for one in step.candidates]
    tried.sort(key=lambda one: (not one.taken, one.score is None, -(one.score or 0)))
    nodes: list[Node] = []

    def place(variable: int, source: Node | None) -> None:
        x, y = source.x + INDENT if source else 10, len(nodes) * ROW + ROW // 2
        edge = f"M{source.x} {source.y + 6}V{y}H{x - 6}" if source else ""
        node = Node(links[variable - 1].relation if variable else "node", x, y, edge, variable > len(step.context))
        nodes.append(node)
        for number, link in enumerate(links, 1):
            if link.source == variable:
                place(number, node)

    place(0, None)
    return DrawnStep(
        step.score, nodes, len(nodes) * ROW, tried, tried[0] if step.taken else None, step.score == PERFECT
    )


def _name(context: Context, link: Link) -> str:
    return f"{_name(context, context[link.source - 1]) if link.source else 'node'}.{link.relation}"
