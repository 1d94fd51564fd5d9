"""Runs the scripts of a page that has been downloaded, and clicks or scrolls for more of its records."""

import asyncio
import json
import secrets
import time
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from playwright.async_api import BrowserContext, Error, Request, Response

from learner.dataset.page.document import Page
from learner.errors import RollerError
from learner.feeds.crawling.downloader import Hung, Transient
from learner.feeds.crawling.job import USER_AGENT, CrawlJob
from learner.utilities import limits
from learner.utilities.browser.capture import PageLoad, frozen_snapshot
from learner.utilities.browser.chromium import Chromium, Crashed, TooMuchMemory, evaluate_apart
from learner.utilities.browser.discovery import find_chromium, missing_chromium
from learner.utilities.browser.layout import script_call
from learner.utilities.browser.proxy import FilteringProxy
from learner.utilities.web import responses

_TO_THE_END = """async () => {
  const boxes = [...document.querySelectorAll("*")].filter((box) => box.scrollHeight > box.clientHeight + 50);
  for (const top of [0, 1e9]) {
    for (const box of boxes) box.scrollTo({ top, behavior: "instant" });
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  }
}"""
_LATE_SECONDS = 2.0


class Step(NamedTuple):
    """What to do for more: click the button at an XPath or, without one, scroll."""

    button: str | None = None


Reader = Callable[[Page], tuple[bool, Step | None]]
"""Takes the page as it stands; says whether it held anything new, and what to do next."""


class Browser:
    def __init__(self, job: CrawlJob) -> None:
        if (executable := find_chromium()) is None:
            raise RollerError(f"This site's pages need a browser. {missing_chromium()}")
        self._job, self._chromium = job, Chromium(executable)

    def close(self) -> None:
        self._chromium.close()

    def browse(self, page: Page, cookies: dict[str, str], read: Reader) -> None:
        job, url = self._job, page.url or ""

        async def work(context: BrowserContext) -> None:
            home = "/".join(url.split("/")[:3])
            await context.add_cookies([{"name": name, "value": value, "url": home} for name, value in cookies.items()])
            tab = await context.new_page()
            await _Stay(url, tab, await context.new_cdp_session(tab), proxy, False).run(page, job, read)

        with FilteringProxy(job.guard) as proxy:
            through = {"server": proxy.url, "bypass": "<-loopback>"}
            seconds = (limits.LOAD_SECONDS + job.options.delay) * job.options.max_pages
            try:
                self._chromium.run(work, seconds, proxy=through, service_workers="block", user_agent=USER_AGENT)
            except TimeoutError:
                raise Hung(f"its scripts took more than {limits.LOAD_SECONDS:g} seconds") from None
            except TooMuchMemory as error:  # another try would end the same way
                raise responses.load_failure(url, error.message) from None
            except Crashed as error:
                raise Transient(error.message) from None
            except Error:  # the message may quote a header
                raise Transient("the browser failed on it") from None


class _Stay(PageLoad):
    """A visit that goes on after the page has loaded."""

    async def run(self, page: Page, job: CrawlJob, read: Reader) -> None:
        self._job, self._downloaded = job, [page.html]
        self._trouble: str | None = None
        self._mark = f"data-roller-{secrets.token_hex(6)}"
        self._session.on("Fetch.requestPaused", self._forward)
        await self._session.send("Fetch.enable")
        async with asyncio.timeout(limits.LOAD_SECONDS):
            grew, step = read(self._page_of(await self.freeze(self._mark), page.name))
        while step:
            await asyncio.sleep(job.options.delay)
            self._trouble = None
            async with asyncio.timeout(limits.LOAD_SECONDS):
                if not await self._take(step):
                    return
                grew, step = await self._read_again(page.name, read)
                if not grew and step:
                    await asyncio.sleep(_LATE_SECONDS)
                    grew, step = await self._read_again(page.name, read)
            if not grew:
                break
        if self._trouble and not grew:  # or a failure would pass for the end of the list
            raise Transient(self._trouble)

    async def _take(self, step: Step) -> bool:
        if step.button is None:
            await self._page.evaluate(_TO_THE_END)
            return True
        button = self._page.locator(f"xpath={step.button}")
        if not (await button.is_visible() and await button.is_enabled()):
            return False
        await button.dispatch_event("click")  # a cookie banner may lie over it
        return True

    async def _read_again(self, name: str, read: Reader) -> tuple[bool, Step | None]:
        await self._settle(time.monotonic() + limits.SETTLE_SECONDS, 0)
        if self._unfinished:
            self._trouble, self._unfinished = "more records were still on their way", False
        frozen = json.loads(await evaluate_apart(self._session, script_call("freeze", self._mark)))
        return read(self._page_of(frozen, name))

    def _page_of(self, frozen: dict[str, Any], name: str) -> Page:
        if not self._job.is_on_site(frozen["url"]):
            raise RollerError(f"{name} could not be loaded: its scripts lead off the site.")
        return Page.from_snapshot(frozen_snapshot(frozen, self._mark, name), name)

    async def _forward(self, event: dict[str, Any]) -> None:
        """Playwright's own routing would carry added headers along a redirect; this is asked at every hop."""
        answer, request = {"requestId": event["requestId"]}, event["request"]
        with suppress(Error):
            if event["resourceType"] == "Document" and self._downloaded:
                kind = [{"name": "Content-Type", "value": "text/html; charset=utf-8"}]
                body = b64encode(self._downloaded.pop().encode()).decode()
                whole = {"responseCode": 200, "responseHeaders": kind, "body": body}
                await self._session.send("Fetch.fulfillRequest", answer | whole)
                return
            own = self._job.headers_for(request["url"])
            own.pop("cookie", None)  # the browser has them
            if own:
                headers = {name.lower(): value for name, value in request["headers"].items()} | own
                answer["headers"] = [{"name": name, "value": value} for name, value in headers.items()]
            await self._session.send("Fetch.continueRequest", answer)

    def _on_response(self, response: Response) -> None:
        super()._on_response(response)
        if (response.status == 429 or response.status >= 500) and self._asks_for_data(response.request):
            self._trouble = f"the server answered {response.status} when asked for more records"

    def _on_failed(self, request: Request) -> None:
        super()._on_failed(request)
        if self._asks_for_data(request) and "ERR_ABORTED" not in (request.failure or ""):
            self._trouble = "the connection broke off when more records were asked for"

    def _asks_for_data(self, request: Request) -> bool:
        return request.resource_type in ("xhr", "fetch") and self._job.is_on_site(request.url)
