"""Tells whether a node stands in the same list as a labelled one, or in a menu, a side panel or another list."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from math import inf

from learner.dataset.page.text import BLOCKS
from learner.learners.roller.guessing.counterparts import LabelledNode, difference
from learner.learners.roller.scopes import ExamplePage, Scope

_CONTAINERS = 3
"""Levels above the records that say which list they are in."""
_MARGINS = frozenset({"nav", "aside", "header", "footer", "thead", "tfoot"})
_FEW_FIELDS = 4
_STEADY = 0.8
_STEM = 4
"""Characters that the ids of two parts of one list begin with, such as "year-"."""


class EnclosingList:
    """The list in which a node stands, described by the blocks above the node. `container` holds all its records."""

    def __init__(self, page: ExamplePage, node: int, container: int) -> None:
        self._page, self.blocks = page, _blocks_above(page, node)
        self._tags = [page.outline.tags[block] for block in self.blocks]
        self.inner = sum(block > container for block in self.blocks)
        """How many of the blocks lie within the node's record."""
        self._reach = min(self.inner + _CONTAINERS, len(self.blocks))
        self._is_named = any(page.names(block) for block in self.blocks[-self._reach :])
        self._known: dict[tuple[ExamplePage, int], bool] = {}

    def holds(self, page: ExamplePage, node: int) -> bool:
        """Whether another node is in this list: it has the same blocks above it, with the same names around the list.

        If the blocks around the list have names, those further up may differ.
        """
        blocks = _blocks_above(page, node)
        tags = [page.outline.tags[one] for one in blocks]
        near_is_same = self._is_named and tags[-self._reach :] == self._tags[-self._reach :]
        if tags != self._tags and not (near_is_same and _MARGINS.intersection(tags) <= set(self._tags)):
            return False
        for at in range(-self._reach, -self.inner):
            if (page, blocks[at]) not in self._known:
                self._known[page, blocks[at]] = _same_container(self._page, self.blocks[at], page, blocks[at])
            if not self._known[page, blocks[at]]:
                return False
        return True


class Neighbourhood:
    """The part of a page in which to look for the counterparts of one labelled node, the key."""

    def __init__(self, key: LabelledNode, peers: list[LabelledNode], record: list[LabelledNode]) -> None:
        """`peers` are the labelled nodes of the key's slot, and `record` is those of its record."""
        self._key, self._peers, page, outline = key, peers, key.page, key.page.outline
        nodes = {one.node for one in record}
        self._is_lone, top = len(nodes) == 1, outline.meeting(min(nodes), max(nodes))
        self._cell = cell = _cell_around(page, key.node)
        if cell:
            others = filter(None, (_cell_around(page, one.node) for one in peers if one.page is page))
            holds_record = not self._is_lone and outline.holds(cell, top) and not page.header(cell)
            if holds_record or any(difference(page, cell, page, other) == inf for other in others):
                self._cell = None  # a grid, with a record in each cell
        like = (node for node in self._like_nodes(page, range(len(outline.nodes))) if self._has_name(page, node))
        repeats = [node for node in like if outline.paths[node] == outline.paths[key.node] and node != key.node]
        if sum(outline.holds(top, repeat) for repeat in repeats) < _FEW_FIELDS:  # else the records have no element each
            repeats = [repeat for repeat in repeats if not outline.holds(top, repeat)]
        at = bisect_left(repeats, key.node)
        labelled = (one.node for one in peers if one.page is page and one.node != key.node)
        ancestors = (outline.meeting(key.node, node) for node in (*repeats[max(at - 1, 0) : at + 1], *labelled))
        self.enclosing = EnclosingList(page, key.node, max(ancestors, default=top))
        self._marks = {name for block in self.enclosing.blocks for name in _marks(page, block)}

    def candidates(self, scope: Scope) -> list[int]:
        """The nodes of a scope that have the key's tag and column, and do not stand in another part of the page."""
        page = scope.page
        nodes = list(self._like_nodes(page, scope.spans["after"]))
        named = [node for node in nodes if self._has_name(page, node)]
        near = [node for node in named if self.enclosing.holds(page, node) or self._is_plain(page, node)]
        near = self._one_a_record(page, near) if self._is_lone else near
        renamed = [node for node in set(nodes).difference(named) if self._is_renamed(page, node, named)]
        return sorted(near + renamed)

    def _has_name(self, page: ExamplePage, node: int) -> bool:
        names = self._key.page.names(self._key.node)
        return not names or not names.isdisjoint(page.names(node))

    def _is_renamed(self, page: ExamplePage, node: int, named: list[int]) -> bool:
        """Whether a node of another class has a text of the key's pattern, and lies between known records."""
        outline, at = page.outline, bisect_left(named, node)
        if not self.enclosing.holds(page, node) or self.enclosing.inner == len(self.enclosing.blocks):
            return False
        container = _blocks_above(page, node)[-self.enclosing.inner - 1]
        between = all(outline.meeting(node, one) <= container for one in named[max(at - 1, 0) : at + 1])
        match = self._key.match(page, node) if between else None
        return bool(match and self._key.likeness.is_distinctive(match.text))

    def kind(self, page: ExamplePage, node: int) -> tuple[frozenset[str], ...]:
        """The classes that set a node's record apart from the key's record, such as those of an advert."""
        pairs = zip(self.enclosing.blocks[::-1][: self.enclosing.inner], _blocks_above(page, node)[::-1], strict=False)
        names = [(self._key.page.names(ours), page.names(theirs)) for ours, theirs in pairs]
        names.append((self._key.page.names(self._key.node), page.names(node)))
        return tuple(theirs for ours, theirs in names if ours != theirs and not ours & theirs)

    def _like_nodes(self, page: ExamplePage, span: range) -> Iterator[int]:
        key, outline = self._key, page.outline
        hidden = key.page.outline.veils[key.node] >= 0
        nodes = page.by_tag[key.page.outline.tags[key.node]]
        for node in nodes[bisect_left(nodes, span.start) : bisect_left(nodes, span.stop)]:
            if (outline.veils[node] >= 0) == hidden:
                cell = self._cell and _cell_around(page, node)
                if not self._cell or not cell or difference(key.page, self._cell, page, cell) < inf:
                    yield node

    def _is_plain(self, page: ExamplePage, node: int) -> bool:
        """Whether nothing above the node has a name that the key's ancestors lack, as in a list kept by hand."""
        return page is self._key.page and all(_marks(page, one) <= self._marks for one in _blocks_above(page, node))

    def _one_a_record(self, page: ExamplePage, nodes: list[int]) -> list[int]:
        """Keeps one node a block where many blocks have the same few unnamed nodes, as those are different fields."""
        outline, key = page.outline, self._key
        for steps in (0, 1):
            ranks = {one.page.outline.ranks[one.page.outline.up(one.node, steps)] for one in self._peers}
            sizes = Counter(Counter(outline.up(node, steps + 1) for node in nodes).values())
            size, blocks = sizes.most_common(1)[0] if sizes else (0, 0)
            steady = 1 < size <= _FEW_FIELDS and blocks >= max(_STEADY * sizes.total(), 3)
            if steady and len(ranks) == 1 and not key.page.names(key.page.outline.up(key.node, steps)):
                nodes = [node for node in nodes if outline.ranks[outline.up(node, steps)] in ranks]
        return nodes


def _cell_around(page: ExamplePage, node: int) -> int | None:
    outline, row = page.outline, page.outline.row_around(node)
    return outline.above(node, outline.depths[row] + 1) if row and row != node and outline.tags[row] == "tr" else None


def _blocks_above(page: ExamplePage, node: int) -> tuple[int, ...]:
    """The node's ancestors from the top down, less paragraphs and inline elements, which come and go."""
    outline, known, passed = page.outline, page.reading.memos["blocks above"], []
    while (node := outline.parents[node]) > 0 and node not in known:
        passed.append(node)
    blocks: tuple[int, ...] = known.get(node, ())
    for one in reversed(passed):
        known[one] = blocks = (*blocks, one) if outline.tags[one] in BLOCKS and outline.tags[one] != "p" else blocks
    return blocks


def _marks(page: ExamplePage, node: int) -> frozenset[str]:
    """A block's names, its id unless that is a serial number, and its tag if that sets it apart from the content."""
    ids = [name for name in page.keys("id", node) if not any(map(str.isdigit, name))]
    return page.names(node).union(ids, _MARGINS & {page.outline.tags[node]})


def _same_container(page: ExamplePage, node: int, other_page: ExamplePage, other: int) -> bool:
    """Two lists that differ in a class or an id are different lists, unless the ids name the parts of one."""
    ours, theirs = page.names(node), other_page.names(other)
    if page.outline.tags[node] == "body":
        return True
    if ours != theirs and not ours & theirs:
        return False
    if _marks(page, node) - ours == _marks(other_page, other) - theirs:
        return True
    stems = {"".join(own.keys("id", one))[:_STEM] for own, one in ((page, node), (other_page, other))}
    return len(stems) == 1
