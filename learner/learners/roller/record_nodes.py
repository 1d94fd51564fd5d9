"""Finds the node that stands for each labelled record of a list, and the unlabelled nodes that look like them."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from learner.dataset.outline import Outline
from learner.dataset.pinning import PinnedRecord
from learner.dataset.record import SlotPath
from learner.dataset.text import TEXT
from learner.features.nearby_text import is_label
from learner.features.tables import table_column
from learner.learners.roller.zones import PAGE, Sheet, Zone
from learner.rules.slots.assembly import Placement

MOST = 0.66

Apart = dict[str, Placement]


def slots_apart(parents: Sequence[Zone]) -> Apart:
    """The slots whose values do not stand with their record's others."""
    shared: Apart = dict.fromkeys(_shared_slots(parents), "shared")
    return shared | dict.fromkeys(_column_slots(parents, shared), "column")


def _column_slots(parents: Sequence[Zone], shared: Apart) -> set[str]:
    """If records stand side by side in a table, the slots in other rows than the first one's."""
    rows: dict[str, set[tuple[Zone, int]]] = defaultdict(set)
    for zone in parents:
        outline, columns = zone.sheet.outline, set[tuple[int, int] | None]()
        for record in zone.children:
            nodes = {slot: labels[0].chosen.first for slot, labels in record.labels.items() if slot not in shared}
            own = {table_column(outline.nodes[node]) for node in nodes.values()}
            if len(own) != 1 or None in own or own <= columns:
                return set()
            columns |= own
            for slot, node in nodes.items():
                rows[slot].add((zone, next(one for one in _chain(outline, node, 0) if outline.tags[one] == "tr")))
    lists = [zone for zone in parents if zone.children]
    if all(len(zone.children) == 1 for zone in lists) or any(len(some) > len(lists) for some in rows.values()):
        return set()
    first = min(rows.values(), key=lambda some: (-len(some), min(row for _, row in some)))
    return {slot for slot, some in rows.items() if not some <= first}


def _shared_slots(parents: Sequence[Zone]) -> set[str]:
    """Slots in which one place gives its value to several records, as a heading does."""
    uses: Counter[tuple[str, Zone, tuple[int, int]]] = Counter(
        (slot, zone, place)
        for zone in parents
        for record in zone.children
        for slot, labels in record.labels.items()
        for place in {label.chosen[:2] for label in labels}
    )
    shared = {slot for (slot, _, _), count in uses.items() if count > 1}
    distinct = all(record.nested or record.labels.keys() - shared for zone in parents for record in zone.children)
    return shared if distinct else set()


def own_nodes(record: PinnedRecord, apart: Apart) -> dict[SlotPath, list[int]]:
    nodes: dict[SlotPath, list[int]] = {}
    for slot, label in record.walk():
        if slot[0] not in apart:
            nodes.setdefault(slot, []).append(label.chosen.first)
    return nodes


def record_nodes(parents: Sequence[Zone], apart: Apart) -> dict[PinnedRecord, int] | None:
    """None if the records are not a list's: each parent has one, and nothing suggests that it could have more."""
    own = {record: own_nodes(record, apart) for zone in parents for record in zone.children}
    key = _key_slot(list(own.values()))
    keys = {record: min(nodes.get(key) or [min(map(min, nodes.values()))]) for record, nodes in own.items()}
    tops: dict[PinnedRecord, int] = {}
    for zone in parents:
        if len(zone.children) > 1:
            tops |= _exclusive(zone, own, keys)
    if not tops:
        for zone in parents:
            for record in zone.children:
                if (node := _lone_record(zone, own[record], keys[record])) is not None:
                    tops[record] = node
        if not tops:
            return None
    return _levelled(parents, tops, keys)


def _key_slot(records: list[dict[SlotPath, list[int]]]) -> SlotPath:
    """The slot that most records have, and of those the one that comes first in them."""
    worth: Counter[SlotPath] = Counter()
    for nodes in records:
        for rank, slot in enumerate(sorted(nodes, key=lambda slot: min(nodes[slot]))):
            worth[slot] += 1000 - rank - 100 * (len(nodes[slot]) > 1)
    return max(worth, key=worth.__getitem__)


def _exclusive(
    zone: Zone, own: dict[PinnedRecord, dict[SlotPath, list[int]]], keys: dict[PinnedRecord, int]
) -> dict[PinnedRecord, int]:
    """For each record, the highest node above its key that holds no value of another record."""
    outline = zone.sheet.outline
    flat = {record: sorted({node for nodes in own[record].values() for node in nodes}) for record in zone.children}
    everyone = sorted(node for nodes in flat.values() for node in nodes)

    def count(nodes: list[int], holder: int) -> int:
        return bisect_left(nodes, outline.ends[holder]) - bisect_left(nodes, holder)

    tops = {}
    for record, mine in flat.items():
        top = keys[record]
        while (parent := outline.parents[top]) > 0 and count(everyone, parent) == count(mine, parent):
            top = parent
        if not zone.is_complete(()):  # unlabelled records may lie between the labelled ones
            lowest = _repeated_ancestor(zone.sheet, outline.meeting(mine[0], mine[-1]), mine)
            top = lowest if lowest is not None and outline.holds(top, lowest) else top
        tops[record] = top
    return tops


def _lone_record(zone: Zone, nodes: dict[SlotPath, list[int]], key: int) -> int | None:
    outline = zone.sheet.outline
    mine = sorted(node for some in nodes.values() for node in some)
    holder = outline.meeting(mine[0], mine[-1])
    if not zone.is_complete(()):
        if (repeated := _repeated_ancestor(zone.sheet, holder, mine)) is not None:
            return repeated
        paths = Counter(outline.paths[holder : outline.ends[holder]])
        firsts = [outline.paths[node] for node in {some[0] for some in nodes.values()}]
        if len(set(firsts)) > max(1, len(firsts) - 2) and all(paths[path] > 2 for path in firsts):
            start = outline.above(key, outline.depths[holder] + 1)
            return start if _repeated_ancestor(zone.sheet, start, [key]) == start else None
    if (len(nodes) > 1 or zone.node != PAGE) and (row := outline.row_around(holder)) is not None and row != zone.node:
        return row
    parents_values = (
        [label.chosen.first for labels in zone.record.labels.values() for label in labels] if zone.record else []
    )
    if parents_values and not any(outline.holds(holder, node) for node in parents_values):
        return outline.parents[holder] if outline.tags[holder] == TEXT else holder
    return None


def _repeated_ancestor(sheet: Sheet, node: int, values: list[int]) -> int | None:
    """The lowest node from `node` up that has a sibling with like places for the values."""
    outline = sheet.outline
    paths = {outline.paths[value] for value in values}
    while node > 0 and outline.tags[node] != "body":
        label = _label_before(sheet, values[0], node)
        for sibling in outline.siblings(node) if outline.tags[node] not in (TEXT, "td") else ():
            if _alike(sheet, node, sibling, paths):
                twins = (
                    n for n in range(sibling, outline.ends[sibling]) if outline.paths[n] == outline.paths[values[0]]
                )
                if not label or any(_label_before(sheet, twin, sibling) == label for twin in twins):
                    return node
        node = outline.parents[node]
    return None


def _label_before(sheet: Sheet, node: int, row: int) -> str:
    """Rows with different labels are the slots of one record, however alike they look."""
    outline = sheet.outline
    text = next(
        (
            one
            for one in range(node - 1, max(node - 8, row - 3 * (outline.tags[row] == "dd")), -1)
            if outline.tags[one] == TEXT
        ),
        0,
    )
    words = (outline.nodes[text].text_content or "").strip()
    return words if is_label(words) or outline.tags[outline.parents[text]] in ("dt", "th") else ""


def _alike(sheet: Sheet, node: int, other: int, paths: set[int]) -> bool:
    outline = sheet.outline
    ours, theirs = set(sheet.keys("class", node)), set(sheet.keys("class", other))
    if outline.tags[other] != outline.tags[node] or (
        ours and theirs and not ours & theirs and outline.tags[node] != "tr"
    ):
        return False
    return _share_held(outline, other, paths) >= MOST


def _share_held(outline: Outline, node: int, paths: set[int]) -> float:
    return len(paths.intersection(outline.paths[node : outline.ends[node]])) / len(paths) if paths else 1


def _levelled(
    parents: Sequence[Zone], tops: dict[PinnedRecord, int], keys: dict[PinnedRecord, int]
) -> dict[PinnedRecord, int]:
    """A record that is alone in its row, group or page reaches too high, and is brought to the others' level."""
    outlines = {record: zone.sheet.outline for zone in parents for record in zone.children}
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


class Likeness:
    """Tells which unlabelled nodes stand where the labelled records do and hold what they hold."""

    def __init__(self, parents: Sequence[Zone], nodes: dict[PinnedRecord, int], apart: Apart) -> None:
        self._homes, self._home_paths = set(), set()
        held: Counter[int] = Counter()
        for zone in parents:
            outline = zone.sheet.outline
            for record in filter(nodes.__contains__, zone.children):
                self._homes.add(self._home(zone.sheet, nodes[record]))
                self._home_paths.add(outline.paths[nodes[record]])
                values = [node for some in own_nodes(record, apart).values() for node in some]
                held.update({outline.paths[node] for node in values if outline.holds(nodes[record], node)})
        self._paths = {path for path, count in held.items() if 2 * count > len(nodes)}

    @staticmethod
    def _home(sheet: Sheet, node: int) -> Hashable:
        """Lists that differ in a class or an id that means something are different lists, however alike."""
        outline = sheet.outline
        above = [outline.above(node, max(outline.depths[node] - up, 0)) for up in (1, 2, 3)]
        ids = tuple(name for one in above for name in sheet.keys("id", one) if not any(map(str.isdigit, name)))
        looks = [(*tuple(sheet.keys("class", one))[:1], *sorted(outline.nodes[one].attributes)) for one in above[:2]]
        return outline.paths[node], *looks, ids

    def __call__(self, sheet: Sheet, node: int) -> float:
        """The share of the labelled records' places that the node has, or 0 if it stands elsewhere."""
        outline = sheet.outline
        if outline.paths[node] not in self._home_paths or self._home(sheet, node) not in self._homes:
            return 0
        return _share_held(outline, node, self._paths)
