"""A Chromium process, driven from a thread of its own: Django's ORM refuses to run beside an event loop."""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Playwright, async_playwright

from learner.errors import RollerError

T = TypeVar("T")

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
_CLOSE_SECONDS = 5


class BrowserUnavailable(RollerError):
    """Chromium is missing or does not start."""


class Chromium:
    """Starts on first use, and again after a crash. Any thread may call it."""

    def __init__(self, executable: str) -> None:
        self._executable = executable
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="roller-browser", daemon=True)
        self._thread.start()

    def run(self, job: Callable[[BrowserContext], Awaitable[T]], seconds: float, **options: Any) -> T:
        """Do `job` in a fresh context. Raises TimeoutError after `seconds`, and Playwright's Error if it fails."""
        return self._wait_for(self._run(job, seconds, options))

    def close(self) -> None:
        self._wait_for(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C

    async def _run(self, job: Callable[[BrowserContext], Awaitable[T]], seconds: float, options: dict[str, Any]) -> T:
        options = {"viewport": {"width": 1280, "height": 900}, "accept_downloads": False, **options}
        second_try = False
        while True:
            browser = await self._started()
            context = None
            try:
                async with asyncio.timeout(seconds):
                    context = await browser.new_context(**options)
                    return await job(context)
            except Error:
                if browser.is_connected() or second_try:
                    raise
                second_try = True
            finally:
                if context:
                    await _quietly(context.close())

    async def _started(self) -> Browser:
        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                await self._stop()
                self._playwright = await async_playwright().start()
                is_root = hasattr(os, "geteuid") and os.geteuid() == 0
                try:
                    self._browser = await self._playwright.chromium.launch(
                        executable_path=self._executable,
                        args=_ARGUMENTS,
                        chromium_sandbox=not is_root and os.environ.get("ROLLER_CHROMIUM_SANDBOX") != "0",
                        timeout=60_000,
                    )
                except Error as error:
                    cause = (
                        "this system does not let it use its sandbox; ROLLER_CHROMIUM_SANDBOX=0 runs it without"
                        if "usable sandbox" in error.message or "sandboxing failed" in error.message
                        else error.message.partition("\n")[0]
                    )
                    raise BrowserUnavailable(f"Chromium at {self._executable} did not start ({cause}).") from error
            return self._browser

    async def _stop(self) -> None:
        if self._browser:
            await _quietly(self._browser.close())
        if self._playwright:
            await _quietly(self._playwright.stop())
        self._browser = self._playwright = None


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


async def _quietly(closing: Awaitable[None]) -> None:
    with suppress(Error, TimeoutError):
        await asyncio.wait_for(closing, _CLOSE_SECONDS)
