"""K-fold cross-validation by page: every complete page is scored by a rule that never saw it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import starmap

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.page.document import Page
from learner.dataset.page.text import squeezed
from learner.dataset.pinning import pinned
from learner.dataset.record import Record, SlotPath, walk
from learner.errors import RollerError
from learner.learners.factory import DEFAULT
from learner.learners.protocol import Options
from learner.learners.sampling import is_large, texts_found
from learner.learners.templates import Labelled, by_template
from learner.learners.training import NothingToLearn, learn_bare
from learner.progress import Monitor, Stage
from learner.validation.measures import Counts, weighted_mean
from learner.validation.record_folds import MIN_RECORDS, RECORD_FOLDS, held_out_records

MIN_PAGES = 2
FOLDS = 10
_COMPARED = 10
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
    only_list: str | UnsetType = UNSET
    """The name of the one complete list, if its records were held out in place of the page."""

    @property
    def basis(self) -> str:
        """What the scores come from, in sentences."""
        halves = "Each half of its records was scored by a rule that had no label of that half."
        if self.pages == 1:
            return f"From one page. {halves} Other pages may differ, so expect less on the site."
        if self.only_list:
            pages = f"{self.pages - 1} complete pages, each scored by a rule that did not learn from it"
            return f"From {pages}, and from one list. {halves} Other lists may differ."
        return f"{self.pages} complete pages in {self.folds} folds, each scored by a rule that did not learn from it."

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
    """Scores a learner on the complete pages. The others are only learnt from. Raises TooFewPages.

    No rule could find a list's records without having seen a list. So where just one is complete, its records are held
    out in place of the page. A single detail page beside it is not scored.
    """
    monitor = monitor or Monitor()
    copies = _grouped_copies([(page, annotation) for page, annotation in dataset.labelled if annotation.complete])
    only_list = _only_list([group[0] for group in copies if group[0][1].records])
    copies = [group for group in copies if group[0] is not only_list]
    with_records = sum(bool(group[0][1].records) for group in copies)
    if with_records < MIN_PAGES and not only_list:
        raise TooFewPages(
            f"a score needs a complete list of {MIN_RECORDS} records or at least {MIN_PAGES} different complete pages "
            f"with records, and there {'is 1' if with_records else 'are none'}"
        )
    page_folds = min(folds, len(copies)) if with_records >= MIN_PAGES else 0
    folds = page_folds + (RECORD_FOLDS if only_list else 0)

    def tested(fold: int, held_out: list[Labelled], *given: Example) -> Iterator[Tested]:
        hidden = {key for page, _ in held_out for key in identities(page)}
        rest = (example for example in dataset.examples if hidden.isdisjoint(identities(example.page)))
        stage = Stage(monitor, fold / folds, (fold + 1) / folds, quiet=True, message=f"Scoring, {fold + 1} of {folds}")
        return learn_and_test(Dataset((*given, *rest), dataset.ontology), held_out, learner, options, stage)

    results: list[Tested] = []
    for fold in range(page_folds):
        results += tested(fold, [one for group in copies[fold::page_folds] for one in group])
    if only_list:
        page, labels = pinned(Dataset((Example(*only_list),), dataset.ontology)).labelled[0]
        scored, found = held_out_records(
            labels, lambda fold, known: next(tested(page_folds + fold, [only_list], Example(page, known)))[2]
        )
        results.append((page, scored, found))
    validation = score(results, [slot for slot, _ in dataset.ontology.root.attributes()], folds)
    return replace(validation, only_list=only_list[0].name) if only_list else validation


def _only_list(pages: list[Labelled]) -> Labelled | None:
    """The one list among complete pages with records, if it is long enough to halve and no other has its template."""
    lists = [one for one in pages if len(one[1].records) > 1]
    if len(lists) != 1 or len(lists[0][1].records) < MIN_RECORDS:
        return None
    others = [one for one in pages if one is not lists[0]][:_COMPARED]
    return lists[0] if not others or lists in by_template([*lists, *others]) else None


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
