"""The default learner's features. A feature gives the texts that hold of a node; a condition asks for one of them."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal

from selectolax.lexbor import LexborNode

from learner.features import css, markup, nearby_text, tables
from learner.features.nearby_text import label_key
from learner.features.reading import Reading

Evidence = Literal["name", "markup", "structure", "label", "content"]
"""The kind of evidence that a feature uses. Names are classes and ids, which a rebuilt site changes first."""


@dataclass(frozen=True)
class NodeFeature:
    """A feature: the function that lists a node's values of it, and quicker ways to search for one value."""

    values: Callable[[LexborNode, Reading], Collection[str]]
    evidence: Evidence
    selector: Callable[[str], str] | None = None
    """The CSS that matches at least the elements with a value, so that the parser's own engine can do the search."""
    exact: bool = True
    """Whether that CSS matches no others."""
    key: Callable[[str], str] | None = None
    """Values count as the same if their keys are."""
    test: Callable[[str], Callable[[LexborNode, Reading], bool]] | None = None
    """Makes a test for one value, where that is quicker than listing all of a node's values."""


def _attribute_selector(value: str) -> str:
    name, equals, text = value.partition("=")
    return f"[{css.name(name)}={css.string(text)}]" if equals else f"[{css.name(name)}]"


def _position_selector(value: str) -> str:
    if not re.fullmatch(r"-?[1-9][0-9]{0,5}", value):
        return ":not(*)"
    if value in ("1", "-1"):
        return ":first-of-type" if value == "1" else ":last-of-type"
    return f":nth-last-of-type({value[1:]})" if value.startswith("-") else f":nth-of-type({value})"


FEATURES = {
    "tag": NodeFeature(markup.tag, "structure", css.tag),
    "position": NodeFeature(markup.position, "structure", _position_selector),
    "grid column": NodeFeature(markup.grid_column, "structure"),
    "record": NodeFeature(markup.record, "structure"),
    "class": NodeFeature(markup.classes, "name", lambda value: f".{css.name(value)}"),
    "classes": NodeFeature(markup.all_classes, "name"),
    "id": NodeFeature(markup.identifier, "name", lambda value: f"[id={css.string(value)}]"),
    "id stem": NodeFeature(markup.identifier_stem, "name", lambda value: f"[id^={css.string(value)}]", exact=False),
    "attribute": NodeFeature(markup.attributes, "markup", _attribute_selector, test=markup.attribute_test),
    "link": NodeFeature(
        markup.link_parts,
        "markup",
        lambda value: f":is([href*={css.string(value)}], [src*={css.string(value)}])",
        test=markup.link_test,
    ),
    "text": NodeFeature(markup.own_text, "label", lambda value: f":lexbor-contains({css.string(value)})", exact=False),
    "after": NodeFeature(nearby_text.after, "label", key=label_key, test=nearby_text.after_test),
    "listed after": NodeFeature(nearby_text.listed_after, "label", key=label_key, test=nearby_text.listed_after_test),
    "before": NodeFeature(nearby_text.before, "label", key=label_key),
    "heading": NodeFeature(nearby_text.heading, "label", key=label_key),
    "begins": NodeFeature(nearby_text.begins, "label", key=label_key),
    "column": NodeFeature(
        tables.column, "label", lambda _: ":is(td, th)", exact=False, key=str.lower, test=tables.column_test
    ),
    "word": NodeFeature(nearby_text.words, "content", key=label_key),
    "shape": NodeFeature(nearby_text.shape, "content"),
}
