"""The requests of one tab: which are on their way, which went wrong, and what Roller adds to them or answers itself."""

import asyncio
import re
from base64 import b64encode
from collections import Counter
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error, Page, Request, Response
from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.browser.proxy import FilteringProxy
from learner.utilities.decoding import decode_page
from learner.utilities.guard import Unreachable, endpoint
from learner.utilities.html.markup import resource_address
from learner.utilities.html.resources import Fetched, media_type
from learner.utilities.web import responses
from learner.utilities.web.client import HttpClient
from learner.utilities.web.responses import DataRequest, LoadFailure, Transient
from learner.utilities.web.site import Site

_BUILDING = ("document", "script", "xhr", "fetch")
_LOOKS = ("stylesheet", "image", "font")
_POLLS = 2
"""A URL that is asked for more often than this is being polled, and is not waited for."""
_TIME_STAMP = re.compile(r"\d{10,}|0\.\d{6,}")
_MOST_ANSWERS = 30
_OWN = re.compile("user-agent|sec-|accept-|cookie|host|content-length|if-")
"""The headers that the HTTP client sets by itself."""
_BLANK_IMAGE = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
_NOT_PASSED_ON = ("content-encoding", "content-length", "transfer-encoding", "set-cookie", "content-disposition")
_CAUSES = {
    "ERR_CERT": responses.BAD_CERTIFICATE,
    "ERR_SSL": responses.BAD_CERTIFICATE,
    "ERR_UNSAFE_REDIRECT": "it redirects to an address that is not http or https",
    "ERR_TOO_MANY_REDIRECTS": "too many redirects",
    "ERR_UNSAFE_PORT": "browsers do not allow its port",
    "Download is starting": "it is a file to download, not a web page",
    "has been closed": "it closed its own window",
}


class Traffic:
    """Watches a tab's requests. It lives in the browser's thread."""

    def __init__(self, page: Page, session: CDPSession, client: HttpClient, proxy: FilteringProxy) -> None:
        self._page, self._session, self._client, self._proxy = page, session, client, proxy
        self._intercepted: list[dict[str, str]] = []
        self.idle = asyncio.Event()
        """Set when the last pending request ends."""
        self.begin("", None, looks=False)
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_finished)
        page.on("requestfailed", self._on_failed)
        session.on("Fetch.requestPaused", self._on_paused)
        session.on("Fetch.authRequired", self._decline_login)

    def begin(self, name: str, document: responses.Response | None, *, looks: bool) -> None:
        """Starts on a page whose request is answered with `document`. Without `looks` it gets no images or fonts."""
        self._name, self._document, self._looks = name, document, looks
        self.pending: set[Request] = set()
        self.finished: list[Request] = []
        self._asked: Counter[str] = Counter()
        self.failure: RollerError | None = None
        """Why the page itself could not be loaded."""
        self.lost_data: dict[str, str] = {}
        """The URLs that scripts asked for in vain, with the cause."""

    async def intercept(self) -> None:
        patterns = [
            {"resourceType": kind} for kind in ("Document", *(() if self._looks else ("Image", "Font", "Media")))
        ]
        if (patterns := [{"urlPattern": "*"}] if self._client.has_own_headers else patterns) != self._intercepted:
            self._intercepted = patterns
            await self._session.send("Fetch.enable", {"patterns": patterns, "handleAuthRequests": True})

    @property
    def is_building(self) -> bool:
        return any(request.resource_type in _BUILDING for request in self.pending)

    def forget(self, requests: list[Request]) -> None:
        self.pending.difference_update(requests)
        if not self.pending:
            self.idle.set()

    async def resources(self) -> dict[str, Fetched]:
        """The style sheets, images and fonts that the page got, by the addresses under which it asked for them."""
        found, size = {}, 0
        for request in self.finished:
            with suppress(Error):  # the browser has let go of the body
                response = None if request.resource_type in _BUILDING else await request.response()
                if response is None or not response.ok or size > limits.MAX_RESOURCES_BYTES:
                    continue
                # Chromium hands text over as UTF-8, whatever the header says.
                fetched = Fetched(media_type(response.headers.get("content-type")), await response.body())
                size += len(fetched.body)
                asked: Request | None = request
                while asked:
                    if key := resource_address(asked.url, asked.url):
                        found[key] = fetched._replace(redirected_to=None if asked is request else request.url)
                    asked = asked.redirected_from
        return found

    async def answers(self, site: Site, since: int) -> list[tuple[DataRequest, bytes]]:
        """The data that scripts got from the site, leaving out the first `since` finished requests."""
        found = []
        for request in self.finished[since:][-_MOST_ANSWERS:]:
            with suppress(Error):  # the browser has let go of the body
                is_data = request.resource_type in ("xhr", "fetch") and request.method in ("GET", "POST")
                if is_data and request.url in site and (response := await request.response()) and response.ok:
                    headers = {name: value for name, value in request.headers.items() if not _OWN.match(name)}
                    body = (request.post_data_buffer or b"") if request.method == "POST" else None
                    found.append((DataRequest(request.url, body, headers), await response.body()))
        return found

    async def _on_paused(self, event: dict[str, Any]) -> None:
        """Playwright's own routing would carry added headers along a redirect; this is asked at every hop."""
        kind, request, answer = event["resourceType"], event["request"], dict[str, Any]()
        if kind == "Document" and self._document:
            command, answer, self._document = "Fetch.fulfillRequest", _as_answer(self._document), None
        elif kind == "Image" and not self._looks:  # after a failure, pages put a placeholder's URL in its place
            command, answer = "Fetch.fulfillRequest", {"responseCode": 200, "body": _BLANK_IMAGE}
        elif kind in ("Font", "Media") and not self._looks:
            command, answer = "Fetch.failRequest", {"errorReason": "Aborted"}
        else:
            command = "Fetch.continueRequest"
            if own := self._client.own_headers(request["url"]):
                answer = {"headers": _listed({name.lower(): value for name, value in request["headers"].items()} | own)}
        with suppress(Error):
            await self._session.send(command, {"requestId": event["requestId"], **answer})

    async def _decline_login(self, event: dict[str, Any]) -> None:
        """Or the request would wait for someone to fill in the browser's dialog."""
        with suppress(Error):
            answer = {"requestId": event["requestId"], "authChallengeResponse": {"response": "CancelAuth"}}
            await self._session.send("Fetch.continueWithAuth", answer)

    def _is_page(self, request: Request) -> bool:
        return request.is_navigation_request() and request.frame == self._page.main_frame

    def _on_request(self, request: Request) -> None:
        asked = _TIME_STAMP.sub("", request.url + (request.post_data_buffer or b"").decode("latin-1"))
        self._asked[asked] += 1
        is_needed = request.resource_type in _BUILDING or (self._looks and request.resource_type in _LOOKS)
        if is_needed and (self._asked[asked] <= _POLLS or self._is_page(request)):
            self.pending.add(request)
            self.idle.clear()

    def _on_response(self, response: Response) -> None:
        request, status = response.request, response.status
        if self._is_page(request) and not (300 <= status < 400 and "location" in response.headers):
            self.pending &= {request}  # what the page before it asked for will never finish
            self._asked.clear()
            try:
                responses.check_is_page(self._name, responses.Response(response.url, status, response.headers))
            except RollerError as error:
                self.failure = error
        elif request.resource_type in ("xhr", "fetch") and (status in (401, 403, 429) or status >= 500):
            self.lost_data[request.url] = f"the server answered {status}"

    def _on_finished(self, request: Request) -> None:
        if request in self.pending:
            self.finished.append(request)
        self.forget([request])

    def _on_failed(self, request: Request) -> None:
        self.forget([request])
        if "ERR_ABORTED" in (message := request.failure or ""):
            return
        if request.resource_type in ("xhr", "fetch"):
            self.lost_data[request.url] = "the connection broke off"
        elif self._is_page(request):
            cause = None
            with suppress(RollerError):
                cause = self._proxy.failures.get(endpoint(request.url))
            kind = Transient if isinstance(cause, Unreachable) else LoadFailure
            self.failure = self.failure or (kind(self._name, cause) if cause else explained(self._name, message))


def explained(url: str, message: str) -> LoadFailure:
    """The failure that a message of Chromium or Playwright stands for. It does not quote it: it may hold a secret."""
    if cause := next((cause for sign, cause in _CAUSES.items() if sign in message.partition("\n")[0]), None):
        return LoadFailure(url, cause)
    return Transient(url, responses.BROKE_OFF if "net::ERR_" in message else "the browser failed on it")


def _as_answer(document: responses.Response) -> dict[str, Any]:
    """A page that declares its encoding keeps it, as its forms and links are sent in it."""
    kind, body = document.headers.get("content-type", ""), document.body
    if not (http_content_type_encoding(kind) or html_body_declared_encoding(body)):
        kind, body = "; charset=utf-8", decode_page(body).encode(errors="replace")
    headers = {name: value for name, value in document.headers.items() if name not in _NOT_PASSED_ON}
    headers["content-type"] = (document.media_type or "text/html") + "".join(kind.partition(";")[1:])
    return {"responseCode": 200, "responseHeaders": _listed(headers), "body": b64encode(body).decode()}


def _listed(headers: dict[str, str]) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in headers.items()]
