"""A training set in Weka's ARFF format."""

import json
from typing import Literal, TextIO

import numpy as np

from learner.features.paper.vectors import Category
from learner.learners.paper.table import Table

_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"})


def write_arff(table: Table, stream: TextIO, *, balancing: Literal["copies", "weights", "none"] = "copies") -> None:
    """A vector's copies are written out, or given as its weight, or left out. The slot comes last.

    Parts of one table have the same header, so that one can be the test set of another.
    """
    bins, columns = table.bins, []
    stream.write("@relation roller\n")
    for feature in np.argsort(bins.ranks):
        name, column = bins.names[feature], bins.columns[feature]
        values = list(map(repr, column.values.tolist())) if column.numeric else _names(column.values.tolist())
        kind = "numeric" if column.numeric else "{" + ",".join(values) + "}"
        for variable in range(len(table.bindings)):
            stream.write(f"@attribute {_quoted(f'node{variable}.{name}')} {kind}\n")
            columns.append(np.array(values, object)[table.codes(variable, name)])
    slots = _names(list(table.slots))
    stream.write(f"@attribute slot {{{','.join(slots)}}}\n@data\n")
    for copies, *cells in zip(table.copies.tolist(), *columns, np.array(slots, object)[table.labels], strict=True):
        line = ",".join(cells) + (f",{{{int(copies)}}}\n" if balancing == "weights" else "\n")
        stream.write(line * (int(copies) if balancing == "copies" else 1))


def _quoted(text: str) -> str:
    return f"'{text.translate(_ESCAPES)}'"


def _names(categories: list[Category]) -> list[str]:
    """All different, though a page may well hold the text "null"."""
    names: dict[str, None] = {}
    for category in categories:
        name = category if isinstance(category, str) else json.dumps(category)
        while name in names:
            name += "_"
        names[name] = None
    return list(map(_quoted, names))
