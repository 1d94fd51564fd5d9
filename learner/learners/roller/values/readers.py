"""Readers: the options for reading a labelled value, such as an element's text, one text node or an attribute."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from learner.dataset.occurrences import Occurrence, occurrences_of, text_before
from learner.dataset.page import embedded_json
from learner.dataset.page.text import TEXT, squeezed
from learner.dataset.pinning import PinnedLabel, within
from learner.dataset.record import Value
from learner.learners.roller.scopes import ExamplePage, Scope
from learner.learners.roller.tiers import CONTENT, DETOUR, POSITION, RISK, STRUCTURE, TIE
from learner.learners.roller.values.text_lists import Span
from learner.rules.slots.assembly import APART, Placement
from learner.rules.slots.selector import INLINE, TEXT_NODE, is_inline
from learner.rules.slots.source import IMAGE_ATTRIBUTES, TextSource, route_to

_OCCURRENCES = 30
_AROUND = 600
"""Characters around a value beyond which its element is not worth cutting it from."""
_PROSE = 60
_LINKS = re.compile(r"href|src|srcset|action|poster|content|data-.*")


@dataclass(eq=False)
class Target:
    """A value that a rule has to find in a scope."""

    scope: Scope
    label: PinnedLabel


class Holder(NamedTuple):
    """A node from which an occurrence can be read. `whole` if no other text comes with it."""

    node: int
    occurrence: Occurrence
    whole: bool
    cost: float


@dataclass
class Reader:
    """One option for reading values: a tag, a source of text and whether to cut. It lists each target's holders."""

    tag: str
    source: TextSource
    cuts: bool
    holders: dict[Target, list[Holder]] = field(default_factory=lambda: defaultdict(list))

    def cost(self, targets: Sequence[Target]) -> float:
        costs = [min(holder.cost for holder in self.holders[target]) for target in targets]
        return sum(costs) / len(costs) + RISK * self.cuts

    def texts(self, scope: Scope, node: int) -> list[str]:
        return [text for _, text in self.source.read(scope.page.outline.nodes[node])]

    @property
    def resolves(self) -> bool:
        """Whether links are made absolute. They are, unless the examples gave them as the page writes them."""
        if any(holder.occurrence.link for holders in self.holders.values() for holder in holders):
            return True
        texts = [target.label.value.text for target in self.holders if not target.label.guessed]
        absolute = all(text.startswith(("http://", "https://", "cid:")) for text in texts)
        return absolute and (self.source.kind == "image" or bool(_LINKS.fullmatch(self.source.name)))


def readers_of(targets: Sequence[Target], placement: Placement, *, anywhere: bool = False) -> list[Reader]:
    """The readers that reach any target. With `anywhere`, also from the other occurrences of a clicked value."""
    readers: dict[tuple[str, TextSource, bool], Reader] = {}
    for target in targets:
        page, label, span = target.scope.page, target.label, target.scope.spans[placement]
        occurrences = label.occurrences
        if anywhere and label.value.locator:
            everywhere = occurrences_of(page.document, Value(label.value.text))
            occurrences = sorted({*occurrences, *everywhere}, key=lambda one: one[:2])
        occurrences = [label.chosen] if placement in APART else within(occurrences, span)
        for occurrence in sorted(occurrences, key=lambda one: (one != label.chosen, not one.whole))[:_OCCURRENCES]:
            surcharge = (occurrence != label.chosen) * (TIE + RISK * (occurrence[:2] in page.chosen))
            options = _attribute_readers if occurrence.attribute else _text_readers
            for tag, source, holder in options(page, occurrence):
                if holder.node in span:
                    for cuts in (False, True) if holder.whole else (True,):
                        reader = readers.setdefault((tag, source, cuts), Reader(tag, source, cuts))
                        reader.holders[target].append(holder._replace(cost=holder.cost + surcharge))
    return [reader for reader in readers.values() if not reader.cuts or _needs_cut(reader)]


def _needs_cut(reader: Reader) -> bool:
    labelled = (holders for target, holders in reader.holders.items() if not target.label.guessed)
    return not all(any(holder.whole for holder in holders) for holders in labelled)


def _attribute_readers(page: ExamplePage, occurrence: Occurrence) -> Iterator[tuple[str, TextSource, Holder]]:
    node, name = page.outline.nodes[occurrence.first], occurrence.attribute or ""
    tag, holder = page.outline.tags[occurrence.first], partial(Holder, occurrence.first, occurrence, occurrence.whole)
    if embedded_json.is_pointer(name):
        source = TextSource("json", *route_to(embedded_json.document(node), name))
        yield tag, source, holder(STRUCTURE + TIE if source.name else CONTENT + DETOUR)
        return
    for_data = name in ("content", "href", "src", "datetime", "title", "alt") or name.startswith("data-")
    cost = STRUCTURE if for_data else POSITION
    cost += RISK * ((not occurrence.whole) + (tag == "input"))  # a form repeats what was asked, not what was found
    yield tag, TextSource("attribute", name), holder(cost)
    if tag == "img" and name in IMAGE_ATTRIBUTES and TextSource("image").read(node)[0][0] == name:
        yield tag, TextSource("image"), holder(cost - DETOUR)


def _text_readers(page: ExamplePage, occurrence: Occurrence) -> Iterator[tuple[str, TextSource, Holder]]:
    outline = page.outline
    single = occurrence.first == occurrence.last
    element = outline.parents[occurrence.first] if single else outline.meeting(occurrence.first, occurrence.last)
    unseen = CONTENT if outline.tags[element] == "option" else RISK * (outline.veils[occurrence.first] >= 0)
    fills = occurrence.whole and _other_text(page, element, occurrence) == 0
    at, wrappers = element, 0
    while at > 0 and wrappers <= 3 and outline.veils[at] == outline.veils[occurrence.first]:
        other = _other_text(page, at, occurrence)
        whole = occurrence.whole and other == 0
        if whole or (other <= _AROUND and wrappers <= 1 + fills):
            cost = unseen + DETOUR * wrappers + (0 if whole else RISK * min(other / (2 * _PROSE), 1))
            yield outline.tags[at], TextSource(), Holder(at, occurrence, whole, cost)
        at, wrappers = outline.parents[at], wrappers + 1
    if single:
        cost = unseen + (RISK if _other_text(page, element, occurrence) == 0 else 2 * TIE)
        yield TEXT_NODE, TextSource(), Holder(occurrence.first, occurrence, occurrence.whole, cost)
    start = outline.above(occurrence.first, outline.depths[element] + 1)
    if not fills and is_inline(outline.nodes[start]):
        for source in (TextSource("line"), TextSource("run")):
            text = squeezed(source.read(outline.nodes[start])[0][1]) if source.kind == "line" or not single else ""
            if occurrence.text in text and (text == occurrence.text or not single):
                cost = unseen + (TIE if len(text) > _PROSE else DETOUR) + DETOUR * (source.kind == "run")
                whole = text == occurrence.text and occurrence.whole
                yield INLINE, source, Holder(start, occurrence, whole, cost + DETOUR)
                if start == occurrence.first:
                    yield TEXT_NODE, source, Holder(start, occurrence, whole, cost)


def _other_text(page: ExamplePage, element: int, occurrence: Occurrence) -> int:
    """Roughly how much text the element has outside the occurrence's text nodes."""
    outline, length = page.outline, 0
    for span in (range(element, occurrence.first), range(occurrence.last + 1, outline.ends[element])):
        for node in span:
            if outline.tags[node] == TEXT and outline.veils[node] == outline.veils[occurrence.first]:
                length += len((outline.nodes[node].text_content or "").strip())
                if length > _AROUND:
                    return length
    return length


def span_in(text: str, page: ExamplePage, holder: Holder) -> Span | None:
    """The span of the holder's occurrence in the text that is read from its node."""
    start = len(text_before(page.document, holder.occurrence, holder.node))
    offsets = [at for at, character in enumerate(text) if character != " "][start : start + len(holder.occurrence.text)]
    return (offsets[0], offsets[-1] + 1) if len(offsets) == len(holder.occurrence.text) else None
