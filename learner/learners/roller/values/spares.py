"""Learns the spare ways to a slot, which answer where its first ways find nothing."""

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
"""The most that a spare may cost: one that overrules the first way, and one that has to stand in for it."""


def survives_rebuild(literal: Literal) -> bool:
    return FEATURES[literal.feature].evidence != "name" and literal[:2] != ("tag", "body")


def learn_spares(task: SlotSearch, first: list[Attempt]) -> tuple[Way, ...]:
    return *_in_other_markup(task, first), *_on_other_evidence(task, first)


def _in_other_markup(task: SlotSearch, first: list[Attempt]) -> list[Way]:
    """Spares for the same box with another tag in it: a name that has no link, or items that were paragraphs."""
    way, reader = first[0].way, first[0].reader
    if len(first) > 1 or way.source != TextSource() or not task.usual:
        return []
    nodes = [(target.scope.page, reader.reaches[target][0].node) for target in first[0].targets]
    selectors = _unlinked(way.selector, nodes) if reader.tag == "a" else _other_items(reader.tag, nodes, task)
    return [replace(way, selector=one, confidence=round(way.confidence * _SPARE_TRUST, 2)) for one in selectors]


def _unlinked(link: Selector, nodes: list[tuple[ExamplePage, int]]) -> list[Selector]:
    """The element that the link fills, where it has no link. Sites link only the names that have a page."""
    boxes = [(page, page.outline.parents[node]) for page, node in nodes]
    tags = {page.outline.tags[box] for page, box in boxes}
    fills = all(page.texts_in(box) == page.texts_in(node) for (page, node), (_, box) in zip(nodes, boxes, strict=True))
    lifted = [_of_parent(condition) for condition in link.conditions]
    if (
        len(tags) > 1
        or not (fills or tags == {"td"})
        or not any(one and not one.up for one in lifted)
        or None in lifted
    ):
        return []
    unlinked = Condition("tag", "a", relation="descendant", negated=True)
    return [Selector(tags.pop(), (*filter(None, lifted), unlinked))]


def _of_parent(condition: Condition) -> Condition | None:
    """What a condition on a node asks of its parent, if it asks nothing of the node itself."""
    if condition.feature == "column" and condition.relation == "ancestor":
        return replace(condition, relation="self")
    return replace(condition, up=condition.up - 1) if condition.up else None


def _other_items(tag: str, nodes: list[tuple[ExamplePage, int]], task: SlotSearch) -> list[Selector]:
    """Items of other tags, in a box with a class of its own that holds the values and at most a title."""
    if tag not in ITEM_TAGS or not task.several:
        return []
    names = set.intersection(*(_box_names(page, [n for own, n in nodes if own is page]) for page in dict(nodes)))
    return [
        Selector(other, (Condition("class", name, relation="ancestor"), *_LEAF))
        for name in sorted(names)[:1]
        for other in ITEM_TAGS
        if other != tag
    ]


def _box_names(page: ExamplePage, items: list[int]) -> set[str]:
    outline = page.outline
    inner = outline.meeting(outline.parents[min(items)], max(items))
    boxes = [box for box in (inner, outline.parents[inner]) if box > 0]
    others = (
        [text for text in page.texts_in(box) if not any(outline.holds(one, text) for one in items)] for box in boxes
    )
    return {
        name
        for box, texts in zip(boxes, others, strict=True)
        if len(texts) <= 1 and all(outline.tags[outline.parents[text]] not in ITEM_TAGS for text in texts)
        for name in page.keys("class", box)
        if len(page.document.tree.css(f".{css.name(name)}")) == 1
    }


def _on_other_evidence(task: SlotSearch, first: list[Attempt]) -> list[Way]:
    """If the first ways ask for names, ways that do not. Otherwise ways without the evidence that they rest on."""
    used = [option.literal for attempt in first for option in attempt.found.chosen]
    readers = readers_of(task.targets, task.placement, anywhere=True)
    if rebuildable := not all(map(survives_rebuild, used)):
        attempts = task.ways(readers, survives_rebuild, _WORST_AFTER_REBUILD)
    elif not task.usual:
        return []
    else:
        spent = {
            FEATURES[one.literal.feature].evidence for attempt in first for one in attempt.found.chosen if one.anchors
        }
        if not spent:
            readers = [reader for reader in readers if all(reader.tag != attempt.reader.tag for attempt in first)]
        attempts = task.ways(readers, lambda literal: FEATURES[literal.feature].evidence not in spent, _WORST_SPARE)
    return [
        replace(
            attempt.way,
            confidence=round(attempt.way.confidence * _SPARE_TRUST, 2),
            only_if_rebuilt=bool(attempt.wrong) or not (attempt.anchored and task.usual),
        )
        for attempt in attempts
        if rebuildable or (attempt.anchored and not attempt.wrong)
    ]
