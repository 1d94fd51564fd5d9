"""Learns a level's boundary, and makes a scope of each record, in which the level's slots are then learnt."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from learner.dataset.pinning import PinnedRecord
from learner.dataset.record import SlotPath
from learner.learners.roller.records.boundaries import BoundaryLearner
from learner.learners.roller.records.nodes import record_nodes, slots_apart
from learner.learners.roller.scopes import PAGE, Apart, ExamplePage, Scope, scopes_at
from learner.rules.slots.assembly import Owners
from learner.rules.slots.level import Boundary

_UNLABELLED_RECORDS = 20
_OF_A_FORM = 25
"""The most labelled records of a page that are learnt from, among those with the same tags and slots."""


def learn_records(parents: Sequence[Scope], path: SlotPath) -> tuple[Boundary | None, list[Scope], Apart]:
    """The boundary, the records' scopes and the slots outside them. With no boundary, each parent is one record."""
    apart = slots_apart(parents)
    nodes = record_nodes(parents, apart, path)
    if nodes and (boundary := BoundaryLearner(parents, nodes, apart, path).learn()):
        return boundary, _record_scopes(parents, nodes, boundary, path), apart
    return None, [_single_record_scope(parent, path) for parent in parents], {}


def descend_into(scopes: Sequence[Scope], slot: str) -> bool:
    """Makes the labelled records of a nested slot the scopes' children, and tells whether there are any."""
    for scope in scopes:
        scope.children = [one for one in scope.record.nested.get(slot, []) if not one.guessed] if scope.record else []
    return any(scope.children for scope in scopes)


def _single_record_scope(parent: Scope, path: SlotPath) -> Scope:
    empty = PinnedRecord({}, {}) if parent.is_complete(path) else None
    return Scope(parent.page, parent.node, parent.spans, next(iter(parent.children), empty))


def _record_scopes(
    parents: Sequence[Scope], nodes: dict[PinnedRecord, int], boundary: Boundary, path: SlotPath
) -> list[Scope]:
    """A scope for each labelled record and, on incomplete pages, for each other record that the boundary finds."""
    by_page: dict[ExamplePage, list[Scope]] = defaultdict(list)
    for parent in parents:
        by_page[parent.page].append(parent)
    scopes = []
    for page, own in by_page.items():
        outline = page.outline
        records: dict[int, PinnedRecord | None] = {}
        if not all(parent.is_complete(path) for parent in own):
            owners = None if own[0].node == PAGE else Owners([outline.nodes[parent.node] for parent in own])
            found = boundary.find(page.reading, owners, named=True)
            records = {outline.index[node.mem_id]: None for _, node in found if node.mem_id in outline.index}
        known = (record for parent in own for record in parent.children if record in nodes)
        records |= {nodes[record]: record for record in known if not record.guessed or nodes[record] in records}
        page.take_as_records(records)
        found_scopes = scopes_at(page, records)
        for record in (record for parent in own for record in parent.children if record not in nodes):
            first = next(record.walk())[1].chosen.first
            for scope in [scope for scope in found_scopes if first in scope.spans["after"]][-1:]:
                held = scope.record or PinnedRecord({}, {})
                scope.record = PinnedRecord(held.labels | record.labels, held.nested | record.nested)
        scopes += _sample(found_scopes)
    return scopes


def _sample(scopes: list[Scope]) -> list[Scope]:
    """A few records of each form of markup and values. More of a long list would teach nothing new."""
    seen: Counter[object] = Counter()
    kept: list[Scope] = []
    for scope in scopes:
        form: object = None
        if scope.record:
            span = scope.spans["after"]
            labels = [
                (slot, label.guessed, label.chosen.whole, _punctuation(label.value.text))
                for slot, label in scope.record.walk()
            ]
            form = frozenset(labels), tuple(scope.page.outline.tags[span.start : span.stop][:100])
        seen[form] += 1
        rejected = scope.page.annotation and scope.page.annotation.rejected
        if rejected or seen[form] <= (max(_OF_A_FORM - len(kept), 2) if form else _UNLABELLED_RECORDS):
            kept.append(scope)
    return kept


def _punctuation(text: str) -> frozenset[tuple[str, int]]:
    return frozenset((sign, min(text.count(sign), 3)) for sign in "-,:;(/|")
