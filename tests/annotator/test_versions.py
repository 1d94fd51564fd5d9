import pytest
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from annotator.services.ontology import slots
from annotator.services.rules import versions
from annotator.services.rules.learning import learn_version
from annotator.services.rules.results import extractions_of
from learner.errors import RollerError
from learner.progress import Monitor


def shelf(*names):
    return "<h1>Shop</h1><ul>" + "".join(f"<li><b>{name}</b> costs <i>${len(name)}</i> today" for name in names)


@pytest.fixture
def page(project, labeller):
    page = labeller(shelf("Pot", "Rake"))
    labeller(shelf("Anvil", "&lt;u&gt;"), "other.html")
    page.click("name", "Pot")
    page.click("name", "Rake")
    learn_version(project.first_site, Monitor())
    return page


def address(name, project, **query):
    return reverse(name, args=[project.pk], query=query)


def test_the_difference_is_by_record_and_slot(signed_in, project, page):
    page.click("price", "$3")
    page.click("price", "$4")
    learn_version(project.first_site, Monitor())
    screen = LexborHTMLParser(signed_in.get(address("difference", project, before=1, after=2)).text)
    rows = [[" ".join(cell.text().split()) for cell in row.css("td")] for row in screen.css("tbody tr:not(.page-row)")]
    assert "differ on 2 of 2 pages" in screen.html
    assert rows[2:] == [["changed Anvil", "price", "–", "$5"], ["changed <u>", "price", "–", "$9"]]


def test_a_renamed_slot_makes_no_difference(signed_in, project, page):
    slots.change_slot(project.slots.get(), name="title", datatype="text", many=None)
    learn_version(project.first_site, Monitor())
    assert "No difference" in signed_in.get(address("difference", project, before=1, after=2)).text


def test_old_records_are_dropped_and_come_back_the_same(signed_in, project, page, work, monkeypatch):
    monkeypatch.setattr(versions, "KEPT", 1)
    first = project.first_site.live_rule
    before = list(extractions_of(first))
    page.click("price", "$3")
    for _ in range(2):
        learn_version(project.first_site, Monitor())
    assert [one.results.count() for one in project.rule_versions.order_by("number")] == [0, 2, 2]
    difference = address("difference", project, before=1, after=3)
    text = signed_in.get(difference).text
    assert "2 pages are left out" in text
    assert "No difference" not in text
    signed_in.post(difference)
    work()
    assert "differ on 2 of 2 pages" in signed_in.get(difference).text
    assert list(extractions_of(first)) == before


def test_a_version_goes_live_only_with_all_its_records(signed_in, project, page, labeller, work):
    labeller(shelf("Hose", "Tap"), "later.html")
    learn_version(project.first_site, Monitor())
    for number, at_once in ((1, False), (2, True), (1, True)):
        signed_in.post(address("make-live", project), {"version": number})
        project.refresh_from_db()
        assert (project.first_site.live_rule.number == number) == at_once
        work()
        project.refresh_from_db()
        assert (project.first_site.live_rule.number, project.first_site.live_rule.results.count()) == (number, 3)


@pytest.mark.parametrize("query", [{"version": 9}, {"version": "²"}, {"template": 4}, {"version": "9" * 30}])
def test_what_does_not_exist_is_not_found(signed_in, project, page, query):
    assert signed_in.get(address("rule", project, **query)).status_code == 404


def test_matches_of_a_slot_a_clause_and_a_condition(signed_in, project, page):
    def matches(**query):
        return signed_in.get(reverse("rule-matches", args=[project.pk, page.page.pk]), query)

    nodes = [label.locator.node for label in page.labels.labels]
    slot = [one.slot for one in project.first_site.live_rule.rule.templates[0].rule.explain()].index(("name",))
    for query in ({}, {"clause": 0}, {"clause": 0, "condition": 0}):
        assert [place["node"] for place in matches(slot=slot, **query).json()["places"]] == nodes
    assert {matches(slot=9).status_code, matches(slot=slot, clause=0, condition=9).status_code} == {404}


@pytest.mark.parametrize("learner", ["roller-paper", "nlr"])
def test_other_learners_light_up_their_values(signed_in, project, page, learner, monkeypatch):
    def no_browser(page):
        raise RollerError("there is no browser")

    monkeypatch.setattr("learner.learners.paper.learner.rendering_of", no_browser)
    page.complete()
    project.learner = learner
    learn_version(project.first_site, Monitor())
    screen = LexborHTMLParser(signed_in.get(address("rule", project)).text)
    (name,) = (one for one in screen.css(".explanation") if one.css_first("h2").text(strip=True) == "name")
    parts = name.css("[data-matches]")
    assert len(parts) == (2 if learner == "roller-paper" else 1)
    for part in parts:
        query = f"{screen.css_first('#preview').attributes['data-address']}&{part.attributes['data-matches']}"
        assert [place["quote"] for place in signed_in.get(query).json()["places"]] == ["Pot", "Rake"]
