"""Which text on the page a cell stands for, after a spreadsheet program has had its way with it."""

from datetime import date, datetime, time

import pytest

from learner import Ontology, RecordClass, Slot
from learner.dataset.examples.spreadsheets import label, read_table
from tests.labelled_pages import framed
from tests.spreadsheet_files import delimited, workbook

ONTOLOGY = Ontology(RecordClass("Item", (Slot("value"),)))


def found(*cases):
    """For pairs of a cell and its page's HTML: each page's values, and the warnings."""
    rows = [["page", "value"], *([f"{number}.html", cell] for number, (cell, _) in enumerate(cases))]
    body, warnings = (delimited if all(isinstance(cell, str) for cell, _ in cases) else workbook)(rows), []
    listed = read_table(body, "t", warnings.append).fitted(ONTOLOGY.root).pages
    pages = {one: framed(html, one.location) for one, (_, html) in zip(listed, cases, strict=True)}
    annotations = [example.annotation for example in label(pages, warnings.append).examples.values()]
    return [one.records[0].plain()["value"] if one else [] for one in annotations], warnings


@pytest.mark.parametrize(
    ("cell", "html", "texts"),
    [
        (9.5, "<b>$9.50</b> was $19.50", ["$9.50"]),
        ("9.5", "<b>$9.50</b> was $9.55", ["$9.50"]),
        ("9.50", "<b>$9.50</b>", ["9.50"]),
        ("9,5", "nur 9,50 € heute", ["9,50 €"]),
        ("$1,200.00", "<b>$1,200</b>", ["$1,200"]),
        (1234567, "1 234 567 views", ["1 234 567"]),
        (0.1 + 0.2, "0.30", ["0.30"]),
        (7, "<p class=col-7><img width=7>Agent 007", ["007"]),
        ("'007", "Agent 007", ["007"]),
        ("+5", "5 votes, +5", ["+5"]),
        ("14\n22", "<p>14 22</p>", ["14", "22"]),
        (-5, "from 5 to −5", ["−5"]),
        ("9.78032E+12", "ISBN 9780316769488", ["9780316769488"]),
        ("9.50", "9<sup>.50</sup>", ["9.50"]),
        ("12345", "<a href=/item/12345>More</a>", ["12345"]),
        (date(2020, 5, 3), "Out 3 May 2020, back 4 May 2020", ["3 May 2020"]),
        (date(2020, 5, 3), "<time datetime=2020-05-03>May 3rd, 2020</time>", ["May 3rd, 2020"]),
        (date(2020, 3, 1), "seit 1. März 2020", ["1. März 2020"]),
        (date(2020, 5, 1), "May 2020, or 9 May 2020", ["May 2020"]),
        ("03-May-20", "3 May 2020", ["3 May 2020"]),
        ("5/3/2020", "May 3, 2020", ["May 3, 2020"]),
        (datetime(2020, 5, 3, 14, 5), "3 May 2020 at 2:05 pm", ["3 May 2020 at 2:05 pm"]),
        ("43954", "3 May 2020", ["3 May 2020"]),
        ("1.2125E+03", "1,212.50", ["1,212.50"]),
        ("１２．５", "12.50", ["12.50"]),
        (time(1, 30), "Lasts 1:30", ["1:30"]),
        (True, "<p aria-hidden=true>Yes</p>", ["Yes"]),
        ("Ann\nBo", "<a>Ann</a><a>Bo</a>", ["Ann", "Bo"]),
        ("cre\u0300me 'x'", "<p>Crème ‘X’</p>", ["Crème ‘X’"]),
        ("Ann; Bo", "<a>Ann</a> and <a>Bo</a>", ["Ann", "Bo"]),
        ("Lee, Ann", "<a>Lee, Ann</a>", ["Lee, Ann"]),
        ("A long\nstory", "<p>A long story</p>", ["A long story"]),
    ],
)
def test_a_cell_gives_the_text_as_the_page_has_it(cell, html, texts):
    assert found((cell, html)) == ([texts], [])


@pytest.mark.parametrize(
    ("cell", "html", "cause"),
    [
        (9, "$9.50 or 19 or 1,900", "“9” is not on 0.html"),
        (5, "-5", "is not on"),
        ("$9.5", "$9.55", "is not on"),
        ("ok", "a book", "is not on"),
        (date(2020, 5, 1), "21 May 2020", "is not on"),
        (7, "<p>007</p><p>7</p>", "“7” could be “007” or “7”"),
        ("5/3/2020", "<p>5 March 2020</p><p>3 May 2020</p>", "could be"),
        ("9.78032E+12", "<p>9780316769488</p><p>9780316769471</p>", "could be"),
    ],
)
def test_a_cell_that_is_not_there_or_could_be_two_texts_gives_no_label(cell, html, cause):
    texts, [warning] = found((cell, html))
    assert texts == [[]]
    assert warning.startswith("t, row 2, column “value”: ") and cause in warning


def test_the_columns_other_values_settle_which_text_is_meant():
    assert found((7, "<h2>007</h2><p>7 reviews"), (12, "<h2>012</h2><p>3 reviews")) == ([["007"], ["012"]], [])


def test_a_tables_column_settles_it_where_a_cell_has_a_class_of_its_own():
    cases = [(0.5, "<td>1.0<td>.500"), (0.25, "<td>3.0<td>.250"), (0, "<td class=nil>0.0<td class=nil>.000")]
    assert found(*((cell, f"<table>{html}</table>") for cell, html in cases)) == ([[".500"], [".250"], [".000"]], [])


def test_a_value_that_every_page_has_twice_is_taken_in_one_way():
    cases = [(date(2020, 5, day), f"<h2>{day} May 2020</h2><p>May {day}, 2020") for day in (3, 4, 5)]
    assert found(*cases) == ([["3 May 2020"], ["4 May 2020"], ["5 May 2020"]], [])


def test_equal_numbers_of_two_records_are_not_guessed_between():
    texts, [warning] = found((0.5, "<p>0.500"), (0.25, "<p>0.250"), (0.01, "<p>0.010<p>0.01"))
    assert texts == [["0.500"], ["0.250"], []] and "could be “0.010” or “0.01”" in warning


def test_a_number_that_is_on_its_page_only_by_chance_is_not_taken():
    texts, [warning] = found((4, "<h2>4</h2>"), (5, "<h2>5</h2>"), (6, "<h2>8</h2><p>Page 6"))
    assert texts == [["4"], ["5"], []] and "not where the column's other values are" in warning
