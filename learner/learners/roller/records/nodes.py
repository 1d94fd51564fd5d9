"""Finds the node that stands for each labelled record of a list."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from learner.dataset.page.outline import Outline
from learner.dataset.page.text import TEXT
from learner.dataset.pinning import PinnedRecord
from learner.dataset.record import SlotPath
from learner.features.tables import table_column
from learner.learners.roller.scopes import PAGE, Apart, Scope

_RARE = 0.02
"""If a smaller share of a slot's occurrences serves two records, a label was pinned to the wrong one."""


def slots_apart(parents: Sequence[Scope]) -> Apart:
    """The slots whose values stand outside their record's node: in a shared heading, or in a table's other rows."""
    shared: Apart = dict.fromkeys(_shared_slots(parents), "shared")
    return shared | dict.fromkeys(_column_slots(parents, shared), "column")


def _column_slots(parents: Sequence[Scope], shared: Apart) -> set[str]:
    """The slots in other rows than the first, in a table that has a column for each record."""
    rows: dict[str, set[tuple[Scope, int]]] = defaultdict(set)
    for scope in parents:
        outline, columns = scope.page.outline, set[tuple[int, int] | None]()
        for record in scope.children:
            nodes = {slot: labels[0].chosen.first for slot, labels in record.labels.items() if slot not in shared}
            own = {table_column(outline.nodes[node]) for node in nodes.values()}
            if len(own) != 1 or None in own or own <= columns:
                return set()
            columns |= own
            for slot, node in nodes.items():
                rows[slot].add((scope, next(one for one in _chain(outline, node, 0) if outline.tags[one] == "tr")))
    lists = [scope for scope in parents if scope.children]
    stacked = any(len(record.labels.keys() - shared) > 1 for scope in lists for record in scope.children)
    is_list = any(len(scope.children) > 1 for scope in lists)
    if not stacked or not is_list or any(len(some) > len(lists) for some in rows.values()):
        return set()
    first = min(rows.values(), key=lambda some: (-len(some), min(row for _, row in some)))
    return {slot for slot, some in rows.items() if not some <= first}


def _shared_slots(parents: Sequence[Scope]) -> set[str]:
    """The slots in which one occurrence gives its value to several records, as a heading does."""
    uses: Counter[tuple[str, Scope, tuple[int, int]]] = Counter(
        (slot, scope, start)
        for scope in parents
        for record in scope.children
        for slot, labels in record.labels.items()
        for start in {label.chosen[:2] for label in labels}
    )
    starts, reused = Counter(slot for slot, _, _ in uses), Counter(slot for (slot, _, _), n in uses.items() if n > 1)
    shared = {slot for slot in reused if reused[slot] >= _RARE * starts[slot]}
    has_own = [bool(record.nested or record.labels.keys() - shared) for scope in parents for record in scope.children]
    finished = (record for scope in parents if scope.is_complete(()) for record in scope.children)
    return shared if any(has_own) and all(one.nested or one.labels.keys() - shared for one in finished) else set()


def own_nodes(record: PinnedRecord, apart: Apart) -> dict[SlotPath, list[int]]:
    nodes: dict[SlotPath, list[int]] = {}
    for slot, label in record.walk():
        if slot[0] not in apart:
            nodes.setdefault(slot, []).append(label.chosen.first)
    return nodes


def record_nodes(parents: Sequence[Scope], apart: Apart, path: SlotPath) -> dict[PinnedRecord, int] | None:
    """Each record's node. None if the records form no list: each parent has one, and nothing suggests more."""
    own = {record: nodes for scope in parents for record in scope.children if (nodes := own_nodes(record, apart))}
    if not own:
        return None
    key = _key_slot(list(own.values()))
    keys = {record: min(nodes.get(key) or [min(map(min, nodes.values()))]) for record, nodes in own.items()}
    lists = {s: [one for one in s.children if one in own and _shows_extent(one, s, key, path)] for s in parents}
    # Where a record ends shows only beside its neighbours, so complete pages decide if there are any.
    several = [scope for scope in parents if len(lists[scope]) > 1]
    tops: dict[PinnedRecord, int] = {}
    for scope in [scope for scope in several if scope.is_complete(path)] or several:
        tops |= _exclusive(scope.page.outline, {record: own[record] for record in lists[scope]}, keys)
    if not tops:
        filled = [scope for scope in parents if lists[scope]]
        complete = [scope for scope in filled if scope.is_complete(path)]
        for scope in complete or [scope for scope in filled if scope.node != PAGE]:
            if (node := _lone_record(scope, own[lists[scope][0]])) is not None:
                tops[lists[scope][0]] = node
    outlines = {record: scope.page.outline for scope in parents for record in lists[scope]}
    return _levelled(outlines, tops, keys) if tops else None


def _shows_extent(record: PinnedRecord, scope: Scope, key: SlotPath, path: SlotPath) -> bool:
    """Whether a record shows where records end. On an incomplete page it needs the key slot, or to have been found."""
    has_key = any(slot == key for slot, _ in record.walk())
    return scope.is_complete(path) or record.searched or (has_key and scope.unsure is None)


def _key_slot(records: list[dict[SlotPath, list[int]]]) -> SlotPath:
    """The slot that most records have, and of those the one that comes first in them."""
    worth: Counter[SlotPath] = Counter()
    for nodes in records:
        for rank, slot in enumerate(sorted(nodes, key=lambda slot: min(nodes[slot]))):
            worth[slot] += 1000 - rank - 100 * (len(nodes[slot]) > 1)
    return max(worth, key=worth.__getitem__)


def _exclusive(
    outline: Outline, own: dict[PinnedRecord, dict[SlotPath, list[int]]], keys: dict[PinnedRecord, int]
) -> dict[PinnedRecord, int]:
    """For each record, the highest node above its key that holds no value of another record."""
    flat = {record: sorted({node for nodes in slots.values() for node in nodes}) for record, slots in own.items()}
    everyone = sorted(node for nodes in flat.values() for node in nodes)

    tops = {}
    for record, mine in flat.items():
        top = keys[record]
        for parent in _chain(outline, outline.parents[top], 0):
            if count_within(outline, parent, everyone) > count_within(outline, parent, mine):
                break
            top = parent
        tops[record] = top
    return tops


def count_within(outline: Outline, holder: int, nodes: list[int]) -> int:
    """How many of the sorted nodes lie in the holder."""
    return bisect_left(nodes, outline.ends[holder]) - bisect_left(nodes, holder)


def _lone_record(scope: Scope, nodes: dict[SlotPath, list[int]]) -> int | None:
    outline = scope.page.outline
    mine = sorted(node for some in nodes.values() for node in some)
    holder = outline.meeting(mine[0], mine[-1])
    if (len(nodes) > 1 or scope.node != PAGE) and (row := outline.row_around(holder)) is not None and row != scope.node:
        return row
    parents_labels = scope.record.labels.values() if scope.record else ()
    parents_values = [label.chosen.first for labels in parents_labels for label in labels]
    if parents_values and not any(outline.holds(holder, node) for node in parents_values):
        return outline.parents[holder] if outline.tags[holder] == TEXT else holder
    return None


def _levelled(
    outlines: dict[PinnedRecord, Outline], tops: dict[PinnedRecord, int], keys: dict[PinnedRecord, int]
) -> dict[PinnedRecord, int]:
    """The records' nodes at one level of the tree. That of a record alone in its row or group would be too high."""
    chains = {record: list(_chain(outlines[record], keys[record], tops.get(record, 0))) for record in outlines}
    passing = Counter(path for record, chain in chains.items() for path in {outlines[record].paths[n] for n in chain})
    depths = {outlines[record].paths[top]: outlines[record].depths[top] for record, top in tops.items()}
    ending = Counter(outlines[record].paths[top] for record, top in tops.items())
    common = [path for path in depths if passing[path] >= 0.8 * len(chains) and ending[path] >= 0.2 * len(tops)]
    path = max(common, key=depths.__getitem__, default=None)
    tag = Counter(outlines[record].tags[top] for record, top in tops.items()).most_common(1)[0][0]
    nodes = {}
    for record, chain in chains.items():
        outline = outlines[record]
        fitting = [n for n in chain if outline.paths[n] == path] or [n for n in chain if outline.tags[n] == tag]
        if fitting or record in tops:
            nodes[record] = fitting[-1 if record in tops else 0] if fitting else tops[record]
    return nodes


def _chain(outline: Outline, node: int, top: int) -> Iterator[int]:
    while node >= top and node > 0:
        yield node
        node = outline.parents[node]
