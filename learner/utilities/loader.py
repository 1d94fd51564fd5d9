"""Loads pages from the web: rendered by Chromium where there is one, else by a plain download."""

from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from learner.utilities.browser.discovery import find_chromium, missing_chromium
from learner.utilities.guard import Guard
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.urls import login_in, normalise_url, without_login
from learner.utilities.web.download import download_page

if TYPE_CHECKING:
    from learner.utilities.browser.chromium import Chromium


class Loader:
    """One browser for many pages, started at the first. Pages share no cookies or storage."""

    def __init__(self, guard: Guard, *, render: bool = True, resources: bool = True) -> None:
        """`resources=False` is for pages that nobody will look at: style sheets and images are not kept."""
        self._guard = guard
        self._resources = resources
        self._executable = find_chromium() if render else None
        self._chromium: Chromium | None = None
        self.missing_browser: str | None = missing_chromium() if render and not self._executable else None
        """Why pages are not rendered although that was asked for, and what to do about it."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._chromium:
            self._chromium.close()
            self._chromium = None

    def load(self, url: str) -> Snapshot:
        typed = normalise_url(url)
        url, login = without_login(typed), login_in(typed)
        if self._executable and not self.missing_browser:
            from learner.utilities.browser.capture import capture
            from learner.utilities.browser.chromium import BrowserUnavailable, Chromium

            self._chromium = self._chromium or Chromium(self._executable)
            try:
                return capture(self._chromium, url, self._guard, login, resources=self._resources)
            except BrowserUnavailable as error:
                self.missing_browser = str(error)
        snapshot = download_page(url, self._guard, login, resources=self._resources)
        if self.missing_browser:
            warning = f"The page's scripts were not run, so what they build is missing. {self.missing_browser}"
            return replace(snapshot, warnings=(warning, *snapshot.warnings))
        return snapshot
