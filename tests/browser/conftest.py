import pytest
from playwright.sync_api import expect, sync_playwright

from learner.utilities.browser.discovery import find_chromium, missing_chromium
from tests.browser.user import User
from tests.running_app import RunningApp

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with RunningApp(tmp_path_factory.mktemp("data")) as app:
        yield app


# Not for the whole session: while Playwright runs in this thread, Django's ORM refuses to.
@pytest.fixture(scope="module")
def users_browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium() or pytest.fail(missing_chromium()))


@pytest.fixture
def user(app, users_browser):
    """Signed in, and on the list of projects. A script error or a breach of the app's own policy fails the test."""
    faults = []
    with users_browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        tab = context.new_page()
        tab.goto(app.link)
        yield User(tab)
    assert faults == []
