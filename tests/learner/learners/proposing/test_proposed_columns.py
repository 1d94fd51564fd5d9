"""Columns that are proposed with no label: their values, names and datatypes."""

import pytest

from learner import Page
from learner.learners.proposing import guess_labels

NAMES = ["Kettle", "Desk lamp", "Garden hose", "Armchair", "Tea towel", "Wall clock"]
MENU = "<nav><ul>" + "".join(f"<li><a href=/c{n}>Department number {n}</a>" for n in range(30)) + "</ul></nav>"


def card(number):
    tags = "".join(f"<a class=tag>t{number}{tag}</a>" for tag in range(number % 4))
    sale = f"<em class=sale>-{number}0%</em>" * (number % 2)
    return (
        f"<div class=card><a href=/p{number}><img src=/i{number}.png></a>"
        f"<h3><a href=/p{number}>{NAMES[number]}</a></h3>"
        f"{sale}<span>${number}.50</span><p><b>Maker:</b> {NAMES[-number]}s</p>"
        f"<div>{tags}</div><button>Buy</button></div>"
    )


def columns(*bodies):
    """Each proposed slot's values, with a text for each record."""
    guess = guess_labels([Page(MENU + body) for body in bodies])
    for page, labels in guess.dataset.labelled:
        assert all(value.locator.element(page) for record in labels.records for _, value in record.walk())
    records = [record.plain() for _, labels in guess.dataset.labelled for record in labels.records]
    return {slot.name: ["|".join(record.get(slot.name, ())) for record in records] for slot in guess.slots}


def test_cards_come_before_the_menu_with_named_columns():
    assert columns("".join(map(card, range(6)))) == {
        "link": [f"/p{n}" for n in range(6)],
        "image": [f"/i{n}.png" for n in range(6)],
        "title": NAMES,
        "sale": ["", "-10%", "", "-30%", "", "-50%"],
        "price": [f"${n}.50" for n in range(6)],
        "maker": [f"{NAMES[-n]}s" for n in range(6)],
        "tag": ["", "t10", "t20|t21", "t30|t31|t32", "", "t50"],
    }


@pytest.mark.parametrize(
    "body",
    [
        "".join(f"<div class=row>{card(n)}{card(n + 1)}{card(n + 2)}</div>" for n in (0, 3)),
        "".join(card(n) + "<aside><iframe></iframe>Advert</aside>" * (n == 2) for n in range(6)),
        "".join(f"<h4>{name}</h4><p>About number {n}</p><hr>" for n, name in enumerate(NAMES)),
    ],
    ids=["grid", "advert between", "runs of siblings"],
)
def test_the_records_are_found_however_they_are_laid_out(body):
    assert columns(f"<div>{body}</div>")["title"] == NAMES


def test_a_table_is_named_by_its_headers():
    rows = "".join(f"<tr><td>{n}<td>{name}<td>{n * 7}" for n, name in enumerate(NAMES))
    found = columns(f"<table><tr><th>No.<th>Product name<th>Sold %{rows}</table>")
    assert list(found) == ["no", "product_name", "sold_percent"]
    assert found["product_name"] == NAMES


def test_itemprop_names_a_column_and_emphasis_does_not_split_it():
    texts = ["a <b>red</b> pot", "a lid", "<b>red</b> cups", "two plates"]
    items = "".join(f"<li><p itemprop=description>{text}</p><i>{n} left</i>" for n, text in enumerate(texts))
    assert columns(f"<ul>{items}</ul>")["description"] == ["a red pot", "a lid", "red cups", "two plates"]


@pytest.mark.parametrize("html", ["", "<h1>One</h1><p>Only this", "<div>" * 3000 + "deep", "<p>same<p>same<p>same"])
def test_a_page_without_a_list_gets_no_proposal(html):
    assert guess_labels([Page(html)]).slots == ()
