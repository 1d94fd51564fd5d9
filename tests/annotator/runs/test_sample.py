"""Check a sample, on the invented shop: a rule from one list and three details, and a run of two lists and 38."""

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from annotator.labelling.edits import AddLabel, Place, SetComplete
from annotator.schema import Schema
from annotator.services.pages.store import document_of
from annotator.services.rules.learning import learn_version
from annotator.services.runs.sample.drawing import Draw
from annotator.services.studio import annotations
from benchmarks import shop
from learner import Monitor
from learner.dataset.record import Extraction, Record, Value
from learner.feeds.crawling.journal import PageFindings, QueuedPage


class Checker:
    """Checks a run's sample through the API, with the given pages first."""

    def __init__(self, client, run, work, *paths):
        self.client, self.run, self.address = client, run, f"/api/v1/projects/{run.project_id}/runs/{run.number}/sample"
        ends = [*paths, ""]
        order = sorted(run.drawn.all(), key=lambda one: [one.url.endswith(end) for end in ends].index(True))
        run.drawn.all().delete()
        for position, drawn in enumerate(order, 1):
            drawn.position = position
        run.drawn.bulk_create(order)
        assert client.post(self.address).json() == client.post(self.address).json()
        self.job = work()

    def say(self, position, answer, **more):
        return self.client.put(f"{self.address}/{position}", {"answer": answer, **more}, "application/json")

    def get(self):
        return self.client.get(self.address).json()

    def counts(self, slot, kind="detail"):
        (found,) = (one["slots"][slot] for one in self.get()["figures"] if one["kind"] == kind)
        return [one and (one["right"], one["of"]) for one in found.values()]

    def page(self, position):
        return self.run.drawn.get(position=position).page

    def screen(self, **query):
        return self.client.get(reverse("check", args=[self.run.project_id]), query).text


@pytest.fixture
def check(signed_in, work):
    return lambda run, *paths: Checker(signed_in, run, work, *paths)


def items(*numbers):
    return [f"/item/{number}" for number in numbers]


def test_answers_give_figures_and_mistakes_become_labels(project, site, run_now, check, slots):
    run = run_now()
    first, *numbers = (int(one.url.rpartition("/")[2]) for one in run.drawn.all())
    assert (run.drawn.first().kind, first) == ("list", 2)
    assert numbers != sorted(numbers) == [0, *range(4, 38)]
    checker = check(run, *items(10, 11, 12, 13), "/list/2")
    assert checker.get()["figures"] == []
    assert "waiting" in checker.client.post(checker.address).json()["detail"]

    checker.say(1, "yes")
    assert (checker.counts("price"), annotations.annotation_of(checker.page(1)).revision) == ([(1, 1), (1, 1)], 0)
    price = [one["slot"] for one in checker.get()["pages"][1]["values"]].index("price")
    for _ in range(2):
        assert checker.say(2, "no", wrong=[price], missed={"price": 2}).status_code == 200
    assert checker.counts("price") == [(1, 2), (1, 3)]
    labels = annotations.labels_of(annotations.annotation_of(checker.page(2)))
    assert ([one.slot for one in labels.rejected], len(labels.labels), labels.checked) == ([slots["price"]], 3, None)
    assert checker.say(2, "yes").status_code == 409
    assert [checker.say(3, "no", **bad).status_code for bad in ({"wrong": [4]}, {"missed": {"x": 1}})] == [400, 400]

    checker.say(4, "no")
    checker.say(5, "yes")
    assert checker.counts("price") == [(1, 4), (1, 7)]  # the third was passed over, and the fourth is not explained
    lists, details = checker.get()["figures"]
    assert (details["unsettled"], details["among"], lists["slots"]["name"]["recall"]["low"]) == (2, 35, 1)
    checker.say(2, "yes", revision=1)
    assert annotations.labels_of(annotations.annotation_of(checker.page(2))).annotation(Schema(project)) is None
    assert "On the site" in checker.client.get(reverse("results", args=[project.pk])).text

    assert "says nothing of rule" not in checker.screen()
    learn_version(project.first_site, Monitor())
    assert ("says nothing of rule 2" in checker.screen(), checker.get()["live"]) == (True, False)
    assert "On the site" not in checker.client.get(reverse("results", args=[project.pk])).text
    project.memberships.create(user=(viewer := User.objects.create_user("bo")), role="viewer")
    checker.client.force_login(viewer)
    assert ("On the site" in checker.screen(page=4), '<button class="button primary"' in checker.screen(page=4)) == (
        True,
        False,
    )


def test_pages_that_gave_nothing_or_have_changed_do_not_flatter(site, run_now, check, slots):
    usual = site.routes["/item/11"]
    site.serve("/item/10", "<h1>Odd kettle</h1>")
    del site.routes["/item/11"]
    run = run_now()
    site.routes["/item/11"] = usual
    site.reprice(12, "$1.23")
    site.serve("/item/13", "<h1>Sold</h1>")
    del site.routes["/item/14"]
    checker = check(run, *items(10, 11, 12, 13, 14))
    pages = checker.get()["pages"]
    assert [(one["changed"], bool(one["page"]), len(one["values"])) for one in pages] == [
        (False, True, 0), (True, True, 4), (True, True, 4), (False, False, 4), (False, False, 4),
    ]  # fmt: skip
    assert "404" in checker.screen(page=5)

    checker.say(1, "no")
    document = document_of(checker.page(1))
    label = AddLabel(slots["name"], Place(document.number(document.tree.css_first("h1")), "Odd kettle"))
    annotations.edit(checker.page(1), 0, [label, SetComplete(True, tuple(slots.values()))])
    checker.say(2, "yes")
    assert (checker.counts("name"), checker.counts("price")) == ([None, (0, 2)], [None, (0, 1)])
    assert "The run is incomplete" in checker.screen()


def test_a_site_that_is_down_can_be_tried_again(site, run_now, check):
    run = run_now()
    site.routes.clear()
    checker = check(run)
    assert (checker.job.state, checker.get()["pages"]) == ("failed", [])
    assert "No page could be loaded" in checker.screen()
    assert checker.client.post(checker.address).status_code == 202


def test_pages_that_clicks_lead_to_are_drawn_too(project, slots, site):
    def found(name, **more):
        return PageFindings(Extraction("", f"{site.url}/list/1", [Record({"name": [Value(name)]})]), **more)

    version = project.first_site.live_rule
    run = project.runs.model(site=project.first_site, version=version)
    visit = found("first", further=(found("second", opened=(None, found("dialog"))),))
    draw = Draw(run)
    draw.take(QueuedPage(1, f"{site.url}/list/1?utm_source=a", "start", visit), visit)
    assert [one.way for one in draw.pages] == ["page 2 of the list", "what record 2 opens on page 2 of the list"]


def test_the_next_rule_avoids_a_value_that_was_ticked_as_wrong(project, site, run_now, check):
    def prices(version):
        return [[one["price"] for one in map(Record.plain, version.rule.extract(page).records)] for page in pages]

    postage = "<div class='buy'><b class='postage'>$0.99</b></div><div class='buy'>"
    site.edit(lambda html: html.replace("<div class='buy'>", postage), "/item/1[01]$")
    checker = check(run_now(), *items(10, 11))
    pages = [document_of(checker.page(position)) for position in (1, 2)]
    values = checker.get()["pages"][0]["values"]
    checker.say(1, "no", wrong=[[one["text"] for one in values].index("$0.99")], missed={"price": 1})
    assert all("$0.99" in found for (found,) in prices(checker.run.version))
    assert prices(learn_version(project.first_site, Monitor())) == [[shop.product(one)["price"]] for one in (10, 11)]
