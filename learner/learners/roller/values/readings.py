"""The nodes from which a labelled value could be read, and how."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from learner.dataset.occurrences import Place, places_of, text_before
from learner.dataset.page import embedded_json
from learner.dataset.page.text import TEXT, squeezed
from learner.dataset.pinning import Label, within
from learner.dataset.record import Value
from learner.learners.roller.scopes import Sheet, Zone
from learner.learners.roller.tiers import CONTENT, DETOUR, POSITION, RISK, STRUCTURE, TIE
from learner.learners.roller.values.text_lists import Span
from learner.rules.slots.assembly import APART, Placement
from learner.rules.slots.selector import INLINE, TEXT_NODE, is_inline
from learner.rules.slots.source import IMAGE_ATTRIBUTES, Source, route_to

_PLACES = 30
_AROUND = 600
"""Characters around a value beyond which its element is not worth cutting it from."""
_PROSE = 60
_LINKS = re.compile(r"href|src|srcset|action|poster|content|data-.*")


@dataclass(eq=False)
class Target:
    """A value that a rule has to find in a zone."""

    zone: Zone
    label: Label


class Reach(NamedTuple):
    node: int
    place: Place
    whole: bool
    cost: float


@dataclass
class View:
    tag: str
    source: Source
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


def views_of(targets: Sequence[Target], placement: Placement, *, anywhere: bool = False) -> list[View]:
    """With `anywhere`, a value that was clicked may also be read from the other places where it stands."""
    views: dict[tuple[str, Source, bool], View] = {}
    for target in targets:
        sheet, label = target.zone.sheet, target.label
        places = label.places
        if anywhere and label.value.locator:
            places = sorted({*places, *places_of(sheet.page, Value(label.value.text))}, key=lambda place: place[:2])
        places = [label.chosen] if placement in APART else within(places, target.zone.spans[placement])
        for place in sorted(places, key=lambda place: (place != label.chosen, not place.whole))[:_PLACES]:
            for tag, source, reach in _attribute_views(sheet, place) if place.attribute else _text_views(sheet, place):
                if reach.node in target.zone.spans[placement]:
                    reach = reach._replace(
                        cost=reach.cost + (place != label.chosen) * (TIE + RISK * (place[:2] in sheet.chosen))
                    )
                    for cuts in (False, True) if reach.whole else (True,):
                        views.setdefault((tag, source, cuts), View(tag, source, cuts)).reaches[target].append(reach)
    return [
        view
        for view in views.values()
        if not view.cuts
        or any(not target.label.guessed and not any(one.whole for one in some) for target, some in view.reaches.items())
    ]


def _attribute_views(sheet: Sheet, place: Place) -> Iterator[tuple[str, Source, Reach]]:
    node, name = sheet.outline.nodes[place.first], place.attribute or ""
    tag = sheet.outline.tags[place.first]
    if embedded_json.is_pointer(name):
        source = Source("json", *route_to(embedded_json.document(node), name))
        yield tag, source, Reach(place.first, place, place.whole, STRUCTURE + TIE if source.name else CONTENT + DETOUR)
        return
    for_data = name in ("content", "href", "src", "datetime", "title", "alt") or name.startswith("data-")
    cost = STRUCTURE if for_data else POSITION
    cost += RISK * ((not place.whole) + (tag == "input"))  # a form repeats what was asked, not what was found
    yield tag, Source("attribute", name), Reach(place.first, place, place.whole, cost)
    if tag == "img" and name in IMAGE_ATTRIBUTES and Source("image").read(node)[0][0] == name:
        yield tag, Source("image"), Reach(place.first, place, place.whole, cost - DETOUR)


def _text_views(sheet: Sheet, place: Place) -> Iterator[tuple[str, Source, Reach]]:
    outline = sheet.outline
    single = place.first == place.last
    element = outline.parents[place.first] if single else outline.meeting(place.first, place.last)
    unseen = CONTENT if outline.tags[element] == "option" else RISK * (outline.veils[place.first] >= 0)
    fills = place.whole and _spare_text(sheet, element, place) == 0
    at, wrappers = element, 0
    while at > 0 and wrappers <= 3 and outline.veils[at] == outline.veils[place.first]:
        spare = _spare_text(sheet, at, place)
        whole = place.whole and spare == 0
        if whole or (spare <= _AROUND and wrappers <= 1 + fills):
            cost = unseen + DETOUR * wrappers + (0 if whole else RISK * min(spare / (2 * _PROSE), 1))
            yield outline.tags[at], Source(), Reach(at, place, whole, cost)
        at, wrappers = outline.parents[at], wrappers + 1
    if single:
        alone = _spare_text(sheet, element, place) == 0
        yield TEXT_NODE, Source(), Reach(place.first, place, place.whole, unseen + (RISK if alone else 2 * TIE))
    start = outline.above(place.first, outline.depths[element] + 1)
    if not fills and is_inline(outline.nodes[start]):
        tag = TEXT_NODE if start == place.first else INLINE
        for kind in ("line", "run"):
            source = Source("line" if kind == "line" else "run")
            text = squeezed(source.read(outline.nodes[start])[0][1]) if kind == "line" or not single else ""
            if place.text in text and (text == place.text or not single):
                cost = unseen + (TIE if len(text) > _PROSE else DETOUR) + DETOUR * (kind == "run")
                yield INLINE, source, Reach(start, place, text == place.text and place.whole, cost + DETOUR)
                if tag == TEXT_NODE:
                    yield tag, source, Reach(start, place, text == place.text and place.whole, cost)


def _spare_text(sheet: Sheet, element: int, place: Place) -> int:
    """Roughly how much text the element has in other text nodes than the place's."""
    outline, length = sheet.outline, 0
    for span in (range(element, place.first), range(place.last + 1, outline.ends[element])):
        for node in span:
            if outline.tags[node] == TEXT and outline.veils[node] == outline.veils[place.first]:
                length += len((outline.nodes[node].text_content or "").strip())
                if length > _AROUND:
                    return length
    return length


def span_in(text: str, sheet: Sheet, reach: Reach) -> Span | None:
    """Where the place lies in the text that is read from its node."""
    start = len(text_before(sheet.page, reach.place, reach.node))
    offsets = [at for at, character in enumerate(text) if character != " "][start : start + len(reach.place.text)]
    return (offsets[0], offsets[-1] + 1) if len(offsets) == len(reach.place.text) else None
