"""The cost of a condition: how likely it is to be an accident of the examples, in the tiers of `tiers`.

A text or a name that may be either template or data gets cheaper with each page on which it is seen again.
"""

import re
from dataclasses import dataclass

from learner.dataset.page.text import TEXT
from learner.features.catalogue import FEATURES
from learner.features.markup import STATE
from learner.features.nearby_text import ELLIPSIS, HEADINGS, first_of_run, is_label, label_key, neighbouring_text
from learner.learners.roller.conditions.literals import Literal, Witness
from learner.learners.roller.tiers import (
    CONTENT,
    DATA,
    DETOUR,
    LABEL,
    NAME,
    POSITION,
    RISK,
    STRUCTURE,
    SUSPECT,
    TIE,
)

ANCHOR = (STRUCTURE + POSITION) / 2
"""A name, attribute or label that costs less than this is an anchor: it ties a rule to what its slot means."""

SEMANTIC_TAGS = frozenset({"h1", "title", "time", "address", "blockquote", "cite", "figcaption", "article"})
_REGIONS = frozenset({"main", "article", "header", "head", "thead", "tbody", "h1", "h2", "h3", "h4", "dl", "table"})
_LABEL_TAGS = frozenset({"th", "dt", "label", "b", "caption", "legend", *HEADINGS}) - {"h1"}
_NEIGHBOURING = ("after", "listed after", "before")
_TEXT_SURCHARGES = {"after": TIE, "begins": TIE, "heading": DETOUR, "before": RISK, "word": RISK}
_LONG_BLOCK = 60
"""Nodes in an element that is too large to be named by its first words."""
_MEANING = re.compile(
    r"itemprop|itemtype|property|name|rel|role|type|headers|data-(?:\w*test|qa|cy|stat|auto|field|label)"
)
_LOOKS = re.compile(r"style|width|height|v?align|(?:bg)?color|size|face|border|cell\w+|(?:col|row)span|target|nowrap")
_UTILITY = re.compile(
    r"[:/\[]|^(?:[mp][trblxy]?|[wh]|col|span|d|bg|text|font|gap|flex|grid|items|justify|align|border|rounded|float|pull)-"
    r"|^(?:row|col|flex|grid|clear(?:fix)?|left|right|center|bold|small|block|inline|container|wrapper|inner)$"
)
_GENERATED = re.compile(r"\d{2}|\d[a-zA-Z]+\d|^(?:css|sc|jsx|svelte)-|^[a-z]{1,2}(?:[A-Z][a-z]?){2,}")


@dataclass(frozen=True)
class Costs:
    """The cost function for the literals of one search."""

    slot: str
    pages: int
    records: int
    """The numbers of pages and of records that the labels come from."""
    of_records: bool = False
    """Whether the conditions are to find a list's records, and not a slot's values."""
    several: bool = False
    """Whether the slot has many values, the first and the last of which have other neighbours than the rest."""

    def of(self, literal: Literal, witness: Witness) -> float:
        cost = self._evidence(literal, witness) + TIE * literal.up + RISK * literal.negated
        by_neighbours = literal.relation in ("previous", "next") or literal.feature == "position"
        if self.several and by_neighbours and not literal.up:
            cost += RISK
        if self.records > self.pages and not FEATURES[literal.feature].selector and literal.feature != "record":
            cost += DETOUR  # Python has to test it in every record, where the parser tests a name
        if literal.relation == "ancestor":
            return cost + TIE * (1 if literal.feature == "column" else 2)
        if literal.relation == "descendant" and self.of_records and witness.node in witness.page.value_holders:
            return cost + TIE + witness.page.value_holders[witness.node]
        if literal.relation != "self":
            return cost + DETOUR * (2 + (literal.relation == "next") + self.of_records)
        return cost

    def _doubt(self, literal: Literal) -> float:
        """The risk of a coincidence: 1 on one page, falling fast. A page's records may all have one author."""
        one_a_page = self.of_records and (literal.up or literal.relation == "ancestor")
        if one_a_page or literal.feature in ("heading", "listed after"):
            return 1 / self.pages**2
        return 1 / (self.pages + min(self.records - self.pages, 2) / 4) ** 2

    def _evidence(self, literal: Literal, witness: Witness) -> float:
        feature, key, doubt, page = literal.feature, literal.key, self._doubt(literal), witness.page
        match feature:
            case "tag" if key == "body":
                return SUSPECT  # the first thing that a new build does is to wrap it
            case "tag":
                return NAME - TIE if literal.relation != "ancestor" or key in _REGIONS else STRUCTURE
            case "record":
                return NAME - TIE
            case "class" | "id" | "id stem":
                return max(self._name(key, feature, doubt), NAME * (literal.relation in ("previous", "next")))
            case "attribute":
                name, _, value = key.partition("=")
                return DATA if page.is_data(value) else self._attribute(name, value, doubt)
            case "link" if page.is_data(key.strip("/?&=")):
                return CONTENT
            case "link":
                # The first folder says what kind of page a link leads to, and later ones which.
                later = list(page.keys("link", witness.node)).index(key)
                later += page.outline.tags[witness.node] != "a" and self.of_records  # may be a placeholder
                return NAME + TIE + DETOUR * doubt + (LABEL + DETOUR * doubt) * min(later, 2)
            case "position":
                steps = min(abs(int(key)) - 1, 6)
                in_row = page.outline.tags[witness.node] in ("td", "th")
                cost = STRUCTURE + TIE + TIE / 4 * steps if in_row else POSITION + 2 * TIE * steps
                return cost + DETOUR * key.startswith("-")
            case "grid column":
                return CONTENT + RISK
            case "shape":
                return CONTENT + RISK * (doubt + key.endswith("text")) + DETOUR * (key not in ("digits", "letters"))
            case "column" if key.count(" ") > 3 and any(map(str.isdigit, key)):
                return LABEL + CONTENT / self.pages**2  # a title with a date, such as "Week of May 5, 2031"
            case "column":
                return LABEL if page.header(witness.node) else DATA if page.is_data(label_key(key)) else STRUCTURE
        return self._text(literal, witness, doubt) + _TEXT_SURCHARGES.get(feature, 0)

    def _name(self, name: str, feature: str, doubt: float) -> float:
        if _GENERATED.search(name):
            return POSITION + (SUSPECT if feature == "id" else RISK) * doubt
        if STATE.search(name):
            return CONTENT
        if _UTILITY.search(name) or name[-1].isdigit():
            return STRUCTURE + TIE + RISK * doubt * name[-1].isdigit()
        return LABEL - TIE if self._names_slot(name) else NAME + DETOUR * (feature == "id stem")

    def _attribute(self, name: str, value: str, doubt: float) -> float:
        if not value:
            return NAME if self._names_slot(name.removeprefix("data")) else POSITION
        if _LOOKS.fullmatch(name):
            return POSITION + TIE
        if _GENERATED.search(value) or value.count(" ") > 2:
            return POSITION + CONTENT * doubt
        if _MEANING.match(name):
            kind = STRUCTURE if name in ("rel", "role", "type") else LABEL
            return LABEL - 2 * TIE if self._names_slot(value) else kind
        return LABEL if self._names_slot(value) else STRUCTURE + CONTENT * doubt

    def _text(self, literal: Literal, witness: Witness, doubt: float) -> float:
        page, outline = witness.page, witness.page.outline
        key, spelling, text = literal.key.strip(ELLIPSIS), witness.spelling(literal), _text_node(literal, witness)
        own_words = literal.feature in ("begins", "word")
        if not any(map(str.isalpha, key)):
            return (POSITION if own_words else CONTENT) + DETOUR * 2 * (("0" in key) + doubt)
        if text in page.whole_values or page.is_data(key, text):
            return POSITION + DATA * doubt if own_words and not literal.up else DATA
        words = key.count(" ") + 1
        if is_label(spelling) or (self._names_slot(key) and words <= 3):
            cost = LABEL - TIE * self._names_slot(key) + LABEL * doubt * max(words - 2, 0) + RISK * ("0" in key)
        else:
            cost = _plain_text(literal, witness, text, words, doubt) + POSITION * ("0" in key)
            cost += CONTENT * doubt * bool(re.search(r"[:：].", spelling))
        if literal.feature in _NEIGHBOURING and text:
            cost += _remoteness(witness, text, is_label(spelling))
        elif literal.feature == "begins":
            cost += RISK * (outline.ends[witness.node] - witness.node > _LONG_BLOCK)
        return cost + DETOUR * ((ELLIPSIS in spelling) + 2 * self.of_records)

    def _names_slot(self, text: str) -> bool:
        letters = re.sub(r"[\W_]", "", text.lower())
        words = re.split(r"[\W_]", self.slot.lower())
        return any(len(word) > 2 and word.removesuffix("s") in letters for word in words)


def _plain_text(literal: Literal, witness: Witness, text: int, words: int, doubt: float) -> float:
    """The cost of a text that ends in no colon. Markup may still show it to be a label."""
    page, outline = witness.page, witness.page.outline
    holders = [outline.above(text, max(outline.depths[text] - up, 0)) for up in (1, 2)]
    names = " ".join(page.keys("class", holders[0])).lower()
    marked = literal.feature == "heading" or "label" in names or any(outline.tags[n] in _LABEL_TAGS for n in holders)
    clickable = literal.feature != "heading" and outline.tags[holders[0]] in ("a", "button", "option")
    unsure = (DETOUR if marked else STRUCTURE) + DETOUR * (words - 1)
    return NAME + doubt * unsure + TIE * max(words - 3, 0) + LABEL * clickable


def _remoteness(witness: Witness, text: int, looks_like_label: bool) -> float:
    """The cost of a caption's distance from its value. The last link of a menu before it, say, is no caption."""
    outline = witness.page.outline
    depth = outline.depths[outline.meeting(text, witness.node)] + 1
    block = outline.above(text, depth)
    in_menu = outline.tags[block] in ("nav", "header") or outline.tags[outline.parents[text]] == "a"
    alone = looks_like_label or (outline.tags[block : outline.ends[block]].count(TEXT) <= 1 + (not in_menu))
    return TIE * (outline.depths[witness.node] - depth) + (0 if alone else CONTENT)


def _text_node(literal: Literal, witness: Witness) -> int:
    """The text node that the literal quotes, or 0."""
    outline = witness.page.outline
    node = outline.nodes[witness.node]
    if literal.feature in _NEIGHBOURING:
        start = first_of_run(node, witness.page.reading) if literal.feature == "listed after" else node
        found = neighbouring_text(start, forward=literal.feature == "before")
        return outline.index.get(found.mem_id, 0) if found else 0
    inside = range(witness.node, outline.ends[witness.node]) if literal.feature != "heading" else ()
    return next((n for n in inside if outline.tags[n] == TEXT), 0)
