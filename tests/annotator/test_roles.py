"""Walks the whole URL configuration, so that a view added later is held to the roles too."""

import re

import pytest
from django.contrib.auth.models import User
from django.urls import URLResolver, get_resolver, reverse

METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
PUBLIC = {"sign-in", "choose-password"}
OUTSIDE_PROJECTS = PUBLIC | {
    *("sign-out", "account", "revoke-token", "change-password"),
    *("projects", "add-demo", "import-project", "api-projects", "api-import", "api-docs", "api-schema"),
}
"""The views that name no project. One belongs here only if it shows nothing but the user's own things."""
PROJECT = "<int:project_id>|<place:place>"
VIEWERS_MAY_POST = {"/projects/<place:place>/leave", "/api/v1/projects/<int:project_id>/extract"}


def routes(patterns=None, prefix="/"):
    for one in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(one.pattern)
        yield from routes(one.url_patterns, route) if isinstance(one, URLResolver) else [(route, one.name)]


def answers(client, project, wanted):
    """Access is decided before anything but the project is looked up, so any number will do for the rest."""
    for route, name in routes():
        if wanted(route, name):
            address = re.sub(r"<[^>]+>", "999999", re.sub(PROJECT, str(project.pk), route))
            found = [(method, client.generic(method, address)) for method in METHODS]
            offered = [(method, response) for method, response in found if response.status_code != 405]
            assert offered, route
            yield from ((f"{method} {route}", method, response) for method, response in offered)


def in_a_project(route, name):
    return re.search(PROJECT, route)


@pytest.fixture
def joined_as(client, project):
    def joined_as(role):
        member = User.objects.create_user("bo")
        if role:
            project.memberships.create(user=member, role=role)
        client.force_login(member)
        return client

    return joined_as


def test_every_view_names_a_project_or_is_known_to_need_none():
    assert {name for route, name in routes() if not in_a_project(route, name)} == OUTSIDE_PROJECTS


def test_a_visitor_gets_nothing(client, project):
    for what, _, response in answers(client, project, lambda route, name: name not in PUBLIC):
        assert response.status_code == 401 or response["Location"].startswith("/sign-in"), what


def test_for_a_stranger_the_project_does_not_exist(joined_as, project):
    for what, _, response in answers(joined_as(None), project, in_a_project):
        assert response.status_code == 404, what


def test_every_view_asks_for_the_role_and_a_viewer_changes_nothing(joined_as, project):
    def for_editors(route, name):
        return in_a_project(route, name) and route not in VIEWERS_MAY_POST

    for what, method, response in answers(joined_as("viewer"), project, for_editors):
        assert getattr(response.wsgi_request, "role", None) == "viewer", f"{what} does not go through annotator.access"
        assert method in ("GET", "HEAD", "OPTIONS") or response.status_code == 403, what


@pytest.mark.parametrize(
    ("role", "edits", "deletes"), [("viewer", 403, 403), ("editor", 302, 403), ("owner", 302, 302)]
)
def test_what_each_role_may_do(joined_as, project, role, edits, deletes):
    client = joined_as(role)
    assert client.get(reverse("pages", args=[project.pk])).status_code == 200
    assert client.post(reverse("ontology", args=[project.pk]), {"names": "price"}).status_code == edits
    assert project.slots.exists() == (edits == 302)
    assert client.post(reverse("delete-project", args=[project.pk])).status_code == deletes
