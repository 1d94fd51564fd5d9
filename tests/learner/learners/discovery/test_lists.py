import pytest

from learner.dataset.page.document import Page
from learner.learners.discovery.lists import propose_records

NAMES = ["Kettle", "Desk lamp", "Garden hose", "Armchair", "Tea towel", "Wall clock"]
MENU = "<nav><ul>" + "".join(f"<li><a href=/c{n}>Department number {n}</a>" for n in range(30)) + "</ul></nav>"


def card(number):
    tags = "".join(f"<a class=tag>t{number}{tag}</a>" for tag in range(number % 4))
    sale = "<em class=sale>was 9</em>".replace("9", str(number)) * (number % 2)
    return (
        f"<div class=card><a href=/p{number}><img src=/i{number}.png></a>"
        f"<h3><a href=/p{number}>{NAMES[number]}</a></h3>"
        f"{sale}<span>${number}.50</span><p><b>Maker:</b> Firm {number}</p><div>{tags}</div><button>Buy</button></div>"
    )


def columns(body):
    page = Page(MENU + body)
    proposal = propose_records(page)[0]
    assert all(one.element(page) for column in proposal.columns for cell in column.cells for one in cell)
    assert all(len(column.cells) == len(proposal.records) for column in proposal.columns)
    return {column.name: ["|".join(one.quote for one in cell) for cell in column.cells] for column in proposal.columns}


def test_cards_come_before_the_menu_with_named_columns():
    assert columns("".join(map(card, range(6)))) == {
        "link": [f"/p{n}" for n in range(6)],
        "image": [f"/i{n}.png" for n in range(6)],
        "title": NAMES,
        "sale": ["", "was 1", "", "was 3", "", "was 5"],
        "price": [f"${n}.50" for n in range(6)],
        "maker": [f"Firm {n}" for n in range(6)],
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
    assert propose_records(Page(html)) == []
