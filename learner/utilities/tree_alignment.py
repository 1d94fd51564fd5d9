"""Matches trees and merges them into one pattern, after FiVaTech (Kayed and Chang, IEEE TKDE 22, 2010).

At each level the children are compared with their peers, aligned as strings, searched for tandem repeats and marked
as optional where some tree lacks them. It departs from the paper in that
- the likeness of two trees averages each child's best match, in both directions, so that it is symmetric, and looks
  at a bounded depth and breadth;
- the peer matrix is aligned by `string_alignment`, weighted by likeness, in place of the paper's shifting rules;
- a run counts as a repeat only if its length differs between the trees, so that a row's cells stay apart.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from learner.utilities.string_alignment import align_all

PEERS = 0.6
"""The likeness from which two trees count as instances of one template."""
_DEPTH = 6
_BREADTH = 12
_PEER_GROUPS = 24
_PERIOD = 3


class Tree:
    """A labelled tree. Two are equal if they have the same shape, whatever their `node`."""

    __slots__ = ("_shape", "children", "label", "marks", "node")

    def __init__(
        self, label: str, children: Sequence["Tree"] = (), marks: frozenset[str] = frozenset(), node: int = -1
    ) -> None:
        self.label, self.children = label, children
        self.marks = marks
        """Lesser traits, such as class names. Trees with one label and different marks are still somewhat alike."""
        self.node = node
        """The caller's number for the node."""
        self._shape: int = hash((label, marks, *(child._shape for child in children)))

    def __hash__(self) -> int:
        return self._shape

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self._shape == other._shape


@dataclass(eq=False)
class Pattern:
    """A node of the merged tree or, if it is `repeated`, a run of its `children` that comes once or more."""

    members: list[tuple[int, Tree]]
    """The nodes that were merged, each with the number of its forest."""
    optional: bool
    repeated: bool = False
    children: list["Pattern"] = field(default_factory=list)

    def walk(self) -> Iterator["Pattern"]:
        stack = [self]
        while stack:
            yield (pattern := stack.pop())
            stack += reversed(pattern.children)


_Forest = tuple[int, Sequence[Tree]]


class TreeAligner:
    """Compares and merges trees, and remembers the likeness of the shapes that it has compared."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, int, int], float] = {}

    def likeness(self, first: Tree, second: Tree, depth: int = _DEPTH) -> float:
        """From 0 to 1. How often a child repeats does not count."""
        if first.label != second.label:
            return 0.0
        if not depth or first == second:
            return 1.0
        key = hash(first), hash(second), depth
        if key not in self._known:
            ours, theirs = (list(dict.fromkeys(tree.children[: 4 * _BREADTH]))[:_BREADTH] for tree in (first, second))
            below = float(not ours and not theirs)
            if ours and theirs:
                table = [[self.likeness(one, other, depth - 1) for other in theirs] for one in ours]
                below = (sum(map(max, table)) + sum(map(max, zip(*table, strict=True)))) / (len(ours) + len(theirs))
            self._known[key] = (0.2 + 0.8 * below) * (0.7 + 0.3 * _overlap(first.marks, second.marks))
        return self._known[key]

    def peers(self, trees: Sequence[Tree]) -> list[int]:
        """A number for each tree, the same for those that are alike."""
        leaders: dict[str, list[tuple[Tree, int]]] = {}
        numbers: dict[Tree, int] = {}
        for tree, _ in Counter(trees).most_common():
            group = leaders.setdefault(tree.label, [])
            scores = [self.likeness(tree, leader) for leader, _ in group[:_PEER_GROUPS]]
            if max(scores, default=0) >= PEERS:
                numbers[tree] = group[scores.index(max(scores))][1]
            else:
                numbers[tree] = len(numbers)
                group.append((tree, numbers[tree]))
        return [numbers[tree] for tree in trees]

    def merge(self, forests: Sequence[Sequence[Tree]]) -> list[Pattern]:
        """The pattern of which every forest is an instance."""
        top = self._level(list(enumerate(forests)))
        pending = list(top)
        while pending:
            pattern = pending.pop()
            if any(tree.children for _, tree in pattern.members):
                pattern.children = self._level([(row, tree.children) for row, tree in pattern.members])
            pending += pattern.children
        return top

    def _worth(self, first: Tree, second: Tree) -> float:
        likeness = self.likeness(first, second)
        return likeness and likeness + _overlap(first.marks, second.marks)

    def _level(self, forests: list[_Forest]) -> list[Pattern]:
        columns = [
            {at: forests[at][1][index] for at, index in column.items()}
            for column in align_all([trees for _, trees in forests], self._worth)
        ]

        def merged(run: list[dict[int, Tree]], *, optional: bool) -> Pattern:
            cells = sorted((at, step) for step, column in enumerate(run) for at in column)
            return Pattern([(forests[at][0], run[step][at]) for at, step in cells], optional)

        heads = [next(iter(column.values())) for column in columns]
        symbols = [(peer, head.marks) for peer, head in zip(self.peers(heads), heads, strict=True)]
        patterns, start = [], 0
        uniform = all(len(column) == len(forests) for column in columns)
        while start < len(columns):
            period, stop = (0, start + 1) if uniform else _repeat(symbols, columns, start)
            run = columns[start:stop]
            optional = len({at for column in run for at in column}) < len(forests)
            if period:
                parts = [run[step::period] for step in range(period)]
                sizes = [sum(map(len, part)) for part in parts]
                body = [merged(part, optional=size < max(sizes)) for part, size in zip(parts, sizes, strict=True)]
                patterns.append(Pattern([], optional, True, body))
            else:
                patterns.append(merged(run, optional=optional))
            start = stop
        return patterns


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return 1.0 if first == second else len(first & second) / len(first | second)


def _repeat(symbols: Sequence[object], columns: list[dict[int, Tree]], start: int) -> tuple[int, int]:
    """The period and the end of the tandem repeat that begins at `start`. The period is 0 if none does."""
    for period in range(1, _PERIOD + 1):
        stop = start + period
        while stop < min(len(symbols), start + 500) and symbols[stop] == symbols[stop - period]:
            stop += 1
        if stop - start > 2 * period:
            lengths = Counter(Counter(at for column in columns[start:stop] for at in column).values())
            if max(lengths.values()) <= 0.8 * lengths.total():
                return period, stop
    return 0, start + 1
