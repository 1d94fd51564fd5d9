"""Renders one address in Chromium and freezes the result."""

import asyncio
import json
import re
import secrets
import time
from contextlib import suppress
from typing import Any

from msgspec.structs import replace
from playwright.async_api import BrowserContext, CDPSession, Error, Page, Request, Response
from selectolax.lexbor import LexborHTMLParser

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.browser.chromium import Chromium, Crashed, TooMuchMemory, evaluate_apart
from learner.utilities.browser.layout import rendering_of, script_call
from learner.utilities.browser.proxy import FilteringProxy
from learner.utilities.characters import HALF_A_CHARACTER
from learner.utilities.guard import ForbiddenAddress, Guard, endpoint
from learner.utilities.html.markup import resource_address
from learner.utilities.html.passwords import without_passwords
from learner.utilities.html.resources import Fetched, media_type, with_resources
from learner.utilities.html.size_guard import check_size, check_structure
from learner.utilities.html.snapshot import Rendering, Snapshot
from learner.utilities.urls import Login
from learner.utilities.web import responses

_POLL_SECONDS = 0.1
_QUIET_SECONDS = 0.4
_TIMER_SECONDS = 3.5
"""Carousels and trackers set timers for ever, so timers hold a page up for no longer than this."""
_KEPT = ("stylesheet", "image", "font")
_BUILDING = ("document", "script", "xhr", "fetch")
_CAUSES = {
    "ERR_CERT": "the site's certificate is not valid",
    "ERR_SSL": "the secure connection failed",
    "ERR_UNSAFE_REDIRECT": "it redirects to an address that is not http or https",
    "ERR_UNSAFE_PORT": "browsers do not allow its port",
    "ERR_EMPTY_RESPONSE": "the server hung up without an answer",
    "ERR_CONTENT_LENGTH_MISMATCH": "the connection broke off before the whole page had arrived",
    "ERR_INCOMPLETE_CHUNKED_ENCODING": "the connection broke off before the whole page had arrived",
    "Download is starting": "it is a file to download, not a web page",
    "has been closed": "it closed its own window",
}


def capture(
    chromium: Chromium, url: str, guard: Guard, login: Login | None = None, *, resources: bool = True
) -> Snapshot:
    mark = f"data-roller-{secrets.token_hex(6)}"

    async def job(context: BrowserContext) -> tuple[PageLoad, dict[str, Any]]:
        page = await context.new_page()
        visit = PageLoad(url, page, await context.new_cdp_session(page), proxy, resources)
        return visit, await visit.freeze(mark)

    with FilteringProxy(guard) as proxy:
        try:
            through = {"server": proxy.url, "bypass": "<-loopback>"}
            account = login and {"username": login.user, "password": login.password, "origin": login.origin}
            visit, frozen = chromium.run(
                job,
                limits.LOAD_SECONDS,
                repeatable=True,
                proxy=through,
                service_workers="block",
                http_credentials=account,
            )
        except TimeoutError as error:
            raise responses.too_slow(url) from error
        except (Crashed, TooMuchMemory) as error:
            raise responses.load_failure(url, error.message) from error
        except Error as error:
            raise _explain(url, error.message) from error

    if frozen["empty"]:
        raise RollerError(f"{url} is empty.")
    snapshot = frozen_snapshot(frozen, mark, url)
    snapshot = with_resources(snapshot, visit.fetched.get) if resources else snapshot
    return replace(snapshot, warnings=(*visit.warnings(), *snapshot.warnings))


class PageLoad:
    """Watches one page from its first request until it is frozen."""

    def __init__(self, url: str, page: Page, session: CDPSession, proxy: FilteringProxy, resources: bool) -> None:
        self.fetched: dict[str, Fetched] = {}
        self._url = url
        self._page = page
        self._session = session
        self._proxy = proxy
        self._pending: set[Request] = set()
        self._worker_scripts: set[str] = set()
        self._finished: list[Request] = []
        self._resources = resources
        self._unfinished = False
        self._received: dict[str, int] = {}
        self._failure: asyncio.Future[RollerError] = asyncio.get_running_loop().create_future()
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_finished)
        page.on("requestfailed", self._on_failed)
        session.on("Network.requestWillBeSent", self._note_worker)
        session.on("Network.responseReceived", self._on_headers)
        session.on("Network.dataReceived", self._on_data)

    async def freeze(self, mark: str) -> dict[str, Any]:
        work = asyncio.ensure_future(self._load_and_freeze(mark))
        try:
            await asyncio.wait((work, self._failure), return_when=asyncio.FIRST_COMPLETED)
            if self._failure.done():
                raise self._failure.result()
            return work.result()
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)

    def warnings(self) -> list[str]:
        failures = self._proxy.failures.items()
        refused = sorted(f"{host}:{port}" for (host, port), why in failures if isinstance(why, ForbiddenAddress))
        warnings = [f"The page was kept from reaching private addresses: {', '.join(refused[:3])}."] if refused else []
        if self._unfinished:
            warnings.append(
                f"The page was still loading after {limits.SETTLE_SECONDS:g} seconds; parts may be missing."
            )
        return warnings

    async def _load_and_freeze(self, mark: str) -> dict[str, Any]:
        await self._session.send("Network.enable")
        await self._page.add_init_script(script_call("timers"))
        try:
            await self._page.goto(self._url, wait_until="domcontentloaded", timeout=0)
        except Error:
            await asyncio.sleep(_POLL_SECONDS)  # the event that tells the cause may come second
            raise
        deadline = time.monotonic() + limits.SETTLE_SECONDS
        while True:
            try:
                await self._settle(deadline, _TIMER_SECONDS)
                if await evaluate_apart(self._session, script_call("reveal")):
                    await self._settle(max(deadline, time.monotonic() + 2), 0)
                frozen: dict[str, Any] = json.loads(await evaluate_apart(self._session, script_call("freeze", mark)))
                break
            except Error as error:
                # A script or a refresh took the page elsewhere, and the new one gets its turn.
                if not re.search("context|navigat", error.message) or self._page.is_closed():
                    raise
                await self._page.wait_for_load_state("domcontentloaded", timeout=0)
        if not frozen["url"].startswith(("http://", "https://")):
            raise responses.load_failure(self._url, "it leads to an address that gives no web page")
        await self._keep_resources()
        return frozen

    async def _settle(self, deadline: float, timer_seconds: float) -> None:
        """Wait until nothing is on its way, no short timer is due, and the content has stopped changing."""
        started = quiet_since = time.monotonic()
        before = None
        while (now := time.monotonic()) < deadline:
            size, scripted = json.loads(await evaluate_apart(self._session, script_call("progress")))
            due = now - started < timer_seconds and await self._page.evaluate("window[Symbol.for('roller.due')]?.()")
            if self._awaited() or due or size != before:
                quiet_since = now
            elif not scripted or now - quiet_since >= _QUIET_SECONDS:
                return
            before = size
            await asyncio.sleep(_POLL_SECONDS)
        self._unfinished |= any(request.resource_type in _BUILDING for request in self._awaited())

    def _awaited(self) -> list[Request]:
        # The page never hears that a shared worker's script has arrived.
        return [request for request in self._pending if request.url not in self._worker_scripts]

    async def _keep_resources(self) -> None:
        size = 0
        for request in self._finished:
            with suppress(Error):  # the browser has let go of the body
                response = await request.response()
                if response is None or not response.ok or size > limits.MAX_RESOURCES_BYTES:
                    continue
                # Chromium hands text over as UTF-8, whatever the header says.
                fetched = Fetched(media_type(response.headers.get("content-type")), await response.body())
                size += len(fetched.body)
                for hop, asked in enumerate(_redirect_chain(request)):
                    if key := resource_address(asked.url, asked.url):
                        self.fetched[key] = fetched._replace(redirected_to=request.url if hop else None)

    def _is_page(self, request: Request) -> bool:
        return request.is_navigation_request() and request.frame == self._page.main_frame

    def _fail(self, error: RollerError) -> None:
        if not self._failure.done():
            self._failure.set_result(error)

    def _on_request(self, request: Request) -> None:
        if request.resource_type in _BUILDING + _KEPT:
            self._pending.add(request)
        if self._is_page(request) and len(_redirect_chain(request)) > limits.MAX_REDIRECTS + 1:
            self._fail(responses.too_many_redirects(self._url))

    def _on_response(self, response: Response) -> None:
        headers = response.headers
        if self._is_page(response.request) and not (300 <= response.status < 400 and "location" in headers):
            self._pending &= {response.request}  # what the page before it asked for will never finish
            try:
                responses.check_status(self._url, response.status)
                responses.check_page_headers(self._url, headers.get("content-type"), headers.get("content-length"))
            except RollerError as error:
                self._fail(error)

    def _on_finished(self, request: Request) -> None:
        self._pending.discard(request)
        if self._resources and request.resource_type not in _BUILDING:
            self._finished.append(request)

    def _on_failed(self, request: Request) -> None:
        self._pending.discard(request)
        if self._is_page(request) and "ERR_ABORTED" not in (failure := request.failure or ""):
            cause = None
            with suppress(RollerError):
                cause = self._proxy.failures.get(endpoint(request.url))
            self._fail(responses.load_failure(self._url, cause) if cause else _explain(self._url, failure))

    def _note_worker(self, event: dict[str, Any]) -> None:
        if not event["loaderId"]:
            self._worker_scripts.add(event["request"]["url"])

    def _on_headers(self, event: dict[str, Any]) -> None:
        if event["type"] == "Document":
            self._received[event["requestId"]] = 0

    def _on_data(self, event: dict[str, Any]) -> None:
        if (request := event["requestId"]) in self._received:
            self._received[request] += event["dataLength"]
            try:
                check_size(self._received[request], self._url)
            except RollerError as error:
                self._fail(error)


def _redirect_chain(request: Request) -> list[Request]:
    chain = [request]
    while earlier := chain[-1].redirected_from:
        chain.append(earlier)
    return chain


def _explain(url: str, message: str) -> RollerError:
    first_line = message.partition("\n")[0]
    causes = (cause for sign, cause in _CAUSES.items() if sign in first_line)
    return responses.load_failure(url, next(causes, f"the browser reported {first_line}"))


def frozen_snapshot(frozen: dict[str, Any], mark: str, name: str) -> Snapshot:
    """The snapshot of what `freeze.js` returned, without resources."""
    marked = HALF_A_CHARACTER.sub("\ufffd", frozen["html"])
    html = re.sub(rf' {mark}="\d+"', "", marked)
    check_size(len(html), name)
    check_structure(html, name)
    rendering = _marked_rendering(html, marked, mark, frozen["rows"])
    return without_passwords(Snapshot(html, frozen["url"], True, rendering=rendering))


def _marked_rendering(html: str, marked: str, mark: str, rows: list[list[str | float] | None]) -> Rendering | None:
    """Parsing changes a tree that scripts built, so the marks say which row is whose."""
    elements = LexborHTMLParser(marked).css("*")
    # In badly nested markup even attributes can change the tree; no boxes are better than other elements' boxes.
    if [element.tag for element in elements] != [element.tag for element in LexborHTMLParser(html).css("*")]:
        return None
    return rendering_of([rows[int(row)] if (row := element.attrs.get(mark)) else None for element in elements])
