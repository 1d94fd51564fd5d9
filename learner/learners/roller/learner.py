"""Learns a level's records, then its slots within them, then the levels nested in them."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from learner.dataset.annotation import Dataset
from learner.dataset.ontology import RecordClass
from learner.dataset.pinning import PinnedRecord, pin
from learner.dataset.record import SlotPath
from learner.errors import RollerError
from learner.learners.profiling import learn_build
from learner.learners.protocol import Monitor, Options, Stage
from learner.learners.roller.boundaries import BoundaryLearner
from learner.learners.roller.lines import learn_lines
from learner.learners.roller.objects import learn_objects
from learner.learners.roller.record_nodes import record_nodes, slots_apart
from learner.learners.roller.slots import SlotLearner
from learner.learners.roller.zones import PAGE, Sheet, Zone, zones_at
from learner.rules.slots.assembly import Owners
from learner.rules.slots.level import Boundary, Level
from learner.rules.slots.rule import SlotsRule

_UNLABELLED_PAGES = 5
_UNLABELLED_RECORDS = 20
_OF_A_FORM = 25
"""Labelled records a page that are learnt from, of those that have the same tags and slots."""


class RollerLearner:
    def __init__(self, options: Options) -> None:
        if options.base_learner or options.scorer:
            raise RollerError("base learners and scorers belong to the learner roller-paper")

    def learn(self, dataset: Dataset, monitor: Monitor) -> SlotsRule:
        zones = []
        for (page, annotation), records in zip(dataset.labelled, pin(dataset.labelled), strict=True):
            zones.append(Zone.of_page(Sheet(page, annotation, records), PinnedRecord({}, {})))
            zones[-1].children = records
        zones += [Zone.of_page(Sheet(page), None) for page in dataset.unlabelled[:_UNLABELLED_PAGES]]
        build = learn_build([(zone.sheet.page, zone.children) for zone in zones if zone.children])
        return SlotsRule(_learn_level(zones, dataset.ontology.root, (), monitor), build)


def _learn_level(parents: Sequence[Zone], record_class: RecordClass, path: SlotPath, monitor: Monitor) -> Level:
    if objects := learn_objects(parents):
        return Level(objects=objects)
    if lines := learn_lines(parents, path):
        return Level(lines=lines)
    apart = slots_apart(parents)
    nodes = record_nodes(parents, apart)
    if nodes is None:
        boundary = None
        zones = [
            Zone(one.sheet, one.node, one.spans, next(iter(one.children), one.record and PinnedRecord({}, {})))
            for one in parents
        ]
    else:
        monitor.progress(0, "Finding the records")
        boundary = BoundaryLearner(parents, nodes, apart, path).learn()
        zones = _record_zones(parents, nodes, boundary)
    learner, slots, nested = SlotLearner(zones, apart), [], {}
    attributes_first = sorted(record_class.slots, key=lambda slot: slot.record is not None)
    for number, slot in enumerate(attributes_first):
        stage = Stage(monitor, number / len(attributes_first), (number + 1) / len(attributes_first))
        if slot.record is None:
            if rule := learner.learn(slot, (*path, slot.name), stage):
                slots.append(rule)
            continue
        for zone in zones:
            zone.children = zone.record.nested.get(slot.name, []) if zone.record else []
        if any(zone.children for zone in zones):
            nested[slot.name] = _learn_level(zones, slot.record, (*path, slot.name), stage)
    return Level(boundary, tuple(slots), nested)


def _record_zones(parents: Sequence[Zone], nodes: dict[PinnedRecord, int], boundary: Boundary) -> list[Zone]:
    """The labelled records, and those that the new rule finds where labels are not complete."""
    by_sheet: dict[Sheet, list[Zone]] = defaultdict(list)
    for parent in parents:
        by_sheet[parent.sheet].append(parent)
    zones = []
    for sheet, own in by_sheet.items():
        outline = sheet.outline
        records: dict[int, PinnedRecord | None] = {}
        if not (sheet.annotation and sheet.annotation.complete):
            owners = None if own[0].node == PAGE else Owners([outline.nodes[parent.node] for parent in own])
            found = boundary.find(sheet.reading, owners, named=True)
            records = {outline.index[node.mem_id]: None for _, node in found if node.mem_id in outline.index}
        records |= {nodes[record]: record for parent in own for record in parent.children if record in nodes}
        sheet.take_as_records(records)
        zones += _sample(zones_at(sheet, records))
    return zones


def _sample(zones: list[Zone]) -> list[Zone]:
    """A long list teaches no more than a few records of each form that it has."""
    seen: Counter[object] = Counter()
    kept: list[Zone] = []
    for zone in zones:
        form: object = None
        if zone.record:
            span = zone.spans["after"]
            labels = [(slot, label.chosen.whole, _punctuation(label.value.text)) for slot, label in zone.record.walk()]
            form = frozenset(labels), tuple(zone.sheet.outline.tags[span.start : span.stop][:100])
        seen[form] += 1
        rejected = zone.sheet.annotation and zone.sheet.annotation.rejected
        if rejected or seen[form] <= (max(_OF_A_FORM - len(kept), 2) if form else _UNLABELLED_RECORDS):
            kept.append(zone)
    return kept


def _punctuation(text: str) -> frozenset[str]:
    return frozenset(sign for sign in text if sign in "-,:;(/|")
