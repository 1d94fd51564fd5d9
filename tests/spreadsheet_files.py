"""Spreadsheets and zips for tests, as bytes."""

import csv
import io
from zipfile import ZipFile

from openpyxl import Workbook


def delimited(rows, delimiter=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding)


def workbook(rows, change=lambda sheet: None, **other_sheets):
    book, file = Workbook(), io.BytesIO()
    for sheet, own in [(book.active, rows), *((book.create_sheet(name), own) for name, own in other_sheets.items())]:
        for row in own:
            sheet.append(row)
    change(book.active)
    book.save(file)
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        for name, body in files.items():
            archive.writestr(name, body)
    return file.getvalue()


def with_part_changed(body, old, new, part="xl/worksheets/sheet1.xml"):
    with ZipFile(io.BytesIO(body)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert old in files[part]
    return zipped(files | {part: files[part].replace(old, new)})
