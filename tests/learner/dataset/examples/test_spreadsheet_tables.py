"""The shapes in which people keep a table."""

import io
import json

import pytest

from learner import Dataset, Extraction, Ontology, RecordClass, RollerError, Slot, learn, load_examples
from learner.dataset.examples.json_lines import record_from
from learner.dataset.examples.spreadsheets import read_table
from learner.dataset.export import write
from learner.utilities.tables import xlsx
from learner.utilities.tables.read import read_sheets
from learner.utilities.tables.sheet import MAX_ROWS
from tests.labelled_pages import dataset, detail_page, framed, list_page, plain
from tests.spreadsheet_files import delimited, with_part_changed, workbook, zipped

HEADER = ["page", "name", "price"]
ROWS = [
    ["list0.html", "Amber Kettle", "$12.50"],
    ["list0.html", "Birch Lamp", "$7.25"],
    ["crème.html", "Dune Saddle", "$33.10"],
]
TABLE = [HEADER, *ROWS]
RECORDS = [list_page(0)[1][:2], list_page(3)[1][:1]]
CLEAN = delimited(TABLE)


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def load(tmp_path, warnings):
    (tmp_path / "list0.html").write_text(list_page(0)[0].html)
    (tmp_path / "crème.html").write_text(list_page(3)[0].html)

    def load(body, *pages, name="table.csv", **options):
        for page in pages:
            (tmp_path / page.name).write_text(page.html, "utf-8")
        (tmp_path / name).write_bytes(body)
        return load_examples(tmp_path / name, warn=warnings.append, **options)

    return load


def records(examples):
    return [[record.plain() for record in annotation.records] for _, annotation in examples.labelled]


def linked(sheet):
    for row in (2, 3, 4):
        sheet.cell(row, 1).hyperlink, sheet.cell(row, 1).value = sheet.cell(row, 1).value, "open"


SAME = {
    "clean": CLEAN,
    "bom": delimited(TABLE, encoding="utf-8-sig"),
    "unicode text": delimited(TABLE, "\t", "utf-16"),
    "windows": delimited(TABLE, ";", "cp1252"),
    "sep": b"sep=;\r\n" + delimited(TABLE, ";"),
    "old mac": CLEAN.replace(b"\r\n", b"\r"),
    "spaces": CLEAN.replace(b",", b", "),
    "title": delimited([["Goods, May; 2020"], ["Source", "https://shop.example"], [], *TABLE], ";"),
    "empty rows and columns": delimited([["", a, "", b, c, ""] for a, b, c in [HEADER, [""] * 3, *ROWS]]),
    "header again": delimited([HEADER, *ROWS[:2], HEADER, ROWS[2]]),
    "page left blank": delimited([HEADER, ROWS[0], ["", *ROWS[1][1:]], ROWS[2]]),
    "rows apart": delimited([HEADER, ROWS[0], ROWS[2], ROWS[1]]),
    "a row twice": delimited([*TABLE, ROWS[2]]),
    "pages last": delimited([[b, c, a] for a, b, c in [["Saved as", "name", "price"], *ROWS]]),
    "windows paths": CLEAN.replace(b"list0", b".\\list0", 1),
    "workbook": workbook(TABLE),
    "merged": workbook([["Goods"], *TABLE], lambda sheet: [sheet.merge_cells(one) for one in ("A1:C1", "A3:A4")]),
    "links": workbook(TABLE, linked),
    "two sheets": workbook(TABLE[:3], more=[HEADER, ROWS[2]], empty=[]),
    "formula": with_part_changed(
        workbook([HEADER, ["list0.html", "=A1", "$12.50"], *ROWS[1:]]),
        b'<c r="B2"><f>A1</f><v></v>',
        b'<c r="B2" t="str"><f>A1</f><v>Amber Kettle</v>',
    ),
}


@pytest.mark.parametrize("form", SAME)
def test_a_table_as_people_save_it_gives_the_same_records(load, warnings, form):
    assert (records(load(SAME[form])), warnings) == (RECORDS, [])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "it is empty"),
        (delimited([HEADER]), "no rows below its header"),
        (delimited(ROWS), "it has no header"),
        (delimited([row[1:] for row in TABLE]), "no column names pages"),
        (b"a,b,name\nlist0.html,x.html,Amber Kettle", "“a” and “b” could both name the pages"),
        (b"page,name,Name\nlist0.html,a,b", "columns 2 and 3 are both headed"),
        (b"page,name,price\nlist0.html,Kettle, amber,$12.50", "row 2: it has more cells than the header"),
        (b'page,name\nlist0.html,a\nlist0.html,"b\nlist0.html,c', "row 3: a quotation mark is not closed"),
        (delimited(TABLE, encoding="utf-16-le"), "UTF-16 without a byte-order mark"),
        (b"<table><tr><td>page", "HTML or XML, not a table"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Excel 97-2003.*save it as"),
        (zipped({"content.xml": ""}), "OpenDocument.*save it as"),
        (workbook(TABLE)[:-200], "damaged or cut short"),
        (b"page,name" + b"\n" * MAX_ROWS + b"a.html,b", "up to 100,000 rows"),
        (with_part_changed(workbook(TABLE), b'r="C4"', b'r="XFD4"'), "500 columns"),
        (with_part_changed(workbook(TABLE), b"<fonts", b"<x/>" * 500_000 + b"<fonts", "xl/styles.xml"), "or styles"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_ambiguous_or_broken_is_refused_with_its_cause(load, body, cause):
    with pytest.raises(RollerError, match=f"table.csv.*{cause}"):
        load(body)


def test_a_workbook_is_refused_by_its_size_and_a_vast_merged_range_costs_nothing(load, monkeypatch):
    merged = b'</sheetData><mergeCells><mergeCell ref="E1:XFD1048576"/></mergeCells>'
    assert records(load(with_part_changed(workbook(TABLE), b"</sheetData>", merged))) == RECORDS
    monkeypatch.setattr(xlsx, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(RollerError, match="may unpack to"):
        load(workbook(TABLE))


def test_notes_ids_totals_and_other_sheets_are_left_out_and_named(load, warnings):
    extra = [["id", "notes"], [1, "ask Ann"], [2, "open"], [3, "ok"]]
    rows = [*([*row, *more] for row, more in zip(TABLE, extra, strict=True)), ["", "Total", "$52.85"]]
    assert records(load(workbook(rows, about=[["Made by Ann"]]))) == RECORDS
    for part in ("sheet about: no column names pages", "“id”: left out", "“notes”: left out", "row 5, column “name”"):
        assert sum(part in warning for warning in warnings) == 1


def test_a_cell_without_a_value_is_not_taken_for_a_blank(load, warnings):
    rows = [HEADER, [*ROWS[0][:2], "=1+1"], [*ROWS[1][:2], "#N/A"], ROWS[2]]
    examples = load(workbook(rows), ontology=dataset(list_page(0)).ontology, complete=True)
    assert [annotation.complete for _, annotation in examples.labelled] == [False, True]
    assert "row 2, column “price”: its formula was saved without its value" in warnings[0]
    assert "row 3, column “price”: it holds the error #N/A" in warnings[1]


def test_rows_that_are_not_listed_teach_nothing_and_their_page_is_not_scored(load):
    examples = load(CLEAN)
    assert [annotation.complete for _, annotation in examples.labelled] == [False, False]
    assert plain(learn(examples), list_page(6)[0]) == list_page(6)[1]


def test_a_column_says_which_pages_are_complete(load):
    rows = [[*HEADER, "Complete?"], [*ROWS[0], "no"], [*ROWS[1], ""], [*ROWS[2], ""], ["page.html", "", "", "yes"]]
    examples = load(delimited(rows), framed("Nothing here"), complete=True)
    assert [(len(one.records), one.complete) for _, one in examples.labelled] == [(2, False), (1, True), (0, True)]


def test_headers_find_an_ontologys_slots_whatever_their_case_and_spacing(load, warnings):
    offer = Slot("offer", record=RecordClass("Offer", (Slot("unitPrice"),)))
    ontology = Ontology(RecordClass("Product", (Slot("product_name"), offer)))
    rows = [["PAGE ", "Product  Name", "Unit price", "Shop"], [*ROWS[0], "The little shop"]]
    found = records(load(delimited(rows), ontology=ontology))
    assert found == [[{"product_name": ["Amber Kettle"], "offer": [{"unitPrice": ["$12.50"]}]}]]
    assert warnings[0].endswith("column “Shop”: left out, as the ontology has no such slot")


def test_url_is_a_slot_if_it_is_the_records_and_the_address_if_it_is_the_pages(load):
    page = framed("<a href='https://shop.example/a'>Amber Kettle</a><a href='/b'>Birch Lamp</a>")
    rows = [["url", "file", "name"], ["https://shop.example/a", page.name, "Amber Kettle"]]
    assert records(load(delimited(rows), page)) == [[{"url": ["https://shop.example/a"], "name": ["Amber Kettle"]}]]
    rows = [["url", "file", "link"], *(["shop.example/all", page.name, f"https://shop.example/{x}"] for x in "ab")]
    examples = load(delimited(rows), page)
    assert examples.examples[0].page.url == "https://shop.example/all"
    assert records(examples) == [[{"link": ["https://shop.example/a"]}, {"link": ["https://shop.example/b"]}]]


def test_names_that_link_to_their_pages_are_both(load):
    def link(sheet):
        sheet["A2"].hyperlink = "item1.html"

    found = records(load(workbook([["name", "price"], ["Birch Lamp", 7.25]], link), detail_page(1)[0]))
    assert found == [[{"name": ["Birch Lamp"], "price": ["$7.25"]}]]


NESTED = [
    {
        "name": ["=Kettle"],
        "page": ["007"],
        "tag": ["red", "'+1", "a_x0041_"],
        "offer": [{"seller": ["Ann"], "price": ["-5"]}, {"seller": ["@Bo"], "price": ["$8.00"]}],
        "review": [{"by": ["Cy"]}, {"by": ["Di"]}],
    },
    {"name": ["Lamp"], "offer": [{"seller": ["Ed"]}], "review": [{"by": ["Flo"]}, {"by": ["Gus"]}]},
    {"name": ["Lamp"], "a.b": ['say "hi", twice']},
]


def exported(extractions, ontology, format):
    write(format, extractions, ontology, stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_export_reads_back_as_the_same_records(load, warnings, tmp_path, format):
    given = [record_from(one) for one in NESTED]
    page = framed("".join(f"<p>{value.text}</p>" for record in given for _, value in record.walk()))
    (tmp_path / "site.zip").write_bytes(zipped({"a/page.html": page.html}))
    body = exported([Extraction("site.zip/a/page.html", page.url, given)], Ontology.describing(given), format)
    examples = load(body)
    assert (records(examples), warnings, examples.examples[0].page.url) == ([NESTED], [], page.url)


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_export_with_typed_values_teaches_the_rule_that_made_it(load, warnings, format):
    kinds = {"price": "price", "since": "date", "stock": "integer", "new": "boolean"}
    values = [("€ 1,200.00", "3 May 2020", "1,400", "Yes"), ("9.50 USD", "14 June 2021", "7", "No")]
    pages = [
        (
            framed("".join(f"<p class={slot}>{text}</p>" for slot, text in zip(kinds, own, strict=True)), f"{n}.html"),
            [dict(zip(kinds, ([text] for text in own), strict=True))],
        )
        for n, own in enumerate(values)
    ]
    ontology = Ontology(RecordClass("Item", tuple(Slot(name, datatype=kind) for name, kind in kinds.items())))
    rule = learn(Dataset(dataset(*pages).examples, ontology))
    body = exported([rule.extract(page) for page, _ in pages], ontology, format)
    for given in (ontology, None):
        examples = load(body, *(page for page, _ in pages), ontology=given)
        assert (records(examples), warnings) == ([own for _, own in pages], [])


def test_nested_records_typed_by_hand_leave_out_or_repeat_the_values_around_them(load):
    page = framed("<p>Kettle<i>Ann</i><b>$9</b><i>Bo</i><b>$8</b><i>Cy</i><b>$7</b><p>Lamp<i>Di</i>")
    body = b"page,name,offer.by,offer.price\npage.html,Kettle,Ann,$9\n,,Bo,$8\n,Kettle,Cy,$7\n,Lamp,Di,"
    [found] = records(load(body, page))
    assert [(one["name"], len(one["offer"])) for one in found] == [(["Kettle"], 3), (["Lamp"], 1)]


def test_the_content_tells_json_from_a_table(load):
    line = json.dumps({"page": "crème.html", "records": RECORDS[1]}).encode("utf-16")
    assert records(load(line, name="examples.txt")) == RECORDS[1:]


def test_a_workbook_with_a_broken_named_style_is_read_in_silence(capsys):
    body = with_part_changed(workbook(TABLE), b'name="Normal" xfId="0"', b'name="Normal" xfId="7"', "xl/styles.xml")
    assert read_sheets(body, "t") == read_sheets(workbook(TABLE), "t")
    assert capsys.readouterr().out == ""


def test_a_header_names_its_slot_however_its_accents_are_spelt():
    root = RecordClass("Item", (Slot("Dur\u00e9e"),))
    table = read_table("page,dure\u0301e\na.html,1 h".encode(), "t", pytest.fail).fitted(root)
    assert [column.path for column in table.columns] == [("Dur\u00e9e",)]
