"""Withholds the values that a rule took from the wrong column, for rules that go by order or position.

A caption that is merely new proves nothing, as sites reword them. A value is withheld when its slot's caption now
stands at another place, or when it has the caption of another slot. Without captions, the values' shapes tell.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec import Struct

from learner.dataset.page.document import Page
from learner.dataset.record import Record, SlotPath, Value, pruned, walk
from learner.features.captions import CellAround
from learner.features.reading import Reading

CAPTIONS = ("header", "label", "class_name")
"""The fields of a `ColumnCheck` that are properties of a `CellAround`, the most reliable first."""
_WHOLE_COLUMN = 3
"""The number of values of a wrong shape that shows a whole column to be wrong."""
_MOST = 0.8
_JOINER = re.compile(r"(?<=\d)[-/:](?=\d)|%")


class ColumnCheck(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The marks of a slot's column: the captions and shapes that all its example values had in common."""

    slot: SlotPath
    header: str = ""
    label: str = ""
    class_name: str = ""
    shapes: tuple[str, ...] = ()
    """Each value had one of these: see `shape_of`."""
    in_row: bool = False
    """Whether each record had them in one cell, in one row with its values of the other such slots."""


def shape_of(text: str) -> str:
    """Either "words", or "number" with the signs that tell its kind: "number ¤" is a price and "number /" a date."""
    text = text[:80]
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    signs = {"¤" for character in text if unicodedata.category(character) == "Sc"} | set(_JOINER.findall(text))
    if not digits or letters > digits + 3 * bool(signs):
        return "words" if letters else ""
    return " ".join(["number", *sorted(signs)])


@dataclass
class _Placed:
    """An extracted value with its cell, and the column that it should be in."""

    value: Value
    cell: CellAround
    column: ColumnCheck
    fits: bool | None = None
    """Whether the cell is in the column. None while that is unknown."""


def without_misplaced(records: list[Record], columns: Sequence[ColumnCheck], page: Page) -> list[Record]:
    """The records, less the values that are not in their slot's column, and less the records that are then empty."""
    if not columns:
        return records
    reading, by_slot = Reading(page), {column.slot: column for column in columns}
    found: dict[SlotPath, list[_Placed]] = defaultdict(list)
    for slot, value in walk(records):
        if slot in by_slot:
            found[slot].append(_Placed(value, CellAround.around(value.found_at.node, reading), by_slot[slot]))
    for slot, values in found.items():
        _judge_by_captions(by_slot[slot], columns, values)
    undecided = {slot: [one for one in values if one.fits is None] for slot, values in found.items()}
    for one in _of_wrong_shape(undecided, by_slot):
        one.fits = False
    placed = {id(one.value): one for values in found.values() for one in values}
    _judge_within_records(records, placed)
    return pruned(records, lambda value: id(value) not in placed or placed[id(value)].fits is not False)


def _judge_by_captions(column: ColumnCheck, columns: Sequence[ColumnCheck], values: list[_Placed]) -> None:
    """Sets `fits` on each value whose captions show whether it is in the column."""
    others = {kind: {getattr(one, kind) for one in columns if one is not column} - {""} for kind in CAPTIONS}
    # In a list, what seemed a caption may be data that the examples happened to share. Then some values still have it.
    own = {kind: caption for kind in CAPTIONS if (caption := getattr(column, kind))}
    lost = {kind for kind in own if all(getattr(one.cell, kind) != own[kind] for one in values)}

    def has_moved(kind: str, cell: CellAround) -> bool:
        if kind == "header":
            headers = {own[kind], *others[kind]}
            return any(beside.header == own[kind] for beside in cell.beside()) or cell.is_in_row_of(headers)
        if kind == "label":
            return kind in lost and bool(cell.label) and own[kind] in cell.labels_nearby()
        return kind in lost and any(beside.class_name == own[kind] for beside in cell.beside())

    def fits(cell: CellAround) -> bool | None:
        for kind in own:
            if (caption := getattr(cell, kind)) != own[kind]:
                if caption in others[kind] or has_moved(kind, cell):
                    return False
            elif caption not in others[kind]:
                return True
        return None

    for one in values:
        one.fits = fits(one.cell)


def _of_wrong_shape(found: dict[SlotPath, list[_Placed]], columns: dict[SlotPath, ColumnCheck]) -> Iterator[_Placed]:
    """The values of slots whose shape has moved: to another slot that has lost its own, or to the cells beside them."""
    shapes = {slot: [shape_of(one.value.text) for one in values] for slot, values in found.items()}

    def are_like(slot: SlotPath, other: SlotPath) -> bool:
        return _mostly([shape in columns[other].shapes for shape in shapes[slot]])

    odd = [slot for slot in found if _mostly([shape not in columns[slot].shapes for shape in shapes[slot] if shape])]
    for slot, values in found.items():
        own = set(columns[slot].shapes)
        if slot in odd and any(are_like(slot, other) or are_like(other, slot) for other in odd if other != slot):
            yield from values
            continue
        # A few names may happen to be numbers, and a few numbers be words. A price or a date beside them says more.
        whole = slot in odd and (len(values) >= _WHOLE_COLUMN or "words" not in own)
        sure_shapes = own if whole else own - {"number"} if "words" not in own else set()
        for one, shape in zip(values, shapes[slot], strict=True):
            if (
                sure_shapes
                and shape
                and shape not in own
                and any(shape_of(x.text) in sure_shapes for x in one.cell.beside())
            ):
                yield one


def _mostly(answers: list[bool]) -> bool:
    return sum(answers) >= _MOST * len(answers) > 0


def _judge_within_records(records: list[Record], placed: dict[int, _Placed]) -> None:
    """Rejects values from a second column or another row than their record's. `placed` is by the `id` of a value."""
    for record in records:
        slots = [[placed[id(one)] for one in values if id(one) in placed] for values in record.values.values()]
        for slot in slots:
            _reject_second_columns([one for one in slot if one.fits is not False])
        # A rule that looks for one column after another goes on into the next row for it.
        in_row = [one for slot in slots for one in slot if one.column.in_row and one.fits is not False]
        for one in in_row[1:]:
            if one.cell.is_in_row_beside(in_row[0].cell):
                one.fits = False
        for nested in record.nested.values():
            _judge_within_records(nested, placed)


def _reject_second_columns(values: list[_Placed]) -> None:
    """Of one record's values of a slot, rejects those that the rule took from a further column as well."""
    if len({one.cell.node.mem_id for one in values}) < 2:
        return
    column, confirmed = values[0].column, any(one.fits for one in values)
    for one in (one for one in values if one.fits is None):
        if confirmed:
            captions = ((getattr(column, kind), getattr(one.cell, kind)) for kind in CAPTIONS)
            elsewhere = any(own and caption and caption != own for own, caption in captions)
        else:  # the items of a list are all of one shape, and a record's cells are not
            shapes = {shape_of(cell.text) for cell in one.cell.beside()} - {""}
            elsewhere = column.in_row and not shapes <= set(column.shapes)
        if elsewhere:
            one.fits = False
