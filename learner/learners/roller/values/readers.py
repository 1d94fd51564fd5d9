"""The nodes from which a labelled value could be read, and how."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from learner.dataset.occurrences import Occurrence, places_of, text_before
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

_PLACES = 30
_AROUND = 600
"""Characters around a value beyond which its element is not worth cutting it from."""
_PROSE = 60
_LINKS = re.compile(r"href|src|srcset|action|poster|content|data-.*")


@dataclass(eq=False)
class Target:
    """A value that a rule has to find in a scope."""

    scope: Scope
    label: PinnedLabel


class Reach(NamedTuple):
    node: int
    place: Occurrence
    whole: bool
    cost: float


@dataclass
class Reader:
    tag: str
    source: TextSource
    cuts: bool
    reaches: dict[Target, list[Reach]] = field(default_factory=lambda: defaultdict(list))

    def cost(self, targets: Sequence[Target]) -> float:
        costs = [min(reach.cost for reach in self.reaches[target]) for target in targets]
        return sum(costs) / len(costs) + RISK * self.cuts

    @property
    def resolves(self) -> bool:
        """Links come out absolute, unless the examples gave them as they stand."""
        if any(reach.place.link for reaches in self.reaches.values() for reach in reaches):
            return True
        texts = [target.label.value.text for target in self.reaches if not target.label.guessed]
        absolute = all(text.startswith(("http://", "https://", "cid:")) for text in texts)
        return absolute and (self.source.kind == "image" or bool(_LINKS.fullmatch(self.source.name)))


def readers_of(targets: Sequence[Target], placement: Placement, *, anywhere: bool = False) -> list[Reader]:
    """With `anywhere`, a value that was clicked may also be read from the other places where it stands."""
    readers: dict[tuple[str, TextSource, bool], Reader] = {}
    for target in targets:
        page, label = target.scope.page, target.label
        places = label.places
        if anywhere and label.value.locator:
            places = sorted({*places, *places_of(page.document, Value(label.value.text))}, key=lambda place: place[:2])
        places = [label.chosen] if placement in APART else within(places, target.scope.spans[placement])
        for place in sorted(places, key=lambda place: (place != label.chosen, not place.whole))[:_PLACES]:
            for tag, source, reach in (
                _attribute_readers(page, place) if place.attribute else _text_readers(page, place)
            ):
                if reach.node in target.scope.spans[placement]:
                    reach = reach._replace(
                        cost=reach.cost + (place != label.chosen) * (TIE + RISK * (place[:2] in page.chosen))
                    )
                    for cuts in (False, True) if reach.whole else (True,):
                        readers.setdefault((tag, source, cuts), Reader(tag, source, cuts)).reaches[target].append(reach)
    return [
        reader
        for reader in readers.values()
        if not reader.cuts
        or any(
            not target.label.guessed and not any(one.whole for one in some) for target, some in reader.reaches.items()
        )
    ]


def _attribute_readers(page: ExamplePage, place: Occurrence) -> Iterator[tuple[str, TextSource, Reach]]:
    node, name = page.outline.nodes[place.first], place.attribute or ""
    tag = page.outline.tags[place.first]
    if embedded_json.is_pointer(name):
        source = TextSource("json", *route_to(embedded_json.document(node), name))
        yield tag, source, Reach(place.first, place, place.whole, STRUCTURE + TIE if source.name else CONTENT + DETOUR)
        return
    for_data = name in ("content", "href", "src", "datetime", "title", "alt") or name.startswith("data-")
    cost = STRUCTURE if for_data else POSITION
    cost += RISK * ((not place.whole) + (tag == "input"))  # a form repeats what was asked, not what was found
    yield tag, TextSource("attribute", name), Reach(place.first, place, place.whole, cost)
    if tag == "img" and name in IMAGE_ATTRIBUTES and TextSource("image").read(node)[0][0] == name:
        yield tag, TextSource("image"), Reach(place.first, place, place.whole, cost - DETOUR)


def _text_readers(page: ExamplePage, place: Occurrence) -> Iterator[tuple[str, TextSource, Reach]]:
    outline = page.outline
    single = place.first == place.last
    element = outline.parents[place.first] if single else outline.meeting(place.first, place.last)
    unseen = CONTENT if outline.tags[element] == "option" else RISK * (outline.veils[place.first] >= 0)
    fills = place.whole and _spare_text(page, element, place) == 0
    at, wrappers = element, 0
    while at > 0 and wrappers <= 3 and outline.veils[at] == outline.veils[place.first]:
        spare = _spare_text(page, at, place)
        whole = place.whole and spare == 0
        if whole or (spare <= _AROUND and wrappers <= 1 + fills):
            cost = unseen + DETOUR * wrappers + (0 if whole else RISK * min(spare / (2 * _PROSE), 1))
            yield outline.tags[at], TextSource(), Reach(at, place, whole, cost)
        at, wrappers = outline.parents[at], wrappers + 1
    if single:
        alone = _spare_text(page, element, place) == 0
        yield TEXT_NODE, TextSource(), Reach(place.first, place, place.whole, unseen + (RISK if alone else 2 * TIE))
    start = outline.above(place.first, outline.depths[element] + 1)
    if not fills and is_inline(outline.nodes[start]):
        tag = TEXT_NODE if start == place.first else INLINE
        for kind in ("line", "run"):
            source = TextSource("line" if kind == "line" else "run")
            text = squeezed(source.read(outline.nodes[start])[0][1]) if kind == "line" or not single else ""
            if place.text in text and (text == place.text or not single):
                cost = unseen + (TIE if len(text) > _PROSE else DETOUR) + DETOUR * (kind == "run")
                yield INLINE, source, Reach(start, place, text == place.text and place.whole, cost + DETOUR)
                if tag == TEXT_NODE:
                    yield tag, source, Reach(start, place, text == place.text and place.whole, cost)


def _spare_text(page: ExamplePage, element: int, place: Occurrence) -> int:
    """Roughly how much text the element has in other text nodes than the place's."""
    outline, length = page.outline, 0
    for span in (range(element, place.first), range(place.last + 1, outline.ends[element])):
        for node in span:
            if outline.tags[node] == TEXT and outline.veils[node] == outline.veils[place.first]:
                length += len((outline.nodes[node].text_content or "").strip())
                if length > _AROUND:
                    return length
    return length


def span_in(text: str, page: ExamplePage, reach: Reach) -> Span | None:
    """Where the place lies in the text that is read from its node."""
    start = len(text_before(page.document, reach.place, reach.node))
    offsets = [at for at, character in enumerate(text) if character != " "][start : start + len(reach.place.text)]
    return (offsets[0], offsets[-1] + 1) if len(offsets) == len(reach.place.text) else None
