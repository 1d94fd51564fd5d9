import csv
from datetime import datetime
from io import BytesIO, StringIO

import pytest
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from learner.dataset.export import workbook
from learner.dataset.record import Extraction, Record, Value
from learner.errors import RollerError


def rows(body):
    return list(csv.DictReader(StringIO(body.decode("utf-8-sig"), newline="")))


def page_of(*texts):
    return [Extraction("p", records=[Record({"a": [Value(text)]}) for text in texts])]


def test_csv_keeps_every_value_with_its_record(exported, pages, shop):
    body = exported("csv", pages, shop)
    assert body.startswith(b"\xef\xbb\xbfpage,page url,record,name,")
    assert body.count(b"\xef\xbb\xbf") == 1
    columns = "record", "name", "offer record", "offer.seller", "offer.price", "offer.price currency", "problems"
    assert [[row[column] for column in columns] for row in rows(body)] == [
        ["1", "Kettle", "1", "Ann & Co", "9.5", "$", ""],
        ["1", "Kettle", "2", "Bo", "8\n7", "€\n£", ""],
        ["2", "Lamp", "", "", "", "", "stock: it has no number"],
    ]
    columns = "tag", "stock", "weight", "added", "new"
    expected = ["steel\ncafé; bar", "-3", "0.12345678901234567891", "2020-03-05", "false"]
    assert [rows(body)[0][column] for column in columns] == expected


def test_two_nested_lists_are_not_paired(exported):
    def records(*texts):
        return [Record({"x": [Value(text)]}) for text in texts]

    page = Extraction("p", records=[Record(nested={"a": records("1", "2"), "b": records("3", "4"), "c": records("5")})])
    found = [(row["a.x"], row["b.x"], row["c.x"]) for row in rows(exported("csv", [page]))]
    assert found == [("1", "", "5"), ("2", "", "5"), ("", "3", "5"), ("", "4", "5")]


def test_a_slot_called_page_keeps_its_name(exported):
    (row,) = rows(exported("csv", [Extraction("p", records=[Record({"page": [Value("7")]})])]))
    assert (row["page"], row["_page"]) == ("7", "p")


def test_csv_has_no_formula(exported):
    formulas, plain = ["=1+1", "+44 20", "-2+3", "@SUM(A1)", " =1", "\tx", "'=1", "＝1"], ["-5", "-1,200.50", "'tis"]
    found = [row["a"] for row in rows(exported("csv", page_of(*formulas, *plain)))]
    assert found == [f"'{text}" for text in formulas] + plain


def test_excel_gets_typed_cells_where_it_loses_nothing(exported, pages, shop):
    header, first, *_ = load_workbook(BytesIO(exported("xlsx", pages, shop))).active.values
    row = dict(zip(header, first, strict=True))
    assert (row["stock"], row["offer.price"], row["added"], row["new"]) == (-3, 9.5, datetime(2020, 3, 5), False)
    assert (row["weight"], row["seen"]) == ("0.12345678901234567891", "2020-03-05T14:30:00+01:00")


def test_text_stays_text_in_excel(exported):
    texts = ["=1+1", "#N/A", "007", "a\x01b", "_x0041_", "<r>x</r>"]
    cells = load_workbook(BytesIO(exported("xlsx", page_of(*texts)))).active["D"][1:]
    assert [(unescape(cell.value), cell.data_type) for cell in cells] == [(text, "s") for text in texts]


def test_a_full_sheet_goes_on_in_the_next(exported, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 3)
    sheets = load_workbook(BytesIO(exported("xlsx", page_of(*"wxyz"))))
    assert [[cell.value for cell in sheet["D"]] for sheet in sheets] == [["a", "w", "x"], ["a", "y", "z"]]


def test_text_too_long_for_excel_is_refused_not_cut(exported, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(RollerError, match="p: a has 40,000 characters"):
        exported("xlsx", page_of("x" * 20_000 + "🫖" * 10_000))
    assert list(tmp_path.iterdir()) == []
