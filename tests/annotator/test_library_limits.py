"""Limits of Django and SQLite that ordinary use would run into."""

import sqlite3

import pytest
from django.core.management import call_command
from django.urls import reverse

from learner.errors import RollerError
from roller_site import environment
from tests.archive_files import imported


def test_a_form_may_have_thousands_of_ticks(signed_in, project):
    assert (
        signed_in.post(reverse("ontology", args=[project.pk]), {"names": "a", "slot": ["x"] * 1500}).status_code == 302
    )


def test_a_search_may_be_longer_than_sqlites_patterns(signed_in, user):
    assert signed_in.get(reverse("results", args=[imported(user).pk]), {"q": "a" * 60_000}).status_code == 200


def test_an_old_sqlite_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(RollerError, match=r"SQLite 3\.35"):
        environment.database(tmp_path)


def test_a_shared_server_passes_djangos_checks_for_deployment(settings):
    settings.SESSION_COOKIE_SECURE, settings.SECRET_KEY = True, "long and varied enough " * 3
    call_command("check", "--deploy", "--fail-level", "WARNING", "--tag", "security")
