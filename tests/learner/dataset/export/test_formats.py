import json
import subprocess
import sys
from io import BytesIO

import pytest
from openpyxl import load_workbook
from pyarrow.parquet import read_table

from learner.dataset.export import FORMATS, write
from learner.dataset.page.locator import Locator
from learner.dataset.record import Extraction, Record, Value
from learner.errors import RollerError


def test_json_lines_has_a_line_for_every_page(exported, pages, shop):
    first, robot, gone = map(json.loads, exported("jsonl", pages, shop).splitlines())
    assert first["url"] == "https://shop.example/1"
    assert first["records"][0]["offer"][0] == {"seller": ["Ann & Co"], "price": [{"amount": 9.5, "currency": "$"}]}
    assert first["records"][0]["new"] == [False]
    assert first["records"][1] == {"name": ["Lamp"], "stock": ["many"]}
    assert first["problems"] == [{"record": 1, "slot": "stock", "text": "many", "problem": "it has no number"}]
    assert robot == {"page": "robot.html", "records": [], "fits": False}
    assert gone == {"page": "gone.html", "records": [], "error": "no such file"}


def test_json_is_the_same_objects_in_an_array(exported, pages, shop):
    lines = exported("jsonl", pages, shop).splitlines()
    assert json.loads(exported("json", pages, shop)) == [json.loads(line) for line in lines]
    assert json.loads(exported("json", [], shop)) == []


def test_details_are_shaped_like_the_records(exported):
    value = Value("Bo", confidence=0.9, rule="spare", locator=Locator(4, "/html/body[1]/b[1]", "Bo"))
    page = Extraction("p", records=[Record(nested={"offer": [Record({"seller": [value]})]})])
    locator = {"node": 4, "xpath": "/html/body[1]/b[1]", "quote": "Bo"}
    assert json.loads(exported("jsonl", [page], details=True))["details"] == [
        {"offer": [{"seller": [{"text": "Bo", "confidence": 0.9, "rule": "spare", "locator": locator}]}]}
    ]


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - {"xlsx", "parquet"}))
def test_output_starts_before_the_input_ends(format, pages, shop):
    stream, sizes = BytesIO(), []

    def batch():
        yield from pages * 200
        sizes.append(stream.tell())

    write(format, batch(), shop, stream)
    assert sizes[0] > 0.8 * stream.tell()


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - {"parquet"}))
def test_a_file_name_that_is_not_utf8_is_written(format, exported):
    def output(name):
        return exported(format, [Extraction(name, records=[Record({"a": [Value("b")]})])])

    assert output("caf\udce9.html").startswith(b"PK" if format == "xlsx" else output("caf\\udce9.html"))


@pytest.mark.parametrize("format", ["csv", "xlsx", "turtle"])
def test_a_slot_that_the_ontology_lacks_is_never_dropped(format, exported, shop):
    with pytest.raises(RollerError, match="'colour'"):
        exported(format, [Extraction("p", records=[Record({"colour": [Value("red")]})])], shop)


@pytest.mark.parametrize("format", sorted(FORMATS))
def test_every_format_flags_a_value_that_did_not_convert(format, exported, pages, shop):
    written = exported(format, pages, shop)
    if format == "xlsx":
        shown = str(list(load_workbook(BytesIO(written)).active.values))
    else:
        shown = str(read_table(BytesIO(written)).to_pylist()) if format == "parquet" else written.decode()
    assert "many" in shown
    assert ("stock.unconverted" if format in ("turtle", "rdfxml", "jsonld") else "it has no number") in shown


def test_an_unknown_format_lists_the_known(exported, shop):
    with pytest.raises(RollerError, match="jsonl, json, csv"):
        exported("pdf", [], shop)


def test_json_output_and_conversions_import_nothing_heavy():
    code = """
import sys, learner.dataset.datatypes
from learner.dataset.export import FORMATS
FORMATS["jsonl"].writer
print(sorted({"rdflib", "lxml", "openpyxl", "pyoxigraph", "babel", "dateparser", "price_parser"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120) == "[]\n"
