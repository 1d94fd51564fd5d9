"""Literals: the conditions that are true of a node, from its own features and those of its neighbours."""

from collections.abc import Iterator
from typing import NamedTuple

from learner.dataset.page.text import TEXT
from learner.features.catalogue import FEATURES
from learner.features.condition import Condition, Relation
from learner.learners.roller.scopes import PAGE, ExamplePage, Scope

_MAX_UP = 9
_IN_CELL = 4
_SMALL = 30
"""Nodes in a subtree that is small enough for its parts, an icon say, to mark a value beside them."""

_MARKUP = ("tag", "class", "id", "id stem", "attribute", "link")
_REACH = {
    "grid column": 1,
    "after": 7,
    "listed after": 5,
    "begins": 7,
    "column": 0,
    "before": 1,
    "word": 1,
    "heading": 0,
    "shape": 0,
}
"""How many parents up from a node each of these features is looked at."""


class Literal(NamedTuple):
    """A condition in the form that the search compares: a feature with a normalised value, its `key`."""

    feature: str
    key: str
    up: int = 0
    relation: Relation = "self"
    negated: bool = False

    @property
    def singles_out(self) -> bool:
        """Whether it excludes nodes by their own text, id or position, which only a negative example can justify."""
        return self.negated and self.feature not in ("tag", "class")


class Witness(NamedTuple):
    """The node that made a literal true."""

    page: ExamplePage
    node: int

    def spelling(self, literal: Literal) -> str:
        """The literal's value as the page has it."""
        feature = FEATURES[literal.feature]
        if feature.key is None:
            return literal.key
        values = feature.values(self.page.outline.nodes[self.node], self.page.reading)
        return next(value for value in values if feature.key(value) == literal.key)

    def condition(self, literal: Literal) -> Condition:
        return Condition(literal.feature, self.spelling(literal), *literal[2:])


def describe(scope: Scope, node: int, *, as_record: bool) -> dict[Literal, Witness]:
    page = scope.page
    return {
        Literal(feature, key, up, relation): Witness(page, other)
        for features, other, up, relation in _neighbours(scope, node, as_record)
        for feature in features
        for key in page.keys(feature, other)
    }


def _neighbours(scope: Scope, node: int, as_record: bool) -> Iterator[tuple[tuple[str, ...], int, int, Relation]]:
    page, at, up = scope.page, node, 0
    outline = page.outline
    while at > 0:
        # What tells one record from the next says nothing about the slots in it.
        shared = scope.node != PAGE and outline.holds(at, scope.node)
        if at != node:
            in_cell = outline.tags[at] in ("td", "th") and not shared and up <= _IN_CELL
            yield (*_MARKUP, *("column",) * in_cell), at, 0, "ancestor"
        if up <= _MAX_UP:
            yield (*_MARKUP, "record") if outline.tags[at] != TEXT else ("record",), at, up, "self"
        if up <= _MAX_UP and not shared and outline.tags[at] != "body":
            yield ("position", *(feature for feature, reach in _REACH.items() if up <= reach)), at, up, "self"
            relation: Relation
            for relation in ("previous", "next") if up <= 4 else ():
                if (sibling := beside(page, at, forward=relation == "next")) is not None:
                    yield ("tag", "class", "id", "attribute"), sibling, up, relation
        if (as_record and not up) or (up <= 2 and not shared and outline.ends[at] - at <= _SMALL):
            for inner in range(at + 1, min(outline.ends[at], at + 150)):
                if outline.tags[inner] != TEXT and (not up or not outline.holds(inner, node)):
                    in_row = as_record and outline.parents[inner] == at
                    yield (*_MARKUP, "text", *("column",) * in_row), inner, up, "descendant"
        at, up = outline.parents[at], up + 1


def beside(page: ExamplePage, node: int, *, forward: bool) -> int | None:
    """The nearest sibling element."""
    outline = page.outline
    parent = outline.parents[node]
    while parent >= 0:
        node = outline.ends[node] if forward else outline.above(node - 1, outline.depths[node])
        if node == parent or node >= outline.ends[parent]:
            break
        if outline.tags[node] != TEXT:
            return node
    return None
