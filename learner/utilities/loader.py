"""The one way to a page on the web, for labelling, extracting and crawling alike."""

import re
import threading
import time
from collections.abc import Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.browser.discovery import BrowserUnavailable, find_chromium, missing_chromium
from learner.utilities.guard import Guard
from learner.utilities.html.from_bytes import snapshot_from_bytes
from learner.utilities.html.hidden_secrets import without_secrets
from learner.utilities.html.json_tree import is_json_tree
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.urls import is_route, login_in, normalise_url, without_login
from learner.utilities.web import responses
from learner.utilities.web.client import PAGE, Around, HttpClient, Request, redirect_target
from learner.utilities.web.cookies import SavedSession
from learner.utilities.web.responses import Response, SignInNeeded
from learner.utilities.web.sign_in import is_sign_in_page
from learner.utilities.web.visitor import Visitor

if TYPE_CHECKING:
    from learner.utilities.browser.tab import Tab
    from learner.utilities.browser.window import Window

_PARALLEL = 6  # what browsers allow themselves for one host
_REFRESH = re.compile(rb"(?i)http-equiv\s*=\s*[\"']?refresh")
_REFRESH_SECONDS = 5
_HEAD_BYTES = 4096


class Loader:
    """A session with the web: one identity, one guard, one jar of cookies, one pool of connections and one browser.

    Every page is downloaded first. Chromium, which starts when it is first needed, then runs its scripts.
    Any thread may use it.
    """

    def __init__(
        self, guard: Guard, *, render: bool = True, resources: bool = True, visitor: Visitor | None = None
    ) -> None:
        """`resources=False` is for pages that nobody will look at: style sheets and images are not kept."""
        self.client = HttpClient(guard, visitor)
        self._render, self._resources = render, resources
        self._window: Window | None = None
        self._starting = threading.Lock()
        self.missing_browser: str | None = missing_chromium() if render and not find_chromium() else None
        """Why pages are not rendered although that was asked for, and what to do about it."""
        self.hidden_texts: set[str] = set()
        """Secrets, which no page that is kept may show."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()
        if self._window:
            self._window.close()
            self._window = None

    def load(self, url: str) -> Snapshot:
        """The page with its layout, rendered if that was asked for and there is a browser."""
        url = self.without_login(url)
        document = self.download(url)
        if self._render and not self.missing_browser:
            with suppress(BrowserUnavailable):
                return self.snapshot(document, url, render=True)
        snapshot = self.snapshot(document, url, render=False)
        if self.missing_browser and not document.is_json:
            warning = f"The page's scripts were not run, so what they build is missing. {self.missing_browser}"
            return replace(snapshot, warnings=(warning, *snapshot.warnings))
        return snapshot

    def snapshot(self, document: Response, name: str, *, render: bool) -> Snapshot:
        """A downloaded page as it is kept for labelling. A sign-in page that stands in for it is an error."""
        snapshot = snapshot_of(document, name)
        render = render and not is_json_tree(snapshot.html)
        snapshot = self._rendered(document, name) if render else without_secrets(snapshot, self.hidden_texts)
        if is_sign_in_page(snapshot.html, snapshot.url or name, name):
            raise SignInNeeded(name)
        return self._with_resources(snapshot) if self._resources and not render else snapshot

    def without_login(self, typed: str) -> str:
        """The URL that a user typed. Its `user:password@` is kept for requests to that host."""
        if login := login_in(url := normalise_url(typed)):
            self.client.add_login(login)
        return without_login(url)

    def saved_session(self) -> str:
        """The cookies and the local storage, for the `Visitor` of a later loader. They are secrets."""
        storage = self._window.storage() if self._window else None
        before = SavedSession.read(self.client.visitor.saved)
        return SavedSession(
            self.client.jar.cookies(given=False), before.storage if storage is None else storage
        ).written()

    def download(
        self,
        url: str,
        request: Request = PAGE,
        around: Around = nullcontext,
        *,
        name: str = "",
        also: Container[int] = (),
    ) -> Response:
        """Follows redirects, those in a `meta` element too. A status of 300 or more is an error, if not in `also`."""
        target, url = url, name or url
        for _ in range(limits.MAX_REDIRECTS + 1):
            response = self.client.fetch(target, request, around, name=url)
            if response.status in also:
                return replace(response, status=200)
            responses.check_status(url, response)
            if not (onward := _refresh_target(response, url)):
                return response
            target, request = onward, PAGE
        raise responses.too_many_redirects(url)

    @contextmanager
    def tab(self, name: str) -> Iterator["Tab"]:
        """Lends a tab of the session's browser, or raises `BrowserUnavailable`. `name` is what errors call its page."""
        from learner.utilities.browser.window import Window

        try:
            with self._starting:
                if self.missing_browser or (executable := find_chromium()) is None:
                    raise BrowserUnavailable(self.missing_browser or missing_chromium())
                window = self._window = self._window or Window(executable, self.client)
            with window.tab(name) as tab:
                yield tab
        except BrowserUnavailable as error:
            self.missing_browser = str(error)
            raise

    def prepare_browser(self) -> None:
        """Starts the browser in the background, while the first page is downloaded."""

        def start() -> None:
            with suppress(RollerError), self.tab(""):  # the first page will meet the same failure
                pass

        threading.Thread(target=start, daemon=True).start()

    def _rendered(self, document: Response, url: str, *, again: bool = True) -> Snapshot:
        try:
            with self.tab(url) as tab:
                tab.open(document, url, looks=True)
                return self.keep(tab)
        except responses.BrowserCrashed:
            if again:
                return self._rendered(document, url, again=False)
            raise

    def keep(self, tab: "Tab") -> Snapshot:
        """The page in a tab as it is kept for labelling, once it is at rest."""
        tab.settle()
        tab.reveal()
        snapshot = without_secrets(tab.capture(layout=True, resources=self._resources), self.hidden_texts)
        if self._window and (refused := self._window.refused()):
            warning = f"The page was kept from reaching private addresses: {', '.join(refused[:3])}."
            return replace(snapshot, warnings=(warning, *snapshot.warnings))
        return snapshot

    def _with_resources(self, snapshot: Snapshot) -> Snapshot:
        from learner.utilities.html.resources import Fetched, with_resources

        deadline, missed = time.monotonic() + limits.LOAD_SECONDS, []

        def fetch(url: str) -> Fetched | None:
            with suppress(RollerError):
                if (seconds := deadline - time.monotonic()) > 0.01:
                    got = self.client.fetch(
                        url, Request(accept="*/*", max_bytes=limits.MAX_RESOURCE_BYTES, seconds=seconds)
                    )
                    responses.check_status(url, got)
                    return Fetched(got.headers.get("content-type", ""), got.body, got.url if got.url != url else None)
            missed.append(url)
            return None

        with ThreadPoolExecutor(_PARALLEL) as pool:
            snapshot = with_resources(snapshot, fetch, mapper=pool.map)
        if missed:
            warning = f"{len(missed)} of the page's style sheets and images could not be loaded, such as {min(missed)}."
            return replace(snapshot, warnings=(*snapshot.warnings, warning))
        return snapshot


def snapshot_of(document: Response, name: str) -> Snapshot:
    """The page that was downloaded, before any script has run."""
    responses.check_is_page(name, document)
    url = document.url if is_route(document.url) else document.url.partition("#")[0]
    return snapshot_from_bytes(document.body, name, content_type=document.headers.get("content-type", ""), url=url)


def _refresh_target(response: Response, name: str) -> str | None:
    if response.media_type not in responses.HTML_TYPES or not _REFRESH.search(response.body, 0, _HEAD_BYTES):
        return None
    from w3lib.html import get_meta_refresh

    seconds, target = get_meta_refresh(response.body[:_HEAD_BYTES].decode(errors="replace"), response.url)
    is_redirect = seconds is not None and seconds < _REFRESH_SECONDS and target != response.url
    return redirect_target(name, response.url, target) if target and is_redirect else None
