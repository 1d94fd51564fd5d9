"""A conjunction of conditions, run as far as possible by the parser's selector engine."""

from collections import defaultdict
from functools import cached_property

from msgspec import Struct
from selectolax.lexbor import LexborNode

from learner.dataset.text import BLOCKS, TEXT, UNSEEN
from learner.features import css
from learner.features.catalogue import FEATURES
from learner.features.condition import Check, Condition
from learner.features.reading import Reading

TEXT_NODE = "#text"
INLINE = "#inline"
"""A text node or an element that does not break the line."""

_COSTLY = ("label", "content")


class Selector(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, dict=True):
    tag: str
    conditions: tuple[Condition, ...] = ()
    hints: tuple[Condition, ...] = ()
    """More that all the examples had. They choose among matches, and tell a match that is nothing like the examples."""

    @cached_property
    def on_names(self) -> bool:
        return any(condition.on_name for condition in self.conditions)

    @cached_property
    def query(self) -> tuple[str, list[Condition]]:
        """CSS for the nodes, or for their parents if they may be text, and the conditions that it leaves to check."""
        lowest = int(self.tag in (TEXT_NODE, INLINE))
        tags, compounds, ancestor, rest = {0: css.tag(self.tag)}, defaultdict[int, str](str), "", []
        for condition in self.conditions:
            feature = FEATURES[condition.feature]
            part = feature.selector(condition.value) if feature.selector and not condition.negated else None
            if part and condition.relation == "self" and condition.up >= lowest:
                if condition.feature == "tag" and condition.up not in tags:
                    tags[condition.up] = part
                else:
                    compounds[condition.up] += f":is({part})" if condition.feature == "tag" else part
                if feature.exact:
                    continue
            rest.append(condition)
        top = max(lowest, *tags, *compounds)
        chain = " > ".join(tags.get(up, "*") + compounds[up] for up in range(top, lowest - 1, -1))
        for condition in rest:
            feature = FEATURES[condition.feature]
            if condition.relation == "ancestor" and top == condition.up and not condition.negated and feature.selector:
                ancestor = feature.selector(condition.value) + " "
                if feature.exact:
                    rest.remove(condition)
                break
        return ancestor + chain, sorted(rest, key=lambda one: FEATURES[one.feature].evidence in _COSTLY)

    @cached_property
    def _checks(self) -> list[Check]:
        return [condition.check() for condition in self.query[1]]

    @cached_property
    def _hints(self) -> dict[bool, list[Check]]:
        return {named: [hint.check() for hint in self.hints if named or not hint.on_name] for named in (True, False)}

    def find(self, root: LexborNode, reading: Reading) -> list[LexborNode]:
        nodes = root.css(self.query[0])
        if self.tag in (TEXT_NODE, INLINE):
            inline = self.tag == INLINE
            nodes = [
                child
                for parent in nodes
                if parent.tag not in UNSEEN
                for child in parent.iter(include_text=True)
                if (is_inline(child) if inline else (child.text_content or "").strip())
            ]
        for check in self._checks:
            nodes = [node for node in nodes if check(node, reading)]
        return nodes

    def agreement(self, node: LexborNode, reading: Reading, *, named: bool) -> float:
        """The share of the hints that hold. On a rebuilt site, those on names do not count."""
        hints = self._hints[named]
        return sum(hint(node, reading) for hint in hints) / len(hints) if hints else 1.0


def is_inline(node: LexborNode) -> bool:
    if node.tag == TEXT:
        return bool((node.text_content or "").strip())
    return node.is_element_node and node.tag not in BLOCKS and node.tag not in UNSEEN
