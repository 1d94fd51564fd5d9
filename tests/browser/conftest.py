from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from learner.utilities.browser.discovery import find_chromium, missing_chromium
from tests.browser.user import User
from tests.running_app import RunningApp

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)
_running = ExitStack()


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    """One server for all the tests, each of which makes a project of its own."""
    with RunningApp(tmp_path_factory.mktemp("data")) as app:
        yield app


@cache
def users_browser():
    _running.close()  # what a launch that failed has left
    _running.callback(users_browser.cache_clear)
    chromium = _running.enter_context(sync_playwright()).chromium
    return chromium.launch(executable_path=find_chromium() or pytest.fail(missing_chromium()))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(nextitem):
    """The browser stays only from one test with a user to the next: beside Playwright, Django's ORM refuses to run."""
    try:
        return (yield)
    finally:
        if not (nextitem and nextitem.path.is_relative_to(Path(__file__).parent) and "user" in nextitem.fixturenames):
            _running.close()


@pytest.fixture
def user(app):
    """Signed in, with an empty tab. A script error or a breach of the app's own policy fails the test."""
    faults = []
    with users_browser().new_context(viewport={"width": 1280, "height": 720}, base_url=app.url) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.request.get(app.link, max_redirects=0)
        yield User(context.new_page())
    assert faults == []
