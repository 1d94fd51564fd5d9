"""CSV that Excel opens as UTF-8 and in which no text is taken for a formula."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import BinaryIO

from learner.dataset.export.table import Cell, cell_text, table
from learner.dataset.ontology import Ontology
from learner.dataset.record import Extraction

_SIGN = r"[=+\-@＝＋－＠]"
_NEGATIVE_NUMBER = r"-(?:[0-9]++(?>[.,][0-9]++)*+|[.,][0-9]++)(?:[eE][+-]?[0-9]++)?%?(?:[;\n]|\Z)"
# Text that already has apostrophes before such a sign gets one more, so that a reader can always take ours off.
_AT_START = rf"(?!{_NEGATIVE_NUMBER})(?='*+[\t\r]|['\s]*+{_SIGN})"
# Where lists are separated by semicolons, Excel starts a cell after each of these, quoted or not.
_WITHIN = rf"(?!{_NEGATIVE_NUMBER})(?=['\"]*+{_SIGN})"
_FORMULA = re.compile(rf"\A{_AT_START}|(?<=[;\t\r\n]){_WITHIN}")
_GUARD = re.compile(rf"\A'{_AT_START}|(?<=[;\t\r\n])'{_WITHIN}")


def write(extractions: Iterable[Extraction], ontology: Ontology, stream: BinaryIO, details: bool) -> None:
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream, "replace"))
    writer.writerows(map(inert, row) for row in table(extractions, ontology, details))


def inert(cell: Cell) -> str:
    """The cell as text that a spreadsheet does not take for a formula."""
    return _FORMULA.sub("'", cell_text(cell))


def as_written(text: str) -> str:
    """The text that `inert` was given."""
    return _GUARD.sub("", text)
