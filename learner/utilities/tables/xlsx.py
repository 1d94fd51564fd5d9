"""The cells of an XLSX workbook.

openpyxl streams the values. In that mode it passes over links, merged cells and formulas, and in its other mode it
makes an object for every cell of a merged range, however large. So those three are read from the sheet's XML.
"""

import io
import posixpath
import re
import warnings
from bisect import bisect_left, bisect_right
from collections import Counter
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import islice
from typing import Any
from zipfile import ZipFile

from lxml import etree
from openpyxl.packaging.relationship import get_dependents
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import ARC_STYLE

from learner.errors import RollerError
from learner.utilities.characters import HALF_A_CHARACTER
from learner.utilities.files.zip_file import opened, zip_in
from learner.utilities.limits import MEGABYTE, megabytes
from learner.utilities.tables.sheet import BLANK, MAX_COLUMNS, MAX_ROWS, SAVE_AS, Cell, Row, Sheet, check_size, tidied

MAX_UNPACKED_BYTES = 100 * MEGABYTE
MAX_SHEETS = 200

_MOST_PARTS = 10_000
_DATA_PART = re.compile(r"worksheets/[^/]+$|sharedStrings|calcChain|pivotCacheRecords", re.IGNORECASE)
_MOST_ELEMENTS = {True: 5_000_000, False: 500_000}
"""The most XML elements in the parts that are streamed or never read, and in those that openpyxl loads."""
_LINK_FORMULA = re.compile(r'\s*HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)
_NOT_COMPUTED = "its formula was saved without its value; open the workbook in a spreadsheet program and save it"


def read_workbook(body: bytes, name: str) -> list[Sheet]:
    """The sheets that are not hidden."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not used
            return _Workbook(_unpacked(zip_in(io.BytesIO(body), name), name), name).sheets()
    except (RollerError, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error of its own, and lets through whatever damage causes
        raise RollerError(f"{name}: this workbook is damaged or cut short; {SAVE_AS} again") from error


def _unpacked(archive: ZipFile, name: str) -> bytes:
    """The XML parts, measured, in a zip without compression: openpyxl unpacks a part whole, whatever size it claims."""
    members = [one for one in archive.infolist() if one.filename.endswith((".xml", ".rels"))]
    if not any(re.search(r"workbook\d*\.xml$", one.filename) for one in members):
        raise RollerError(f"{name}: OpenDocument, Numbers and binary workbooks and other zips are not read; {SAVE_AS}")
    if sum(one.file_size for one in members) > MAX_UNPACKED_BYTES or len(members) > _MOST_PARTS:
        raise RollerError(f"{name}: a workbook may unpack to {megabytes(MAX_UNPACKED_BYTES)} at most")
    elements: Counter[bool] = Counter()
    with ZipFile(file := io.BytesIO(), "w") as unpacked:
        for member in members:
            with opened(archive, member) as stream:
                xml = stream.read(member.file_size)
            is_data = bool(_DATA_PART.search(member.filename))
            elements[is_data] += xml.count(b"<") - xml.count(b"</")
            if elements[is_data] > _MOST_ELEMENTS[is_data]:
                raise RollerError(f"{name}: this workbook has too many cells or styles; copy its table to a new one")
            unpacked.writestr(member.filename, _without_named_styles(xml) if member.filename == ARC_STYLE else xml)
    return file.getvalue()


def _without_named_styles(xml: bytes) -> bytes:
    """The styles less the named ones. No value depends on those, and openpyxl gives up on a broken one."""
    styles = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    etree.strip_elements(styles, "{*}cellStyles")
    return etree.tostring(styles)


class _Workbook:
    def __init__(self, body: bytes, name: str) -> None:
        self._name, self._rows, self._cells = name, 0, 0
        self._reader: Any = ExcelReader(io.BytesIO(body), read_only=True, data_only=True, keep_links=False)

    def sheets(self) -> list[Sheet]:
        reader = self._reader
        reader.read_manifest()
        reader.read_workbook()
        if len(reader.parser.sheets) > MAX_SHEETS:
            raise RollerError(f"{self._name}: a workbook may have up to {MAX_SHEETS} sheets")
        parts = {
            sheet.name: part.target
            for sheet, part in reader.parser.find_sheets()
            if sheet.state == "visible" and "chartsheet" not in part.Type
        }
        for part in parts.values():
            self._count(part)
        reader.read_strings()
        apply_stylesheet(reader.archive, reader.wb)
        reader.read_worksheets()
        self._cells = 0
        return [
            Sheet(f"{self._name}, sheet {title}" if len(parts) > 1 else self._name, self._read(title, part), False)
            for title, part in parts.items()
        ]

    def _count(self, part: str) -> None:
        """Checks a sheet's size before any parsing, so that a refusal is quick."""
        xml = self._reader.archive.read(part)
        self._rows += xml.count(b"</row>")
        self._spend(sum(map(xml.count, (b"<c ", b"<c>", b"<c/"))))

    def _spend(self, cells: int, rows: int = 0, columns: int = 0) -> None:
        self._cells += cells
        check_size(self._name, max(rows, self._rows), columns, self._cells)

    def _read(self, title: str, part: str) -> list[Row]:
        sheet = self._reader.wb[title]
        sheet.reset_dimensions()  # some programs state them wrongly
        rows: dict[int, dict[int, Cell]] = {}
        # Excel has 1,048,576 rows, and keeps the empty ones that were given a style.
        for number, stored in enumerate(islice(sheet.iter_rows(), 1 << 20), 1):
            cells = {at: cell for at, one in enumerate(stored) if one.value is not None and any(cell := _cell(one))}
            self._spend(len(cells) + len(stored) // MAX_COLUMNS * 100)
            if cells:
                self._spend(0, number, max(cells) + 1)
                rows[number] = cells
        self._add_extras(rows, part)
        return [Row(*one) for one in sorted(rows.items())]

    def _add_extras(self, rows: dict[int, dict[int, Cell]], part: str) -> None:
        archive, numbers = self._reader.archive, sorted(rows)
        relations = "/_rels/".join(posixpath.split(part)) + ".rels"
        related = get_dependents(archive, relations) if relations in self._reader.valid_files else ()
        links = {one.Id: one.Target for one in related}
        tags = ("{*}row", "{*}mergeCell", "{*}hyperlink")
        for _, element in etree.iterparse(archive.open(part), tag=tags, resolve_entities=False):
            for formula in element.iter("{*}f"):
                _add_formula(rows, formula)
            if (kind := etree.QName(element).localname) != "row":
                left, top, _, bottom = (bound or 0 for bound in range_boundaries(element.get("ref", "")))
                covered = [rows[n] for n in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]]
                self._spend(len(covered) // 2)
                link = next((links.get(one) for key, one in element.items() if key.endswith("}id")), None)
                if link and (fragment := element.get("location")):
                    link += f"#{fragment}"
                for cells in covered:
                    if kind == "mergeCell" and (first := rows.get(top, {}).get(left - 1)):
                        cells[left - 1] = first
                    elif link and left - 1 in cells:
                        cells[left - 1] = cells[left - 1]._replace(link=link)
            element.clear()


def _add_formula(rows: dict[int, dict[int, Cell]], formula: Any) -> None:
    stored = formula.getparent()
    column, number, *_ = range_boundaries(stored.get("r") or "A1")
    if not (stored.get("r") and column and number and column <= MAX_COLUMNS and number <= MAX_ROWS):
        return
    cell = rows.get(number, {}).get(column - 1, BLANK)
    if link := _LINK_FORMULA.match(formula.text or ""):
        rows.setdefault(number, {})[column - 1] = cell._replace(text=cell.text or link[1], link=link[1])
    elif cell == BLANK and stored.get("t") != "str" and not stored.findtext("{*}v"):
        rows.setdefault(number, {})[column - 1] = Cell(fault=_NOT_COMPUTED)


def _cell(stored: Any) -> Cell:
    value = stored.value
    if stored.data_type == "e":
        return Cell(fault=f"it holds the error {value}")
    if isinstance(value, bool):
        return Cell(str(value).upper(), value)
    if isinstance(value, int | float):
        number = Decimal(f"{value:.15g}")  # as many digits as Excel keeps; the rest is noise from formulas
        if stored.number_format.endswith("%"):
            return Cell(f"{(number * 100).normalize():f}%")
        return Cell(f"{number:f}", number) if number.is_finite() else Cell(fault="it holds no number")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return Cell(f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * bool(seconds))
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date | time):
        return Cell(value.isoformat(), value)
    return Cell(tidied(HALF_A_CHARACTER.sub("\ufffd", unescape(str(value)))))
