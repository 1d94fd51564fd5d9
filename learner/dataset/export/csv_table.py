"""CSV that Excel opens as UTF-8 and in which no text is taken for a formula."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import BinaryIO

from learner.dataset.export.table import Cell, cell_text, table
from learner.dataset.ontology import Ontology
from learner.dataset.record import Extraction

# Text that already has apostrophes before such a sign gets one more, so that a reader can always take ours off.
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:[.,][0-9]+)*")


def write(extractions: Iterable[Extraction], ontology: Ontology, stream: BinaryIO, details: bool) -> None:
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream, "replace"))
    writer.writerows(map(inert, row) for row in table(extractions, ontology))


def inert(cell: Cell) -> str:
    """The cell as text that a spreadsheet does not take for a formula."""
    text = cell_text(cell)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text
