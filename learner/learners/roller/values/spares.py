"""Learns a slot's spares: fallback ways, which answer where its first ways find nothing."""

from msgspec.structs import replace

from learner.features import css
from learner.features.catalogue import FEATURES
from learner.features.condition import Condition
from learner.learners.roller.conditions.literals import Literal
from learner.learners.roller.scopes import ExamplePage
from learner.learners.roller.tiers import DATA, MISTAKE
from learner.learners.roller.values.readers import readers_of
from learner.learners.roller.values.slot_search import Attempt, SlotSearch
from learner.rules.slots.selector import ITEM_TAGS, Selector
from learner.rules.slots.slot_rule import Way
from learner.rules.slots.source import TextSource

_SPARE_TRUST = 0.8
_LEAF = tuple(Condition("tag", tag, relation="descendant", negated=True) for tag in ITEM_TAGS)
_WORST_SPARE = DATA
_WORST_AFTER_REBUILD = 2 * MISTAKE
"""The most that a spare may cost: one that runs beside the first ways, and one that replaces them after a redesign."""


def survives_rebuild(literal: Literal) -> bool:
    """Whether a literal is likely to hold after a redesign, which changes class names and ids."""
    return FEATURES[literal.feature].evidence != "name" and literal[:2] != ("tag", "body")


def learn_spares(search: SlotSearch, first: list[Attempt]) -> tuple[Way, ...]:
    return *_in_other_markup(search, first), *_on_other_evidence(search, first)


def _in_other_markup(search: SlotSearch, first: list[Attempt]) -> list[Way]:
    """Spares for the same element with another tag inside: a name without its link, or list items for paragraphs."""
    way, reader = first[0].way, first[0].reader
    if len(first) > 1 or way.source != TextSource() or not search.usual:
        return []
    nodes = [(target.scope.page, reader.holders[target][0].node) for target in first[0].targets]
    selectors = _unlinked(way.selector, nodes) if reader.tag == "a" else _other_items(reader.tag, nodes, search)
    return [replace(_as_spare(way), selector=one) for one in selectors]


def _unlinked(link: Selector, nodes: list[tuple[ExamplePage, int]]) -> list[Selector]:
    """A selector for the parent of a link, for when the link is missing. Sites link only the names that have a page."""
    boxes = [(page, page.outline.parents[node]) for page, node in nodes]
    tags = {page.outline.tags[box] for page, box in boxes}
    fills = all(page.texts_in(box) == page.texts_in(node) for (page, node), (_, box) in zip(nodes, boxes, strict=True))
    lifted = [_of_parent(condition) for condition in link.conditions]
    selects_parent = None not in lifted and any(one and not one.up for one in lifted)
    if len(tags) > 1 or not (fills or tags == {"td"}) or not selects_parent:
        return []
    unlinked = Condition("tag", "a", relation="descendant", negated=True)
    return [Selector(tags.pop(), (*filter(None, lifted), unlinked))]


def _of_parent(condition: Condition) -> Condition | None:
    """The same condition as seen from the node's parent, or None if it is about the node itself."""
    if condition.feature == "column" and condition.relation == "ancestor":
        return replace(condition, relation="self")
    return replace(condition, up=condition.up - 1) if condition.up else None


def _other_items(tag: str, nodes: list[tuple[ExamplePage, int]], search: SlotSearch) -> list[Selector]:
    """Selectors for items of other tags, in an element of a unique class that holds the values and at most a title."""
    if tag not in ITEM_TAGS or not search.several:
        return []
    names = set.intersection(*(_box_names(page, [n for own, n in nodes if own is page]) for page in dict(nodes)))
    return [
        Selector(other, (Condition("class", name, relation="ancestor"), *_LEAF))
        for name in sorted(names)[:1]
        for other in ITEM_TAGS
        if other != tag
    ]


def _box_names(page: ExamplePage, items: list[int]) -> set[str]:
    outline, names = page.outline, set[str]()
    inner = outline.meeting(outline.parents[min(items)], max(items))
    for box in (box for box in (inner, outline.parents[inner]) if box > 0):
        others = [text for text in page.texts_in(box) if not any(outline.holds(one, text) for one in items)]
        if len(others) <= 1 and all(outline.tags[outline.parents[text]] not in ITEM_TAGS for text in others):
            names.update(page.keys("class", box))
    return {name for name in names if len(page.document.tree.css(f".{css.name(name)}")) == 1}


def _on_other_evidence(search: SlotSearch, first: list[Attempt]) -> list[Way]:
    """Spares without class names and ids if the first ways use any, and else without the first ways' anchors."""
    used = [option for attempt in first for option in attempt.conjunction.chosen]
    readers = readers_of(search.targets, search.placement, anywhere=True)
    if rebuildable := not all(survives_rebuild(one.literal) for one in used):
        attempts = search.ways(readers, survives_rebuild, _WORST_AFTER_REBUILD)
    elif not search.usual:
        return []
    else:
        spent = {FEATURES[one.literal.feature].evidence for one in used if one.anchors}
        if not spent:
            readers = [reader for reader in readers if all(reader.tag != attempt.reader.tag for attempt in first)]
        attempts = search.ways(readers, lambda literal: FEATURES[literal.feature].evidence not in spent, _WORST_SPARE)
    return [
        replace(_as_spare(one.way), only_if_rebuilt=bool(one.wrong) or not (one.anchored and search.usual))
        for one in attempts
        if rebuildable or (one.anchored and not one.wrong)
    ]


def _as_spare(way: Way) -> Way:
    return replace(way, confidence=round(way.confidence * _SPARE_TRUST, 2))
