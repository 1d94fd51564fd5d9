"""Walks from a node of a parsed page to its ancestors and its siblings."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode


def upwards(node: LexborNode | None) -> Iterator[LexborNode]:
    """The node itself, then its ancestors up to the `html` element."""
    while node is not None and not node.is_document_node:
        yield node
        node = node.parent


def sideways(node: LexborNode, *, forward: bool) -> Iterator[LexborNode]:
    """The siblings on one side of the node, the nearest first. Texts and comments are among them."""
    at: LexborNode | None = node
    while at is not None and (at := at.next if forward else at.prev) is not None:
        yield at
