"""Learns the `ColumnCheck` of each slot from the places of its labels."""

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
        cells = {
            slot: [CellAround.around(nodes[label.chosen.first], reading) for label in labels]
            for slot, labels in record.labels.items()
        }
        rows = Counter(_row_of(cell) for some in cells.values() for cell in some)
        for slot, labels in record.labels.items():
            alone = len({cell.node.mem_id for cell in cells[slot]}) == 1
            for label, cell in zip(labels, cells[slot], strict=True):
                yield (*path, slot), _Example(label, cell, alone and _row_of(cell) == rows.most_common(1)[0][0])
        for slot, nested in record.nested.items():
            yield from _examples(nested, (*path, slot), reading)


def _column(slot: SlotPath, examples: list[_Example]) -> ColumnCheck:
    shapes = tuple(sorted({shape_of(one.label.value.text) for one in examples} - {""}))
    # A value that stands in two cells of its row may have been pinned to the wrong one.
    sure = [one for one in examples if len(one.label.occurrences) == 1]
    telling = sure if 2 * len(sure) > len(examples) else examples
    header, label, class_name = (_common(getattr(one.cell, kind) for one in telling) for kind in CAPTIONS)
    return ColumnCheck(slot, header, label, class_name, shapes, all(one.in_row for one in examples))


def _common(captions: Iterable[str]) -> str:
    different = set(captions)
    return different.pop() if len(different) == 1 else ""


def _row_of(cell: CellAround) -> int | None:
    return row.mem_id if (row := cell.node.parent) else None
