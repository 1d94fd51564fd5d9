"""Finds the nodes that one clause or condition of a rule matches. Both are numbered as `explain` lists them."""

from selectolax.lexbor import LexborNode

from learner.dataset.page.document import Page
from learner.dataset.record import SlotPath, path_name
from learner.errors import RollerError
from learner.features.reading import Reading
from learner.rules.slots.assembly import Owners, Placement
from learner.rules.slots.level import Level
from learner.rules.slots.rule import SlotsRule
from learner.rules.slots.selector import Selector
from learner.rules.slots.slot_rule import matches


def matching_nodes(rule: SlotsRule, slot: SlotPath, clause: int, condition: int | None, page: Page) -> list[LexborNode]:
    """The elements or text nodes that match.

    Condition 0 is the tag, and any other is tested alone on the nodes of that tag. With None a node has to meet them
    all and belong to a record; which of several such nodes gives the value is not decided here.
    """
    reading, level, owners = Reading(page), rule.top, None
    for name in slot:
        if level.records and (owners is None or owners.nodes):
            nodes = [node for _, node in level.records.find(reading, owners, named=rule.build.made(page))]
            owners, reading.records = Owners(nodes), {node.mem_id for node in nodes}
        if name not in level.nested:
            clauses = _of_slot(level, name)
            break
        level = level.nested[name]
    else:
        clauses = _of_records(level)
    if not 0 <= clause < len(clauses):
        raise RollerError(f"{path_name(slot) or 'the record'} has no clause {clause + 1} in this rule")
    selector, placement = clauses[clause]
    if condition is None:
        if owners and not owners.nodes:
            return []
        return list({node.mem_id: node for _, node in matches(selector, placement, reading, owners)}.values())
    if not 0 <= condition <= len(selector.conditions):
        raise RollerError(f"clause {clause + 1} of {path_name(slot) or 'the record'} has no condition {condition + 1}")
    return Selector(selector.tag, (selector.conditions[condition - 1],) if condition else ()).find(page.root, reading)


def _of_records(level: Level) -> list[tuple[Selector, Placement]]:
    if level.lines:
        return [(level.lines.selector, "inside")]
    boundary = level.records
    return [(selector, boundary.placement) for selector in (*boundary.first, *boundary.spare)] if boundary else []


def _of_slot(level: Level, name: str) -> list[tuple[Selector, Placement]]:
    if level.lines and name in level.lines.cuts:
        return _of_records(level)
    ways = (way for rule in level.slots if rule.slot == name for way in (*rule.first, *rule.spare))
    return [(way.selector, way.placement) for way in ways]
