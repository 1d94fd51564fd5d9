"""Columns that are proposed with no label: their values, names and datatypes."""

import pytest

from learner import Page
from learner.learners.proposing import guess_labels, learn_guessed, with_texts

NAMES = ["Kettle", "Desk lamp", "Garden hose", "Armchair", "Tea towel", "Wall clock"]
WHAT = ["tea", "reading", "lawns", "naps", "cups"]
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


@pytest.mark.parametrize(
    ("holder", "heading", "line"),
    [
        ("dl", "", "<dt>{}</dt><dd>{}</dd>"),
        ("div", "", "<p><b>{}:</b> {}</p>"),
        ("div", "", "<p><b>{}</b>: {}</p>"),
        ("div", "", "<p>{}: {}</p>"),
        ("div", "", "{}: {}<br>"),
        ("table", "", "<tr><td>{}<td>{}"),
        ("table", "<tr><th colspan=2>Lot {}", "<tr><th>{}<td>{}"),
    ],
)
def test_labelled_lines_with_no_element_around_each_record_are_joined(holder, heading, line):
    true = {
        "item": NAMES,
        "code": [f"K-{n}07" * (n % 3 != 2) for n in range(6)],
        "use": [f"{WHAT[n % 5]} and {NAMES[-n].lower()}" for n in range(6)],
    }
    records = (
        heading.format(NAMES[-n]) + "".join(line.format(name.title(), true[name][n]) for name in true if true[name][n])
        for n in range(6)
    )
    html = f"<{holder}>{''.join(records)}</{holder}>"
    found = columns(html)
    assert {name: found[name] for name in true} == true
    assert not heading or [f"Lot {NAMES[-n]}" for n in range(6)] in found.values()
    records = extracted(html)
    assert {name: ["".join(one.get(name, ())) for one in records] for name in true} == true


def extracted(html):
    page = Page(html)
    return [record.plain() for record in learn_guessed(guess_labels([page])).extract(page).records]


@pytest.mark.parametrize(
    ("head", "line", "end"),
    [
        ("", "<p>{}</p>", "<hr>"),
        ("", "{}<br>", "<br>"),
        ("<div class=h>Name</div><div class=h>Code</div><div class=h>Use</div>", "<div>{}</div>", ""),
    ],
    ids=["rules", "empty lines", "a grid's cells"],
)
def test_lines_whose_kinds_come_round_are_joined(head, line, end):
    true = [[name, f"K-{n}07", f"{WHAT[n % 5]} and {NAMES[-n].lower()}"] for n, name in enumerate(NAMES)]
    found = extracted(f"<div>{head}{''.join(''.join(map(line.format, row)) + end for row in true)}</div>")
    assert [[value for (value,) in record.values()] for record in found] == true


def test_a_cell_that_spans_rows_belongs_to_each_and_shifts_no_column():
    rows = (f"<tr>{f'<td rowspan=2>{WHAT[n // 2]}' * (n % 2 == 0)}<td>{NAMES[n]}<td>K-{n}07" for n in range(6))
    assert extracted(f"<table><tr><th>Use<th>Name<th>Code{''.join(rows)}</table>") == [
        {"use": [WHAT[n // 2]], "name": [NAMES[n]], "code": [f"K-{n}07"]} for n in range(6)
    ]


def test_a_wide_row_after_each_record_is_part_of_it():
    rows = (f"<tr><td>{NAMES[n]}<td>K-{n}07<td>{n * 7}<tr><td colspan=3>{NAMES[-n]}s too" for n in range(6))
    found = columns(f"<table><tr><th>Name<th>Code<th>Sold{''.join(rows)}</table>")
    assert found["name"] == NAMES and [f"{NAMES[-n]}s too" for n in range(6)] in found.values()


@pytest.mark.parametrize(
    "price",
    [
        "<sup>$</sup><b>{}</b><sup>.{}</sup>",
        "${}<sup>{}</sup>",
        "<span>$</span><span>{}<span>.</span></span><span>{}</span>",
        "<span>$</span><span>{}</span><span class=cents>{}</span>",
        "<bdi><span>$</span>{}.{}</bdi>",
    ],
)
def test_a_price_that_is_set_in_pieces_is_whole(price):
    cards = (
        f"<div><h3>{name}</h3><i>in stock</i><span class=price>{price.format(11 * n + 7, 20 + n)}</span></div>"
        for n, name in enumerate(NAMES)
    )
    assert extracted("".join(cards))[1] == {"title": [NAMES[1]], "price": [{"amount": 18.21, "currency": "$"}]}


@pytest.mark.parametrize(
    ("markup", "whole"),
    [
        ("AB-{0}<wbr>-{1}X", "AB-{0}-{1}X"),
        ("{0}<!-- --> of <!-- -->{1}", "{0} of {1}"),
        ("Lot {0} <mark>blue</mark> pot {1}", "Lot {0} blue pot {1}"),
        ("<a href=/{0}>Lot {0} <em>blue</em> pot {1}</a>", "Lot {0} blue pot {1}"),
        ("<span>-</span><span>{0}.{1}</span><span>%</span>", "-{0}.{1}%"),
        ("<span>{0}</span> <span>March</span> <span>20{1}</span>", "{0} March 20{1}"),
    ],
)
def test_a_value_that_markup_breaks_up_is_whole(markup, whole):
    cards = (f"<div class=card><h3>{NAMES[n]}</h3><p>{markup.format(n + 7, n + 20)}</p></div>" for n in range(6))
    found = columns("".join(cards))
    assert found["title"] == NAMES and [whole.format(n + 7, n + 20) for n in range(6)] in found.values()


def test_a_reduced_price_is_in_the_column_of_the_usual_ones():
    prices = (f"<del>${n + 9}</del> <ins>${n + 5}</ins>" if n % 3 == 0 else f"${n + 5}" for n in range(6))
    found = columns("".join(f"<div><h3>{NAMES[n]}</h3><p>{price}</p></div>" for n, price in enumerate(prices)))
    assert found == {
        "title": NAMES,
        "price": [f"${n + 5}" for n in range(6)],
        "old_price": ["$9", "", "", "$12", "", ""],
    }


def test_the_end_of_one_record_does_not_name_the_start_of_the_next():
    cards = (f"<div><h3>{NAMES[n]}</h3><p><b>{n + 7}</b> reviews</p></div>" for n in range(6))
    assert columns("".join(cards))["title"] == NAMES


@pytest.mark.parametrize(("cents", "has_text"), [("<sup>20</sup>", False), ("<sup>.20</sup>", True)])
def test_a_price_gets_no_column_of_text_in_which_its_cents_would_pass_for_units(cents, has_text):
    page = Page("".join(f"<div><h3>{name}</h3><p>${n + 7}{cents}</p></div>" for n, name in enumerate(NAMES)))
    assert bool(with_texts(guess_labels([page])).dataset.ontology.root.slot("price_text")) == has_text


def test_a_count_that_touches_a_price_is_no_part_of_it():
    cards = (f"<div><h3>{NAMES[n]}</h3><p><b>${n + 7}</b><i class=sold>{20 + n}</i></p></div>" for n in range(6))
    found = columns("".join(cards))
    assert (found["price"][0], found["sold"][0]) == ("$7", "20")


def test_rows_whose_first_cells_repeat_by_chance_stay_records():
    kinds = ["Home", "Home", "Garden", "Home", "Home", "Home"]
    found = columns(table(zip(kinds, NAMES, strict=True)))
    assert NAMES in found.values()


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


def table(rows, head=""):
    return f"<table>{head}{''.join('<tr>' + ''.join(f'<td>{cell}' for cell in row) for row in rows)}</table>"


def test_columns_get_datatypes_and_identifiers_stay_text():
    rows = [
        (f"<a href=/p{n}>{name}</a>", f"€{n}.50", f"May {n + 1}, 2024", n * 7, f"4.{n}", f"00{n}")
        for n, name in enumerate(NAMES)
    ]
    guess = guess_labels([Page(table(rows, "<tr><th>Name<th>Cost<th>Added<th>Sold<th>Stars<th>Item"))])
    assert {slot.name: slot.datatype for slot in guess.slots} == {
        "name_link": "url", "name": "text", "cost": "price", "added": "date", "sold": "integer", "stars": "decimal",
        "item": "text",
    }  # fmt: skip
    assert guess.slots[2].reason == "6 of 6 records have it, and its header is “Cost”"
    page = Page(table(rows[::-1], "<tr><th>Name<th>Cost<th>Added<th>Sold<th>Stars<th>Item"), "http://shop.example/")
    first = learn_guessed(with_texts(guess)).extract(page).records[0].plain()
    assert (first["name_link"], first["added"], first["added_text"]) == (
        ["http://shop.example/p5"], ["2024-05-06"], ["May 6, 2024"]
    )  # fmt: skip


def test_a_grid_is_named_by_its_aria_headers():
    def row(role, *texts):
        cells = (
            f"<div role={role} aria-colindex={at} class=not-editing>{text}</div>" for at, text in enumerate(texts, 1)
        )
        return f"<div role=row>{''.join(cells)}</div>"

    rows = "".join(row("gridcell", f"K-{n}", name) for n, name in enumerate(NAMES))
    assert list(columns(f"<div role=grid><div>{row('columnheader', 'Code', 'Goods')}</div><div>{rows}</div>")) == [
        "code",
        "goods",
    ]


def test_a_struck_price_is_not_the_price():
    cards = (
        f"<li><h3>{name}</h3>{f'<s>$9{n}.00</s>' * (n in (1, 4))}<span>${n}.50</span>" for n, name in enumerate(NAMES)
    )
    found = columns(f"<ul>{''.join(cards)}</ul>")
    assert found["price"] == [f"${n}.50" for n in range(6)]
    assert found["old_price"] == ["", "$91.00", "", "", "$94.00", ""]


@pytest.mark.parametrize("form", ["{code}, {name}", "{code} {name}", "{name} ({code})", "{name} | Ref: {code}"])
def test_the_parts_of_a_steady_text_are_columns(form):
    codes = [f"24-11{n}3" for n in range(6)]
    items = (
        f"<li><a href=/{code}>{form.format(code=code, name=name)}</a>" for code, name in zip(codes, NAMES, strict=True)
    )
    found = list(columns(f"<ul>{''.join(items)}</ul>").values())
    assert codes in found and NAMES in found


def test_a_list_goes_on_in_sections_whose_headings_belong_to_their_records():
    sections = ((2, NAMES[:3]), (9, NAMES[3:4]), (16, NAMES[4:]))
    found = columns(
        "".join(
            f"<h2>May {day}, 2024</h2>" + table((f"A-{len(one)}", one, "x") for one in some) for day, some in sections
        )
    )
    assert NAMES in found.values()
    assert found["date"] == ["May 2, 2024"] * 3 + ["May 9, 2024"] + ["May 16, 2024"] * 2


def shop_page(number):
    """A product among all the usual furniture, of which some differs from page to page."""
    kinds, name = ["Garden", "Kitchen", "Study"], NAMES[number]
    menu = "".join(f"<a href=/{one} class={'here' if one == kinds[number % 3] else 'there'}>{one}</a>" for one in kinds)
    reviews = "".join(
        f"<div class=review><span class=author>{who} {'KLMN'[number]}.</span><p>Good for {WHAT[n + number]}</p></div>"
        for n, who in enumerate(["Ann", "Bo"])
    )
    others = "".join(f"<li><h3><a href=/p{n}>{NAMES[n]}</a></h3>${n}.50" for n in (number + 1, number + 2))
    return (
        f"<meta name=keywords content='buy {number}'><header><nav>{menu}</nav><p>Free from: <b>$30.00</b></header>"
        f"<ol class=breadcrumb><li><a href=/>Home</a><li><a href=/k>{kinds[number % 3]}</a><li>{name}</ol>"
        f"<main><h1>{name}</h1><dl><dt>Maker<dd><a href=/m{number}>{NAMES[-number]}s</a><dt>Code<dd>K-{number}</dl>"
        f"<p>${number}.50</p><a href=/buy{number}>Buy</a><p>More about the {name}</p>"
        f"<section><h2>What people say</h2>{reviews}</section><ul>{others}</ul></main><footer>Page {number}</footer>"
    )


def test_a_pages_furniture_is_no_column():
    found = columns(*map(shop_page, range(4)))
    assert list(found) == ["title", "maker_link", "maker", "code", "price", "review.author", "review.text", "category"]
    assert found["category"] == ["Garden", "Kitchen", "Study", "Garden"]
    assert list(columns(shop_page(1))) == ["title", "maker", "code", "price"]


def test_labelled_facts_are_data_even_in_an_element_that_is_called_a_menu():
    pages = (shop_page(n).replace("<dl>", "<div id=item-nav><dl>").replace("</dl>", "</dl></div>") for n in range(4))
    assert columns(*pages)["code"] == ["K-0", "K-1", "K-2", "K-3"]


def test_reviews_are_nested_records_unless_the_page_has_only_the_first_few():
    pages = [shop_page(number) for number in range(4)]
    rule = learn_guessed(with_texts(guess_labels(list(map(Page, pages[1:])))))
    assert rule.extract(Page(pages[0])).records[0].plain()["review"] == [
        {"author": ["Ann K."], "text": ["Good for tea"]},
        {"author": ["Bo K."], "text": ["Good for reading"]},
    ]
    found = columns(*(one.replace("</section>", "<a href=/reviews>See all 7</a></section>") for one in pages))
    assert list(found) == ["title", "maker_link", "maker", "code", "price", "category"]


def product(number):
    others = "".join(f"<li><a href=/p{n}>{NAMES[n]}</a> <i>${n}.50</i>" for n in range(4) if n != number)
    facts = {
        "Code": f"K-{number}",
        "Maker": f"{NAMES[-number]}s",
        "Weight": f"{number + 1} kg",
        "Colour": "abcdef"[number] * 4,
        "Height": f"{number}3 cm",
        "Depth": f"{number}7 cm",
    }
    rows = [f"<tr><th>{name}<td>{value}" for name, value in facts.items()]
    about = "".join(f"<h{n}>About the {NAMES[number]}, which is good in {n} ways</h{n}>" for n in range(2, 7))
    head = f"<title>{NAMES[number]}</title><h1>{NAMES[number]}</h1>"
    return f"{head}<table>{''.join(rows[:: number % 2 or -1])}</table>{about}<ul>{others}</ul>"


@pytest.mark.parametrize("count", [1, 4])
def test_a_page_about_one_thing_is_one_record_whatever_lists_it_has(count):
    found = columns(*map(product, range(count)))
    assert (found["title"], found["code"]) == (NAMES[:count], [f"K-{n}" for n in range(count)])
