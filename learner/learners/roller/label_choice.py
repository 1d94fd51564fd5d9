"""Chooses the labels to learn from, so that a label which a rule finds anyway does not change that rule.

A complete page says all about its records, and an incomplete one may say very little. So a first rule is learnt from
the complete pages, and a record of an incomplete page is learnt from only if that rule misses it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from operator import itemgetter

from msgspec.structs import replace

from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.occurrences import occurrences_of
from learner.dataset.page.document import Page
from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import squeezed
from learner.dataset.record import SlotPath, Value, walk
from learner.rules.slots.rule import SlotsRule

_ROUNDS = 3
"""The most rules that are tried. The last is learnt from all the labels."""


def learn_from_needed_labels(dataset: Dataset, learn: Callable[[Dataset, bool], SlotsRule]) -> SlotsRule:
    """The rule that misses the fewest labels. `learn` gets a dataset, and whether it may guess unlabelled records."""
    dataset = _without_lost_records(dataset)
    held_back = _held_back(dataset)
    tried: list[tuple[int, SlotsRule]] = []
    for round_ in range(_ROUNDS):
        rule = learn(_without(dataset, held_back if round_ < _ROUNDS - 1 else set()), True)
        if not (missed := set(_missed(rule, dataset))):
            return rule
        tried.insert(0, (len(missed), rule))
        if missed.isdisjoint(held_back):
            break
        held_back = held_back - missed
    if not any(annotation.complete and annotation.records for _, annotation in dataset.labelled):
        rule = learn(dataset, False)  # wrong guesses may have misled it
        tried.append((len(set(_missed(rule, dataset))), rule))
    return min(tried, key=itemgetter(0))[1]


def _without_lost_records(dataset: Dataset) -> Dataset:
    """Drops the records that are not on their page, say for a typo. Such a page no longer counts as complete."""

    def checked(page: Page, annotation: Annotation) -> Annotation:
        kept = tuple(one for one in annotation.records if any(occurrences_of(page, value) for _, value in one.walk()))
        lost = len(kept) < sum(any(record.walk()) for record in annotation.records)
        return replace(annotation, records=kept, complete=annotation.complete and not lost)

    examples = (Example(one.page, one.annotation and checked(one.page, one.annotation)) for one in dataset.examples)
    return Dataset(tuple(examples), dataset.ontology)


def _held_back(dataset: Dataset) -> set[int]:
    """The ids of the records of incomplete pages that add no slot. With no complete page, only those with few slots."""
    records = (one for _, labels in dataset.labelled if not labels.complete for one in labels.records)
    slots = {id(record): {slot for slot, _ in record.walk()} for record in records}
    known = {slot for _, labels in dataset.labelled if labels.complete for slot, _ in walk(labels.records)}
    if not known:
        most = max(map(len, slots.values()), default=0)
        full = [key for key in slots if 2 * len(slots[key]) > most]
        known = set[SlotPath]().union(*map(slots.pop, full))
    return {key for key in slots if slots[key] <= known}


def _without(dataset: Dataset, held_back: set[int]) -> Dataset:
    examples = []
    for example in dataset.examples:
        if (labels := example.annotation) and not labels.complete:
            labels = replace(labels, records=tuple(one for one in labels.records if id(one) not in held_back))
            example = Example(example.page, labels if labels.records or labels.rejected or labels.absent else None)
        examples.append(example)
    return Dataset(tuple(examples), dataset.ontology)


def _missed(rule: SlotsRule, dataset: Dataset) -> Iterator[int]:
    """The `id` of each record of an incomplete page whose labels the rule does not give together in one record."""
    for page, annotation in (one for one in dataset.labelled if one[1].records and not one[1].complete):
        found: dict[tuple[SlotPath, str], list[tuple[int, Value]]] = defaultdict(list)
        for number, record in enumerate(rule.extract(page)):
            for slot, value in record.walk():
                for text in {squeezed(value.text), squeezed(value.found_at.quote)}:
                    found[slot, text].append((number, value))
        taken: set[int] = set()
        for record in sorted(annotation.records, key=lambda record: -sum(1 for _ in record.walk())):
            holders = [
                {number for number, one in found[slot, occurrences[0].text] if _is_at(page, one, label)}
                for slot, label in record.walk()
                if (occurrences := occurrences_of(page, label))
            ]
            if free := set.intersection(*holders) - taken:
                taken.add(min(free))
            else:
                yield id(record)


def _is_at(page: Page, found: Value, label: Value) -> bool:
    """Whether a value with a label's text is where the label was clicked, if it was."""
    if label.locator is None:
        return True
    outline, node = outline_of(page), found.found_at.node
    start = outline.index.get(node.mem_id, 0)
    runs_on = not node.is_element_node or len(squeezed(found.found_at.quote)) > len(squeezed(node.text()))
    return outline.holds(outline.up(start, runs_on), occurrences_of(page, label)[0].first)
