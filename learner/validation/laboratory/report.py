"""From runs to the figures of the paper's Tables 5 to 13."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, quantiles
from typing import Literal

from msgspec import Struct

from learner.errors import RollerError
from learner.validation.laboratory.ranking import Weights, deviation, k_ranks
from learner.validation.laboratory.runs import MEASURES, TIMES, Failure, Measure, Result, Run, mean_of
from learner.validation.laboratory.significance import Correlation, RankTest, kendall, rank_test, without_outliers
from learner.validation.laboratory.variants import Variant


class VariantOnDataset(Struct, frozen=True):
    """A variant on a dataset. If one of its runs failed, it did not work there and has no values."""

    dataset: str
    runs: int
    failures: tuple[Failure, ...] = ()
    splits: dict[Measure, tuple[float, ...]] = {}
    """A value for each split on which the measure is defined."""
    outliers: int = 0
    """The number of times that were discarded as outliers."""

    def mean(self, measure: Measure) -> float | None:
        return mean_of(self.splits.get(measure, ()))


class Box(Struct, frozen=True):
    """The figures of a box plot."""

    minimum: float
    lower_quartile: float
    median: float
    upper_quartile: float
    maximum: float
    mean: float
    deviation: float
    count: int


class Standing(Struct, frozen=True):
    """A variant's results over all datasets."""

    variant: Variant
    cells: tuple[VariantOnDataset, ...]
    boxes: dict[Measure, Box]
    """Each defined measure over the datasets on which the variant worked."""
    failure_ratio: float
    k: float
    needs_browser: bool
    f1_and_errors: Correlation
    f1_and_size: Correlation


class Report(Struct, frozen=True):
    """The results of a comparison. Its standings and each test's entries are in the order of the variants."""

    datasets: tuple[str, ...]
    standings: tuple[Standing, ...]
    tests: dict[Measure, RankTest]
    weights: Weights
    boxes_over: Literal["datasets", "splits"]
    """Splits when there is one dataset."""
    winner: Variant | None
    """The paper's choice: the highest K among those that never failed, and then the fastest extraction."""
    most_accurate: Variant | None
    """The highest mean F1 among the same. K also rewards speed and steadiness, so the two may differ."""


def report_of(runs: Iterable[Run], weights: Weights | None = None) -> Report:
    """The report of a comparison, finished or not. A split counts once every variant has run it."""
    weights, runs = weights or Weights(), sorted(runs, key=lambda run: run.position)
    variants = list(dict.fromkeys(run.variant for run in runs))
    ran = defaultdict(set)
    for run in runs:
        ran[run.dataset, run.split].add(run.variant)
    grouped = defaultdict(list)
    for run in runs:
        if len(ran[run.dataset, run.split]) == len(variants):
            grouped[run.variant, run.dataset].append(run)
    if not grouped:
        raise RollerError("there is nothing to report yet: no split has been run by every learner")
    traits = {dataset: its[0].traits for (_, dataset), its in grouped.items()}
    rows = [tuple(_cell(dataset, grouped[variant, dataset]) for dataset in traits) for variant in variants]
    means = [{m: [mean for cell in cells if (mean := cell.mean(m)) is not None] for m in MEASURES} for cells in rows]
    browsing = {run.variant for run in runs if isinstance(run.outcome, Result) and run.outcome.needs_browser}
    standings = []
    for variant, cells, values, k in zip(variants, rows, means, k_ranks(means, weights), strict=True):
        worked = [traits[cell.dataset] for cell in cells if cell.mean("f1") is not None]
        boxed = cells[0].splits if len(cells) == 1 else values
        standings.append(
            Standing(
                variant,
                cells,
                {measure: box_of(its) for measure, its in boxed.items() if its},
                sum(bool(cell.failures) for cell in cells) / len(cells),
                k,
                variant in browsing,
                kendall(values["f1"], [one.markup_errors for one in worked]),
                kendall(values["f1"], [one.kibibytes for one in worked]),
            )
        )
    by_dataset = {m: [[cell.mean(m) for cell in cells] for cells in zip(*rows, strict=True)] for m in MEASURES}
    tests = {measure: rank_test(by_dataset[measure], less_is_better=measure in TIMES) for measure in MEASURES}
    fit = [one for one in standings if not one.failure_ratio and one.boxes["f1"].mean > 0]
    winner = max(fit, key=lambda one: (round(one.k, 9), -one.boxes["extraction_time"].mean), default=None)
    accurate = max(fit, key=lambda one: (round(one.boxes["f1"].mean, 9), one is winner), default=None)
    return Report(
        tuple(traits),
        tuple(standings),
        tests,
        weights,
        "splits" if len(traits) == 1 else "datasets",
        winner.variant if winner else None,
        accurate.variant if accurate else None,
    )


def box_of(values: Sequence[float]) -> Box:
    lower, middle, upper = quantiles(values, n=4, method="inclusive") if len(values) > 1 else [values[0]] * 3
    return Box(min(values), lower, middle, upper, max(values), fmean(values), deviation(values), len(values))


def _cell(dataset: str, runs: list[Run]) -> VariantOnDataset:
    if failures := tuple(run.outcome for run in runs if isinstance(run.outcome, Failure)):
        return VariantOnDataset(dataset, len(runs), failures)
    repeats = defaultdict(list)
    for run in runs:
        if isinstance(run.outcome, Result):
            repeats[run.split].append(run.outcome)
    splits: dict[Measure, tuple[float, ...]] = dict.fromkeys(MEASURES, ())
    outliers = 0
    for measure in MEASURES:
        for results in repeats.values():
            if values := [value for result in results if (value := result.measure(measure)) is not None]:
                kept = without_outliers(values) if measure in TIMES else values
                outliers += len(values) - len(kept)
                splits[measure] += (fmean(kept),)
    return VariantOnDataset(dataset, len(runs), (), splits, outliers)
