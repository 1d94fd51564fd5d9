"""A Chromium process, driven from a thread of its own: Django's ORM refuses to run beside an event loop."""

import asyncio
import os
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from math import inf
from typing import Any, TypeVar

import psutil
from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Playwright, async_playwright

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.browser.discovery import BrowserUnavailable

T = TypeVar("T")
Job = Callable[[BrowserContext], Awaitable[T]]

_ARGUMENTS = (
    # No name resolves, so the browser reaches only what a context's proxy gives it, and does not call its maker.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # the headless shell's name for it
    # Autofill would describe every form to its maker, through the proxy. Chromium refuses port 1 without connecting.
    "--autofill-server-url=https://autofill.invalid:1/",
    "--disable-quic",
    "--disable-gpu",
)
MAX_PROCESS_BYTES = 1536 * limits.MEGABYTE
"""Chromium bounds a script's objects, but not its buffers or the page's nodes."""
_START_SECONDS = 60
_CLOSE_SECONDS = 5
_WATCH_SECONDS = 0.2


class Crashed(Error):
    """The browser, a page's process or Playwright's driver ended. That need not be the page's fault."""

    def __init__(self) -> None:
        super().__init__("it crashed the browser")


class TooMuchMemory(Error):
    def __init__(self) -> None:
        super().__init__(f"it takes more than {limits.megabytes(MAX_PROCESS_BYTES)} of memory in the browser")


class Chromium:
    """A browser that starts on first use, and again after a crash. Any thread may call it."""

    def __init__(self, executable: str) -> None:
        self._executable = executable
        self._instance: Instance | None = None
        self._starting = asyncio.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="roller-browser", daemon=True)
        self._thread.start()

    def run(self, job: Job[T], seconds: float, **options: Any) -> T:
        """Does `job` in a context of its own, and once more if the browser crashes. It fails as `Instance.watched`."""

        async def once() -> T:
            instance, crashed = await self.running(), asyncio.Event()
            context = await instance.new_context(**options)
            context.on("page", lambda page: page.on("crash", lambda _: crashed.set()))
            try:
                return await instance.watched(job(context), seconds, crashed)
            finally:
                await quietly(context.close())

        with suppress(Crashed):
            return self.wait_for(once())
        return self.wait_for(once())

    def close(self) -> None:
        if self._instance:
            self.wait_for(self._instance.stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        """Runs a coroutine in the browser's thread."""
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C

    async def running(self) -> "Instance":
        async with self._starting:
            if self._instance is None or not await self._instance.answers():
                try:
                    self._instance = await Instance.started(self._executable)
                except BrowserUnavailable:  # one mishap must not cost the rest of a batch its browser
                    self._instance = await Instance.started(self._executable)
            return self._instance


class Instance:
    """One start of Playwright's driver and its browser."""

    _browser: Browser
    _session: CDPSession

    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._processes: dict[int, psutil.Process] = {}
        self._watcher: asyncio.Task[None] | None = None
        self._killed_at = -inf
        self.ended = asyncio.Event()

    @classmethod
    async def started(cls, executable: str) -> "Instance":
        instance, is_root = cls(), hasattr(os, "geteuid") and os.geteuid() == 0
        try:
            async with asyncio.timeout(_START_SECONDS):
                instance._playwright = await async_playwright().start()
                instance._browser = await instance._playwright.chromium.launch(
                    executable_path=executable,
                    args=_ARGUMENTS,
                    chromium_sandbox=not is_root and os.environ.get("ROLLER_CHROMIUM_SANDBOX") != "0",
                )
                instance._session = await instance._browser.new_browser_cdp_session()
                await instance._list_processes()
        except Exception as error:  # the driver's death comes as a bare Exception
            await instance.stop()
            cause = (
                "this system does not let it use its sandbox; ROLLER_CHROMIUM_SANDBOX=0 runs it without"
                if "usable sandbox" in str(error) or "sandboxing failed" in str(error)
                else str(error).partition("\n")[0] or "it took too long"
            )
            raise BrowserUnavailable(f"Chromium at {executable} did not start ({cause}).") from error
        instance._watcher = asyncio.create_task(instance._watch_memory())
        return instance

    async def new_context(self, **options: Any) -> BrowserContext:
        opening = self._browser.new_context(viewport={"width": 1280, "height": 900}, accept_downloads=False, **options)
        return await self.watched(opening, limits.LOAD_SECONDS, asyncio.Event())

    async def watched(self, work: Awaitable[T], seconds: float, crashed: asyncio.Event) -> T:
        """Raises TimeoutError after `seconds`, Crashed, TooMuchMemory, or Playwright's Error if the work fails.

        Calls into a crashed page or a frozen browser may never return, so they are watched from outside.
        """
        working = asyncio.ensure_future(work)
        tasks: list[asyncio.Future[Any]] = [
            working,
            *(asyncio.ensure_future(one.wait()) for one in (crashed, self.ended)),
        ]
        try:
            async with asyncio.timeout(seconds):
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            # To the work, a crashed page may look like one that has no more to give.
            if not (crashed.is_set() or self.ended.is_set()):
                return working.result()
        except RollerError:
            raise
        except Exception:  # a time-out too: a frozen browser must not pass for a slow site
            if not crashed.is_set() and await self.answers():
                raise
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        killed_at, self._killed_at = self._killed_at, -inf
        raise TooMuchMemory if time.monotonic() < killed_at + _CLOSE_SECONDS else Crashed

    async def _watch_memory(self) -> None:
        with suppress(Exception):  # the browser is gone
            while True:
                await asyncio.sleep(_WATCH_SECONDS)
                if self._browser.contexts:
                    await self._list_processes()
                    self._kill(above=MAX_PROCESS_BYTES)
        self.ended.set()

    async def _list_processes(self) -> None:
        """A browser in a container of its own numbers them differently, so only descendants are believed."""
        known, listed = self._processes, {}
        for one in (await self._session.send("SystemInfo.getProcessInfo"))["processInfo"]:
            with suppress(psutil.Error):
                process = known.get(one["id"]) or psutil.Process(one["id"])
                if process.pid in known or psutil.Process() in process.parents():
                    listed[process.pid] = process
        self._processes = listed

    async def answers(self) -> bool:
        """If not, it is ended. `is_connected` stays true for a frozen browser, and after the driver has died."""
        if self._playwright and await quietly(self._list_processes()):
            return True
        self._kill()
        await self.stop()
        return False

    async def stop(self) -> None:
        """The driver closes its browser, and removes the profile."""
        playwright, self._playwright = self._playwright, None
        self.ended.set()
        if self._watcher:
            self._watcher.cancel()
        if playwright:
            await quietly(playwright.stop())
            self._kill()

    def _kill(self, above: int | None = None) -> None:
        for process in self._processes.values():
            with suppress(psutil.Error):  # psutil sees to it that the id has not gone to another process
                if above is None:
                    process.kill()
                elif process.memory_info().rss > above:
                    self._killed_at = time.monotonic()
                    process.kill()


async def evaluate_apart(session: CDPSession, expression: str) -> Any:
    """Evaluate where the page's scripts have not redefined anything: old libraries do change JSON and Array."""
    frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    world = await session.send("Page.createIsolatedWorld", {"frameId": frame, "worldName": "roller"})
    answer = await session.send(
        "Runtime.evaluate", {"expression": expression, "contextId": world["executionContextId"], "awaitPromise": True}
    )
    if failure := answer.get("exceptionDetails"):
        raise Error(failure.get("exception", {}).get("description", failure["text"]))
    return answer["result"].get("value")


async def quietly(call: Awaitable[object]) -> bool:
    """Whether it went well, and soon."""
    with suppress(Exception):
        await asyncio.wait_for(call, _CLOSE_SECONDS)
        return True
    return False
