"""A Patricia tree over sequences of any symbols (Morrison, JACM 15, 1968), and the repeats that it reveals."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Symbol = TypeVar("Symbol", bound=Hashable)


@dataclass
class _Node(Generic[Symbol]):
    edge: tuple[Symbol, ...]
    holders: list[int]
    """The sequences that pass through or end here."""
    children: dict[Symbol, "_Node[Symbol]"] = field(default_factory=dict)
    final: bool = False


class PatriciaTree(Generic[Symbol]):
    """Sequences are numbered in the order in which they were added."""

    def __init__(self, sequences: Iterable[Sequence[Symbol]] = ()) -> None:
        self._root = _Node[Symbol]((), [])
        for sequence in sequences:
            self.add(sequence)

    def add(self, sequence: Sequence[Symbol]) -> None:
        node, rest, number = self._root, tuple(sequence), len(self._root.holders)
        node.holders.append(number)
        while rest:
            node = node.children.setdefault(rest[0], _Node(rest, []))
            shared = next((at for at, symbol in enumerate(node.edge) if rest[at : at + 1] != (symbol,)), len(node.edge))
            if shared < len(node.edge):
                lower = _Node(node.edge[shared:], list(node.holders), node.children, node.final)
                node.edge, node.children, node.final = node.edge[:shared], {lower.edge[0]: lower}, False
            node.holders.append(number)
            rest = rest[shared:]
        node.final = True

    def prefixes(self) -> Iterator[tuple[tuple[Symbol, ...], list[int]]]:
        """Each prefix after which sequences part or end, with the sequences that have it."""
        stack = [(child.edge, child) for child in reversed(self._root.children.values())]
        while stack:
            prefix, node = stack.pop()
            yield prefix, node.holders
            stack += [(prefix + child.edge, child) for child in reversed(node.children.values())]

    def regex(self, spell: Callable[[Symbol], str], *, backwards: bool = False) -> str:
        """An expression for exactly these sequences, or for their reversals. `spell` gives that of one symbol."""

        def below(node: _Node[Symbol]) -> str:
            branches = []
            for child in node.children.values():
                parts = [*map(spell, child.edge), below(child)]
                branches.append("".join(reversed(parts) if backwards else parts))
            if len(branches) > 1 or (branches and node.final):
                return f"(?:{'|'.join(branches)}){'?' * node.final}"
            return "".join(branches)

        return below(self._root)


def maximal_repeats(sequences: Sequence[Sequence[Symbol]]) -> dict[tuple[Symbol, ...], list[tuple[int, int]]]:
    """The sequences that occur at least twice and cannot grow at either end without losing an occurrence.

    Each repeat comes with its occurrences, as (sequence, offset). They are read off the tree of all suffixes.
    """
    starts = [(row, offset) for row, sequence in enumerate(sequences) for offset in range(len(sequence))]
    repeats = {}
    for prefix, holders in PatriciaTree(sequences[row][offset:] for row, offset in starts).prefixes():
        occurrences = [starts[holder] for holder in holders]
        preceding = {(sequences[row][offset - 1],) if offset else row for row, offset in occurrences}
        if len(preceding) > 1:
            repeats[prefix] = occurrences
    return repeats
