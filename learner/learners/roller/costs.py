"""How likely a condition is to be an accident of the examples. The search takes the rule that costs least.

Template is cheap: a label, a column header, `itemprop`, a class with a meaning. Position costs more, and content most.
A text or a name that may be either gets cheaper with each page on which it is seen again.
"""

import re
from dataclasses import dataclass

from learner.dataset.text import TEXT
from learner.features.catalogue import FEATURES
from learner.features.nearby_text import ELLIPSIS, HEADINGS, first_of_run, is_label, label_key, neighbouring_text
from learner.learners.roller.description import Literal, Witness

ANCHOR = 1.0
"""A name, attribute or label that costs less than this ties a rule to what its slot means."""

TELLING_TAGS = frozenset({"h1", "title", "time", "address", "blockquote", "cite", "figcaption", "article"})
_REGIONS = frozenset({"main", "article", "header", "head", "thead", "tbody", "h1", "h2", "h3", "h4", "dl", "table"})
_LABEL_TAGS = frozenset({"th", "dt", "label", "b", "caption", "legend", *HEADINGS}) - {"h1"}
_NEIGHBOURING = ("after", "listed after", "before")
_TEXT_FEATURES = {
    "listed after": 0,
    "text": 0,
    "after": 0.05,
    "begins": 0.1,
    "heading": 0.35,
    "before": 0.8,
    "word": 0.8,
}
_MEANING = re.compile(
    r"itemprop|itemtype|property|name|rel|role|type|headers|data-(?:\w*test|qa|cy|stat|auto|field|label)"
)
_LOOKS = re.compile(r"style|width|height|v?align|(?:bg)?color|size|face|border|cell\w+|(?:col|row)span|target|nowrap")
_STATE = re.compile(
    r"(?:^|[-_])(?:odd|even|alt|first|last|active|selected|current|open|on|off|new|hover|is|has|red|green|positive"
    r"|negative|good|bad|high|low|up|down|one|two|three|four|five)(?:$|[-_\d])",
    re.IGNORECASE,
)
_UTILITY = re.compile(
    r"[:/\[]|^(?:[mp][trblxy]?|[wh]|col|span|d|bg|text|font|gap|flex|grid|items|justify|align|border|rounded|float|pull)-"
    r"|^(?:row|col|flex|grid|clear(?:fix)?|left|right|center|bold|small|block|inline|container|wrapper|inner)$"
)
_GENERATED = re.compile(r"\d{2}|\d[a-zA-Z]+\d|^(?:css|sc|jsx|svelte)-|^[a-z]{1,2}(?:[A-Z][a-z]?){2,}")


@dataclass(frozen=True)
class Costs:
    slot: str
    pages: int
    records: int
    """What the conditions were seen to hold in."""
    of_records: bool = False
    several: bool = False
    """Whether the slot has many values, the first and the last of which have other neighbours than the rest."""

    def of(self, literal: Literal, witness: Witness) -> float:
        cost = self._base(literal, witness) + 0.07 * literal.up + 0.8 * literal.negated
        if (
            self.several
            and not literal.up
            and (literal.relation in ("previous", "next") or literal.feature == "position")
        ):
            cost += 0.8
        if self.records > self.pages and not FEATURES[literal.feature].selector and literal.feature != "record":
            cost += 0.25  # Python has to test it in every record, where the parser tests a name
        if literal.relation == "ancestor":
            return cost + 0.12
        if literal.relation == "descendant" and self.of_records and witness.node in witness.sheet.value_holders:
            return cost + 0.05 + witness.sheet.value_holders[witness.node]
        if literal.relation != "self":
            return cost + 0.45 + 0.2 * (literal.relation == "next") + 0.3 * self.of_records
        return cost

    def _doubt(self, literal: Literal) -> float:
        """1 for what was seen once, falling fast. Records of one page may all have the same author or search term."""
        one_a_page = self.of_records and (literal.up or literal.relation == "ancestor")
        if one_a_page or literal.feature in ("heading", "listed after"):
            return 1 / self.pages**2
        return 1 / (self.pages + 0.25 * min(self.records - self.pages, 2)) ** 2

    def _base(self, literal: Literal, witness: Witness) -> float:
        feature, key, doubt = literal.feature, literal.key, self._doubt(literal)
        if feature == "tag":
            if key == "body":
                return 2.5  # the first thing that a new build does is to wrap it
            return 0.45 if literal.relation != "ancestor" or key in _REGIONS else 0.9
        if feature in ("class", "id", "id stem"):
            return max(self._name(key, feature, doubt), 0.55 * (literal.relation in ("previous", "next")))
        if feature == "attribute":
            name, _, value = key.partition("=")
            return 2.5 if witness.sheet.is_data(value) else self._attribute(name, value, doubt)
        if feature == "link":
            # The first folder says what kind of page a link leads to, and later ones which.
            later = list(witness.sheet.keys("link", witness.node)).index(key)
            later += witness.sheet.outline.tags[witness.node] != "a" and self.of_records  # may be a placeholder
            return (
                1.5
                if witness.sheet.is_data(key.strip("/?&="))
                else 0.65 + 0.2 * doubt + (0.4 + 0.3 * doubt) * min(later, 2)
            )
        if feature == "position":
            steps = min(abs(int(key)) - 1, 6)
            in_row = witness.sheet.outline.tags[witness.node] in ("td", "th")
            return (0.95 + 0.02 * steps if in_row else 1.15 + 0.15 * steps) + 0.2 * key.startswith("-")
        if feature == "record":
            return 0.5
        if feature == "shape":
            return 1.4 + doubt + 0.6 * key.endswith("text") + 0.2 * (key not in ("digits", "letters"))
        if feature == "column":
            return 0.3 if _has_header(witness) else 0.9 + 2 * witness.sheet.is_data(label_key(key))
        return self._text(literal, witness, doubt) + _TEXT_FEATURES[feature]

    def _name(self, name: str, feature: str, doubt: float) -> float:
        if _GENERATED.search(name):
            return 1.1 + (2 if feature == "id" else 0.8) * doubt
        if _STATE.search(name):
            return 1.5
        if _UTILITY.search(name) or name[-1].isdigit():
            return 0.95 + 0.5 * doubt * name[-1].isdigit()
        return 0.3 if self._names_slot(name) else 0.55 + 0.2 * (feature == "id stem")

    def _attribute(self, name: str, value: str, doubt: float) -> float:
        if not value:
            return 0.5 if self._names_slot(name.removeprefix("data")) else 1.15
        if _LOOKS.fullmatch(name):
            return 1.2
        if _GENERATED.search(value) or value.count(" ") > 2:
            return 1.2 + 1.5 * doubt
        if _MEANING.match(name):
            return 0.2 if self._names_slot(value) else 0.4 + 0.4 * (name in ("rel", "role", "type"))
        return 0.4 if self._names_slot(value) else 0.85 + 1.5 * doubt

    def _text(self, literal: Literal, witness: Witness, doubt: float) -> float:
        sheet, outline = witness.sheet, witness.sheet.outline
        key, spelling, text = literal.key.strip(ELLIPSIS), witness.spelling(literal), _text_node(literal, witness)
        if not any(map(str.isalpha, key)):
            return (1.1 if literal.feature in ("begins", "word") else 1.5) + 0.5 * ("0" in key) + 0.4 * doubt
        if text in sheet.whole_values or sheet.is_data(key, text):
            return 1.1 + 3 * doubt if literal.feature in ("begins", "word") and not literal.up else 3.0
        words = key.count(" ") + 1
        holders = [outline.above(text, max(outline.depths[text] - up, 0)) for up in (1, 2)]
        if is_label(spelling) or (self._names_slot(key) and words <= 3):
            cost = 0.35 - 0.1 * self._names_slot(key) + 0.4 * doubt * max(words - 2, 0) + 0.6 * ("0" in key)
        else:
            names = " ".join(sheet.keys("class", holders[0])).lower()
            marked = (
                literal.feature == "heading" or "label" in names or any(outline.tags[n] in _LABEL_TAGS for n in holders)
            )
            cost = 0.5 + doubt * ((0.25 if marked else 1) + 0.3 * (words - 1)) + 0.1 * max(words - 3, 0)
            cost += 1.2 * ("0" in key) + 1.5 * doubt * bool(re.search(r"[:：].", spelling))
            cost += 0.4 * (literal.feature != "heading" and outline.tags[holders[0]] in ("a", "button", "option"))
        if literal.feature in _NEIGHBOURING and text:
            cost += _remoteness(witness, text, is_label(spelling))
        elif literal.feature == "begins":
            cost += 0.6 * (outline.ends[witness.node] - witness.node > 60)
        return cost + 0.3 * (ELLIPSIS in spelling) + 0.5 * self.of_records

    def _names_slot(self, text: str) -> bool:
        letters = re.sub(r"[\W_]", "", text.lower())
        words = re.split(r"[\W_]", self.slot.lower())
        return any(len(word) > 2 and word.removesuffix("s") in letters for word in words)


def _has_header(witness: Witness) -> bool:
    outline = witness.sheet.outline
    table = outline.above(witness.node, outline.depths[witness.node] - 3)
    return any(tag in ("th", "thead") for tag in outline.tags[table : table + 12])


def _remoteness(witness: Witness, text: int, looks_like_label: bool) -> float:
    """A text that merely ends the block before is no label: the last link of a menu, say."""
    outline = witness.sheet.outline
    depth = outline.depths[outline.meeting(text, witness.node)] + 1
    block = outline.above(text, depth)
    alone = looks_like_label or outline.tags[block : outline.ends[block]].count(TEXT) <= 2
    return 0.1 * (outline.depths[witness.node] - depth) + (0 if alone else 1.3)


def _text_node(literal: Literal, witness: Witness) -> int:
    """The text node that the literal quotes, or 0."""
    outline = witness.sheet.outline
    node = outline.nodes[witness.node]
    if literal.feature in _NEIGHBOURING:
        start = first_of_run(node, witness.sheet.reading) if literal.feature == "listed after" else node
        found = neighbouring_text(start, forward=literal.feature == "before")
        return outline.index.get(found.mem_id, 0) if found else 0
    inside = range(witness.node, outline.ends[witness.node]) if literal.feature != "heading" else ()
    return next((n for n in inside if outline.tags[n] == TEXT), 0)
