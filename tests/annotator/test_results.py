import pytest
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from annotator.reporting import cells, charts
from annotator.services.ontology import slots
from annotator.services.rules import record_table
from annotator.services.rules.learning import learn_version
from annotator.services.rules.results import rows_of
from learner.dataset.record import Record, Value
from learner.progress import Monitor
from learner.validation.cross_validation import cross_validate

STOCK = {"Élan": "$1,200.00", "zinc": "$9.50", "Anvil": "$10.25", "100% wool": None}


def shelf(stock):
    items = (f"<li><b class=n>{name}</b>{f' <i class=p>{price}</i>' * bool(price)}" for name, price in stock.items())
    return "<h1>Shop</h1><ul>" + "".join(items)


def label(labeller, stock, name):
    page = labeller(shelf(stock), name)
    for thing, price in stock.items():
        page.click("name", thing)
        page.click("price", price)
    page.complete()
    return page


@pytest.fixture
def shop(project, labeller):
    label(labeller, {"Rake": "$3.00", "Hose": "$4.00"}, "garden.html")
    labeller(shelf(STOCK), "other.html")
    return project


@pytest.fixture
def screen(signed_in):
    return lambda project, **query: LexborHTMLParser(signed_in.get(reverse("results", args=[project.pk]), query).text)


def test_without_a_score_the_screen_has_signs_and_one_next_step(shop, screen):
    slots.add_slots(shop, "weight")
    learn_version(shop.first_site, Monitor())
    shown = screen(shop)
    assert [[cell.text() for cell in row.css("td")] for row in shown.css("#scores tbody tr")] == [
        ["100% 6 of 6 records", "100% 6 of 6 values", "0"],
        ["83% 5 of 6 records", "100% 5 of 5 values", "0"],
        ["No value found"],
    ]
    (link,) = shown.css("#scores a")
    assert link.attributes["href"] == reverse("label", args=[shop.pk, shop.pages.get(name="garden.html").pk])


def test_one_complete_list_gives_a_score_that_says_so(project, labeller, screen, signed_in):
    slots.add_slots(project, "weight")
    label(labeller, {"Rake": "$3.00", "Hose": "$4.00", "Pot": "$1.00", "Pan": "$2.00"}, "garden.html")
    learn_version(project.first_site, Monitor())
    text = screen(project).css_first("#scores").text()
    assert [words in text for words in ("From one page", "1.00 4 of 4 0.05–1.00", "undefined")] == [True, True, False]
    scores = signed_in.get(f"/api/v1/projects/{project.pk}/rules/1").json()["scores"]
    assert (scores["pages"], scores["basis"][:13], scores["records"]["right"]) == (1, "From one page", 4)


def test_the_fill_rate_leaves_labelled_pages_out(shop, labeller, screen):
    label(labeller, {"Pot": "$1.00", "Pan": "$2.00"}, "kitchen.html")
    learn_version(shop.first_site, Monitor())
    assert [one.text() for one in screen(shop).css(".fill")] == ["100% 4 of 4 records", "75% 3 of 4 records"]


def test_a_slot_of_the_detail_pages_is_not_missing_from_the_lists(demo):
    version = learn_version(demo.first_site, Monitor())
    author, name = version.slot_ids["review", "author"], version.slot_ids["name",]
    *_, rates = record_table.coverage(version, ())
    assert rates[author].records == version.results.filter(template="detail").count() < rates[name].records


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (Value("a", 0.9, "first"), None),
        (Value("a"), None),
        (Value("a", 0.3, "first"), "Low confidence"),
        (Value("a", 0.9, "spare"), "spare rule"),
        (Value("a", 0.9, "first", problem="it has no number"), "it has no number"),
    ],
)
def test_what_is_doubtful(value, cause):
    assert cause in cells.doubt(value) if cause else cells.doubt(value) is None


def test_typed_values_sort_by_their_type():
    numbers = [Value("x", typed=typed) for typed in (-2.5, {"amount": 1.0}, 3, "12345678901234567890.5")]
    assert sorted(numbers[1::2] + numbers[::2], key=cells.sort_key) == numbers
    assert cells.sort_key(Value("..", typed="..")) == ".."


def test_an_ambiguous_date_is_asked_about_and_the_answer_is_used(signed_in, project, labeller, screen, work):
    labeller("<h1>Fair</h1><time>03/04/2021</time>").click("day", "03/04/2021")
    project.slots.update(datatype="date")
    learn_version(project.first_site, Monitor())
    asking = screen(project)
    assert "“03/04/2021” in day" in asking.css_first("#locale-question").text()
    assert "--locale" not in asking.html
    for locale, day in (("en_GB", "2021-04-03"), ("en_US", "2021-03-04")):
        signed_in.post(reverse("learn-options", args=[project.pk]), {"locale": locale})
        assert "have changed since" in screen(project).html
        work()
        assert rows_of(project.sites.get().live_rule).get().record.plain() == {"day": [day]}
        assert not screen(project).css("#locale-question")


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({"learner": "guess"}, "no learner"),
        ({"learner": "roller-paper", "scorer": "luck"}, "no scorer"),
        ({"learner": "nlr", "locale": "xx_YY"}, "no locale"),
    ],
)
def test_a_bad_choice_changes_nothing(signed_in, shop, choice, cause):
    assert cause in signed_in.post(reverse("learn-options", args=[shop.pk]), choice).text
    shop.refresh_from_db()
    assert (shop.learner, shop.jobs.count()) == ("roller", 0)


def test_only_the_papers_learner_gets_a_base_learner(signed_in, shop, work):
    choice = {"learner": "nlr", "base_learner": "part", "scorer": "phi"}
    signed_in.post(reverse("learn-options", args=[shop.pk]), choice)
    assert (work().state, shop.rule_versions.get().rule.learner) == ("done", "nlr")
    signed_in.post(reverse("learn-options", args=[shop.pk]), choice | {"learner": "roller-paper"})
    shop.refresh_from_db()
    assert (shop.first_site.options.base_learner, shop.first_site.options.scorer) == ("part", "phi")


def test_mistakes_are_listed_with_their_pages(shop, labeller, screen):
    page = labeller(shelf({"Pot": "$1.00", "Pan": "$2.00"}), "kitchen.html")
    for slot, text in (("name", "Pot"), ("price", "$1.00"), ("name", "Pan")):
        page.click(slot, text)
    page.complete()
    learn_version(shop.first_site, Monitor())
    (row,) = (one for one in screen(shop).css("#mistakes tbody tr") if "kitchen.html" in one.text())
    assert [cell.text(strip=True) for cell in row.css("td")] == ["kitchen.html", "$2.00", "–"]


def test_the_values_of_a_nested_record_stand_side_by_side():
    offers = [Record({"tag": [Value("a"), Value("b")]}), Record({"tag": [Value("c")], "price": [Value("$1")]})]
    lines = cells.aligned(Record({"name": [Value("Pot")]}, {"offer": offers}))
    assert {path[-1]: [one and one.text for one in values] for path, values in lines.items()} == {
        "name": ["Pot"], "tag": ["a", "b", "c"], "price": [None, None, "$1"],
    }  # fmt: skip


def test_scores_come_with_an_interval_and_a_curve(demo, screen, monkeypatch):
    monkeypatch.setattr("annotator.services.rules.learning.CURVE_SECONDS", 600)
    monkeypatch.setattr("annotator.services.rules.learning.cross_validate", cross_validate)
    learn_version(demo.first_site, Monitor())
    row = screen(demo).css_first("#scores tbody tr")
    assert row.css_first(".interval").text() == "0.56–1.00"
    assert [one.text() for one in row.css(".curve text")] == ["1", "2", "4", "6"]


def test_a_curve_always_spans_zero_to_one():
    curve = charts.curve([(1, 0.999), (2, None), (4, 1.0)])
    assert [dot.y for dot in curve.dots] == [charts.CURVE_TOP] * 2
    assert curve.words == "F1 0.99 with 1 page, 1.00 with 4 pages"


def test_a_deleted_slot_leaves_the_screen_whole(shop, screen):
    learn_version(shop.first_site, Monitor())
    slots.delete_slot(shop.slots.get(name="price"))
    assert len(screen(shop).css("#scores tbody tr")) == 2
