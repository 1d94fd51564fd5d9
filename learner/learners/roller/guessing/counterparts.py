"""Counterparts: the nodes of an unlabelled record that correspond to those of a labelled record."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from math import inf
from typing import NamedTuple

from learner.dataset.occurrences import Occurrence
from learner.dataset.page.locator import source_text
from learner.dataset.page.text import BLOCKS, TEXT, squeezed
from learner.dataset.pinning import PinnedLabel
from learner.dataset.record import SlotPath, Value
from learner.features.nearby_text import label_key
from learner.learners.roller.captions import Caption, caption_of, naming_text
from learner.learners.roller.likeness import Likeness
from learner.learners.roller.scopes import ExamplePage
from learner.learners.roller.tiers import DETOUR, NAME, POSITION, STRUCTURE, TIE
from learner.rules.slots.value_form import ValueForm

GUESS_LIMIT = STRUCTURE + TIE
"""A counterpart that differs by this much is too doubtful to learn from."""

_SIBLINGS = 4
"""How many further siblings than in the labelled record are tried."""
_FAR = 400
"""How many earlier siblings are searched for a heading."""
_WRAPPERS = 2
_SMALL = 8


class Match(NamedTuple):
    """A possible counterpart. Its cost is how far its markup, position and text differ from the labelled node's."""

    cost: float
    node: int
    text: str


class LabelledNode:
    """The smallest node that holds a labelled value: the element that the value fills, or else its first text node."""

    def __init__(self, page: ExamplePage, slot: SlotPath, label: PinnedLabel) -> None:
        self.page, self.slot, self.label, self.attribute = page, slot, label, label.chosen.attribute
        outline, occurrence = page.outline, label.chosen
        self.node = occurrence.first
        if not self.attribute:
            element = outline.meeting(outline.parents[occurrence.first], occurrence.last)
            texts = page.texts_in(element)
            self.node = element if (texts[0], texts[-1]) == (occurrence.first, occurrence.last) else occurrence.first
        self.text = source_text(outline.nodes[self.node], self.attribute)
        self._value_form = ValueForm.of([self.text if label.guessed else label.value.text])
        self.caption: Caption | None = None
        self._caption_heads_list = False
        self.likeness = Likeness([self.text])

    @cached_property
    def start(self) -> tuple[int, str | None]:
        return self.start_in(self.page, self.node)

    def start_in(self, page: ExamplePage, node: int) -> tuple[int, str | None]:
        """The node and attribute where a counterpart's text begins: the same for an element and its first text node."""
        return node if self.attribute else page.first_text(node), self.attribute

    def learn_from(self, peers: list["LabelledNode"], pages: Sequence[ExamplePage]) -> None:
        """Learns the slot's typical texts and its caption from all its labelled nodes, and from the other pages."""
        # This node need not be among its peers, which may all be read from another attribute.
        self.likeness = Likeness([peer.text for peer in peers if peer.attribute == self.attribute] or [self.text])
        self.caption = caption_of(self.page, self.node, self.attribute, pages)
        texts = ((peer.page, naming_text(peer.page, peer.node, peer.attribute)) for peer in peers)
        keys = {text is not None and label_key(own.text_of(text)) for own, text in texts}
        if self.caption and keys != {self.caption.key}:
            self.caption = None
        elif self.caption:
            outline = self.page.outline
            around = outline.meeting(naming_text(self.page, self.node, self.attribute) or 0, self.node)
            self._caption_heads_list = outline.paths[around : outline.ends[around]].count(outline.paths[self.node]) > 1

    def admits(self, text: str) -> bool:
        """Whether a text is of the kind of the labelled node's, or of the value that was cut from that."""
        return self.likeness.form.admits(text) or self._value_form.admits(text)

    def match(self, page: ExamplePage, node: int) -> Match | None:
        """The node as a counterpart. None if it has no text, or another slot's caption."""
        if not (text := source_text(page.outline.nodes[node], self.attribute)):
            return None
        renamed = False
        if caption := self.caption:
            named_by = naming_text(page, node, self.attribute)
            renamed = named_by is None or label_key(page.text_of(named_by)) != caption.key
            if renamed and caption.is_label:
                if named_by is not None and page.outline.paths[named_by] == caption.path:
                    return None
                renamed = not self._caption_heads_list
        cost = DETOUR * (_text_depth(page, node) != _text_depth(self.page, self.node))
        cost += (DETOUR if caption and caption.is_label and not renamed else STRUCTURE) * (1 - self.likeness(text))
        is_named = self.attribute or (caption and caption.is_label)
        return Match(cost + (NAME if is_named else DETOUR) * renamed, node, text)

    def guess(self, page: ExamplePage, match: Match) -> PinnedLabel:
        """A label for all of a counterpart's text. If the labelled value is a part of its text, so is this one's."""
        texts = [match.node] if self.attribute else page.texts_in(match.node) or [match.node]
        whole = self.label.chosen.whole and self.label.chosen.text == squeezed(self.text)
        bare = squeezed(match.text)
        end = len(bare if self.attribute else squeezed(page.outline.nodes[texts[-1]].text_content or ""))
        occurrence = Occurrence(texts[0], 0, texts[-1], end, self.attribute, bare, whole)
        return PinnedLabel(Value(match.text), [occurrence], occurrence, guessed=True)


class Route:
    """The path from one labelled node of a record to another: up to their common ancestor, sideways, and down."""

    def __init__(self, origin: LabelledNode, target: LabelledNode) -> None:
        self._page, self.target = origin.page, target
        outline = origin.page.outline
        self.fork = outline.meeting(origin.node, target.node)
        self._ascent, self._descent = (self._page.path_down(self.fork, one.node) for one in (origin, target))
        self.backward = bool(self._ascent and self._descent) and target.node < origin.node
        self._offset = 0
        if self._ascent and self._descent:
            siblings = self._sideways(origin.page, self._ascent[0])
            self._offset = next(n for n, sibling in enumerate(siblings) if sibling == self._descent[0])
        self._below: dict[tuple[ExamplePage, int, int], Match | None] = {}

    def follow(self, page: ExamplePage, node: int) -> Match | None:
        """The target's counterpart in the record where `node` is the origin's."""
        outline, tag = page.outline, self._page.outline.tags[self.fork]
        climbs = sorted(range(len(self._ascent) + _WRAPPERS + 1), key=lambda climb: abs(climb - len(self._ascent)))
        forks = (outline.up(node, climb) for climb in climbs)
        fork = next((one for one in forks if outline.tags[one] == tag and (one != node) == bool(self._ascent)), None)
        if fork is None:
            return None
        ascent = page.path_down(fork, node)
        if not ascent or not self._descent or tag == "tr":
            match = self._within(page, fork, 0)
        else:
            match = self._beside(page, ascent[0])
            if self.backward and self._is_heading and not self.target.attribute:
                nearer = self._heading(page, ascent[0])
                match = nearer if nearer and (not match or nearer.node >= outline.ends[match.node]) else match
        steps = zip(reversed(self._ascent[1:]), reversed(ascent[1:]), strict=False)
        cost = sum(difference(self._page, ours, page, theirs) for ours, theirs in steps)
        moved = bool(ascent) and outline.ranks[ascent[0]] != self._page.outline.ranks[self._ascent[0]]
        return match and match._replace(cost=match.cost + min(cost, POSITION) / 2 + DETOUR / 2 * moved)

    def _sideways(self, page: ExamplePage, branch: int) -> Iterator[int]:
        outline, tag = page.outline, self._page.outline.tags[self._descent[0]]
        parent = outline.parents[branch]
        while True:
            branch = outline.above(branch - 1, outline.depths[branch]) if self.backward else outline.ends[branch]
            if branch == parent or branch >= outline.ends[parent]:
                return
            if outline.tags[branch] == tag:
                yield branch

    def _beside(self, page: ExamplePage, branch: int) -> Match | None:
        best = None
        for n, sibling in enumerate(islice(self._sideways(page, branch), _FAR)):
            if n > self._offset + _SIBLINGS and (best or not self.backward):
                break
            if match := self._from(page, sibling, 0):
                same_rank = n == self._offset or (self.backward and self._is_heading)
                cost = match.cost + difference(self._page, self._descent[0], page, sibling, same_rank=same_rank)
                cost += TIE * (n != self._offset)
                if cost < (best.cost if best else inf):
                    best = match._replace(cost=cost)
                if self.backward and self._is_heading and cost < GUESS_LIMIT:
                    break
        return best

    def _heading(self, page: ExamplePage, branch: int) -> Match | None:
        """The nearest earlier block with a text like the target's. Its markup is ignored, as it is often irregular."""
        outline, parent = page.outline, page.outline.parents[branch]
        for _ in range(_FAR):
            if (branch := outline.above(branch - 1, outline.depths[branch])) == parent:
                break
            if outline.ends[branch] - branch <= _SMALL and (texts := page.texts_in(branch)):
                match = self.target.match(page, outline.meeting(outline.up(texts[0], texts[0] > branch), texts[-1]))
                if match and match.cost < DETOUR and self.target.likeness.is_distinctive(match.text):
                    return match._replace(cost=match.cost + DETOUR)
        return None

    @cached_property
    def _is_heading(self) -> bool:
        """Whether the target is a heading: a block above the record, with any number of records in between."""
        outline = self._page.outline
        ours, theirs = self._ascent[0], self._descent[0]
        cells = (len(outline.children(row)) for row in (ours, theirs))
        return outline.tags[ours] != outline.tags[theirs] or (outline.tags[ours] == "tr" and len(set(cells)) > 1)

    def _from(self, page: ExamplePage, node: int, step: int) -> Match | None:
        """The best counterpart, given that `node` stands for the node of the descent at `step`."""
        if (page, node, step) not in self._below:
            self._below[page, node, step] = self._within(page, node, step + 1)
        return self._below[page, node, step]

    def _within(self, page: ExamplePage, parent: int, step: int, wrappers: int = _WRAPPERS) -> Match | None:
        """The best counterpart among the children. Inline elements and paragraphs may be missing or added."""
        if step == len(self._descent):
            return self.target.match(page, parent)
        outline, ours = page.outline, self._descent[step]
        tag, rank, children = self._page.outline.tags[ours], self._page.outline.ranks[ours], outline.children(parent)
        same_tag = [child for child in children if outline.tags[child] == tag]
        options = []
        names = self._page.names(ours)
        same_class = [one for one in same_tag if names and tag != "td" and page.names(one) == names][: 2 * _SIBLINGS]
        for child in (
            same_tag if tag == "td" else same_class or same_tag[max(rank - _SIBLINGS, 0) : rank + _SIBLINGS + 1]
        ):
            same_rank = outline.ranks[child] == rank and len(same_tag) == self._page.same_tag_count(ours)
            cost = difference(self._page, ours, page, child, same_rank=same_rank)
            cost += DETOUR * (len(same_class) > 1 and not same_rank)
            if cost < inf and (match := self._from(page, child, step)):
                options.append(match._replace(cost=match.cost + cost + TIE * (outline.ranks[child] != rank)))
        if options or not wrappers:
            return min(options, default=None)
        detours = [self._within(page, one, step, wrappers - 1) for one in children[:3] if _is_wrapper(page, one)]
        is_alone = len(self._page.outline.children(self._page.outline.parents[ours])) == 1
        if _is_wrapper(self._page, ours) and is_alone and not (self.target.attribute and ours == self.target.node):
            detours.append(self._within(page, parent, step + 1, wrappers - 1))
        match = min(filter(None, detours), default=None)
        return match and match._replace(cost=match.cost + DETOUR)


def _text_depth(page: ExamplePage, node: int) -> int:
    return page.outline.depths[page.first_text(node)] - page.outline.depths[node]


def _is_wrapper(page: ExamplePage, node: int) -> bool:
    tag = page.outline.tags[node]
    return tag != TEXT and (tag == "p" or tag not in BLOCKS) and (tag == "a" or not page.names(node))


def difference(page: ExamplePage, node: int, other_page: ExamplePage, other: int, *, same_rank: bool = True) -> float:
    """The cost of two nodes' different classes or, for cells, columns. Infinite if they cannot be counterparts."""
    if page.outline.tags[node] == other_page.outline.tags[other] == "td":
        return 0 if _same_column(page, node, other_page, other) else inf
    ours, theirs = page.names(node), other_page.names(other)
    if ours and theirs and ours != theirs:
        return DETOUR if ours <= theirs or theirs <= ours else STRUCTURE if ours & theirs else inf
    return 0 if ours and theirs else NAME * (bool(ours or theirs) + (not same_rank))


def _same_column(page: ExamplePage, cell: int, other_page: ExamplePage, other: int) -> bool:
    ours, theirs = page.header(cell), other_page.header(other)
    if ours and theirs:
        return re.split(r"[:：(]", ours)[0] == re.split(r"[:：(]", theirs)[0]
    return page.columns(cell) == other_page.columns(other) and abs(_width(page, cell) - _width(other_page, other)) < 2


def _width(page: ExamplePage, cell: int) -> int:
    outline = page.outline
    return page.columns(outline.above(outline.ends[outline.parents[cell]] - 1, outline.depths[cell])).stop
