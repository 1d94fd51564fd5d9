import pytest
from playwright.sync_api import Error, expect, sync_playwright

from learner.utilities.browser.discovery import find_chromium, missing_chromium
from tests.browser.user import User
from tests.running_app import RunningApp

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    """One server for all the tests, each of which makes a project of its own."""
    with RunningApp(tmp_path_factory.mktemp("data")) as app:
        yield app


# Not for the whole session: while Playwright runs in this thread, Django's ORM refuses to.
@pytest.fixture(scope="module")
def users_browser():
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch()  # Playwright's headless shell, which takes a third less time
        except Error:
            browser = playwright.chromium.launch(executable_path=find_chromium() or pytest.fail(missing_chromium()))
        yield browser


@pytest.fixture
def user(app, users_browser):
    """Signed in, with an empty tab. A script error or a breach of the app's own policy fails the test."""
    faults = []
    with users_browser.new_context(viewport={"width": 1280, "height": 720}, base_url=app.url) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.request.get(app.link, max_redirects=0)
        yield User(context.new_page())
    assert faults == []
