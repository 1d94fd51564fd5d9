"""Learns a level's records, then its slots within them, then the levels nested in them."""

from collections.abc import Sequence
from functools import partial

from learner.dataset.annotation import Dataset
from learner.dataset.ontology import RecordClass
from learner.dataset.pinning import PinnedRecord, pin
from learner.dataset.record import SlotPath
from learner.errors import RollerError
from learner.learners.profiling import fullest, learn_build
from learner.learners.protocol import Options
from learner.learners.roller.guessing.guess import guess_records
from learner.learners.roller.label_choice import learn_from_what_it_takes
from learner.learners.roller.records.boundaries import BoundaryLearner
from learner.learners.roller.records.lines import learn_lines
from learner.learners.roller.records.nodes import record_nodes, slots_apart
from learner.learners.roller.records.objects import learn_objects
from learner.learners.roller.records.scopes import record_scopes, single_record_scope
from learner.learners.roller.scopes import ExamplePage, Scope
from learner.learners.roller.values.slot_learner import SlotLearner
from learner.progress import Monitor, Stage
from learner.rules.slots.level import Level
from learner.rules.slots.rule import SlotsRule

_UNLABELLED_PAGES = 5


class RollerLearner:
    def __init__(self, options: Options) -> None:
        if options.base_learner or options.scorer:
            raise RollerError("base learners and scorers belong to the learner roller-paper")

    def learn(self, dataset: Dataset, monitor: Monitor) -> SlotsRule:
        return learn_from_what_it_takes(dataset, partial(_learn_rule, monitor=monitor))


def _learn_rule(dataset: Dataset, guess: bool, monitor: Monitor) -> SlotsRule:
    pinned = dict(zip((page for page, _ in dataset.labelled), pin(dataset.labelled), strict=True))
    scopes = [
        Scope.of_page(ExamplePage(page, labels, pinned[page]), PinnedRecord({}, {}))
        for page, labels in dataset.labelled
    ]
    for scope in scopes:
        scope.children = pinned[scope.page.document]
    scopes += [Scope.of_page(ExamplePage(page), None) for page in dataset.unlabelled[:_UNLABELLED_PAGES]]
    filled = fullest([(page, labels) for page, labels in dataset.labelled if pinned[page]])
    build = learn_build([(page, pinned[page]) for page, _ in filled])
    return SlotsRule(_learn_level(scopes, dataset.ontology.root, (), guess, monitor), build)


def _learn_level(
    parents: Sequence[Scope], record_class: RecordClass, path: SlotPath, guess: bool, monitor: Monitor
) -> Level:
    if objects := learn_objects(parents):
        return Level(objects=objects)
    if lines := learn_lines(parents, path):
        return Level(lines=lines)
    monitor.progress(0, "Finding the records")
    guess_records(parents, path, slots_apart(parents), fill_only=not guess)
    apart = slots_apart(parents)
    nodes = record_nodes(parents, apart, path)
    boundary = BoundaryLearner(parents, nodes, apart, path).learn() if nodes else None
    if nodes and boundary:
        scopes = record_scopes(parents, nodes, boundary, path)
    else:
        scopes, apart = [single_record_scope(parent, path) for parent in parents], {}
    learner, slots, nested = SlotLearner(scopes, apart), [], {}
    attributes_first = sorted(record_class.slots, key=lambda slot: slot.record is not None)
    for number, slot in enumerate(attributes_first):
        stage = Stage(monitor, number / len(attributes_first), (number + 1) / len(attributes_first))
        if slot.record is None:
            if rule := learner.learn(slot, (*path, slot.name), stage):
                slots.append(rule)
            continue
        for scope in scopes:
            nested_records = scope.record.nested.get(slot.name, []) if scope.record else []
            scope.children = [record for record in nested_records if not record.guessed]
        if any(scope.children for scope in scopes):
            nested[slot.name] = _learn_level(scopes, slot.record, (*path, slot.name), guess, stage)
    return Level(boundary, tuple(slots), nested)
