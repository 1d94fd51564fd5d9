"""The default learner's main procedure. The package's docstring explains its terms."""

from collections.abc import Sequence
from functools import partial

from learner.dataset.annotation import Dataset
from learner.dataset.ontology import RecordClass
from learner.dataset.pinning import pin
from learner.dataset.record import SlotPath
from learner.errors import RollerError
from learner.learners.protocol import Options
from learner.learners.roller.guessing.guess import guess_records
from learner.learners.roller.label_choice import learn_from_needed_labels
from learner.learners.roller.records.lines import learn_lines
from learner.learners.roller.records.nodes import slots_apart
from learner.learners.roller.records.objects import learn_objects
from learner.learners.roller.records.scopes import descend_into, learn_records
from learner.learners.roller.scopes import ExamplePage, Scope
from learner.learners.roller.values.slot_learner import SlotLearner
from learner.learners.template_profiles import fullest, learn_build
from learner.progress import Monitor, Stage
from learner.rules.slots.level import Level
from learner.rules.slots.rule import SlotsRule

_UNLABELLED_PAGES = 5


class RollerLearner:
    """The default learner: for each slot, the cheapest conjunction of conditions that selects its labelled nodes."""

    def __init__(self, options: Options) -> None:
        if options.base_learner or options.scorer:
            raise RollerError("base learners and scorers belong to the learner roller-paper")

    def learn(self, dataset: Dataset, monitor: Monitor) -> SlotsRule:
        return learn_from_needed_labels(dataset, partial(_learn_rule, monitor=monitor))


def _learn_rule(dataset: Dataset, guess: bool, monitor: Monitor) -> SlotsRule:
    """One rule from the labels. With `guess`, the unlabelled records of a list are guessed and learnt from too."""
    pinned = dict(zip((page for page, _ in dataset.labelled), pin(dataset.labelled), strict=True))
    pages = [Scope.of_labels(page, labels, pinned[page]) for page, labels in dataset.labelled]
    pages += [Scope.of_page(ExamplePage(page), None) for page in dataset.unlabelled[:_UNLABELLED_PAGES]]
    filled = fullest([(page, labels) for page, labels in dataset.labelled if pinned[page]])
    build = learn_build([(page, pinned[page]) for page, _ in filled])
    return SlotsRule(_learn_level(pages, dataset.ontology.root, (), guess, monitor), build)


def _learn_level(parents: Sequence[Scope], kind: RecordClass, path: SlotPath, guess: bool, monitor: Monitor) -> Level:
    """The rule for one class of records, within pages or within the records that they are nested in."""
    # 1. Records that are JSON objects, or lines of one text, have no nodes to select.
    if objects := learn_objects(parents):
        return Level(objects=objects)
    if lines := learn_lines(parents, path):
        return Level(lines=lines)

    # 2. Learn which nodes are records. Each gives a scope.
    monitor.progress(0, "Finding the records")
    guess_records(parents, path, slots_apart(parents), fill_only=not guess)
    boundary, scopes, apart = learn_records(parents, path)

    # 3. Learn each slot within those scopes: a rule for its values, or a level for its nested records.
    slot_learner, rules, nested = SlotLearner(scopes, apart), [], {}
    slots = sorted(kind.slots, key=lambda slot: slot.record is not None)
    for number, slot in enumerate(slots):
        stage = Stage(monitor, number / len(slots), (number + 1) / len(slots))
        if slot.record is None:
            rules.append(slot_learner.learn(slot, (*path, slot.name), stage))
        elif descend_into(scopes, slot.name):
            nested[slot.name] = _learn_level(scopes, slot.record, (*path, slot.name), guess, stage)
    return Level(boundary, tuple(filter(None, rules)), nested)
