import csv
import io

import pytest
from django.contrib.auth.models import User
from pyoxigraph import RdfFormat, parse

from annotator.models import Page, Project, Resource, Run
from annotator.services import sites
from annotator.services.rules.datasets import dataset_of
from annotator.services.runs import lifecycle
from annotator.services.runs.sources import set_source
from benchmarks import shop
from learner.errors import RollerError
from tests.archive_files import exported, files_of, imported
from tests.changing_shop import ChangingShop
from tests.data_screen import DataScreen
from tests.shop_project import teach


@pytest.fixture
def other_shop():
    with ChangingShop() as other:
        yield other


@pytest.fixture
def second(project, slots, other_shop, user):
    second = sites.add_site(project, "Other")
    teach(project, other_shop.url, second)
    set_source(second, f"{other_shop.url}/list/1", delay=0, typed_by=user)
    return second


@pytest.fixture
def run_both(project, second, work):
    def run_both():
        numbers = [lifecycle.start_run(one).number for one in project.sites.all()]
        work()
        return [lifecycle.runs_of(project).get(number=number).state for number in numbers]

    return run_both


def table(client, project, name, **query):
    response = client.get(f"/api/v1/projects/{project.pk}/{name}.csv", query)
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_sites_give_one_table_and_one_graph_and_a_broken_one_holds_back_no_other(
    project, site, slots, other_shop, run_both, signed_in
):
    assert run_both() == ["good", "good"]
    site.redesign()
    other_shop.reprice(0, "$1.11")
    assert run_both() == ["broken", "good"]
    rows = table(signed_in, project, "data")
    assert [row["site"] for row in rows] == ["127.0.0.1"] * 2 * shop.PER_PAGE + ["Other"] * 2 * shop.PER_PAGE
    assert [row["price"] for row in rows[:: 2 * shop.PER_PAGE]] == [shop.product(0)["price"][0], "$1.11"]
    graph = list(parse(signed_in.get(f"/api/v1/projects/{project.pk}/data.turtle").getvalue(), RdfFormat.TURTLE))
    assert [one.object.value for one in graph if one.predicate.value.endswith(":site")] == [r["site"] for r in rows]
    listed = signed_in.get(f"/api/v1/projects/{project.pk}/sites").json()["results"]
    assert [(one["last_run"]["state"], one["last_good_run"]["number"]) for one in listed] == [
        ("broken", 1),
        ("good", 4),
    ]
    assert [one["live_rule"]["scores"]["pages"] for one in listed] == [4, 4]
    assert "Broken" in signed_in.get(f"/projects/{project.pk}/all-sites/").text
    screen = DataScreen(signed_in, project.first_site, {"sites": "all"})
    assert (f"{len(rows)} records" in screen.text, screen.csv()) == (True, ("shop-data.csv", rows))
    assert "Run 3 of 127.0.0.1 is not in it (broken)" in screen.text
    cheapest = DataScreen(signed_in, project.first_site, {"sites": "all", "q": "other", "sort": slots["price"]})
    assert (cheapest.column("price")[0], set(cheapest.column("site"))) == ("$1.11", {"Other"})


def test_a_table_that_lacks_a_site_says_so(project, second, run_now, signed_in):
    run_now()
    assert "data-1-of-2-sites.csv" in signed_in.get(f"/api/v1/projects/{project.pk}/data.csv")["Content-Disposition"]
    screen = DataScreen(signed_in, project.first_site, {"sites": "all"})
    assert ("Not yet in it: Other" in screen.text, screen.csv()[0]) == (True, "shop-data-1-of-2-sites.csv")


def test_the_table_follows_slots_that_changed_after_learning(project, second, slots, signed_in):
    project.slots.filter(pk=slots["name"]).update(name="site")
    project.slots.filter(pk=slots["maker"]).update(deleted=True)
    project.slots.filter(pk=slots["price"]).update(datatype="decimal")
    project.rule_versions.filter(site=second).update(guessed=True)
    rows = table(signed_in, project, "records")
    assert list(rows[0])[3:] == ["_site", "site", "price", "code", "unconfirmed", "problems"]
    assert (rows[0]["site"], rows[0]["price"]) == (shop.product(0)["name"][0], shop.product(0)["price"][0])
    assert "before the slot had this datatype" in rows[0]["problems"]
    assert {(row["_site"], row["unconfirmed"]) for row in rows} == {("127.0.0.1", ""), ("Other", "yes")}
    assert list(table(signed_in, project, "records", site=second.pk)[0])[3:5] == ["name", "price"]


def test_each_site_has_its_own_pages_rule_and_settings(project, second, signed_in):
    first, api = project.first_site, f"/api/v1/projects/{project.pk}"
    assert {page.url.split("/")[2] for page, _ in dataset_of(second).labelled} == {second.urls[0].split("/")[2]}
    signed_in.patch(f"{api}/source?site={second.pk}", {"schedule": "0 6 * * *"}, "application/json")
    signed_in.patch(f"{api}/sites/{second.pk}", {"locale": "de_DE"}, "application/json")
    signed_in.post(f"/projects/{second.address}/runs/setup/", {"part": "keeping", "keep_runs": 3})
    settings = project.sites.values_list("schedule", "locale", "keep_runs", "live_rule__number")
    assert list(settings) == [("", "", 30, 1), ("0 6 * * *", "de_DE", 3, 2)]
    assert signed_in.get(f"{api}/source").json()["urls"] == first.urls
    assert [signed_in.get(f"{api}/pages", query).json()["count"] for query in ({}, {"site": second.pk})] == [8, 4]
    assert [signed_in.get(f"{api}/pages", {"site": one}).status_code for one in ("x", 999)] == [400, 404]
    studio = signed_in.get(f"/projects/{project.pk}/label/{second.pages.first().pk}/").text
    assert (f"/projects/{second.address}/learn" in studio, first.pages.last().name in studio) == (True, False)
    assert signed_in.post(f"/projects/{second.address}/rule/live", {"version": 1}).status_code == 404


def test_an_archive_carries_every_site(project, run_both, user):
    run_both()
    copy = imported(user, archive := exported(project))
    assert [(one.name, one.pages.count(), one.live_rule.number, one.runs.get().number) for one in copy.sites.all()] == [
        ("127.0.0.1", 4, 1, 1),
        ("Other", 4, 2, 2),
    ]
    assert files_of(exported(copy)) | {"project.jsonl": b""} == files_of(archive) | {"project.jsonl": b""}


def test_deleting_a_site_leaves_the_others(project, second, run_both, signed_in, client):
    run_both()
    first, under_way = project.first_site, lifecycle.start_run(project.first_site)
    project.memberships.create(user=(editor := User.objects.create_user("bo")), role="editor")
    stale = f"/projects/{first.address}/runs/setup/"
    assert signed_in.delete(f"/api/v1/projects/{project.pk}/sites/{first.pk}").status_code == 204
    assert (Project.objects.count(), Page.objects.count(), Run.objects.get().site) == (1, 4, second)
    assert not project.jobs.filter(pk=under_way.job_id).exists()
    assert signed_in.post(stale, {"part": "keeping", "keep_runs": 1}).status_code == 404
    assert lifecycle.start_run(second).number == 4
    with pytest.raises(RollerError, match="at least one site"):
        sites.delete_site(second)
    client.force_login(editor)
    assert client.delete(f"/api/v1/projects/{project.pk}/sites/{second.pk}").status_code == 403


def test_a_deleted_sites_images_go_with_it(demo):
    sites.add_site(demo, "Other")
    assert Resource.objects.exists()
    sites.delete_site(demo.first_site)
    assert not Resource.objects.exists()


def test_a_name_is_taken_once(project, signed_in):
    address = f"/projects/{project.pk}/all-sites/"
    assert "already" in signed_in.post(address, {"name": "shop"}).text
    assert project.first_site.name == ""
    assert signed_in.post(address, {"name": "B"})["Location"] == f"/projects/{project.sites.last().address}/label/"
    assert "already" in signed_in.post(address, {"name": " b "}).text
    assert list(project.sites.values_list("name", flat=True)) == ["Shop", "B"]
