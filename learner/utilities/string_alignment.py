"""Alignment of two or many sequences of any symbols.

Two are aligned by Needleman and Wunsch's dynamic programme, with free gaps. Many are aligned by Gusfield's centre
star, as in IEPAD. It departs from that in one way: a column that one sequence adds is open to the later ones, as in
FiVaTech's peer matrix, so that an optional part which the centre lacks still gets one column and not one per sequence.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from operator import eq
from typing import TypeVar

Symbol = TypeVar("Symbol", bound=Hashable)
Pair = tuple[int | None, int | None]

_BLOCK = 120
"""Longer sequences are aligned a block at a time, which keeps the cost linear."""


def align(
    first: Sequence[Symbol], second: Sequence[Symbol], worth: Callable[[Symbol, Symbol], float] = eq
) -> list[Pair]:
    """Indices side by side, with None for a gap, such that the pairs are worth most. A pair must be worth over 0."""
    pairs: list[Pair] = []
    for start in range(0, max(len(first), len(second)), _BLOCK):
        block = _align(first[start : start + _BLOCK], second[start : start + _BLOCK], worth)
        pairs += [(None if i is None else start + i, None if j is None else start + j) for i, j in block]
    return pairs


def _align(first: Sequence[Symbol], second: Sequence[Symbol], worth: Callable[[Symbol, Symbol], float]) -> list[Pair]:
    gains = [[worth(one, other) for other in second] for one in first]
    best = [[0.0] * (len(second) + 1) for _ in range(len(first) + 1)]
    for i in reversed(range(len(first))):
        row, below = best[i], best[i + 1]
        for j in reversed(range(len(second))):
            row[j] = max(below[j], row[j + 1], below[j + 1] + gains[i][j])
    pairs: list[Pair] = []
    i = j = 0
    while i < len(first) and j < len(second):
        if gains[i][j] > 0 and best[i + 1][j + 1] + gains[i][j] >= best[i][j] - 1e-9:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif best[i + 1][j] >= best[i][j + 1]:
            pairs.append((i, None))
            i += 1
        else:
            pairs.append((None, j))
            j += 1
    return [*pairs, *((k, None) for k in range(i, len(first))), *((None, k) for k in range(j, len(second)))]


def align_all(
    sequences: Sequence[Sequence[Symbol]], worth: Callable[[Symbol, Symbol], float] = eq
) -> list[dict[int, int]]:
    """The columns, from left to right. Each maps a sequence's number to the index of its symbol in that column."""
    copies: dict[tuple[Symbol, ...], list[int]] = {}
    for row, sequence in enumerate(sequences):
        copies.setdefault(tuple(sequence), []).append(row)
    heads: list[Symbol] = []
    columns: list[dict[int, int]] = []
    for sequence in _centre_first(copies):
        pairs = align(heads, sequence, worth)
        heads = [sequence[j or 0] if i is None else heads[i] for i, j in pairs]
        columns = [{} if i is None else columns[i] for i, _ in pairs]
        for column, (_, index) in zip(columns, pairs, strict=True):
            if index is not None:
                column.update(dict.fromkeys(copies[sequence], index))
    return [dict(sorted(column.items())) for column in columns]


def _centre_first(copies: dict[tuple[Symbol, ...], list[int]]) -> list[tuple[Symbol, ...]]:
    """The sequences, the most central first. That is estimated from shared symbols, to avoid aligning all pairs."""
    holders: Counter[Symbol] = Counter()
    for sequence, rows in copies.items():
        holders.update(dict.fromkeys(sequence, len(rows)))
    return sorted(copies, key=lambda sequence: -sum(holders[symbol] for symbol in set(sequence)))
