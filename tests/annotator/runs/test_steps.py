"""Runs that sign in, search and take inputs."""

import csv
import io
import json
from dataclasses import replace

import pytest
from django.core import serializers
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator import models
from annotator.services import site_secrets
from annotator.services.runs import lifecycle, repairs, webhooks
from annotator.services.runs.changes import set_key
from annotator.services.runs.sources import set_source
from annotator.services.site_steps import inputs_of, steps_of
from benchmarks import shop
from learner.dataset.browsing.session import SIGN_IN, STEPS
from learner.rules.rule_file import decode_rule, encode_rule
from tests.archive_files import exported, files_of, imported
from tests.shop_project import teach

PASSWORD = "hush-hush-42"
SIGNING_IN = [{"go": "/login"}, {"fill": "Password", "with": "{password}"}, {"click": "Log in"}]
SEARCHING = [{"fill": "Search", "with": "{term}"}, {"press": "Enter"}]


class Members:
    """Puts the shop behind a sign-in, and gives it a search."""

    def __init__(self, site):
        self.pages = {path: body for path, (status, _, body) in site.routes.items() if status == 200}
        site.routes = {path: route for path, route in site.routes.items() if path not in self.pages}
        self.password, self.session, self.ends_at, site.answer = PASSWORD, 1, None, self

    def __call__(self, asked):
        if asked.path == self.ends_at:
            self.session, self.ends_at = self.session + 1, None
        if asked.path == "/login" and asked.fields.get("p") == self.password:
            return 302, {"Set-Cookie": f"s=ticket-{self.session}", "Location": "/search"}, ""
        if asked.path == "/login":
            return "<h1>Sign in</h1><form method=post><input type=password name=p placeholder=Password><button>Log in"
        if asked.path != "/robots.txt" and asked.cookie != f"s=ticket-{self.session}":
            return 302, {"Location": "/login"}, ""
        if asked.path == "/search":
            return "<form action=/found><input name=q placeholder=Search></form>"
        if asked.path == "/found":
            found = {"few": range(3), "others": range(2, 6)}.get(asked.fields["q"])
            rows = shop.list_rows(found) if found else "<p>No results found.</p>"
            return shop.list_page(1, 1).replace(shop.list_rows(shop.numbers_on(1)), rows)
        return self.pages.get(asked.path)


@pytest.fixture
def change(project, slots, signed_in):
    def change(status=200, **fields):
        response = signed_in.patch(f"/api/v1/projects/{project.pk}/source", fields, "application/json")
        assert response.status_code == status, response.text
        return response.json()

    return change


@pytest.fixture
def members(project, site, change):
    """The rule's steps are known to need no browser."""
    version = project.first_site.live_rule
    project.rule_versions.update(body=encode_rule(replace(version.rule, without_browser=(SIGN_IN, STEPS))))
    change(steps={"sign_in": SIGNING_IN}, secrets={"password": PASSWORD})
    return Members(site)


def test_each_record_carries_its_input(project, site, slots, members, change, run_now, signed_in, user):
    terms = [{"term": term, "group": "A"} for term in ("few", "nothing", "others")]
    change(urls=[f"{site.url}/search"], steps={"sign_in": SIGNING_IN, "steps": SEARCHING}, inputs=terms)
    set_key(project.first_site, [slots["code"]])
    run = run_now()
    assert (run.state, run.sharing_key, run.failures.count()) == ("good", 0, 0)
    for address in ("runs/1/records.csv", "data.csv"):
        text = signed_in.get(f"/api/v1/projects/{project.pk}/{address}").getvalue().decode("utf-8-sig")
        assert [(row["term"], row["group"], row["code"]) for row in csv.DictReader(io.StringIO(text))] == [
            (term, "A", shop.product(number)["code"][0])
            for term, numbers in (("few", range(3)), ("others", range(2, 6)))
            for number in numbers
        ]
    assert ">others<" in signed_in.get(f"/projects/{project.pk}/data/").text
    change(inputs=terms[:1])
    run = run_now()
    assert (run.state, run.added, run.changed, run.removed) == ("good", 0, 0, 4)
    copy = imported(user, exported(project))
    assert (copy.runs.last().records.last().record.plain()["term"], inputs_of(copy.first_site)) == (
        ["others"],
        terms[:1],
    )
    assert decode_rule(signed_in.get(f"/projects/{project.pk}/export/rule").getvalue()).steps == steps_of(
        copy.first_site
    )


def test_a_run_signs_in_again_or_else_pauses_and_asks(project, site, members, change, run_now, signed_in, work):
    members.ends_at = "/item/30"
    good = run_now()
    assert (good.state, good.record_count, good.records.filter(partial=True).count()) == ("good", 38, 0)

    def changing_the_password(asked):
        members.password = "another-one" if asked.path == "/item/30" else members.password
        return members(asked)

    members.ends_at, site.answer = "/item/30", changing_the_password
    webhooks.set_webhook(project, "https://hooks.example/")
    paused = run_now()
    webhooks.announce_ended_runs()
    assert (paused.state_in_words, lifecycle.last_good_run(project.first_site)) == ("Paused", good)
    assert json.loads(project.deliveries.first().body)["data"]["needs_sign_in"]
    assert "is paused until you sign in" in signed_in.get(f"/projects/{project.pk}/runs/").text

    change(steps={"sign_in": [*SIGNING_IN[:2], {"press": "Enter"}]}, secrets={"password": "another-one"})
    site.requests.clear()
    lifecycle.resume_run(paused)
    work()
    resumed = lifecycle.last_good_run(project.first_site)
    assert (resumed.number, resumed.record_count, resumed.added, resumed.removed) == (2, 38, 0, 0)
    assert "/item/3" not in site.requests

    api = f"/api/v1/projects/{project.pk}"
    seen = [signed_in.get(f"{api}/{name}").getvalue().decode() for name in ("source", "runs", "jobs", "rules/1/file")]
    seen += [signed_in.get(f"/projects/{project.pk}/runs/{name}").text for name in ("", "2/", "setup/")]
    seen += [serializers.serialize("json", one.objects.all()) for one in (models.Site, models.Job, models.Delivery)]
    seen += [body.decode() for body in files_of(exported(project)).values()]
    assert not [text for text in seen for secret in (PASSWORD, "another-one", "ticket-") if secret in text]


def test_the_saved_session_serves_pages_extract_runs_and_repairs(project, site, members, run_now, signed_in, work):
    api = f"/api/v1/projects/{project.pk}"
    signed_in.post(f"{api}/pages/load", {"urls": [f"{site.url}/item/7"], "render": False}, "application/json")
    assert (work().message, project.pages.last().title) == ("Added 1 page.", shop.product(7)["name"][0])
    assert "ticket-1" in site_secrets.session_for(project.first_site, site.url)

    members.password, site.requests = None, []
    answer = signed_in.post(f"{api}/extract", {"url": f"{site.url}/item/8"}, "application/json").json()
    assert (answer["records"], run_now().state) == ([shop.product(8)], "good")
    members.pages = {path: html.replace("<dt>Code</dt><dd>SKU", "<dd>No. SKU") for path, html in members.pages.items()}
    members.pages = {path: html.replace("dd>", "u>") for path, html in members.pages.items()}
    offer = repairs.start_repair(run_now())
    assert (work().state, repairs.repair_of(offer.run).pages > 10, "/login" in site.requests) == ("done", True, False)


def test_a_step_that_fails_is_named_with_a_picture(project, site, change, run_now, signed_in):
    change(steps=[{"click": "Show all"}])
    run = run_now()
    screen = signed_in.get(f"/projects/{project.pk}/runs/1/").text
    assert (run.outcome, "step 1 (Click “Show all”) failed" in screen, "/runs/1/picture" in screen) == (
        "broken",
        True,
        True,
    )
    assert signed_in.get(f"/api/v1/projects/{project.pk}/runs/1/picture").content.startswith(b"\x89PNG")


def test_pages_that_need_no_browser_are_read_without(project, site, user, work):
    teach(project, site.url, rendered=True)
    set_source(project.first_site, f"{site.url}/list/1", delay=0, typed_by=user)
    site.edit(lambda html: html + "<script src=/script.js></script>")
    for downloads in (2, 1):
        site.requests.clear()
        lifecycle.start_run(project.first_site)
        assert (work().message, site.requests.count("/list/1")) == ("Found 38 records.", downloads)
        assert "/script.js" not in site.requests


def test_an_address_takes_ranges_and_inputs(project, site, change, run_now):
    change(urls=[f"{site.url}/{{kind}}/[3-5]"], inputs=[{"kind": "item"}])
    run = run_now()
    assert (run.state, [one.record.plain() for one in run.records.all()]) == (
        "good",
        [shop.product(number) | {"kind": ["item"]} for number in (3, 4, 5)],
    )


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"steps": {"steps": [{"run": "x"}]}}, "these are not steps"),
        ({"steps": {"sign_in": [{"fill": "Your password", "with": PASSWORD}]}}, "give it as a secret"),
        ({"inputs": [{"1": "x"}]}, "cannot name a column"),
        ({"secrets": {"}": PASSWORD}}, "A secret's name"),
        ({"urls": ["https://shop.example/?page=[9-1]"]}, "ends before it begins"),
        ({"sign_in_hosts": ["file:///etc"]}, "only http and https"),
    ],
)
def test_a_refused_change_changes_nothing(project, signed_in, fields, cause):
    before = models.Site.objects.values().get()
    body = {"urls": ["https://shop.example/"], "delay": 7} | fields
    refusal = signed_in.patch(f"/api/v1/projects/{project.pk}/source", body, "application/json")
    assert (refusal.status_code, cause in refusal.text, PASSWORD in refusal.text) == (400, True, False)
    assert models.Site.objects.values().get() == before


def test_a_run_that_could_not_work_is_refused(project, site, change, signed_in):
    def refusal():
        return signed_in.post(f"/api/v1/projects/{project.pk}/runs").json()["detail"]

    change(steps=SEARCHING)
    assert "{term} needs a value" in refusal()
    change(steps=[], urls=[site.url, "https://other.example/"], secrets={"password": PASSWORD})
    assert "https://other.example is another site" in refusal()


def test_inputs_are_pasted_or_uploaded_and_an_older_tab_loses_none(project, signed_in):
    def post(**form):
        return signed_in.post(f"/projects/{project.pk}/runs/setup/", {"part": "inputs"} | form, follow=True).text

    shown = {"column": "term", "shown-column": "term", "shown-terms": ""}
    post(terms="pot, large\r\n\r\n pan \r\npan", **shown)
    assert "changed meanwhile" in post(terms="lamp", **shown)
    assert inputs_of(project.first_site) == [{"term": "pot, large"}, {"term": "pan"}]
    assert "needs a row of column names" in post(table=SimpleUploadedFile("a.csv", b"term\n"))
    assert "2 rows" in post(table=SimpleUploadedFile("a.csv", b"term,year\npot,2020\npan,2021\n"))
    assert "several columns" in post(terms="lamp", **shown)
    assert inputs_of(project.first_site)[1] == {"term": "pan", "year": "2021"}
    post(remove="")
    assert inputs_of(project.first_site) == []
