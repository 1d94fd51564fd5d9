"""Samples the labelled pages, where there are more than time or memory allow to learn from."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import zip_longest
from random import Random

from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.page.document import Page
from learner.dataset.record import Record, Value, walk
from learner.learners.templates import Labelled
from learner.rules.rule_set import RuleSet
from learner.utilities.limits import MEGABYTE

MAX_PAGES, MAX_BYTES = 200, 800 * MEGABYTE
MORE_PAGES, MORE_BYTES = 50, 300 * MEGABYTE
"""The limits for the further pages on which a first rule was wrong."""


def memory_of(page: Page) -> int:
    """About how many bytes a page takes once the studio and the learner have worked on it."""
    return 1000 * page.html.count("<") + 10 * len(page.html)


def unparsed(page: Page) -> Page:
    """A copy of the page to work on. Its tree and all that is computed from it are freed with the copy."""
    return replace(page)


def texts_found(rules: RuleSet, page: Page) -> list[Record]:
    """The rule's records as bare texts, which do not keep the page's tree in memory."""
    return [record.mapped(lambda _, value: Value(value.text)) for record in rules.extract(unparsed(page)).records]


def is_large(dataset: Dataset) -> bool:
    labelled = dataset.labelled
    return len(labelled) > MAX_PAGES or (len(labelled) > 2 and sum(memory_of(one) for one, _ in labelled) > MAX_BYTES)


def sampled(dataset: Dataset, further: Iterable[Labelled] = ()) -> tuple[Dataset, list[Labelled]]:
    """The sample to learn from, and the other labelled pages. The kinds of annotation take turns to supply a page."""
    if not is_large(dataset):
        return dataset, []
    kinds: dict[Hashable, list[Page]] = defaultdict(list)
    for page, annotation in dataset.labelled:
        kinds[_kind(annotation)].append(page)
    for pages in kinds.values():
        Random(0).shuffle(pages)
    turns = zip_longest(*(kinds[kind] for kind in sorted(kinds, key=bool, reverse=True)))
    in_turn = (page for turn in turns for page in turn if page)
    taken = _first(in_turn, MAX_PAGES, MAX_BYTES) | _first((page for page, _ in further), MORE_PAGES, MORE_BYTES)
    examples = [one for one in dataset.examples if one.annotation is None or one.page in taken]
    part = Dataset(tuple(Example(unparsed(one.page), one.annotation) for one in examples), dataset.ontology)
    return part, [(page, annotation) for page, annotation in dataset.labelled if page not in taken]


def _kind(annotation: Annotation) -> Hashable:
    """A key for the kind of annotation: its slots, whether it is a list, and its hints. Empty if it has no values."""
    slots = frozenset(slot for slot, _ in walk(annotation.records))
    hints = bool(annotation.rejected), bool(annotation.links), annotation.complete
    return (slots, len(annotation.records) > 1, hints) if slots or annotation.links else ()


def _first(pages: Iterable[Page], most: int, room: int) -> set[Page]:
    taken: set[Page] = set()
    for page in pages:
        if len(taken) == most or ((room := room - memory_of(page)) < 0 and taken):
            break
        taken.add(page)
    return taken
