"""The columns of a table of records, in the project's present slots, and their order."""

from collections import defaultdict
from typing import NamedTuple

from annotator.models import Slot
from annotator.reporting.record_index import PAGE, RANGES, ColumnIndex
from annotator.schema import Schema
from annotator.services.data.record_sets import RecordSet, column_key
from annotator.services.runs.tables import Table
from learner.dataset.record import SlotPath, path_name

SITE = "site"
"""The key of the column of sites."""
LONG = 60
"""The mean number of characters from which a column goes behind the short ones."""


class Column(NamedTuple):
    """A column of values, which may be of a nested slot. Only those of the project's slots have a `slot`."""

    key: str
    path: SlotPath
    datatype: str = "text"
    slot: Slot | None = None
    range_type: str = ""
    """The type of the form fields for its range, if it can have one."""

    @property
    def name(self) -> str:
        return path_name(self.path)


PAGE_COLUMN = Column(PAGE, ("Page",))


def columns_of(sets: list[RecordSet], table: Table, schema: Schema) -> list[Column]:
    """Those that some rule fills: the site, short ones, long ones, nested ones, and addresses last."""
    indexes = defaultdict[str, list[ColumnIndex]](list)
    for key, index in (pair for one in sets for pair in one.index.columns.items()):
        indexes[key].append(index)
    columns = [Column(column_key(name), (shown,)) for name, shown in table.inputs.items()]
    columns += [Column(column_key(n), schema.path(n), one.datatype, one) for n, one in schema.attributes.items()]
    first = next(iter(schema.attributes.values()), None)  # which mostly says which record it is, however long

    def ranged(column: Column) -> Column:
        filled = [one for one in indexes[column.key] if one.mean_length]
        has_numbers = bool(filled) and all(one.range == "number" for one in filled)
        return column._replace(range_type=RANGES.get(column.datatype, "number" if has_numbers else ""))

    def rank(column: Column) -> int:
        if column.path[1:]:
            return 2
        if column.datatype == "url" or any(one.has_addresses for one in indexes[column.key]):
            return 3
        return column.slot != first and any(one.mean_length > LONG for one in indexes[column.key])

    site = [Column(SITE, (table.site,))] if table.site else []
    return site + sorted((ranged(one) for one in columns if one.key in indexes), key=rank)
