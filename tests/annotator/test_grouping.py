import random

import pytest

from annotator.services.ontology.slots import add_slots

CASES = {
    "an element a record": (
        "<ul><li><b>Ka</b><i>p1</i><li><b>La</b><i>p2</i><li><b>Mu</b><i>p3</i></ul>",
        [{"name": ["Ka"], "price": ["p1"]}, {"name": ["La"], "price": ["p2"]}, {"name": ["Mu"], "price": ["p3"]}],
    ),
    "records that each lack a value": (
        "<ul><li><b>Ka</b><i>p1</i><li><b>La</b><li><i>p3</i></ul>",
        [{"name": ["Ka"], "price": ["p1"]}, {"name": ["La"]}, {"price": ["p3"]}],
    ),
    "one column so far": (
        "<table><tr><td>Ka<td>p1<tr><td>La<td>p2</table>",
        [{"name": ["Ka"]}, {"name": ["La"]}],
    ),
    "runs of siblings": (
        "<dl><dt>Ka<dd>t1<dd>t2<dt>La<dd>t3</dl>",
        [{"name": ["Ka"], "tag": ["t1", "t2"]}, {"name": ["La"], "tag": ["t3"]}],
    ),
    "rows of a grid": (
        "<div><p><b>Ka</b><i>p1</i><p><b>La</b><i>p2</i></div><div><p><b>Mu</b><i>p3</i></div>",
        [{"name": ["Ka"], "price": ["p1"]}, {"name": ["La"], "price": ["p2"]}, {"name": ["Mu"], "price": ["p3"]}],
    ),
    "bare text between elements": (
        "<p><b>Ka</b> p1<br><b>La</b> p2<br></p>",
        [{"name": ["Ka"], "price": ["p1"]}, {"name": ["La"], "price": ["p2"]}],
    ),
    "several values on a detail page": (
        "<h1>Ka <span>(1994)</span></h1><div>Genres: <a>t1</a> | <a>t2</a></div>",
        [{"name": ["Ka"], "tag": ["t1", "t2"]}],
    ),
    "several values and nothing else so far": ("<div><a>t1</a> | <a>t2</a></div>", [{"tag": ["t1", "t2"]}]),
    "nested records": (
        "<div><h2>Ka</h2><p><b>s1</b><i>p1</i><p><b>s2</b><i>p2</i></div><div><h2>La</h2><p><b>s3</b></div>",
        [
            {"name": ["Ka"], "offer": [{"seller": ["s1"], "price": ["p1"]}, {"seller": ["s2"], "price": ["p2"]}]},
            {"name": ["La"], "offer": [{"seller": ["s3"]}]},
        ],
    ),
    "a heading above a list": (
        "<h1>Fiction</h1><ul><li><b>Ka</b><i>p1</i><li><b>La</b><i>p2</i></ul>",
        [{"name": ["Ka"], "price": ["p1"], "tag": ["Fiction"]}, {"name": ["La"], "price": ["p2"], "tag": ["Fiction"]}],
    ),
    "a footnote beside the records": (
        "<div><p><b>Ka</b><i>p1</i><p><b>La</b></p><div>Fiction</div></div>",
        [{"name": ["Ka"], "price": ["p1"], "tag": ["Fiction"]}, {"name": ["La"], "tag": ["Fiction"]}],
    ),
    "a value whose counterpart is not labelled yet": (
        "<dl><dt>t1<dd><b>Ka</b><i>p1</i><dt>t2<dd><b>La</b><i>p2</i></dl>",
        [{"name": ["Ka"], "price": ["p1"], "tag": ["t1"]}, {"name": ["La"], "price": ["p2"]}],
    ),
    "three levels": (
        "<h1>Ka</h1><div><h2>s1</h2><p>d1<p>d2</div><div><h2>s2</h2><p>d3</div>",
        [
            {
                "name": ["Ka"],
                "offer": [
                    {"seller": ["s1"], "post": [{"days": ["d1"]}, {"days": ["d2"]}]},
                    {"seller": ["s2"], "post": [{"days": ["d3"]}]},
                ],
            }
        ],
    ),
}


def clicks(records, prefix=""):
    for record in records:
        for slot, items in record.items():
            for item in items:
                yield from [(prefix + slot, item)] if isinstance(item, str) else clicks([item], f"{prefix}{slot}.")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("html", "records"), CASES.values(), ids=CASES)
def test_records_form_whatever_the_order_of_clicks(project, labeller, html, records, seed):
    add_slots(project, "name, price, tag")
    page, order = labeller(html), list(clicks(records))
    random.Random(seed).shuffle(order)
    for slot, text in order:
        page.click(slot, text)
    assert page.records == records


def test_a_slot_with_one_value_a_record_starts_a_new_record(project, labeller):
    add_slots(project, "name, price")
    project.slots.filter(name="name").update(many=False)
    page = labeller("<a>Ka</a> <a>La</a>")
    page.click("name", "Ka")
    page.click("name", "La")
    assert page.records == [{"name": ["Ka"]}, {"name": ["La"]}]
