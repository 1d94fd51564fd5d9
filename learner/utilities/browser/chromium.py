"""A Chromium process, driven from a thread of its own: Django's ORM refuses to run beside an event loop."""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, NoReturn, TypeVar

import psutil
from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Playwright, async_playwright

from learner.errors import RollerError
from learner.utilities import limits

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


class BrowserUnavailable(RollerError):
    """Chromium is missing or does not start."""


class Crashed(Error):
    """The browser, a page's process or Playwright's driver ended. That need not be the page's fault."""

    def __init__(self) -> None:
        super().__init__("it crashed the browser")


class TooMuchMemory(Error):
    def __init__(self) -> None:
        super().__init__(f"it takes more than {limits.megabytes(MAX_PROCESS_BYTES)} of memory in the browser")


class Chromium:
    """Starts on first use, and again after a crash. Any thread may call it."""

    def __init__(self, executable: str) -> None:
        self._executable = executable
        self._instance: _Instance | None = None
        self._starting = asyncio.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="roller-browser", daemon=True)
        self._thread.start()

    def run(self, job: Job[T], seconds: float, *, repeatable: bool = False, **options: Any) -> T:
        """Do `job` in a fresh context. Raises TimeoutError after `seconds`, and Playwright's Error if it fails.

        A job that keeps nothing from one try to the next is `repeatable`, and gets a second after a crash.
        """
        options = {"viewport": {"width": 1280, "height": 900}, "accept_downloads": False, **options}
        if repeatable:
            with suppress(Crashed):
                return self._wait_for(self._run(job, seconds, options))
        return self._wait_for(self._run(job, seconds, options))

    def close(self) -> None:
        if self._instance:
            self._wait_for(self._instance.stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C

    async def _run(self, job: Job[T], seconds: float, options: dict[str, Any]) -> T:
        async with self._starting:
            if self._instance is None or not await self._instance.answers():
                try:
                    self._instance = await _Instance.started(self._executable)
                except BrowserUnavailable:  # one mishap must not cost the rest of a batch its browser
                    self._instance = await _Instance.started(self._executable)
            instance = self._instance
        return await instance.run(job, seconds, options)


class _Instance:
    """One start of Playwright's driver and its browser."""

    _browser: Browser
    _session: CDPSession

    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._processes: dict[int, psutil.Process] = {}

    @classmethod
    async def started(cls, executable: str) -> "_Instance":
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
        return instance

    async def run(self, job: Job[T], seconds: float, options: dict[str, Any]) -> T:
        crashed = asyncio.Event()
        contexts: list[BrowserContext] = []

        async def work() -> T:
            contexts.append(context := await self._browser.new_context(**options))
            context.on("page", lambda page: page.on("crash", lambda _: crashed.set()))
            return await job(context)

        # Calls into a crashed page or a frozen browser may never return, so the job is watched from outside.
        working, watching = asyncio.ensure_future(work()), asyncio.ensure_future(self._watch(crashed))
        try:
            async with asyncio.timeout(seconds):
                await asyncio.wait((working, watching), return_when=asyncio.FIRST_COMPLETED)
            if crashed.is_set():  # to a job, a crashed page may look like one that has no more to give
                raise Crashed
            return working.result() if working.done() else watching.result()
        except (TimeoutError, TooMuchMemory):
            raise
        except Exception as error:
            if crashed.is_set() or not await self.answers():
                raise Crashed from error
            raise
        finally:
            working.cancel()
            watching.cancel()
            await asyncio.gather(working, watching, return_exceptions=True)
            for context in contexts:
                await _quietly(context.close())

    async def _watch(self, crashed: asyncio.Event) -> NoReturn:
        while not crashed.is_set():
            await asyncio.sleep(_WATCH_SECONDS)
            await asyncio.wait_for(self._list_processes(), limits.LOAD_SECONDS)
            for process in self._processes.values():
                with suppress(psutil.Error):
                    if process.memory_info().rss > MAX_PROCESS_BYTES:
                        process.kill()
                        raise TooMuchMemory
        raise Crashed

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
        if self._playwright and await _quietly(self._list_processes()):
            return True
        self._kill()
        await self.stop()
        return False

    async def stop(self) -> None:
        """The driver closes its browser, and removes the profile."""
        playwright, self._playwright = self._playwright, None
        if playwright:
            await _quietly(playwright.stop())
            self._kill()

    def _kill(self) -> None:
        for process in self._processes.values():
            with suppress(psutil.Error):  # psutil sees to it that the id has not gone to another process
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


async def _quietly(call: Awaitable[None]) -> bool:
    """Whether it went well, and soon."""
    with suppress(Exception):
        await asyncio.wait_for(call, _CLOSE_SECONDS)
        return True
    return False
