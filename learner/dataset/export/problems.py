"""Decides whether a table gets a column for the problems of flagged values."""

import pickle
from collections.abc import Hashable, Iterator, Mapping
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO, Any, TypeVar

from learner.dataset.ontology import Ontology
from learner.utilities.limits import MEGABYTE

Row = TypeVar("Row", bound=Mapping[Any, Any])
_BATCH = 1000


def converts_values(ontology: Ontology) -> bool:
    return any(slot.datatype != "text" for _, slot in ontology.root.attributes())


def with_problems(rows: Iterator[Row], column: Hashable, ontology: Ontology) -> tuple[bool, Iterator[Row]]:
    """Whether the column is needed, and the rows.

    It always is if values are converted. For plain text only the last row can settle it, so the rows wait in a file.
    """
    if converts_values(ontology):
        return True, rows
    waiting, needed = SpooledTemporaryFile(8 * MEGABYTE), False  # noqa: SIM115 (`_read_back` closes it)
    while batch := list(islice(rows, _BATCH)):
        needed = needed or any(row.get(column) for row in batch)
        pickle.dump(batch, waiting)
    return needed, _read_back(waiting)


def _read_back(file: IO[bytes]) -> Iterator[Any]:
    with file:
        end = file.tell()
        file.seek(0)
        while file.tell() < end:
            yield from pickle.load(file)
