"""Finds data regions: runs of like records under one parent. After MDR (Liu, Grossman and Zhai, KDD 2003).

As there, a record is a "generalised node" of one or more adjacent siblings. It departs from MDR in that siblings are
compared as trees, not as tag strings, and that a record runs from one occurrence of a leading sibling to the next. So
records may differ in length, and an advert between two of them does not end the region.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from learner.utilities.tree_alignment import PEERS, Tree, TreeAligner

_LEADERS = 8
_USUAL = 0.6
"""The share of the records that must have a sibling for it to count as their part."""
_MOST_REPEATS = 3
"""A sibling that comes more often than this after a leader is a record itself, and the leader its heading."""


@dataclass
class Region:
    """A list: its parent, the siblings that make up each record, and how much data it holds."""

    parent: Tree
    records: list[list[Tree]]
    weight: float


def find_regions(root: Tree, weight: Callable[[Tree], float], aligner: TreeAligner | None = None) -> list[Region]:
    """The regions, heaviest first. `weight` says how much data a subtree holds."""
    aligner = aligner or TreeAligner()
    regions: list[Region] = []
    stack = [(root, 0)]
    cousins: dict[tuple[int, str, frozenset[str]], list[Region]] = {}
    while stack:
        parent, grandparent = stack.pop()
        above = grandparent if len(parent.children) == 1 else id(parent)
        stack += [(child, above) for child in reversed(parent.children) if child.children and weight(child)]
        for region in _regions_under(parent, weight, aligner):
            regions.append(region)
            cousins.setdefault((grandparent, parent.label, parent.marks), []).append(region)
    regions += [grid for rows in cousins.values() if (grid := _joined(rows, aligner))]
    return sorted(regions, key=lambda region: -region.weight)


def _regions_under(parent: Tree, weight: Callable[[Tree], float], aligner: TreeAligner) -> Iterator[Region]:
    children = parent.children
    if len({child.label for child in children}) == len(children):
        return
    symbols, weights = aligner.peers(children), [weight(child) for child in children]
    leaders = [symbol for symbol, count in Counter(symbols).most_common(_LEADERS) if count > 1]
    readings = [[one for one in _records(symbols, leader) if any(weights[at] for at in one)] for leader in leaders]

    def worth(records: list[list[int]]) -> float:
        return sum(weights[at] for record in records for at in record) * (1 - 1 / max(len(records), 1))

    taken: set[int] = set()
    for records in sorted(readings, key=lambda records: (-worth(records), records[:1])):
        used = {at for record in records for at in record}
        if worth(records) and taken.isdisjoint(used):
            taken |= used
            yield Region(parent, [[children[at] for at in record] for record in records], worth(records))


def _records(symbols: Sequence[int], leader: int) -> list[list[int]]:
    """The records, as indices of siblings, if each begins with `leader`."""
    starts = [at for at, symbol in enumerate(symbols) if symbol == leader]
    stretches = [range(*ends) for ends in pairwise([*starts, len(symbols)])]
    counts = [Counter(symbols[at] for at in stretch) for stretch in stretches]
    holders = Counter(symbol for count in counts for symbol in count)
    usual = {}
    for symbol, holding in holders.items():
        if holding >= max(2, _USUAL * len(starts)):
            repeats = sorted(count[symbol] for count in counts if symbol in count)
            if repeats[(len(repeats) - 1) // 2] <= _MOST_REPEATS:
                usual[symbol] = max(count[symbol] for count in counts[:-1])
    records = []
    for stretch in stretches:
        left, record = dict(usual), []
        for at in stretch:
            if left.get(symbols[at]):
                left[symbols[at]] -= 1
                record.append(at)
        if 2 * len({symbols[at] for at in record}) >= len(usual):
            records.append(record)
    return records


def _joined(rows: list[Region], aligner: TreeAligner) -> Region | None:
    """A grid's rows, or a list's sections, as one region. The cells of a table's rows are not records."""
    model = max(rows, key=lambda row: row.weight)
    if model.parent.label == "tr" and not any(len(cell.children) > 2 for cell in model.records[0]):
        return None
    alike = [row for row in rows if aligner.likeness(row.records[0][0], model.records[0][0]) >= PEERS]
    if len({id(row.parent) for row in alike}) < 2:
        return None
    records = [record for row in alike for record in row.records]
    whole = sum(row.weight / (1 - 1 / len(row.records)) for row in alike)
    return Region(model.parent, records, whole * (1 - 1 / len(records)))
