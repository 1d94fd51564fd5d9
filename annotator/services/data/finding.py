"""The searching, filtering and sorting of records, in the indexes of one site or of several."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from annotator.reporting.cells import folded
from annotator.reporting.record_index import Sorted
from annotator.services.data.columns import PAGE_COLUMN, SITE, Column
from annotator.services.data.record_sets import RecordSet
from annotator.services.data.selection import STATES, Filter, Selection
from learner.errors import RollerError


def matching(records: RecordSet, selection: Selection, columns: list[Column], shown: list[Column]) -> set[int]:
    """The numbers of a site's records that a selection keeps. A search looks in the `shown` columns and the pages."""
    by_key = {column.key: column for column in (*columns, PAGE_COLUMN)}
    conditions: list[Iterable[int]] = []
    for wanted in selection.filters:
        if wanted.column not in by_key:
            raise RollerError("A filter is set on a column that these records do not have.")
        conditions += _passing(records, by_key[wanted.column], wanted)
    if selection.doubtful:
        conditions.append(chain.from_iterable(_doubts(records, column) for column in shown))
    if words := selection.words:
        found = [_holding(records, column, words) for column in (*shown, PAGE_COLUMN)]
        conditions += [chain(*(one.get(word, ()) for one in found)) for word in words]
    first, *others = conditions or [range(records.index.count)]
    return set(first).intersection(*others)


def _passing(records: RecordSet, column: Column, wanted: Filter) -> list[Iterable[int]]:
    """The records that meet each part of a filter."""
    passing: list[Iterable[int]] = []
    if text := folded(wanted.text):
        passing.append(_holding(records, column, [text]).get(text, ()))
    if wanted.state not in ("", *STATES):
        raise RollerError(f"“{wanted.state[:60]}” is none of {', '.join(STATES)}.")
    if wanted.state == "doubtful":
        passing.append(_doubts(records, column))
    elif wanted.state:
        filled = _filled(records, column)
        passing.append(filled if wanted.state == "filled" else set(range(records.index.count)).difference(filled))
    if wanted.low or wanted.high:
        if not column.range_type:
            raise RollerError(f"“{column.name}” has no range, as its values are not numbers or dates.")
        bounds, index = wanted.bounds(is_date=column.range_type == "date"), records.index.columns.get(column.key)
        passing.append(index.between(*bounds) if index and index.range == column.range_type else ())
    return passing


def _holding(records: RecordSet, column: Column, words: list[str]) -> Mapping[str, Sequence[int]]:
    if column.key == SITE:
        return {word: range(records.index.count) for word in words if word in folded(records.version.site.name)}
    index = records.index.columns.get(column.key)
    return index.holding(words) if index else {}


def _filled(records: RecordSet, column: Column) -> Sequence[int]:
    if column.key == SITE:
        return range(records.index.count)
    index = records.index.columns.get(column.key)
    return [at for at, text in enumerate(index.texts()) if text] if index else ()


def has_doubts(records: RecordSet, column: Column) -> bool:
    index = records.index.columns.get(column.key)
    return bool(index and (index.doubtful or _is_retyped(records, column)))


def _doubts(records: RecordSet, column: Column) -> Sequence[int]:
    if not has_doubts(records, column):
        return ()
    return _filled(records, column) if _is_retyped(records, column) else records.index.columns[column.key].doubts()


def _is_retyped(records: RecordSet, column: Column) -> bool:
    """Whether the slot was given its datatype after the rule was learnt, so that its values have not converted."""
    then = next((datatype for key, datatype in records.columns.values() if key == column.key), column.datatype)
    return column.datatype not in (then, "text")


def ordered(sets: Mapping[int, RecordSet], column: Column, *, descending: bool) -> list[int]:
    """The rows that have a value in the column, those with numbers first. Each set's rows count on from its key."""
    if column.key == SITE:
        starts = sorted(sets, key=lambda start: folded(sets[start].version.site.name), reverse=descending)
        return [row for start in starts for row in range(start, start + sets[start].index.count)]
    kinds: tuple[Sorted, Sorted] = ([], []), ([], [])
    for start, records in sets.items():
        index = records.index.columns.get(column.key)
        for (rows, keys), (own, own_keys) in zip(kinds, index.orders() if index else (), strict=False):
            rows += [start + at for at in own] if start else own
            keys += own_keys
    # Each set's part is in order already, so this only merges them.
    return [
        rows[at] for rows, keys in kinds for at in sorted(range(len(keys)), key=keys.__getitem__, reverse=descending)
    ]
