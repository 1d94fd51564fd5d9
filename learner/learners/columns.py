"""Learns each slot's `ColumnCheck`: the header, label, class and shapes that its labelled values have in common."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from learner.dataset.annotation import Dataset
from learner.dataset.page.outline import outline_of
from learner.dataset.pinning import PinnedLabel, PinnedRecord, pin
from learner.dataset.record import SlotPath
from learner.features.captions import CellAround
from learner.features.reading import Reading
from learner.rules.columns import CAPTIONS, ColumnCheck, shape_of


class _Example(NamedTuple):
    label: PinnedLabel
    cell: CellAround
    in_row: bool


def learn_columns(dataset: Dataset) -> tuple[ColumnCheck, ...]:
    examples: dict[SlotPath, list[_Example]] = defaultdict(list)
    for (page, _), records in zip(dataset.labelled, pin(dataset.labelled), strict=True):
        for slot, example in _examples(records, (), Reading(page)):
            examples[slot].append(example)
    return tuple(_column(slot, some) for slot, some in examples.items())


def _examples(records: list[PinnedRecord], path: SlotPath, reading: Reading) -> Iterator[tuple[SlotPath, _Example]]:
    nodes = outline_of(reading.page).nodes
    for record in records:
        labels = (label for some in record.labels.values() for label in some)
        cells = {label: CellAround.around(nodes[label.chosen.first], reading) for label in labels}
        rows = Counter(map(_row_of, cells.values()))
        for slot, some in record.labels.items():
            alone = len({cells[label].node.mem_id for label in some}) == 1
            for label in some:
                in_row = alone and _row_of(cells[label]) == rows.most_common(1)[0][0]
                yield (*path, slot), _Example(label, cells[label], in_row)
        for slot, nested in record.nested.items():
            yield from _examples(nested, (*path, slot), reading)


def _column(slot: SlotPath, examples: list[_Example]) -> ColumnCheck:
    shapes = tuple(sorted({shape_of(one.label.value.text) for one in examples} - {""}))
    # A value that stands in two cells of its row may have been pinned to the wrong one.
    sure = [one for one in examples if len(one.label.occurrences) == 1]
    evidence = sure if 2 * len(sure) > len(examples) else examples
    header, label, class_name = (_common(getattr(one.cell, kind) for one in evidence) for kind in CAPTIONS)
    return ColumnCheck(slot, header, label, class_name, shapes, all(one.in_row for one in examples))


def _common(captions: Iterable[str]) -> str:
    different = set(captions)
    return different.pop() if len(different) == 1 else ""


def _row_of(cell: CellAround) -> int | None:
    return row.mem_id if (row := cell.node.parent) else None
