"""Reads text from a node that a selector found: its own text, an attribute, or its embedded JSON."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from msgspec import Struct
from selectolax.lexbor import LexborNode

from learner.dataset.page import embedded_json
from learner.dataset.page.text import BLOCKS, attribute_text, joined_text, reader_text
from learner.features.nearby_text import edge_text, is_label
from learner.utilities.html.tree_walks import sideways

IMAGE_ATTRIBUTES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "src")
"""Where an image's address is, the lazy loaders' attributes first, since `src` then holds a placeholder."""


class TextSource(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The kind of text that is read from a node."""

    kind: Literal["text", "line", "run", "attribute", "image", "json"] = "text"
    """A line goes on from the node to the next break or label. A run goes on over breaks, to the end of the parent."""
    name: str = ""
    """The attribute, or the `@type` of the JSON object that `keys` start from."""
    keys: tuple[str, ...] = ()

    def read(self, node: LexborNode) -> list[tuple[str | None, str]]:
        """(attribute or pointer, text) pairs. Only JSON has more than one."""
        if self.kind == "text":
            return [(None, reader_text(node))]
        if self.kind in ("line", "run"):
            return [(None, joined_text(self.extent(node)))]
        if not node.is_element_node:
            return []
        if self.kind == "json":
            if not may_hold(node, self.name, self.keys):
                return []
            found = follow("", embedded_json.document(node), self.name, self.keys)
            return [(pointer, embedded_json.leaf_text(leaf)) for pointer, leaf in found]
        if self.kind == "attribute":
            return [(self.name, attribute_text(node, self.name))]
        for name in filter(node.attributes.get, IMAGE_ATTRIBUTES):
            if (address := attribute_text(node, name)) and not address.startswith("data:"):
                return [(name, address)]
        return [("src", "")]

    def extent(self, node: LexborNode) -> Iterable[LexborNode]:
        """The siblings whose text is read, for the kinds that read text."""
        return (node,) if self.kind == "text" else following(node, over_breaks=self.kind == "run")


def may_hold(script: LexborNode, kind: str, keys: tuple[str, ...]) -> bool:
    """Whether a script mentions the type or the first key. Other scripts need not be parsed."""
    first = kind or next(iter(keys), "")
    return not first.isidentifier() or not first.isascii() or first in script.text()


def follow(start: str, data: Any, kind: str, keys: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    """What the keys lead to, with its pointer: from the highest objects of that `@type`, or else from `data`."""
    found = [(start, data)]
    if kind:
        typed = [(start + at, one) for at, one in embedded_json.descendants(data) if kind in _types_of(one)]
        shallowest = min((pointer.count("/") for pointer, _ in typed), default=0)
        found = [(pointer, one) for pointer, one in typed if pointer.count("/") == shallowest]
    for key in keys:
        items = _unlisted(found)
        found = [(embedded_json.step(at, key), one[key]) for at, one in items if isinstance(one, dict) and key in one]
    return _unlisted(found)


def route_to(data: Any, pointer: str, start: str = "") -> tuple[str, tuple[str, ...]]:
    """The `@type` and the keys with which `follow` gets from `start` to the pointer. Only the top has a type."""
    trail = embedded_json.trail(data, pointer)[start.count("/") :]
    typed = None if start else next((at for at, (container, _) in enumerate(trail) if _types_of(container)), None)
    keys = tuple(key for container, key in trail[typed:] if isinstance(container, dict))
    return "" if typed is None else _types_of(trail[typed][0])[0], keys


def _types_of(data: Any) -> list[str]:
    named = data.get("@type") if isinstance(data, dict) else None
    return [name for name in (named if isinstance(named, list) else [named]) if isinstance(name, str)]


def _unlisted(found: list[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """The data with lists replaced by their items, as JSON-LD writes one value bare and several as a list."""
    for pointer, data in found:
        if isinstance(data, list):
            yield from ((embedded_json.step(pointer, at), item) for at, item in enumerate(data))
        else:
            yield pointer, data


def following(node: LexborNode, *, over_breaks: bool) -> Iterator[LexborNode]:
    """The node and its next siblings, up to a label or, unless `over_breaks`, a block."""
    yield node
    for at in sideways(node, forward=True):
        ends = not over_breaks if at.tag in BLOCKS else at.is_element_node and is_label(edge_text(at, first=False))
        if ends:
            return
        yield at
