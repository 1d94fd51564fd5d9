"""Text from a page stays text, as a value, a slot's name, a page's name and its address."""

import csv
import random
import re
from io import BytesIO, StringIO

import pytest
from openpyxl import load_workbook
from rdflib import Graph, Literal

from learner.dataset.export import write
from learner.dataset.export.csv_table import as_written, inert
from learner.dataset.ontology import Ontology
from learner.dataset.record import Extraction, Record, Value
from learner.errors import RollerError

TEXTS = (
    "=1+1", "+1+1", "-1+1", "@SUM(1)", " =1+1", "a;=1+1;b", 'a;"=1+1', "a\n=1+1\nb", "a\t=1+1", 'a",=1+1,"',
    '=HYPERLINK("https://a.example/","x")', "<script>alert(1)</script>", "]]><!--&amp;", '""" . <a:b> <a:c> <a:d> .',
    "a> <b", "\\u0041\\", "@context", "_:b1", "%zz #1#2 {|}^`", "\x1b]0;title\x07\x9b2J", "\u202egpj.exe", "../../x",
)  # fmt: skip
PAGES = [Extraction(text, f"https://shop.example/{text}", [Record({text: [Value(text)]})]) for text in TEXTS]


@pytest.mark.parametrize("separator", ",;\t")
def test_no_csv_cell_is_a_formula_whatever_separates_them(exported, separator):
    rows = csv.reader(StringIO(exported("csv", PAGES).decode("utf-8-sig"), newline=""), delimiter=separator)
    assert [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))] == []


@pytest.mark.parametrize("text", ["-5", "-.5", "-1e-3", "-12%", "-1.234,5", "-5\n-6", "Tel; +44", "a - b"])
def test_numbers_and_prose_are_left_as_they_are(text):
    assert inert(text) == text


def test_the_apostrophes_can_be_taken_off():
    chance = random.Random(1)
    for _ in range(5_000):
        text = "".join(chance.choices("'\"=-5; \t\na", k=chance.randrange(7)))
        assert as_written(inert(text)) == text


def test_no_excel_cell_is_a_formula(exported):
    sheet = load_workbook(BytesIO(exported("xlsx", PAGES))).active
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}


@pytest.mark.parametrize(("format", "syntax"), [("turtle", "turtle"), ("rdfxml", "xml"), ("jsonld", "json-ld")])
def test_owl_has_each_text_as_a_literal_and_no_broken_iri(exported, format, syntax):
    graph = Graph().parse(data=exported(format, PAGES), format=syntax)
    terms = {term for triple in graph for term in triple}
    assert {re.sub("[\x07\x1b]", "\ufffd", text) for text in TEXTS} == {
        str(value) for _, link, value in graph if link.startswith("urn:roller:terms:")
    }
    assert not [term for term in terms if not isinstance(term, Literal) and re.search(r'[\x00- <>"{}|^`\\]', term)]


class Terminal(BytesIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("format", ["jsonl", "json", "csv", "turtle", "rdfxml", "jsonld"])
def test_a_terminal_gets_no_control_character(format):
    write(format, PAGES, Ontology.describing(page.records[0] for page in PAGES), terminal := Terminal())
    assert "\ufffd2J" in terminal.getvalue().decode()
    assert not re.search("[\x07\x1b\x9b]", terminal.getvalue().decode())


def test_a_terminal_gets_no_binary_file(shop):
    with pytest.raises(RollerError, match="name one with -o"):
        write("xlsx", [], shop, Terminal())
