"""Conditions: tests of a feature on a node or on one of its neighbours."""

from collections.abc import Callable
from typing import Annotated, Literal

from msgspec import Meta, Struct
from selectolax.lexbor import LexborNode

from learner.features.catalogue import FEATURES
from learner.features.reading import Reading
from learner.utilities.html.tree_walks import sideways

Relation = Literal["self", "ancestor", "descendant", "previous", "next"]
Check = Callable[[LexborNode, Reading], bool]


class Condition(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, order=True):
    """A test: go `up` so many parents, follow the relation, and ask whether a node there has the feature's value."""

    feature: str
    value: str = ""
    up: Annotated[int, Meta(ge=0, le=30)] = 0
    relation: Relation = "self"
    negated: bool = False

    def __post_init__(self) -> None:
        if self.feature not in FEATURES:
            raise ValueError(f"there is no feature {self.feature!r}")
        if self.relation == "descendant" and FEATURES[self.feature].selector is None:
            raise ValueError(f"feature {self.feature!r} cannot be asked of descendants")

    @property
    def on_name(self) -> bool:
        return FEATURES[self.feature].evidence == "name"

    def check(self) -> Check:
        related, up, negated = _related(self, _having(self)), self.up, self.negated
        if not up and not negated:
            return related

        def check(node: LexborNode, reading: Reading) -> bool:
            for _ in range(up):
                parent = node.parent
                if parent is None or not parent.is_element_node:
                    return negated
                node = parent
            return related(node, reading) != negated

        return check


def _having(condition: Condition) -> Check:
    feature, value = FEATURES[condition.feature], condition.value
    values, key = feature.values, feature.key
    if feature.test:
        return feature.test(value)
    if key is None:
        return lambda node, reading: value in values(node, reading)
    wanted, name = key(value), f"keys of {condition.feature}"

    def having(node: LexborNode, reading: Reading) -> bool:
        known = reading.memos[name]  # slots often ask the same of the same nodes: which label is before this cell?
        keys = known.get(node.mem_id)
        if keys is None:
            keys = known[node.mem_id] = [*map(key, values(node, reading))]
        return wanted in keys

    return having


def _related(condition: Condition, having: Check) -> Check:
    def ancestor(node: LexborNode, reading: Reading) -> bool:
        return reading.holds_upwards(having, node.parent)

    def sibling(node: LexborNode, reading: Reading) -> bool:
        for one in sideways(node, forward=condition.relation == "next"):
            if one.is_element_node:
                return having(one, reading)
        return False

    if condition.relation == "descendant":
        selector = FEATURES[condition.feature].selector
        assert selector is not None
        query, is_of_cells = selector(condition.value), condition.feature == "column"

        def descendant(node: LexborNode, reading: Reading) -> bool:
            for child in node.iter() if is_of_cells else ():  # a row has its cells at hand
                if having(child, reading):
                    return True
            first = node.css_first(query)
            if first is None or (first.mem_id != node.mem_id and having(first, reading)):
                return first is not None
            return any(one.mem_id != node.mem_id and having(one, reading) for one in node.css(query))

        return descendant
    return {"self": having, "ancestor": ancestor}.get(condition.relation, sibling)
