"""Appendix A's protocol: each split learns from six pages drawn at random, and is scored on the others."""

from collections.abc import Hashable
from random import Random

from msgspec import Struct

from learner.dataset.annotation import Dataset
from learner.errors import RollerError
from learner.learners.mistakes import counted_texts
from learner.validation.cross_validation import TooFewPages, identities


class Protocol(Struct, frozen=True):
    """How datasets are split into training and testing pages."""

    training_pages: int = 6
    splits: int = 10
    seed: int = 0
    repeats: int = 1
    """How often each split is run, for steadier times. The paper has 25."""

    def __post_init__(self) -> None:
        if min(self.training_pages, self.splits, self.repeats) < 1:
            raise RollerError("a comparison needs at least one training page, one split and one run of each")


class Split(Struct, frozen=True):
    """The positions of a dataset's examples that are learnt from, scored on, and given without labels."""

    training: tuple[int, ...]
    testing: tuple[int, ...]
    unlabelled: tuple[int, ...]


def splits_of(dataset: Dataset, protocol: Protocol) -> list[Split]:
    """The random splits. Both sides have a page with records; incomplete pages and copies are on neither."""
    has_records = _different_complete_pages(dataset)
    count, needed = len(has_records), protocol.training_pages + 1
    if count < needed:
        raise TooFewPages(
            f"learning from {protocol.training_pages} and scoring on the rest needs at least {needed} different "
            f"complete pages, and there {'is' if count == 1 else 'are'} {count}; label more pages"
            + (f", or learn from at most {count - 1}" if count > 1 else "")
        )
    if sum(has_records.values()) < 2:
        raise TooFewPages("at least 2 different complete pages must have records: one to learn from and one to score")
    labelled = {identity for page, _ in dataset.labelled for identity in identities(page)}
    pages = {index: example.page for index, example in enumerate(dataset.examples) if example.annotation is None}
    unlabelled = tuple(index for index, page in pages.items() if labelled.isdisjoint(identities(page)))
    splits = []
    for number in range(protocol.splits):
        order = Random(f"{protocol.seed}/{number}").sample(list(has_records), count)
        first, *_, last = (index for index in order if has_records[index])
        order = [first, *(index for index in order if index not in (first, last)), last]
        training, testing = order[: protocol.training_pages], order[protocol.training_pages :]
        splits.append(Split(tuple(sorted(training)), tuple(sorted(testing)), unlabelled))
    return splits


def _different_complete_pages(dataset: Dataset) -> dict[int, bool]:
    """Whether each complete page has records. One with an earlier one's HTML, address or values is left out."""
    has_records: dict[int, bool] = {}
    seen: set[Hashable] = set()
    for index, example in enumerate(dataset.examples):
        if example.annotation and example.annotation.complete:
            values = counted_texts(example.annotation.records)
            keys = identities(example.page) | ({frozenset(values.items())} if values else set())
            if seen.isdisjoint(keys):
                has_records[index] = bool(values)
            seen |= keys
    return has_records
