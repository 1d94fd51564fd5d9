import pytest


@pytest.fixture(autouse=True)
def no_chromium(monkeypatch):
    monkeypatch.setenv("ROLLER_CHROMIUM", "no-such-browser")
