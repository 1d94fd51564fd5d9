"""The learning curve: the score by number of labelled pages, always on pages that the rule did not learn from."""

from collections.abc import Iterator
from math import ceil
from time import process_time

from msgspec import Struct

from learner.dataset.annotation import Dataset
from learner.learners.protocol import Options
from learner.progress import Monitor, Stage
from learner.validation.cross_validation import SlotScore, Tested, TooFewPages, learn_and_test, score
from learner.validation.laboratory.splits import Protocol, Split, splits_of
from learner.validation.measures import Counts

SIZES = (1, 2, 4, 8, 16)
SPLITS = 3
MAX_TESTING = 15
MAX_UNLABELLED = 10


class Point(Struct, frozen=True):
    """A point of the curve: the summed counts of the rules that each learnt from so many complete pages."""

    pages: int
    slots: tuple[SlotScore, ...]
    records: Counts


class _OutOfTime(BaseException):
    """The curve's time is up. It is not an Exception, so that no learner catches it."""


class _Timed(Stage):
    def __init__(self, whole: Monitor, seconds: float) -> None:
        super().__init__(whole, 0, 1, quiet=True, message="Scoring with fewer pages")
        self._deadline = process_time() + seconds

    def progress(self, fraction: float, message: str) -> None:
        super().progress(fraction, message)
        if process_time() >= self._deadline:
            raise _OutOfTime


def learning_curve(
    dataset: Dataset, learner: str, options: Options, monitor: Monitor, *, seconds: float
) -> list[Point]:
    """The points, fewest pages first, that were finished within `seconds` of CPU time."""
    plan, timed = list(_plan(dataset)), _Timed(monitor, seconds)
    slots, points = [slot for slot, _ in dataset.ontology.root.attributes()], []
    for number, splits in enumerate(plan):
        found: list[Tested] = []
        try:
            for at, split in enumerate(splits):
                start, end = ((number + part / len(splits)) / len(plan) for part in (at, at + 1))
                training = _part(dataset, split.training + _spread(split.unlabelled, MAX_UNLABELLED))
                testing = _part(dataset, _spread(split.testing, MAX_TESTING)).labelled
                found += learn_and_test(training, testing, learner, options, Stage(timed, start, end))
        except _OutOfTime:
            break
        scores = score(found, slots)
        points.append(Point(len(splits[0].training), scores.slots, scores.records))
    return points


def _plan(dataset: Dataset) -> Iterator[list[Split]]:
    try:
        most = len(splits_of(dataset, Protocol(1, 1))[0].testing)
    except TooFewPages:
        return
    sizes = sorted({min(size, most) for size in SIZES})
    for size in sizes if len(sizes) > 1 else ():  # one point is no curve
        yield list(dict.fromkeys(splits_of(dataset, Protocol(size, SPLITS))))


def _part(dataset: Dataset, positions: tuple[int, ...]) -> Dataset:
    return Dataset(tuple(dataset.examples[position] for position in positions), dataset.ontology)


def _spread(positions: tuple[int, ...], most: int) -> tuple[int, ...]:
    return positions[:: ceil(len(positions) / most) or 1]
