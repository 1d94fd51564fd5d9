"""Walking graphs that may have cycles."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Node = TypeVar("Node")


def reachable(starts: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """Breadth first, each node once: hierarchies and lists in real files have cycles."""
    order = list(dict.fromkeys(starts))
    seen = set(order)
    for node in order:
        for neighbour in neighbours(node):
            if neighbour not in seen:
                seen.add(neighbour)
                order.append(neighbour)
    return order
