"""An Excel workbook in which text is text, and numbers and dates are what Excel can hold of them without loss."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from io import BytesIO
from typing import Any, BinaryIO, cast

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from learner.dataset.export.table import Cell, cell_text, table
from learner.dataset.ontology import Ontology
from learner.dataset.record import Extraction
from learner.errors import RollerError

SHEET_ROWS = 1_048_576
CELL_CHARACTERS = 32_767
_DIGITS = 15
_FIRST_YEAR = 1901  # Excel has no earlier century, and counts a 29 February 1900
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_WRAPPED = Alignment(wrap_text=True)


def write(extractions: Iterable[Extraction], ontology: Ontology, stream: BinaryIO, details: bool) -> None:
    workbook = Workbook(write_only=True)
    rows = table(extractions, ontology, details)
    header = next(rows)
    sheet = _new_sheet(workbook, header)
    try:
        for index, row in enumerate(rows):
            if index and index % (SHEET_ROWS - 1) == 0:
                sheet = _new_sheet(workbook, header)
            sheet.append([_excel_cell(sheet, cell, row[0], column) for cell, column in zip(row, header, strict=True)])
        # Given `stream`, a failed write would leave the zip open, to complain when it is collected.
        workbook.save(packed := BytesIO())
    except BaseException:
        for unfinished in workbook:
            with suppress(Exception):  # on a full disk this fails too
                unfinished.close()
            with suppress(Exception):  # or its temporary file would stay for as long as the server runs
                cast(Any, unfinished)._writer.cleanup()
        raise
    stream.write(packed.getbuffer())


def _new_sheet(workbook: Workbook, header: list[Cell]) -> Any:
    earlier = len(workbook.sheetnames)
    sheet = workbook.create_sheet(f"Records {earlier + 1}" if earlier else "Records")
    sheet.freeze_panes = "A2"
    cells = [_excel_cell(sheet, name, "the header", name) for name in header]
    for number, cell in enumerate(cells, 1):
        cell.font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(number)].width = 22
    sheet.append(cells)
    return sheet


def _excel_cell(sheet: Any, cell: Cell, page: Cell, column: Cell) -> Any:
    if _excel_holds(cell):
        return cell
    text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", cell_text(cell))
    if (length := len(text.encode("utf-16-le")) // 2) > CELL_CHARACTERS:  # Excel counts an emoji twice
        raise RollerError(
            f"{page}: {column} has {length:,} characters and an Excel cell holds {CELL_CHARACTERS:,}; "
            "export CSV or JSON instead"
        )
    written = WriteOnlyCell(sheet, text)
    written.data_type = "s"  # openpyxl takes "=..." for a formula and "#N/A" for an error
    if "\n" in text:
        written.alignment = _WRAPPED
    return written


def _excel_holds(cell: Cell) -> bool:
    if isinstance(cell, date):
        return cell.year >= _FIRST_YEAR and getattr(cell, "tzinfo", None) is None
    if isinstance(cell, int | Decimal):
        return len(Decimal(cell).as_tuple().digits) <= _DIGITS
    return cell is None
