import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, reverse

from annotator import urls
from annotator.jobs import queue
from annotator.models import Project, Resource
from annotator.services import accounts
from annotator.services.projects import create_project


def routes(patterns=urls.urlpatterns, prefix="/"):
    for one in patterns:
        route = prefix + str(one.pattern)
        yield from routes(one.url_patterns, route) if isinstance(one, URLResolver) else [route]


@pytest.fixture
def addresses(demo, work):
    """Every route that has all the given parts, filled in with things of the demo."""
    queue.start(demo, "learn")
    page = demo.pages.first()
    things = {
        "project_id": demo.pk,
        "page_id": page.pk,
        "resource_id": page.resources.first().pk,
        "slot_id": demo.slots.first().pk,
        "job_id": work().pk,
        "format": "csv",
    }

    def addresses(part="", **others):
        filled = things | others
        found = [re.sub(r"<\w+:(\w+)>", lambda m: str(filled[m[1]]), route) for route in routes() if part in route]
        assert found
        return found

    return addresses


def test_nothing_is_served_without_signing_in(client, addresses):
    for address in set(addresses()) - {"/sign-in"}:
        for response in (client.get(address), client.post(address)):
            assert response.status_code == 302, address
            assert response.url.startswith("/sign-in"), address


def test_another_users_things_do_not_exist(client, addresses):
    stranger = User.objects.create_user("bo")
    client.force_login(stranger)
    assert "tea shop" not in client.get("/").text
    own = create_project(stranger, "Mine").pk
    through_own = [one for part in ("page_id", "slot_id", "job_id") for one in addresses(part, project_id=own)]
    for address in addresses("project_id") + through_own:
        assert {client.get(address).status_code, client.post(address).status_code} <= {404, 405}, address


def test_no_get_fails_and_each_has_a_policy_against_outside_scripts(signed_in, addresses):
    for address in addresses():
        response = signed_in.get(address)
        assert response.status_code in (200, 302, 405), address
        stored = address.endswith("/frame") or "/resources/" in address
        policy = response["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'" if stored else "default-src 'self'"), address
        assert ("sandbox" in policy) == stored
        assert "script" not in policy


def test_a_post_needs_the_csrf_token(user, addresses):
    client = Client(enforce_csrf_checks=True)
    client.force_login(user)
    assert {client.post(address).status_code for address in addresses()} == {403}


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

    lasting, once = accounts.issue_token(user), accounts.issue_token(user, single_use=True)
    assert [status(token) for token in (lasting, lasting, once, once, "guess")] == [302, 302, 302, 403, 403]
    accounts.revoke_tokens(user)
    assert status(lasting) == 403


def test_the_demo_comes_once(db):
    accounts.owner().memberships.get().project.delete()
    accounts.owner()
    assert not Project.objects.exists()
