"""Selectors, which find nodes by their conditions, with the parser's CSS engine as far as it can test them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct
from selectolax.lexbor import LexborNode

from learner.dataset.page.text import BLOCKS, TEXT, UNSEEN
from learner.features import css
from learner.features.catalogue import FEATURES
from learner.features.condition import Check, Condition
from learner.features.label_search import Narrowing, narrowing
from learner.features.reading import Reading
from learner.utilities.html.tree_walks import sideways

TEXT_NODE = "#text"
INLINE = "#inline"
"""A text node or an element that does not break the line."""

ITEM_TAGS = ("li", "p", "dd", "div")
"""Blocks in which a page may list a slot's values."""

_FEW = 24
_FIRST_HINTS = 3
_COSTLY = ("label", "content")


class Query(NamedTuple):
    """A selector as CSS, and the conditions that CSS cannot test. For text nodes, the CSS finds their parents."""

    css: str
    follows: bool
    """Whether the CSS finds the elements just before the text nodes, in place of their parents."""
    rest: list[Condition]


class Selector(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, dict=True):
    """A tag and the conditions that a node must all meet."""

    tag: str
    conditions: tuple[Condition, ...] = ()
    hints: tuple[Condition, ...] = ()
    """Further conditions that all examples met. They rank matches, and reject one that is unlike the examples."""

    @cached_property
    def on_names(self) -> bool:
        return any(condition.on_name for condition in self.conditions)

    @cached_property
    def on_meaning(self) -> bool:
        """Whether it asks for a label, or for a name on the node or its parent, which tell slots apart."""
        kept = (one for one in self.conditions if not one.negated and one.relation in ("self", "ancestor"))
        return any(
            FEATURES[one.feature].evidence == "label" or (one.on_name and one.relation == "self" and one.up < 2)
            for one in kept
        )

    @cached_property
    def excludes_names(self) -> bool:
        """Whether it rules out a class or an id, and so would match too much on a site that has lost that name."""
        return any(condition.on_name and condition.negated for condition in self.conditions)

    @cached_property
    def query(self) -> Query:
        lowest = int(self.tag in (TEXT_NODE, INLINE))
        tags, compounds, previous, rest = {0: css.tag(self.tag)}, defaultdict[int, str](str), dict[int, str](), []
        for condition in self.conditions:
            feature, up = FEATURES[condition.feature], condition.up
            part = feature.selector(condition.value) if feature.selector and not condition.negated else None
            if part and condition.relation == "self" and up >= lowest:
                if condition.feature == "tag" and up not in tags:
                    tags[up] = part
                else:
                    compounds[up] += f":is({part})" if condition.feature == "tag" else part
                if feature.exact:
                    continue
            elif part and feature.exact and condition.relation == "previous" and up not in previous:
                previous[up] = part
                continue
            rest.append(condition)
        top = max(lowest, *tags, *compounds, *previous)
        steps = [
            (f"{previous[up]} + " if up in previous else "") + _compound(tags.get(up), compounds[up])
            for up in range(top, lowest - 1, -1)
        ]
        follows = bool(lowest) and 0 in previous
        chain = " > ".join([*steps, previous[0]] if follows else steps)
        for condition in rest:
            feature = FEATURES[condition.feature]
            if condition.relation == "ancestor" and top == condition.up and not condition.negated and feature.selector:
                ancestor = feature.selector(condition.value)
                # lexbor looks no higher than the parent for a selector that begins with a pseudo-class.
                chain = f"{'*' * ancestor.startswith(':')}{ancestor} {chain}"
                if feature.exact:
                    rest.remove(condition)
                break
        return Query(chain, follows, sorted(rest, key=lambda one: FEATURES[one.feature].evidence in _COSTLY))

    @cached_property
    def _plan(self) -> tuple[list[str], list[Check]]:
        """CSS for the descendants that the query's elements must have, and checks for the other conditions."""
        descendants, checks = [], []
        level = int(self.tag in (TEXT_NODE, INLINE))  # of those elements, above the nodes
        for condition in self.query.rest:
            feature = FEATURES[condition.feature]
            is_inner = condition.relation == "descendant" and condition.up == level and not condition.negated
            if is_inner and feature.selector and condition.feature != "column" and not self.query.follows:
                descendants.append(feature.selector(condition.value))
                if feature.exact:
                    continue
            checks.append(condition.check())
        return descendants, checks

    @cached_property
    def _narrowing(self) -> Narrowing | None:
        return next(filter(None, map(narrowing, self.conditions)), None)

    @cached_property
    def _hints(self) -> dict[bool, list[Check]]:
        # A further class, as in "price old", says more than the other hints do.
        weighted = [hint for hint in self.hints for _ in range(3 if hint.feature == "classes" else 1)]
        return {named: [hint.check() for hint in weighted if named or not hint.on_name] for named in (True, False)}

    def find(self, root: LexborNode, reading: Reading) -> list[LexborNode]:
        query, (descendants, checks) = self.query.css, self._plan
        nodes = reading.css(root, query)
        few = _FEW if self.tag not in (TEXT_NODE, INLINE) else _FEW // 4
        if len(nodes) > few and self._narrowing and (regions := self._narrowing(reading.page.root)) is not None:
            nodes = list({node.mem_id: node for region in regions for node in region.css(query)}.values())
        for descendant in descendants if nodes else ():  # lexbor's :has() does not give the same elements
            holders = _ancestors_of(reading.css(root, descendant))
            nodes = [node for node in nodes if node.mem_id in holders]
        if self.tag in (TEXT_NODE, INLINE):
            if self.query.follows:
                nodes = [node for element in nodes for node in _up_to_next_element(element)]
            else:
                nodes = [node for one in nodes if one.tag not in UNSEEN for node in one.iter(include_text=True)]
            if self.tag == INLINE:
                nodes = [node for node in nodes if is_inline(node)]
            else:
                nodes = [node for node in nodes if (text := node.text_content) and not text.isspace()]
        for check in checks:
            nodes = [node for node in nodes if check(node, reading)]
        return nodes

    def agreement(self, node: LexborNode, reading: Reading, *, named: bool, quickly: bool = False) -> float:
        """The share of the hints that the node meets. With `quickly`, meeting the first few counts as meeting all."""
        hints, held = self._hints[named], 0
        for asked, hint in enumerate(hints, 1):
            held += hint(node, reading)
            if quickly and held == asked == _FIRST_HINTS:
                return 1.0
        return held / len(hints) if hints else 1.0


def _compound(tag: str | None, rest: str) -> str:
    """CSS for one element. A "*" that is not needed would double the time of a search."""
    return rest if tag is None and rest.startswith((".", "[")) else (tag or "*") + rest


def _ancestors_of(nodes: list[LexborNode]) -> set[int]:
    ancestors: set[int] = set()
    for node in nodes:
        at = node.parent
        while at is not None and at.mem_id not in ancestors:
            ancestors.add(at.mem_id)
            at = at.parent
    return ancestors


def _up_to_next_element(element: LexborNode) -> Iterator[LexborNode]:
    for sibling in sideways(element, forward=True):
        yield sibling
        if sibling.is_element_node:
            break


def is_inline(node: LexborNode) -> bool:
    if node.tag == TEXT:
        return bool((node.text_content or "").strip())
    return node.is_element_node and node.tag not in BLOCKS and node.tag not in UNSEEN
