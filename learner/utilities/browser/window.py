"""The browser's side of a session: tabs that have the HTTP client's identity and cookies, behind its guard."""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from playwright.async_api import BrowserContext, Error

from learner.utilities import limits
from learner.utilities.browser.chromium import Chromium, Instance, quietly
from learner.utilities.browser.layout import script_call
from learner.utilities.browser.proxy import FilteringProxy
from learner.utilities.browser.tab import Tab
from learner.utilities.browser.traffic import Traffic
from learner.utilities.guard import ForbiddenAddress
from learner.utilities.web.client import HttpClient
from learner.utilities.web.cookies import Cookie, SavedSession
from learner.utilities.web.responses import BrowserCrashed
from learner.utilities.web.visitor import USER_AGENT

_Cookies = dict[tuple[str, str, str], Cookie]


class Window:
    """Lends out tabs, and keeps them for the next page, as a new one costs more than most pages do."""

    def __init__(self, executable: str, client: HttpClient) -> None:
        self._client = client
        self._chromium, self._proxy = Chromium(executable), FilteringProxy(client.guard)
        self._open: tuple[Instance, BrowserContext] | None = None
        self._idle: list[Tab] = []
        self._free = threading.Semaphore(limits.AT_A_TIME)
        self._crashed_on: set[str] = set()
        self._clearing = threading.Lock()
        self._turn = asyncio.Lock()
        self._known: tuple[_Cookies, _Cookies] = {}, {}
        """The client's cookies and the browser's, when they were last brought into line."""

    def close(self) -> None:
        self._chromium.close()
        self._proxy.server_close()

    def refused(self) -> list[str]:
        """The private hosts that pages were kept from since the last call."""
        failures, self._proxy.failures = self._proxy.failures, {}
        return sorted(f"{host}:{port}" for (host, port), why in failures.items() if isinstance(why, ForbiddenAddress))

    def storage(self) -> list[Any] | None:
        """The local storage of the pages so far, or None if the browser is gone. It hands their cookies over too."""

        async def ask() -> list[Any] | None:
            if self._open is None or not await quietly(self.share_cookies()):
                return None
            return (await asyncio.wait_for(self._open[1].storage_state(), limits.LOAD_SECONDS))["origins"]

        with suppress(Error, TimeoutError):
            return self._chromium.wait_for(ask())
        return None

    @contextmanager
    def tab(self, name: str) -> Iterator[Tab]:
        """Waits while all tabs are in use. `name` is what a failure calls the page."""
        with self._place_for(name):
            try:
                tab = self._chromium.wait_for(self._lend())
            except (Error, TimeoutError):
                raise BrowserCrashed(name, "the browser failed on it") from None
            tab.name = name
            try:
                yield tab
            finally:
                self._chromium.wait_for(self._take_back(tab))

    @contextmanager
    def _place_for(self, name: str) -> Iterator[None]:
        """A page that was open in a crash gets the browser to itself, so the one to blame takes no other with it."""
        with ExitStack() as places:
            if name in self._crashed_on:
                with self._clearing:
                    places.enter_context(self._free)
                    end = time.monotonic() + limits.LOAD_SECONDS  # a long list may keep its tab for much longer
                    for _ in range(limits.AT_A_TIME - 1):
                        if self._free.acquire(timeout=max(end - time.monotonic(), 0)):
                            places.callback(self._free.release)
            else:
                places.enter_context(self._free)
            try:
                yield
            except BrowserCrashed:
                self._crashed_on.add(name)
                raise

    async def _lend(self) -> Tab:
        while self._idle:
            if (tab := self._idle.pop()).is_usable:
                return tab
            await quietly(tab.page.close())
        async with self._turn:
            instance = await self._chromium.running()
            if self._open is None or self._open[0] is not instance:
                self._open, self._known = (instance, await self._new_context(instance)), ({}, {})
        return await instance.watched(self._new_tab(*self._open), limits.LOAD_SECONDS, asyncio.Event())

    async def _take_back(self, tab: Tab) -> None:
        if tab.is_usable and await quietly(self.share_cookies()):
            self._idle.append(tab)
        else:
            await quietly(tab.page.close())

    async def _new_context(self, instance: Instance) -> BrowserContext:
        storage = SavedSession.read(self._client.visitor.saved).storage
        context = await instance.new_context(
            proxy={"server": self._proxy.url, "bypass": "<-loopback>"},
            service_workers="block",
            user_agent=USER_AGENT,
            reduced_motion="reduce",  # dialogs then open and close at once
            storage_state={"origins": storage} if storage else None,
        )
        await context.add_init_script(script_call("activity"))
        return context

    async def _new_tab(self, instance: Instance, context: BrowserContext) -> Tab:
        page = await context.new_page()
        session, languages = await context.new_cdp_session(page), self._client.visitor.languages
        await asyncio.gather(
            session.send(
                "Emulation.setUserAgentOverride", {"userAgent": USER_AGENT, "acceptLanguage": ",".join(languages)}
            ),
            quietly(session.send("Emulation.setLocaleOverride", {"locale": languages[0]})),
        )
        traffic = Traffic(page, session, self._client, self._proxy)
        return Tab(self._chromium, instance, page, session, traffic, self.share_cookies)

    async def share_cookies(self, *, pull: bool = True) -> None:
        """Gives the browser the cookies that the client has got or lost meanwhile and, with `pull`, the other way."""
        async with self._turn:
            assert self._open
            jar, context, (our_old, their_old) = self._client.jar, self._open[1], self._known
            pushed = _changes(our_old, {one.key: one for one in jar.cookies()})
            for cookie in pushed:
                with suppress(Error):  # Chromium is stricter about names and values
                    await context.add_cookies([_for_browser(cookie)])
            if pushed or pull:
                theirs = {(one := _from_browser(found)).key: one for found in await context.cookies()}
                keys = {cookie.key for cookie in pushed}
                jar.update(one for one in _changes(their_old, theirs) if one.key not in keys)
                self._known = {one.key: one for one in jar.cookies()}, theirs


def _changes(before: _Cookies, after: _Cookies) -> list[Cookie]:
    """The cookies to set. One that is gone is set as expired."""
    gone = [one._replace(expires=1) for key, one in before.items() if key not in after]
    return gone + [one for key, one in after.items() if before.get(key) != one]


def _for_browser(cookie: Cookie) -> Any:
    name, value = (
        text.encode(errors="surrogateescape").decode(errors="replace") for text in (cookie.name, cookie.value)
    )
    place = {"domain": cookie.domain, "path": cookie.path, "secure": cookie.secure, "httpOnly": cookie.http_only}
    return {"name": name, "value": value, "expires": cookie.expires or -1, **place}


def _from_browser(found: Any) -> Cookie:
    fields = (found[name] for name in ("domain", "path", "name", "value", "secure", "httpOnly"))
    return Cookie(*fields)._replace(expires=max(int(found["expires"]), 0))
