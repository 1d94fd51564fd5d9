"""K-fold cross-validation by page: every complete page is scored by a rule that never saw it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import starmap

from msgspec import Struct

from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.page.document import Page
from learner.dataset.page.text import squeezed
from learner.dataset.record import Record, SlotPath, walk
from learner.errors import RollerError
from learner.learners.factory import DEFAULT
from learner.learners.protocol import Options
from learner.learners.sampling import is_large, texts_found
from learner.learners.templates import Labelled
from learner.learners.training import NothingToLearn, learn_bare
from learner.progress import Monitor, Stage
from learner.validation.measures import Counts, weighted_mean

MIN_PAGES = 2
FOLDS = 10
Tested = tuple[Page, Annotation, list[Record]]
"""A page with its labels, and the records that a rule found on it."""


class TooFewPages(RollerError):
    """There are too few different complete pages to learn from some and score on others."""


class SlotScore(Struct, frozen=True):
    """The counts of right, wrong and missed values for one slot."""

    slot: SlotPath
    counts: Counts


class Mistake(Struct, frozen=True):
    """The missed and the wrong values of one slot on one page."""

    page: str
    slot: SlotPath
    missed: tuple[str, ...]
    wrong: tuple[str, ...]


class Validation(Struct, frozen=True):
    """The scores of a learner on pages that it did not learn from."""

    pages: int
    folds: int
    slots: tuple[SlotScore, ...]
    records: Counts
    """The counts of whole records. One is right only if all its values are, so misplaced values show here."""
    mistakes: tuple[Mistake, ...]
    nested: tuple[SlotScore, ...] = ()
    """Whole records of each nested class, by the path of the slot that holds them."""

    def mean(self, measure: str) -> float | None:
        """One of `measures.MEASURES` over all classes and properties, each weighted by its share of the labels."""
        return weighted_mean([self.records, *(one.counts for one in (*self.nested, *self.slots))], measure)


def cross_validate(
    dataset: Dataset,
    learner: str = DEFAULT,
    options: Options | None = None,
    monitor: Monitor | None = None,
    *,
    folds: int = FOLDS,
) -> Validation:
    """Scores a learner on the complete pages. The others are only learnt from. Raises TooFewPages."""
    monitor = monitor or Monitor()
    complete = [(page, annotation) for page, annotation in dataset.labelled if annotation.complete]
    copies = _grouped_copies(complete)
    with_records = sum(any(annotation.records for _, annotation in group) for group in copies)
    if with_records < MIN_PAGES:
        raise TooFewPages(
            f"a score needs at least {MIN_PAGES} different complete pages with records, and there "
            + ("is 1" if with_records else "are none")
        )
    folds = min(folds, len(copies))
    results: list[Tested] = []
    for fold in range(folds):
        held_out = [one for group in copies[fold::folds] for one in group]
        hidden = {key for page, _ in held_out for key in identities(page)}
        rest = tuple(example for example in dataset.examples if hidden.isdisjoint(identities(example.page)))
        stage = Stage(monitor, fold / folds, (fold + 1) / folds, quiet=True, message=f"Scoring, {fold + 1} of {folds}")
        results += learn_and_test(Dataset(rest, dataset.ontology), held_out, learner, options, stage)
    return score(results, [slot for slot, _ in dataset.ontology.root.attributes()], folds)


def learn_and_test(
    training: Dataset, testing: list[Labelled], learner: str, options: Options | None, monitor: Monitor
) -> Iterator[Tested]:
    """Each testing page with the records that a rule from the training pages finds on it."""
    rule, large = None, is_large(Dataset((*training.examples, *starmap(Example, testing)), training.ontology))
    with suppress(NothingToLearn):
        rule = learn_bare(training, learner, options, monitor)
    for page, annotation in testing:
        monitor.progress(1, page.name)
        yield page, annotation, [] if rule is None else texts_found(rule, page) if large else rule.extract(page).records


def identities(page: Page) -> set[Hashable]:
    """The keys by which a page is recognised. Two pages that share one are copies."""
    return {page.html, ("url", page.url)} if page.url else {page.html}


def _grouped_copies(complete: list[Labelled]) -> list[list[Labelled]]:
    """The pages in groups of copies, which must share a fold: the same HTML, the same address or the same records."""
    groups: dict[int, tuple[set[Hashable], list[Labelled]]] = {}
    group_of: dict[Hashable, int] = {}
    for number, (page, annotation) in enumerate(complete):
        keys = {*identities(page), *([frozenset(_wholes(annotation.records))] if annotation.records else [])}
        joined = [groups.pop(group) for group in sorted({group_of[key] for key in keys if key in group_of})]
        keys.update(*(theirs for theirs, _ in joined))
        groups[number] = keys, [*(one for _, pages in joined for one in pages), (page, annotation)]
        group_of |= dict.fromkeys(keys, number)
    return [members for _, members in groups.values()]


def score(results: list[Tested], slots: list[SlotPath], folds: int = 1) -> Validation:
    """Compares extracted records with labelled ones. Texts must be equal but for white space."""
    totals, records, mistakes = dict.fromkeys(slots, Counts()), Counts(), []
    classes = {slot[:depth]: Counts() for slot in slots for depth in range(1, len(slot))}
    for page, annotation, extracted in results:
        found, wanted = _texts(extracted), _texts(annotation.records)
        records += Counts.comparing(_wholes(extracted), _wholes(annotation.records), int(not annotation.records))
        for path in classes:
            ours, theirs = (_wholes(_records_at(top, path)) for top in (extracted, annotation.records))
            classes[path] += Counts.comparing(ours, theirs, _vacancies(annotation, path))
        for slot in slots:
            got, want = (Counter[Hashable](map(squeezed, texts[slot])) for texts in (found, wanted))
            totals[slot] += Counts.comparing(got, want, _vacancies(annotation, slot))
            if got != want:
                missed, wrong = _among(wanted[slot], want - got), _among(found[slot], got - want)
                mistakes.append(Mistake(page.name, slot, missed, wrong))
    scores = tuple(SlotScore(slot, counts) for slot, counts in totals.items())
    nested = tuple(SlotScore(path, counts) for path, counts in classes.items())
    return Validation(len(results), folds, scores, records, tuple(mistakes), nested)


def _records_at(records: Iterable[Record], path: SlotPath) -> list[Record]:
    for slot in path:
        records = [child for record in records for child in record.nested.get(slot, ())]
    return list(records)


def _vacancies(annotation: Annotation, slot: SlotPath) -> int:
    """The labelled records that could have the slot and do not. A page without records counts as one."""
    if not annotation.records:
        return 1
    owners = _records_at(annotation.records, slot[:-1])
    return sum(not (record.values.get(slot[-1]) or record.nested.get(slot[-1])) for record in owners)


def _texts(records: Iterable[Record]) -> dict[SlotPath, list[str]]:
    texts = defaultdict(list)
    for slot, value in walk(records):
        texts[slot].append(value.text)
    return texts


def _among(texts: list[str], keys: Counter[Hashable]) -> tuple[str, ...]:
    spelling: dict[Hashable, str] = {squeezed(text): text for text in texts}
    return tuple(spelling[key] for key in keys.elements())


def _wholes(records: Iterable[Record]) -> Counter[Hashable]:
    return Counter(whole for record in records if (whole := _whole(record)))


def _whole(record: Record) -> frozenset[Hashable]:
    parts = Counter[Hashable]((slot, squeezed(one.text)) for slot, values in record.values.items() for one in values)
    parts.update((slot, _whole(one)) for slot, records in record.nested.items() for one in records)
    return frozenset(parts.items())
