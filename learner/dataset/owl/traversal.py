"""Walking graphs that may have cycles."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import TypeVar

Node = TypeVar("Node")


def reachable(
    starts: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]], most: int | None = None
) -> list[Node]:
    """Breadth first, each node once: hierarchies and lists in real files have cycles."""
    order = list(dict.fromkeys(starts))
    seen = set(order)
    for node in islice(order, most):
        for neighbour in neighbours(node):
            if neighbour not in seen:
                seen.add(neighbour)
                order.append(neighbour)
    return order
