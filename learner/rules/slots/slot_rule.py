"""How one slot's values are found."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import astuple, replace
from selectolax.lexbor import LexborNode

from learner.dataset.page.asides import aside_of
from learner.dataset.page.text import is_hidden, reader_text
from learner.dataset.record import FoundAt, Record, Value
from learner.features.reading import Reading
from learner.rules.slots.assembly import APART, Owners, Placement, document_order
from learner.rules.slots.cut import Cut
from learner.rules.slots.repetition import repeats, without_subheadings
from learner.rules.slots.selector import Selector
from learner.rules.slots.source import TextSource
from learner.rules.slots.trimming import trimmed
from learner.rules.slots.value_form import ValueForm

FIRST, SPARE = "first", "spare"
UNLIKE = "it is unlike the slot's other values"
"""The problem of a value that is flagged for its form."""
_LEAST_AGREEMENT = 0.2
_LEAST_AGREEMENT_TO_OVERRULE = 0.6
"""For a spare to answer although the first way, which could have, found nothing."""


class Way(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Find nodes, read each, cut the values out."""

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
    slot: str
    first: Annotated[tuple[Way, ...], Meta(min_length=1)]
    """One for each form that the slot takes on the site."""
    spare: tuple[Way, ...] = ()
    """These rest on other evidence, and answer where the first find nothing."""
    count: Literal["one", "repeating", "many", "many, equal ones too"] = "repeating"
    """Repeating is one value, and more only where the page lists like items."""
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
        """Values for those of the records that have none yet."""
        lost = not named and any(way.selector.on_names for way in self.first)
        ways = [way for way in self.spare if (named or not way.selector.on_names) and (lost or not way.only_if_rebuilt)]
        found = self._run(
            ways, SPARE, reading, owners, named, _LEAST_AGREEMENT if lost else _LEAST_AGREEMENT_TO_OVERRULE
        )
        return {
            number: values
            for number, values in found.items()
            if self.slot not in records[number].values
            and not values[0].problem
            and (lost or not _is_taken(values[0], records[number]))
        }

    def _run(
        self, ways: list[Way], role: str, reading: Reading, owners: Owners | None, named: bool, least: float | None
    ) -> dict[int, list[Value]]:
        """`least` is the agreement with the hints that a match needs. With None they only break ties."""
        found: dict[int, list[Value]] = {}
        crowded: dict[int, None] = {}
        way_of: dict[int, Way] = {}
        form = self.form
        for way in ways:
            plain = way.source.kind == "text" and not way.cut and not way.resolve and least is None
            confidence = way.confidence
            for owner, node in matches(way.selector, way.placement, reading, owners):
                if plain:
                    if not (text := reader_text(node)):
                        continue
                    values = [Value(text, confidence, role, FoundAt(node, None, "", text))]
                else:
                    if least is not None:
                        agreement = way.selector.agreement(node, reading, named=named, quickly=role == FIRST)
                        if agreement < least:
                            continue
                        confidence = round(way.confidence * (0.5 + agreement / 2), 2)
                    if not (values := way.values(node, reading, role, confidence)):
                        continue
                if form and not (values := _formed(values, node, form, way)):
                    continue
                if owner in found:
                    found[owner] += values
                    crowded[owner] = None
                else:
                    found[owner] = values
                    if len(values) > 1:
                        crowded[owner] = None
                if way is not ways[0]:
                    way_of[node.mem_id] = way
        for owner in crowded:
            values = found[owner]
            if way_of:
                values.sort(key=lambda value: document_order(value.found_at.node, reading))
            found[owner] = self._narrowed(values, reading, named, ways[0], way_of)
        return {owner: values for owner, values in found.items() if values} if crowded else found

    def _narrowed(
        self, values: list[Value], reading: Reading, named: bool, default: Way, way_of: dict[int, Way]
    ) -> list[Value]:
        if self.count.startswith("many"):
            values = without_subheadings(values, default.selector)
            return _distinct(values) if self.count == "many" else values
        values = [value for value in values if not value.problem] or values
        values = [value for value in values if not is_veiled(value.found_at.node, reading)] or values
        values = [value for value in values if not _is_struck(value.found_at.node)] or values
        if len(_distinct(values)) == 1:
            return values[:1]
        nodes = [value.found_at.node for value in values]
        scores = [way_of.get(node.mem_id, default).selector.agreement(node, reading, named=named) for node in nodes]
        best = values[scores.index(max(scores))]
        kin = [value for value in values if value is best or repeats(best.found_at.node, value.found_at.node)]
        if self.count == "repeating" and len(kin) > 1:
            return _distinct(without_subheadings(kin, default.selector))
        if scores.count(max(scores)) > 1:  # nothing but their order tells the matches apart
            return [replace(best, confidence=round((best.confidence or 0) / 2, 2))]
        return [best]


def _formed(values: list[Value], node: LexborNode, form: ValueForm, way: Way) -> list[Value]:
    """The values read from a node, less asides and bad cuts, and flagged if they are unlike the slot's."""
    kind = way.source.kind
    if kind in ("line", "run") or (
        kind == "text" and (child := node.first_child) and (child.next or child.first_child)
    ):
        values = [kept for value in values if (kept := trimmed(value, form))]
    if way.cut and form.kind == "figures":
        values = [value for value in values if not form.is_overrun(value.text)]
    for at, value in enumerate(values):
        if not form.admits(value.text):
            values[at] = replace(value, problem=UNLIKE)
    return values


def matches(
    selector: Selector, placement: Placement, reading: Reading, owners: Owners | None
) -> list[tuple[int, LexborNode]]:
    if owners is None:
        return [(0, node) for node in selector.find(reading.page.root, reading)]
    root = (placement not in APART and owners.region) or reading.page.root
    return owners.assign(selector.find(root, reading), placement)


def is_veiled(node: LexborNode, reading: Reading) -> bool:
    """Whether the node or an ancestor is hidden."""
    memo, passed, veiled = reading.memos["veiled"], [], False
    at: LexborNode | None = node
    while at is not None:
        if at.mem_id in memo:
            veiled = memo[at.mem_id]
            break
        passed.append(at.mem_id)
        if at.is_element_node and (at.tag == "noscript" or is_hidden(at)):
            veiled = True
            break
        at = at.parent
    for key in passed:
        memo[key] = veiled
    return veiled


def _is_struck(node: LexborNode) -> bool:
    return any(one is not None and one.is_element_node and aside_of(one) == "struck" for one in (node, node.parent))


def _is_taken(value: Value, record: Record) -> bool:
    """Whether the value is, or holds, another slot's: a neighbour that has moved up into an absent slot's place."""
    node, attribute, _, text = astuple(value.found_at)
    for _, other in record.walk() if attribute is None else ():
        at = other.found_at.node if other.found_at.attribute is None and other.found_at.quote in text else None
        while at is not None and at.mem_id != node.mem_id:
            at = at.parent
        if at is not None:
            return True
    return False


def _distinct(values: list[Value]) -> list[Value]:
    first: dict[str, Value] = {}
    for value in values:
        first.setdefault(value.text, value)
    return list(first.values())
