"""Runs as CSV, one a row, in which no text is taken for a formula."""

import codecs
import csv
from collections.abc import Iterable
from typing import BinaryIO

from learner.dataset.export.csv_table import inert
from learner.validation.laboratory.runs import MEASURES, Failure, Run
from learner.validation.measures import Counts

_HEADER = (
    "dataset", "learner", "base_learner", "scorer", "split", "repeat", *MEASURES, "record_f1", "right", "wrong",
    "missed", "failure", "cause",
)  # fmt: skip


def write_csv(runs: Iterable[Run], stream: BinaryIO) -> None:
    """An undefined measure is an empty cell."""
    writer = csv.DictWriter(codecs.getwriter("utf-8-sig")(stream, "replace"), _HEADER)
    writer.writeheader()
    for run in sorted(runs, key=lambda run: run.position):
        writer.writerow({column: inert(cell) if isinstance(cell, str) else cell for column, cell in _row(run).items()})


def _row(run: Run) -> dict[str, object]:
    variant, outcome = run.variant, run.outcome
    row: dict[str, object] = {"dataset": run.dataset, "split": run.split + 1, "repeat": run.repeat + 1}
    row.update(learner=variant.learner, base_learner=variant.base_learner, scorer=variant.scorer)
    if isinstance(outcome, Failure):
        return row | {"failure": outcome.kind, "cause": outcome.cause}
    total = sum((slot.counts for slot in outcome.slots), Counts())
    row.update(record_f1=outcome.records.f1, right=total.right, wrong=total.wrong, missed=total.missed)
    row.update((measure, outcome.measure(measure)) for measure in MEASURES)
    return row
