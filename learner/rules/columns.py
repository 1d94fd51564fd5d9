"""Withholds the values that a rule took from the wrong column, for rules that go by order or position.

A caption that is merely new proves nothing, as sites reword them. A value is withheld when its slot's caption now
stands at another place, or when it has the caption of another slot. Without captions, the values' shapes tell.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from msgspec import Struct

from learner.dataset.page.document import Page
from learner.dataset.record import Record, SlotPath, Value, walk
from learner.features.captions import CellAround
from learner.features.reading import Reading

T = TypeVar("T")

CAPTIONS = ("header", "label", "class_name")
"""The fields of a `ColumnCheck` that are properties of a `CellAround`, the most telling first."""
_WHOLE_COLUMN = 3
"""So many values of a wrong shape are no accident."""
_MOST = 0.8
_JOINER = re.compile(r"(?<=\d)[-/:](?=\d)|%")


class ColumnCheck(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What all the example values of a slot had in common."""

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


class _Placed(NamedTuple):
    value: Value
    cell: CellAround


@dataclass
class _Verdict:
    cell: CellAround
    column: ColumnCheck
    fits: bool | None
    """Whether the cell is in the column. None while nothing tells."""


def without_misplaced(records: list[Record], columns: Sequence[ColumnCheck], page: Page) -> list[Record]:
    """The records, less the values that are not in their slot's column, and less the records that are then empty."""
    if not columns:
        return records
    reading, by_slot = Reading(page), {column.slot: column for column in columns}
    found: dict[SlotPath, list[_Placed]] = defaultdict(list)
    for slot, value in walk(records):
        if slot in by_slot:
            found[slot].append(_Placed(value, CellAround.around(value.found_at.node, reading)))
    verdicts = {
        id(one.value): _Verdict(one.cell, by_slot[slot], fits)
        for slot, values in found.items()
        for one, fits in zip(values, _by_captions(by_slot[slot], columns, values), strict=True)
    }
    undecided = {slot: [one for one in found[slot] if verdicts[id(one.value)].fits is None] for slot in found}
    for one in _of_wrong_shape(undecided, by_slot):
        verdicts[id(one.value)].fits = False
    return _kept(records, verdicts)


def _by_captions(column: ColumnCheck, columns: Sequence[ColumnCheck], values: list[_Placed]) -> Iterator[bool | None]:
    """For each value, whether its captions are those of the column. None if they do not tell."""
    others = {kind: {getattr(one, kind) for one in columns if one is not column} - {""} for kind in CAPTIONS}
    # In a list, what seemed a caption may be data that the examples happened to share. Then some values still have it.
    own = {kind: caption for kind in CAPTIONS if (caption := getattr(column, kind))}
    lost = {kind for kind in own if all(getattr(one.cell, kind) != own[kind] for one in values)}

    def has_moved(kind: str, cell: CellAround) -> bool:
        if kind == "header":
            return any(beside.header == own[kind] for beside in cell.beside()) or cell.is_in_row_of(
                {own[kind], *others[kind]}
            )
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

    return (fits(one.cell) for one in values)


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
        telling = own if whole else own - {"number"} if "words" not in own else set()
        for one, shape in zip(values, shapes[slot], strict=True):
            if telling and shape and shape not in own and any(shape_of(x.text) in telling for x in one.cell.beside()):
                yield one


def _mostly(answers: list[bool]) -> bool:
    return sum(answers) >= _MOST * len(answers) > 0


def _kept(records: list[Record], verdicts: dict[int, _Verdict]) -> list[Record]:
    """`verdicts` are by the `id` of a value."""
    kept = []
    for record in records:
        slots = [[verdicts[id(one)] for one in values if id(one) in verdicts] for values in record.values.values()]
        for slot in slots:
            _reject_second_columns([one for one in slot if one.fits is not False])
        # A rule that looks for one column after another goes on into the next row for it.
        in_row = [one for slot in slots for one in slot if one.column.in_row and one.fits is not False]
        for one in in_row[1:]:
            if one.cell.is_in_row_beside(in_row[0].cell):
                one.fits = False
        values = {
            slot: [one for one in some if id(one) not in verdicts or verdicts[id(one)].fits is not False]
            for slot, some in record.values.items()
        }
        nested = {slot: _kept(inner, verdicts) for slot, inner in record.nested.items()}
        if any(values.values()) or any(nested.values()):
            kept.append(Record(_filled(values), _filled(nested)))
    return kept


def _reject_second_columns(values: list[_Verdict]) -> None:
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


def _filled(slots: dict[str, list[T]]) -> dict[str, list[T]]:
    return {slot: some for slot, some in slots.items() if some}
