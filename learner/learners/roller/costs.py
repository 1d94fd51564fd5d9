"""How likely a condition is to be an accident of the examples. The search takes the rule that costs least.

Template is cheap: a label, a column header, `itemprop`, a class with a meaning. Position costs more, and content most.
"""

import re
from dataclasses import dataclass

from learner.dataset.text import TEXT
from learner.features.nearby_text import ELLIPSIS, HEADINGS, first_of_run, is_label, label_key, neighbouring_text
from learner.learners.roller.description import Literal, Witness

ANCHOR = 1.0
"""A name, attribute or label that costs less than this ties a rule to what its slot means."""

TELLING_TAGS = frozenset({"h1", "title", "time", "address", "blockquote", "cite", "figcaption", "article"})
_REGIONS = frozenset({"main", "article", "header", "head", "thead", "tbody", "h1", "h2", "h3", "h4", "dl", "table"})
_LABEL_TAGS = frozenset({"th", "dt", "label", "b", "strong", "caption", "legend", *HEADINGS})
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
    texts: tuple[str, ...]
    """Some of the slot's values."""
    witnesses: int
    """The records, or for a record rule the pages, that the conditions were seen to hold in."""

    def of(self, literal: Literal, witness: Witness) -> float:
        cost = self._base(literal, witness)
        if literal.relation == "ancestor":
            cost += 0.12
        elif literal.relation != "self":
            cost += 0.45 + 0.2 * (literal.relation == "next")
        return cost + 0.07 * literal.up + 0.8 * literal.negated

    def _base(self, literal: Literal, witness: Witness) -> float:
        feature, key = literal.feature, literal.key
        if feature == "tag":
            if key == "body":
                return 2.5  # the first thing that a new build does is to wrap it
            return 0.45 if literal.relation != "ancestor" or key in _REGIONS else 0.9
        if feature in ("class", "id", "id stem"):
            return self._name(key, feature)
        if feature == "attribute":
            return self._attribute(*key.partition("=")[::2])
        if feature == "link":
            return 1.5 if self._is_content(key[1:]) else 0.6 + 0.5 / self.witnesses
        if feature == "position":
            in_row = witness.sheet.outline.tags[witness.node] in ("td", "th")
            return (
                (0.95 if in_row else 1.15) + min(abs(int(key)) - 1, 6) * (0.02 if in_row else 0.15) + 0.2 * (key < "0")
            )
        if feature == "record":
            return 0.5
        if feature == "shape":
            return 1.5 + 0.6 * key.endswith("text") + 0.2 * (key not in ("digits", "letters"))
        return self._text(literal, witness)

    def _name(self, name: str, feature: str) -> float:
        if _GENERATED.search(name):
            return 1.1 + (2 if feature == "id" else 0.8) / self.witnesses**2
        if _STATE.search(name):
            return 1.5
        if _UTILITY.search(name):
            return 0.95
        return 0.3 if self._names_slot(name) else 0.55 + 0.2 * (feature == "id stem")

    def _attribute(self, name: str, value: str) -> float:
        if not value:
            return 0.5 if self._names_slot(name) else 1.15
        if self._is_content(value):
            return 2.5
        if _MEANING.match(name) and not _GENERATED.search(value):
            return 0.2 if self._names_slot(value) else 0.4 + 0.4 * (name in ("rel", "role", "type"))
        if _LOOKS.fullmatch(name):
            return 1.2
        return 0.4 if self._names_slot(value) else 0.8 + 1.5 / self.witnesses

    def _text(self, literal: Literal, witness: Witness) -> float:
        feature, key = literal.feature, literal.key.strip(ELLIPSIS)
        spelling = witness.spelling(literal)
        if feature == "column":
            return (0.3 if self._is_header(witness) else 0.9) + 2 * (label_key(spelling) in witness.sheet.data)
        if feature in ("begins", "word") and self._is_content(key) and not is_label(spelling):
            return (1.1 + 1.5 / self.witnesses) if key.isalpha() else 1.3 + 0.5 * key.isdigit()
        if literal.key in witness.sheet.data:
            return 3.0
        outline, text = witness.sheet.outline, self._text_node(literal, witness)
        holders = [outline.above(text, max(outline.depths[text] - up, 0)) for up in (1, 2)]
        if is_label(spelling) or self._names_slot(key):
            cost = 0.35 - 0.1 * self._names_slot(key)
        else:
            names = " ".join(witness.sheet.keys("class", holders[0])).lower()
            marked = feature == "heading" or "label" in names or any(outline.tags[n] in _LABEL_TAGS for n in holders)
            cost = (0.5 if marked else 0.55 + 1 / self.witnesses**2) + 1.2 * ("0" in key)
            cost += 0.15 * max(key.count(" ") - 2, 0) + 0.6 * (not key.strip("0 ")[:1].isalpha())
            cost += 0.4 * (feature != "heading" and outline.tags[holders[0]] in ("a", "button", "option"))
        if feature in ("after", "listed after", "before") and text:
            cost += self._remoteness(witness, text, is_label(spelling))
        cost += 0.3 * (ELLIPSIS in spelling)
        return cost + {"listed after": 0, "after": 0.05, "begins": 0.1, "heading": 0.35, "text": 0}.get(feature, 0.8)

    @staticmethod
    def _remoteness(witness: Witness, text: int, looks_like_label: bool) -> float:
        """A text that merely ends the block before is no label: the last link of a menu, say."""
        outline = witness.sheet.outline
        depth = outline.depths[outline.meeting(text, witness.node)] + 1
        block = outline.above(text, depth)
        alone = looks_like_label or outline.tags[block : outline.ends[block]].count(TEXT) <= 2
        return 0.1 * (outline.depths[witness.node] - depth) + (0 if alone else 1.3)

    def _names_slot(self, text: str) -> bool:
        letters = re.sub(r"[\W_]", "", text.lower())
        return any(
            len(word) > 2 and word.removesuffix("s") in letters for word in re.split(r"[\W_]", self.slot.lower())
        )

    def _is_content(self, text: str) -> bool:
        return any(text.lower() in value.lower() or text in label_key(value) for value in self.texts)

    @staticmethod
    def _is_header(witness: Witness) -> bool:
        outline = witness.sheet.outline
        table = outline.above(witness.node, outline.depths[witness.node] - 3)
        return any(tag in ("th", "thead") for tag in outline.tags[table : table + 12])

    @staticmethod
    def _text_node(literal: Literal, witness: Witness) -> int:
        """The text node that the literal quotes, or 0."""
        outline = witness.sheet.outline
        node = outline.nodes[witness.node]
        if literal.feature in ("after", "listed after", "before"):
            start = first_of_run(node, witness.sheet.reading) if literal.feature == "listed after" else node
            found = neighbouring_text(start, forward=literal.feature == "before")
            return outline.index.get(found.mem_id, 0) if found else 0
        return next((n for n in range(witness.node, outline.ends[witness.node]) if outline.tags[n] == TEXT), 0)
