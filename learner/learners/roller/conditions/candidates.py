"""The candidate nodes of a rule as bits of an integer, so that a conjunction's coverage is a few ANDs."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from operator import or_

from learner.dataset.page.text import TEXT
from learner.features.catalogue import FEATURES
from learner.learners.roller.conditions.literals import Literal, Witness, beside, describe
from learner.learners.roller.scopes import ExamplePage, Scope
from learner.rules.slots.assembly import Placement
from learner.rules.slots.selector import INLINE, TEXT_NODE, is_inline


def bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class Candidates:
    """The nodes with one tag in some scopes. Each is a row, and a set of rows is a bit mask.

    A feature is computed only when the coverage of a literal needs it.
    """

    def __init__(self, scopes: Sequence[Scope], placement: Placement, tag: str, *, of_records: bool = False) -> None:
        self.tag, self._of_records = tag, of_records
        self.rows: list[tuple[Scope, int]] = []
        self.masks: dict[Scope, int] = {}
        for scope in scopes:
            first = len(self.rows)
            self.rows += [(scope, node) for node in _nodes_in(scope.page, tag, scope.spans[placement])]
            self.masks[scope] = (1 << len(self.rows)) - (1 << first)
        self._bit = {row: bit for bit, row in enumerate(self.rows)}
        self.everything = (1 << len(self.rows)) - 1
        self._levels: list[dict[ExamplePage, dict[int, int]]] = []
        self._columns: dict[tuple[str, int, str], dict[str, int]] = {}
        self._coverage: dict[Literal, int] = {}
        self._descriptions: dict[int, dict[Literal, Witness]] = {}

    def mask(self, scope: Scope, node: int) -> int:
        return 1 << self._bit[scope, node] if (scope, node) in self._bit else 0

    def mask_of(self, scope: Scope, nodes: Iterable[int]) -> int:
        return reduce(or_, (self.mask(scope, node) for node in nodes), 0)

    def rows_of(self, mask: int) -> Iterator[tuple[Scope, int]]:
        return map(self.rows.__getitem__, bits(mask))

    @cached_property
    def with_text(self) -> int:
        return sum(1 << bit for bit, (scope, node) in enumerate(self.rows) if scope.page.has_text(node))

    def description(self, bit: int) -> dict[Literal, Witness]:
        if bit not in self._descriptions:
            self._descriptions[bit] = describe(*self.rows[bit], as_record=self._of_records)
        return self._descriptions[bit]

    def coverage(self, literal: Literal) -> int:
        if literal.negated:
            return self.everything & ~self.coverage(literal._replace(negated=False))
        if literal not in self._coverage:
            if literal.relation in ("ancestor", "descendant"):
                self._coverage[literal] = self._far_coverage(literal)
            elif literal.relation == "self" and FEATURES[literal.feature].test and not FEATURES[literal.feature].key:
                levels = self._level(literal.up).items()
                masks = (nodes.get(node, 0) for page, nodes in levels for node in _nodes_with(page, literal))
                self._coverage[literal] = reduce(or_, masks, 0)
            else:
                column = self._column(literal.feature, literal.up, literal.relation)
                self._coverage[literal] = column.get(literal.key, 0)
        return self._coverage[literal]

    def _level(self, up: int) -> dict[ExamplePage, dict[int, int]]:
        """The ancestors `up` levels above the rows, each with the mask of the rows below it."""
        while len(self._levels) <= up:
            level: dict[ExamplePage, dict[int, int]] = defaultdict(lambda: defaultdict(int))
            if self._levels:
                for page, nodes in self._levels[-1].items():
                    parents, merged = page.outline.parents, level[page]
                    for node, mask in nodes.items():
                        if node:
                            merged[parents[node]] |= mask
            else:
                for bit, (scope, node) in enumerate(self.rows):
                    level[scope.page][node] |= 1 << bit
            self._levels.append(level)
        return self._levels[up]

    def _column(self, feature: str, up: int, relation: str) -> dict[str, int]:
        if (feature, up, relation) not in self._columns:
            column: dict[str, int] = defaultdict(int)
            for page, nodes in self._level(up).items():
                for node, mask in nodes.items():
                    other = node if relation == "self" else beside(page, node, forward=relation == "next")
                    for key in page.keys(feature, other) if other is not None else ():
                        column[key] |= mask
            self._columns[feature, up, relation] = column
        return self._columns[feature, up, relation]

    def _far_coverage(self, literal: Literal) -> int:
        """The coverage of a literal on an ancestor or descendant, from the elements that the parser finds for it."""
        covered = 0
        for page, nodes in self._level(literal.up).items():
            marked, ends = _nodes_with(page, literal), page.outline.ends
            if literal.relation == "descendant":
                for node, mask in nodes.items() if marked else ():
                    at = bisect_left(marked, node + 1)
                    if at < len(marked) and marked[at] < ends[node]:
                        covered |= mask
            else:
                covered |= self._below(page, marked)
        return covered

    @cached_property
    def _sorted(self) -> dict[ExamplePage, tuple[list[int], int]]:
        """Each page's candidate nodes in document order, and the bit of the first."""
        by_page: dict[ExamplePage, tuple[list[int], int]] = {}
        for bit, (scope, node) in enumerate(self.rows):
            by_page.setdefault(scope.page, ([], bit))[0].append(node)
        return by_page

    def _below(self, page: ExamplePage, marked: list[int]) -> int:
        (nodes, first), covered, reached = self._sorted[page], 0, 0
        for node in marked:
            if node >= reached:
                reached = page.outline.ends[node]
                covered |= (1 << bisect_left(nodes, reached)) - (1 << bisect_left(nodes, node + 1))
        return covered << first


def _nodes_in(page: ExamplePage, tag: str, span: range) -> list[int]:
    if tag == INLINE:
        return [node for node in span if node and is_inline(page.outline.nodes[node])]
    nodes = page.by_tag[TEXT if tag == TEXT_NODE else tag]
    return nodes[bisect_left(nodes, span.start) : bisect_left(nodes, span.stop)]


def _nodes_with(page: ExamplePage, literal: Literal) -> list[int]:
    if literal.feature == "tag":
        return page.by_tag[literal.key]
    if (literal.feature, literal.key) not in page.marked:
        feature, index = FEATURES[literal.feature], page.outline.index
        assert feature.selector is not None
        elements = page.document.tree.css(feature.selector(literal.key))
        nodes = {index[one.mem_id] for one in elements if one.mem_id in index}
        exact = (node for node in nodes if feature.exact or literal.key in page.keys(literal.feature, node))
        page.marked[literal.feature, literal.key] = sorted(exact)
    return page.marked[literal.feature, literal.key]
