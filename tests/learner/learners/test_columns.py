"""Columns that have changed places, for the learners whose rules go by order or position."""

from itertools import permutations

import pytest

import learner
from learner.rules.rule_file import decode_rule, encode_rule
from tests.labelled_pages import GOODS, dataset, framed, plain

LEARNERS = ("nlr", "softmealy", "fivatech", "iepad", "roller-paper")
MAKERS = ("Acme Works", "Bolt Brothers", "Crane Mills", "Delta Forge", "Egret House")
USUAL = ("name", "price", "maker")


def goods(page, count):
    return [
        {"name": GOODS[at][0], "price": GOODS[at][1], "maker": MAKERS[at % 5], "town": f"Port {MAKERS[at % 4][:4]}"}
        for at in range(3 * page, 3 * page + count)
    ]


def cells(pattern, order, good=None):
    return "".join(pattern.format(column=column, text=good[column] if good else column.title()) for column in order)


def listing(outer, head, row, cell):
    def markup(some, order):
        rows = "".join(row.format(cells(cell, order, good)) for good in some)
        return outer.format((row.format(cells(head, order)) if head else "") + rows)

    return markup


def facts(outer, line):
    return lambda some, order: "<h1>Details</h1>" + outer.format(cells(line, order, some[0]))


TABLE, ROW, CELL = "<table>{}</table>", "<tr>{}</tr>", "<td>{text}</td>"
CAPTIONED = {
    "table": listing(TABLE, "<th>{text}</th>", ROW, CELL),
    "table headed by td": listing(TABLE, "<td><b>{text}</b></td>", ROW, "<td><span>{text}</span></td>"),
    "grid": listing("<div class=grid>{}</div>", "<div><b>{text}</b></div>", "<div>{}</div>", "<div>{text}</div>"),
    "classes": listing("<ul>{}</ul>", "", "<li>{}</li>", "<span class={column}><!-- x --><i>{text}</i></span>"),
    "rows of facts": facts(TABLE, "<tr><th>{column}</th><td>{text}</td></tr>"),
    "definitions": facts("<dl>{}</dl>", "<dt>{column}</dt><dd>{text}</dd>"),
    "labelled lines": facts("<div>{}</div>", "<p><b>{column}:</b> <span>{text}</span></p>"),
}
BARE = {
    "table": listing(TABLE, "", ROW, CELL),
    "list": listing("<ul>{}</ul>", "", "<li>{}</li>", "<p><!---->{text}</p>"),
}


def page_of(markup, number, order, slots=USUAL):
    html = markup(some := goods(number, 3), order)
    shown = [good for good in some if good["name"] in html]
    return framed(html, f"{number}.html"), [{slot: [good[slot]] for slot in slots} for good in shown]


def learnt(name, markup, slots=USUAL):
    rule = learner.learn(dataset(*(page_of(markup, number, USUAL, slots) for number in range(3))), name)
    return decode_rule(encode_rule(rule))


def check_nothing_is_wrong(rule, markup, order, slots=USUAL):
    page, truth = page_of(markup, 3, order, slots)
    found = plain(rule, page)
    if order == USUAL:
        assert found == truth
    for record in found:
        assert any(record.items() <= right.items() for right in truth), (order, record)


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("layout", CAPTIONED)
def test_no_value_comes_from_under_another_caption(name, layout):
    rule = learnt(name, markup := CAPTIONED[layout])
    orders = [*permutations(USUAL), ("name", "price", "town", "maker"), ("town", *USUAL), ("name", "maker")]
    if name == "roller-paper":  # it lays out each page in Chromium, so it gets one change of each kind
        orders = [USUAL, ("name", "maker", "price"), ("town", *USUAL), ("name", "maker")]
    for order in orders:
        check_nothing_is_wrong(rule, markup, order)


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("layout", BARE)
@pytest.mark.parametrize("slots", [USUAL, ("name", "price")])
def test_without_captions_the_shapes_of_values_tell(name, layout, slots):
    rule = learnt(name, BARE[layout], slots)
    for order in (USUAL, ("name", "maker", "price"), ("price", "name", "maker")):
        check_nothing_is_wrong(rule, BARE[layout], order, slots)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_reworded_header_and_an_odd_value_cost_nothing(name):
    rule = learnt(name, CAPTIONED["table"])
    page, truth = page_of(CAPTIONED["table"], 3, USUAL)
    html = page.html.replace("<th>Maker", "<th>Made by").replace("Acme Works", "Acme 3000")
    truth[1]["maker"] = ["Acme 3000"]
    assert plain(rule, learner.Page(html)) == truth


@pytest.mark.parametrize("name", LEARNERS)
def test_columns_may_change_places_among_the_examples_too(name):
    orders, markup = list(permutations(USUAL)), CAPTIONED["table"]
    rule = learner.learn(dataset(*(page_of(markup, number, orders[2 * number]) for number in range(3))), name)
    for order in orders[1:]:
        check_nothing_is_wrong(rule, markup, order)
