import pytest

from tests.depot import Depot


@pytest.fixture
def depot(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("ROLLER_SECRET_USER", "marisol")
    monkeypatch.setenv("ROLLER_SECRET_PASSWORD", "quiet-heron")
    monkeypatch.setattr("learner.commands.pictures.user_cache_path", lambda _: tmp_path / "cache")
    with Depot(tmp_path, capsys) as depot:
        yield depot


@pytest.fixture
def plain_depot(depot, monkeypatch):
    """For sites without scripts, on which a browser would only take time."""
    monkeypatch.setenv("ROLLER_CHROMIUM", "none")
    return depot
