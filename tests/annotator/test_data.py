"""The Data screen on stored pages: search, sort, filters, columns and downloads."""

import json

import pytest
from django.urls import reverse

from annotator.models import StoredIndex
from annotator.services.ontology import slots
from annotator.services.pages.store import delete_page, document_of
from annotator.services.rules.learning import learn_version
from learner.dataset.export import FORMATS
from learner.progress import Monitor
from tests.data_screen import DataScreen

GARDEN = {"Rake": ("$3.00", "1 May 2019"), "Hose": ("$400.00", "2 June 2019")}
STOCK = {
    "Élan": ("$1,200.00", "11 October 2020"),
    "zinc": ("$9.50", "12 October 2020"),
    "Anvil": ("$10.25", "31 February 2020"),
    "100% wool": (None, "3 April 2021"),
}


def shelf(stock):
    return "<h1>Shop</h1><ul>" + "".join(
        f"<li><b class=n>{name}</b>{f' <i class=p>{price}</i>' * bool(price)} <time>{day}</time>"
        for name, (price, day) in stock.items()
    )


@pytest.fixture
def shop(project, labeller):
    """The slots' ids, in a project that has a rule."""
    page = labeller(shelf(GARDEN), "garden.html")
    for name, (price, day) in GARDEN.items():
        for slot, text in (("name", name), ("price", price), ("day", day)):
            page.click(slot, text)
    page.complete()
    labeller(shelf(STOCK), "Größe-2.html")
    project.slots.filter(name="price").update(datatype="price")
    project.slots.filter(name="day").update(datatype="date")
    return {path[0]: slot for path, slot in learn_version(project.first_site, Monitor()).slot_ids.items()}


@pytest.fixture
def screen(signed_in, project):
    return lambda query=None: DataScreen(signed_in, project.first_site, query)


def test_search_sort_and_filters_find_what_is_shown(shop, screen, monkeypatch):
    monkeypatch.setattr("annotator.services.data.record_sets.ROWS", 2)
    name, price, day = shop["name"], shop["price"], shop["day"]
    for query, found in [
        ({"sort": "nonsense", "page": "x"}, ["Rake", "Hose", *STOCK]),
        ({"sort": name}, ["100% wool", "Anvil", "Élan", "Hose", "Rake", "zinc"]),
        ({"sort": price}, ["Rake", "zinc", "Anvil", "Hose", "Élan", "100% wool"]),
        ({"sort": -price}, ["Élan", "Hose", "Anvil", "zinc", "Rake", "100% wool"]),
        ({"sort": "-page"}, [*STOCK, *GARDEN]),
        ({"q": " ELAN\u00a0"}, ["Élan"]),
        ({"q": "%"}, ["100% wool"]),
        ({"q": "garden 400.0"}, ["Hose"]),
        ({"q": "zi\0nc"}, ["zinc"]),
        ({"q": "Größe-2.html"}, [*STOCK]),
        ({"q": "GROSSE-2 2020-10-11"}, ["Élan"]),
        ({"q": "11 october"}, ["Élan"]),
        ({f"has.{name}": "AN"}, ["Élan", "Anvil"]),
        ({"has.page": "garden"}, [*GARDEN]),
        ({f"min.{price}": "9.5", f"max.{price}": "400"}, ["Hose", "zinc", "Anvil"]),
        ({f"min.{day}": "2020-10-12", f"has.{day}": ""}, ["zinc", "100% wool"]),
        ({f"max.{day}": "2020-10-11", f"min.{price}": "4"}, ["Hose", "Élan"]),
        ({f"is.{price}": "empty"}, ["100% wool"]),
        ({f"is.{price}": "filled", "q": "grosse"}, ["Élan", "zinc", "Anvil"]),
        ({f"is.{day}": "doubtful"}, ["Anvil"]),
        ({"doubtful": "only"}, ["Anvil"]),
    ]:
        shown = screen(query)
        assert (query, shown.column("name"), [row["name"] for row in shown.csv()[1]]) == (query, found, found)
    assert "No record matches" in screen({"q": "xpath"}).text


def test_a_download_is_what_is_on_screen_in_every_format(shop, screen):
    shown = screen({"columns": [shop["name"], shop["price"]], "sort": shop["price"], f"is.{shop['price']}": "filled"})
    name, rows = shown.csv()
    assert (shown.headings, name) == (["name", "price", "Page"], "shop-stored-pages-only-5-of-6-records.csv")
    assert list(rows[0]) == ["page", "page url", "record", "name", "price", "price currency", "problems"]
    assert len({(row["page"], row["record"]) for row in rows}) == 5
    records = [record for page in json.loads(shown.download("JSON")[1]) for record in page["records"]]
    assert [(one["name"], len(one)) for one in records] == [([name], 2) for name in shown.column("name")]
    for format in FORMATS.keys() - {"csv", "xlsx", "parquet"}:
        body = shown.download(FORMATS[format].label)[1]
        assert (b"zinc" in body, b"wool" in body, b"2020" in body) == (True, False, False)
    assert shown.download("Excel")[1][:2] + shown.download("Parquet")[1][:4] == b"PKPAR1"


def test_a_filter_that_cannot_be_applied_is_refused_and_not_passed_over(shop, screen, signed_in):
    for query, cause in [
        ({f"min.{shop['price']}": "nan"}, "not a number"),
        ({f"max.{shop['day']}": "5"}, "not a date"),
        ({f"min.{shop['name']}": "5"}, "has no range"),
        ({f"is.{shop['name']}": "odd"}, "is none of"),
        ({"has.0": "a"}, "do not have"),
    ]:
        shown = screen(query)
        assert (cause in shown.text, shown.link("Download CSV")) == (True, None)
        assert signed_in.get(shown.address + "download/csv", query).status_code == 302


@pytest.mark.parametrize(
    ("texts", "found"),
    [
        (["\u22120.75", "-12", "n/a", "$1,200", "3 %"], ["-12", "\u22120.75", "3 %"]),
        (["+46", "0", "-3", "+2", "1.5"], ["-3", "0", "1.5", "+2"]),
        (["7", "1.234"], None),
        (["2", "4,50"], None),
        (["2", "3", "Flat 4"], None),
    ],
)
def test_text_has_a_range_only_if_it_is_plainly_numbers(project, labeller, screen, texts, found):
    page = labeller("<ul>" + "".join(f"<li><b>{text}</b>" for text in texts))
    for text in reversed(texts):
        page.click("size", text)
    (slot,) = learn_version(project.first_site, Monitor()).slot_ids.values()
    shown = screen({f"max.{slot}": "5", "sort": slot})
    assert shown.column("size") == found if found else "has no range" in shown.text


def test_a_search_takes_the_signs_that_a_keyboard_has(project, labeller, screen):
    texts = ["\u221212", "O\u2019Neil", "\u201cA\u2013Z\u201d"]
    page = labeller("<ul>" + "".join(f"<li><b>{text}</b>" for text in texts))
    for text in texts:
        page.click("name", text)
    learn_version(project.first_site, Monitor())
    for typed, text in zip(["-12", "o'neil", '"a-z"'], texts, strict=True):
        assert screen({"q": typed}).column("name") == screen({"q": text}).column("name") == [text]


def test_a_cell_leads_to_its_node(project, shop, screen):
    page = project.pages.get(name="Größe-2.html")
    node = document_of(page).number(document_of(page).tree.css("b")[1])
    assert screen().link("zinc") == f"{reverse('label', args=[project.pk, page.pk])}?node={node}&slot={shop['name']}"


def test_the_screen_follows_pages_and_slots_that_changed(project, shop, screen):
    assert "6 records from the stored pages, under rule 1" in screen().text
    delete_page(project.pages.get(name="garden.html"))
    project.slots.filter(name="name").update(name="title", datatype="integer")
    slots.delete_slot(project.slots.get(name="price"))
    shown = screen({"sort": shop["price"], "columns": shop["price"], f"is.{shop['name']}": "doubtful"})
    assert (shown.headings, [row["title"] for row in shown.csv()[1]]) == (["title", "day", "Page"], [*STOCK])
    assert StoredIndex.objects.count() == 1


def test_nothing_is_offered_while_a_rule_is_learnt(project, shop, screen, signed_in, work):
    signed_in.post(reverse("learn", args=[project.pk]))
    shown = screen()
    assert ("not everything yet" in shown.text, shown.link("Download CSV")) == (True, None)
    assert signed_in.get(shown.address + "download/csv").status_code == 302
    poll = shown.tree.css_first("main [hx-trigger^=every]").attributes["hx-get"]
    assert "HX-Refresh" not in signed_in.get(poll)
    work()
    assert ("HX-Refresh" in signed_in.get(poll), "under rule 2" in screen().text) == (True, True)


def test_without_a_rule_it_names_the_next_step(project, screen, labeller):
    assert screen().link("Add a page") == reverse("studio", args=[project.pk])
    labeller("<h1>Pot</h1>")
    assert screen().link("Label a page") == reverse("studio", args=[project.pk])


def test_short_columns_come_before_long_ones_and_addresses(project, screen, labeller):
    """A first slot that is long stays in front, as it mostly says which record it is."""
    texts = {"name": "Big " * 20 + "pot", "link": "https://shop.example/1", "about": "It holds water. " * 5 + "Yes."}
    page = labeller("<p>{link}</p><h2>{about}</h2><h1>{name}</h1><b>XL</b>".format(**texts))
    texts["size"] = "XL"
    for slot, text in texts.items():
        page.click(slot, text)
    learn_version(project.first_site, Monitor())
    assert (screen().headings[:4], list(screen().csv()[1][0])[3:]) == (["name", "size", "about", "link"],) * 2
