import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, reverse
from selectolax.lexbor import LexborHTMLParser

from annotator import first_start, urls
from annotator.jobs import queue
from annotator.models import Job, Project, Resource
from annotator.services.accounts import tokens
from annotator.services.projects import create_project
from annotator.services.runs import lifecycle, sources
from tests.archive_files import exported, imported


def routes(patterns=urls.urlpatterns, prefix="/"):
    for one in patterns:
        route = prefix + str(one.pattern)
        yield from routes(one.url_patterns, route) if isinstance(one, URLResolver) else [route]


@pytest.fixture
def addresses(demo, work):
    """Every route of a project that has the given part, filled in with things of the demo."""
    queue.start(demo.first_site, "learn")
    page, job = demo.pages.first(), work()
    sources.set_source(demo.first_site, "https://shop.example/")
    run = lifecycle.start_run(demo.first_site)
    Job.objects.filter(pk=run.job_id).update(state="done")
    demo.runs.update(outcome="good")
    things = {
        "project_id": demo.pk,
        "page_id": page.pk,
        "resource_id": page.resources.first().pk,
        "slot_id": demo.slots.first().pk,
        "job_id": job.pk,
        "site_id": job.site_id,
        "member_id": demo.memberships.get().pk,
        "name": "ann",
        "digest": "0",
        "number": 1,
        "position": 1,
        "format": "csv",
        "kind": "csv",
    }

    def addresses(part="projects/<", **others):
        filled = things | others
        filled["place"] = filled["project_id"]
        found = [re.sub(r"<\w+:(\w+)>", lambda m: str(filled[m[1]]), route) for route in routes() if part in route]
        assert found
        return found

    addresses.things = things
    return addresses


def test_another_projects_things_cannot_be_reached_through_ones_own(client, addresses):
    stranger = User.objects.create_user("bo")
    client.force_login(stranger)
    assert "tea shop" not in client.get("/").text
    own = create_project(stranger, "Mine").pk
    for part in ("page_id", "slot_id", "job_id", "site_id", "member_id", ":number"):
        for address in addresses(part, project_id=own):
            statuses = {
                client.generic(method, address).status_code for method in ("GET", "POST", "PUT", "PATCH", "DELETE")
            }
            assert statuses <= {404, 405}, address


def test_another_projects_ids_do_nothing_in_a_query_or_a_body(client, demo, addresses):
    before, theirs = exported(demo), addresses.things
    client.force_login(stranger := User.objects.create_user("bo"))
    own = imported(stranger)
    page, slot = own.pages.first().pk, theirs["slot_id"]
    ours = {"project_id": own.pk, "page_id": page, "slot_id": own.slots.first().pk, "number": 2}
    query = {"page": theirs["page_id"], "slot": slot, "sort": slot, "version": 2, "before": 1, "after": 2}
    for address in filter(re.compile("/(rule|results|resources|jobs)/").search, addresses(**ours)):
        answer = client.get(address, query)
        assert answer.status_code < 500, address
        assert not re.search(b"tea shop|Morning Ferry|morning-ferry", answer.getvalue()), address
        assert answer.status_code in (404, 405) or not re.search("/(resources|jobs)/[0-9]", address), address

    at, node = f"/projects/{own.pk}", {"node": 9}
    for change in (
        {"type": "AddLabel", "place": node},
        {"type": "Reject", "place": node},
        {"type": "SetAbsent", "absent": True},
    ):
        edit = {"id": "a", "revision": own.pages.first().annotation.revision, "changes": [change | {"slot": slot}]}
        assert "slot" in client.post(f"{at}/label/{page}/save", edit, "application/json").json()["error"]
    assert "no slot number" in client.post(f"{at}/runs/setup/", {"part": "key", "key": slot}, follow=True).text
    assert exported(demo) == before


def test_no_get_fails_and_each_has_a_policy_against_outside_scripts(signed_in, addresses):
    for address in [*addresses(), "/", "/account/", "/api/"]:
        response = signed_in.get(address)
        assert response.status_code < 500, address
        stored = response.status_code != 404 and (address.endswith("/frame") or "/resources/" in address)
        policy = response["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'" if stored else "default-src 'self'"), address
        assert ("sandbox" in policy) == stored
        assert "script" not in policy


def test_a_viewer_is_offered_no_control_that_would_be_refused(client, demo, addresses):
    viewer = User.objects.create_user("bo")
    demo.memberships.create(user=viewer, role="viewer")
    client.force_login(viewer)
    queue.start(demo.first_site, "learn")
    offered, screens = [], 0
    for address in addresses():
        response = client.get(address)
        if response.status_code == 200 and not response.streaming and "text/html" in response["Content-Type"]:
            screen, screens = LexborHTMLParser(response.text), screens + 1
            for inert in screen.css("fieldset[disabled], form[action$='/leave']"):
                inert.remove()
            controls = screen.css(
                "[hx-post], form[method=post] :is(button, select, textarea, input:not([type=hidden]))"
            )
            offered += [(address, one.html[:80]) for one in controls]
    assert screens > 10
    assert not offered, dict(offered)


def test_a_post_needs_the_csrf_token(user, addresses):
    client = Client(enforce_csrf_checks=True)
    client.force_login(user)
    assert {client.generic("POST", address).status_code for address in [*addresses(), "/sign-in", "/account/"]} == {403}


@pytest.mark.parametrize("address", ["/sign-in", "/static/logo.svg"])
def test_a_foreign_host_is_refused(client, db, address):
    assert client.get(address, headers={"Host": "localhost:8000"}).status_code == 200
    assert client.get(address, headers={"Host": "rebound.example"}).status_code == 400


def test_a_stored_file_is_never_served_as_a_script(signed_in, addresses):
    Resource.objects.update(content_type="text/javascript")
    response = signed_in.get(addresses("resource_id")[0])
    assert (response["Content-Type"], response["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")


def test_sign_in_links(user):
    def status(token):
        return Client().get(reverse("sign-in"), {"token": token}).status_code

    lasting, once = tokens.issue_token(user), tokens.issue_token(user, single_use=True)
    assert [status(token) for token in (lasting, lasting, once, once, "guess")] == [302, 302, 302, 403, 403]
    tokens.revoke_tokens(user)
    assert status(lasting) == 403


def test_the_demo_comes_once(db):
    first_start.owner().memberships.get().project.delete()
    first_start.owner()
    assert not Project.objects.exists()
