"""The rule for one slot.

A "way" is one method of finding the slot's values. The "first" ways are tried first. A "spare" is a fallback way that
uses other evidence, for records in which the first ways find nothing.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from learner.dataset.page.asides import aside_of
from learner.dataset.page.text import is_hidden, only_text
from learner.dataset.record import FoundAt, Record, Value
from learner.features.reading import Reading
from learner.rules.slots.assembly import APART, Matches, Owners, Placement, document_order
from learner.rules.slots.cut import Cut
from learner.rules.slots.repetition import repeats, without_subheadings
from learner.rules.slots.selector import Selector
from learner.rules.slots.source import TextSource
from learner.rules.slots.trimming import trimmed
from learner.rules.slots.value_form import ValueForm
from learner.utilities.html.tree_walks import upwards

FIRST, SPARE = "first", "spare"
UNLIKE = "it is unlike the slot's other values"
"""The problem of a value that is flagged for its form."""
_LEAST_AGREEMENT = 0.2
_LEAST_AGREEMENT_TO_OVERRULE = 0.6
"""The agreement that a spare needs on a site that was not rebuilt, where the slot may just be absent."""


class Way(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A method of finding values: a selector for nodes, the text to read from each, and a cut for that text."""

    selector: Selector
    confidence: float
    source: TextSource = TextSource()
    cut: Cut | None = None
    resolve: bool = False
    """Whether values are links, to be made absolute."""
    placement: Placement = "inside"
    only_if_rebuilt: bool = False
    """For a spare that goes by position, which would otherwise fill an absent slot with a neighbour's value."""

    def values(self, node: LexborNode, reading: Reading, role: str, confidence: float) -> list[Value]:
        values = []
        for attribute, whole in self.source.read(node):
            for start, text in self.cut.apply(whole) if self.cut else ((0, whole),):
                if text:
                    value = reading.page.resolve(text) if self.resolve else text
                    values.append(Value(value, confidence, role, FoundAt(node, attribute, whole[:start], text)))
        return values


class SlotRule(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The ways to one slot's values, and what is known of their number and form."""

    slot: str
    first: Annotated[tuple[Way, ...], Meta(min_length=1)]
    """One way for each layout that the slot has on the site."""
    spare: tuple[Way, ...] = ()
    count: Literal["one", "repeating", "many", "many, equal ones too"] = "repeating"
    """Values a record. "repeating" means one, and more only where the page lists like items."""
    usual: bool = False
    """Whether every labelled record had the slot."""
    form: ValueForm | None = None
    css: str | None = None
    xpath: str | None = None
    """The first ways as Scrapy would write them. They are shown, and never run."""

    def first_values(self, reading: Reading, owners: Owners | None, *, named: bool) -> dict[int, list[Value]]:
        """The values by record number. Without `owners` the page is the one record."""
        ways = [way for way in self.first if named or not way.selector.excludes_names]
        # A list gives its rule so many examples that the hints add little.
        found = self._run(ways, FIRST, reading, owners, named, _LEAST_AGREEMENT if owners is None else None)
        unlike = [number for number, values in found.items() if values[0].problem]
        if len(unlike) > max(len(found) / 2, 1) and not all(way.selector.on_meaning for way in ways):
            return {number: values for number, values in found.items() if not values[0].problem}  # another column
        return found

    def spare_values(
        self, reading: Reading, owners: Owners | None, records: list[Record], *, named: bool
    ) -> dict[int, list[Value]]:
        """The spares' values by record number, for the records that have none yet."""
        lost = not named and any(way.selector.on_names for way in self.first)
        ways = [way for way in self.spare if (named or not way.selector.on_names) and (lost or not way.only_if_rebuilt)]
        least = _LEAST_AGREEMENT if lost else _LEAST_AGREEMENT_TO_OVERRULE
        found = self._run(ways, SPARE, reading, owners, named, least)
        found = {n: some for n, some in found.items() if self.slot not in records[n].values and not some[0].problem}
        return found if lost else {n: some for n, some in found.items() if not _is_taken(some[0], records[n])}

    def _run(
        self, ways: list[Way], role: str, reading: Reading, owners: Owners | None, named: bool, least: float | None
    ) -> dict[int, list[Value]]:
        """`least` is the agreement with the hints that a match needs. With None they only break ties."""
        found: dict[int, list[Value]] = {}
        way_of: dict[int, Way] = {}
        form = self.form
        admits = form.admits if form else bool
        for way in ways:
            plain = way.source.kind == "text" and not way.cut and not way.resolve and least is None
            confidence, is_later = way.confidence, way is not ways[0]
            for owner, node in matches(way.selector, way.placement, reading, owners):
                if plain and (text := only_text(node)) and admits(text):  # most values of a list
                    values = [Value(text, confidence, role, FoundAt(node, None, "", text))]
                else:
                    if least is not None:
                        agreement = way.selector.agreement(node, reading, named=named, quickly=role == FIRST)
                        if agreement < least:
                            continue
                        confidence = round(way.confidence * (0.5 + agreement / 2), 2)
                    values = way.values(node, reading, role, confidence)
                    if not values or (form and not (values := _checked(values, node, form, way))):
                        continue
                if owner in found:
                    found[owner] += values
                else:
                    found[owner] = values
                if is_later:
                    way_of[node.mem_id] = way
        for owner, values in found.items():
            if len(values) > 1:
                if way_of:
                    values.sort(key=lambda value: document_order(value.found_at.node, reading))
                found[owner] = self._chosen(values, reading, named, ways[0], way_of)
        return found

    def _chosen(
        self, values: list[Value], reading: Reading, named: bool, default: Way, way_of: dict[int, Way]
    ) -> list[Value]:
        """Of several matches in one record, those that are its values."""
        if self.count.startswith("many"):
            values = without_subheadings(values, default.selector)
            return _distinct(values) if self.count == "many" else values
        values = [value for value in values if not value.problem] or values
        values = [value for value in values if not is_in_hidden(value.found_at.node, reading)] or values
        values = [value for value in values if not _is_struck(value.found_at.node)] or values
        if len(_distinct(values)) == 1:
            return values[:1]
        nodes = [value.found_at.node for value in values]
        scores = [way_of.get(node.mem_id, default).selector.agreement(node, reading, named=named) for node in nodes]
        best = values[scores.index(max(scores))]
        listed = [value for value in values if value is best or repeats(best.found_at.node, value.found_at.node)]
        if self.count == "repeating" and len(listed) > 1:
            return _distinct(without_subheadings(listed, default.selector))
        if scores.count(max(scores)) > 1:  # nothing but their order tells the matches apart
            return [replace(best, confidence=round((best.confidence or 0) / 2, 2))]
        return [best]


def _checked(values: list[Value], node: LexborNode, form: ValueForm, way: Way) -> list[Value]:
    """The values read from a node, without asides and bad cuts, and flagged if their form is not the slot's."""
    kind = way.source.kind
    if kind in ("line", "run") or (
        kind == "text" and (child := node.first_child) and (child.next or child.first_child)
    ):
        values = trimmed(values, way.source.extent(node), form)
    checked = []
    for value in values:
        if not (way.cut and form.kind == "figures" and form.is_overrun(value.text)):
            checked.append(value if form.admits(value.text) else replace(value, problem=UNLIKE))
    return checked


def matches(selector: Selector, placement: Placement, reading: Reading, owners: Owners | None) -> Matches:
    if owners is None:
        return [(0, node) for node in selector.find(reading.page.root, reading)]
    root = (placement not in APART and owners.region) or reading.page.root
    return owners.assign(selector.find(root, reading), placement)


def is_in_hidden(node: LexborNode | None, reading: Reading) -> bool:
    """Whether the node or an ancestor is hidden."""
    return reading.holds_upwards(_hides, node)


def _hides(node: LexborNode, _: Reading) -> bool:
    return is_hidden(node) or node.tag == "noscript"


def _is_struck(node: LexborNode) -> bool:
    return any(one is not None and one.is_element_node and aside_of(one) == "struck" for one in (node, node.parent))


def _is_taken(value: Value, record: Record) -> bool:
    """Whether the value is, or holds, another slot's: a neighbour that has moved up into an absent slot's place."""
    own, others = value.found_at, (other.found_at for _, other in record.walk())
    quoted = (other.node for other in others if other.attribute is None and other.quote in own.quote)
    return own.attribute is None and any(at.mem_id == own.node.mem_id for node in quoted for at in upwards(node))


def _distinct(values: list[Value]) -> list[Value]:
    first: dict[str, Value] = {}
    for value in values:
        first.setdefault(value.text, value)
    return list(first.values())
