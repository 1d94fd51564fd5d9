"""A tab of the browser, driven by plain calls from any one thread at a time."""

import asyncio
import json
import re
import secrets
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace
from playwright.async_api import CDPSession, Error, Page

from learner.utilities import limits
from learner.utilities.browser.chromium import Chromium, Crashed, Instance, TooMuchMemory, evaluate_apart
from learner.utilities.browser.freezing import frozen_snapshot, marks_of
from learner.utilities.browser.layout import script_call
from learner.utilities.browser.traffic import Traffic, explained
from learner.utilities.html.resources import with_resources
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.web.responses import BrowserCrashed, DataRequest, LoadFailure, Response, TooSlow
from learner.utilities.web.site import Site

T = TypeVar("T")

_POLL_SECONDS = 0.05
_QUIET_SECONDS = 0.4
"""How long a page must stay as it is, if it has clocks, sockets or workers that could change it unannounced."""
_TICKING_SECONDS = 0.6
"""How long it is watched if it never stops changing, but only in small ways."""
_TIMER_SECONDS = 3.5
"""Carousels and trackers set timers for ever, so timers hold a page up for no longer than this."""
_REVEAL_SECONDS = 2
_FEW_ELEMENTS, _FEW_LETTERS = 2, 40
_ASK = "window[Symbol.for('roller.activity')]?.()"


class ScrollState(NamedTuple):
    """Where a page, or a box that scrolls, stands. All are pixels."""

    top: int
    view: int
    height: int

    @property
    def is_at_end(self) -> bool:
        return self.top + self.view >= self.height - 2


class Tab:
    """Shows one page after another. After any failure it is `spent`, and must be closed."""

    def __init__(
        self,
        chromium: Chromium,
        instance: Instance,
        page: Page,
        session: CDPSession,
        traffic: Traffic,
        share_cookies: Callable[..., Awaitable[None]],
    ) -> None:
        self._chromium, self._instance, self.page, self.session, self.traffic = (
            chromium,
            instance,
            page,
            session,
            traffic,
        )
        self._share_cookies = share_cookies
        self._mark = f"data-roller-{secrets.token_hex(6)}"
        self._crashed = asyncio.Event()
        self.name = ""
        """What messages call its page."""
        self.spent = False
        self.is_unfinished = False
        """Whether the page was still being built when the last wait ran out."""
        self.is_ticking = False
        """Whether it was still changing in small ways."""
        self.is_at_rest = False
        """Whether the last wait went on until nothing more was to come."""
        self._acted, self._seen_changes = 0.0, None
        self._marks: Callable[[], list[int | None]] = list
        page.on("crash", lambda _: self._crashed.set())
        page.on("popup", lambda popup: popup.close())

    @property
    def is_usable(self) -> bool:
        return not (self.spent or self._crashed.is_set() or self._instance.ended.is_set())

    def do(self, work: Callable[[], Awaitable[T]]) -> T:
        """Runs calls of Playwright in the browser's thread, within the time limit. They fail with a `LoadFailure`."""

        async def checked() -> T:
            try:
                result = await work()
            except Error:
                await asyncio.sleep(_POLL_SECONDS)  # the event that tells the cause may come second
                if not self.traffic.failure:
                    raise
            if self.traffic.failure:
                raise self.traffic.failure
            return result

        self.spent = True
        try:
            result = self._chromium.wait_for(self._instance.watched(checked(), limits.LOAD_SECONDS, self._crashed))
        except TimeoutError:
            raise TooSlow(self.name) from None
        except Crashed as error:
            raise BrowserCrashed(self.name, error.message) from None
        except TooMuchMemory as error:
            raise LoadFailure(self.name, error.message) from None
        except Error as error:
            raise explained(self.name, error.message) from None
        self.spent = False
        return result

    def open(self, document: Response, name: str, *, looks: bool) -> None:
        """Shows a downloaded page, and lets its scripts start. Without `looks` it gets no images, fonts or media."""

        async def navigate() -> None:
            if "#" in document.url and self.page.url.partition("#")[0] == document.url.partition("#")[0]:
                await self.page.goto("about:blank")  # or the page that is there would stay
            self.traffic.begin(name, document, looks=looks)
            await self.traffic.intercept()
            await self._share_cookies(pull=False)  # those that came with the download
            try:
                await self.page.goto(document.url, wait_until="commit", timeout=0)
            except Error as error:
                if not _is_navigation(error):
                    raise

        self.name, self._seen_changes = name, None
        self.act(navigate)

    def hand_over_cookies(self) -> None:
        """Lets downloads have the cookies that the browser has got so far."""
        self.do(self._share_cookies)

    def share_session_storage(self) -> None:
        """Gives the other tabs this one's session storage, where some sites keep what signs a visitor in."""

        async def share() -> None:
            stored = await evaluate_apart(self.session, "JSON.stringify([origin, Object.entries(sessionStorage)])")
            origin, entries = json.loads(stored)
            if entries:
                await self.page.context.add_init_script(script_call("restore", origin, entries, time.time()))

        self.do(share)

    def settle(self, *, timers: bool = True) -> None:
        """Waits until no request is on its way, no short timer is due, and the page stays as it is."""
        self.is_at_rest = not self.do(lambda: self._settle(timers=timers))

    def wait_for_change(self) -> bool:
        """Waits until the page has changed and no request is on its way. False if it has settled instead."""
        self.is_at_rest = not self.do(lambda: self._settle(timers=True, until_change=True))
        return not self.is_at_rest

    async def _settle(self, *, timers: bool, until_change: bool = False) -> bool:
        changed = built = time.monotonic()
        traffic, before = self.traffic, None
        self.is_unfinished = self.is_ticking = False
        while not traffic.failure:
            requests = len(traffic.finished)
            state, now = await self._activity(), time.monotonic()
            if state:  # the page never hears that a shared worker's script has arrived
                traffic.forget([one for one in traffic.pending if one.url in state["sharedWorkers"]])
            is_busy = not state or state["loading"] or traffic.pending or requests != len(traffic.finished)
            if state and not state["loading"] and now > self._acted + limits.SETTLE_SECONDS:
                self.is_unfinished = traffic.is_building
                return False
            if state and until_change and not is_busy and self._seen_changes != state["changes"]:
                self._seen_changes = state["changes"]
                return True
            if (
                not state
                or is_busy
                or (timers and state["timers"] and now < self._acted + _TIMER_SECONDS)
                or before is None
                or _grew(before, state)
            ):
                changed = built = now
            elif before["changes"] != state["changes"]:
                changed = now
            elif not state["restless"]:
                return False
            if now >= min(changed + _QUIET_SECONDS, built + _TICKING_SECONDS):
                self.is_ticking = changed > built
                return False
            before = state
            if traffic.pending:
                with suppress(TimeoutError):
                    await asyncio.wait_for(traffic.idle.wait(), _QUIET_SECONDS)
            elif not is_busy:
                await asyncio.sleep(_POLL_SECONDS)
        return False

    def act(self, work: Callable[[], Awaitable[T]]) -> T:
        """As `do`, for what makes the page load or build something: the time for that counts from now."""
        self.begin_action()
        return self.do(work)

    def begin_action(self) -> None:
        self._acted = time.monotonic()

    def on_elements(self, action: str, numbers: Sequence[int], argument: object = None) -> list[Any]:
        """Calls an action of `scripts/elements.js` on elements, given by their numbers in the last capture."""
        marks = self._marks() if numbers else []
        asked = [marks[number] if number < len(marks) else None for number in numbers]
        answers: list[Any] = json.loads(self.evaluate("elements", action, asked, argument)) if asked else []
        return answers

    def type(self, text: str, *, key_by_key: bool = False) -> None:
        """At once by default, or a search that asks at every key might show the answer to half a word."""
        self.act(lambda: (self.page.keyboard.type if key_by_key else self.page.keyboard.insert_text)(text))

    def press(self, key: str) -> None:
        self.act(lambda: self.page.keyboard.press(key))

    def scroll(self, top: int | None) -> ScrollState:
        """Scrolls what holds the elements whose position was asked last, or else the page. None only asks."""
        self.begin_action()
        return ScrollState(**json.loads(self.evaluate("elements", "scroll", [], top)))

    def answers(self, site: Site, since: int = 0) -> list[tuple[DataRequest, bytes]]:
        """The data that the page's scripts got from the site."""
        return self.do(lambda: self.traffic.answers(site, since))

    def go_back(self) -> None:
        self.act(lambda: self.page.go_back(wait_until="commit"))

    def picture(self, secrets: Collection[str]) -> bytes:
        """A PNG of what is in view, with the secrets covered."""
        fields = [self.page.locator("input:not([type=submit i], [type=button i]), textarea")] * bool(secrets)
        covered = [*fields, *(self.page.get_by_text(one) for one in secrets if one.strip())]
        return self.do(lambda: self.page.screenshot(mask=covered, mask_color="#99a"))

    async def _activity(self) -> dict[str, Any] | None:
        """What `scripts/activity.js` says, or None while the tab is between two pages."""
        try:
            answer = await self.session.send(
                "Runtime.evaluate", {"expression": _ASK, "awaitPromise": True, "returnByValue": True}
            )
        except Error as error:
            if not _is_navigation(error):
                raise
            return None
        state: dict[str, Any] | None = answer["result"].get("value")
        if state is None:
            await asyncio.sleep(_POLL_SECONDS)
        return state

    def evaluate(self, script: str, *arguments: object) -> Any:
        """Calls one of Roller's scripts. If the page goes elsewhere meanwhile, the new one gets its turn."""

        async def call() -> Any:
            while True:
                try:
                    return await evaluate_apart(self.session, script_call(script, *arguments))
                except Error as error:
                    if not _is_navigation(error):
                        raise
                await self._settle(timers=True)

        return self.do(call)

    def reveal(self) -> None:
        """Makes lazy images and content load, as a reader who scrolls down once would."""
        if self.evaluate("reveal"):
            self._acted = max(self._acted, time.monotonic() - limits.SETTLE_SECONDS + _REVEAL_SECONDS)
            self.settle(timers=False)

    def capture(self, *, layout: bool = False, resources: bool = False) -> Snapshot:
        """The page as it stands. `layout` adds its boxes and styles, and `resources` its sheets, images and fonts."""
        frozen = json.loads(self.evaluate("freeze", self._mark, layout))
        self._marks = cache(partial(marks_of, frozen["html"], self._mark))
        snapshot = frozen_snapshot(frozen, self._mark, self.name, layout=layout)
        if self.is_unfinished:
            warning = f"The page was still loading after {limits.SETTLE_SECONDS:g} seconds; parts may be missing."
            snapshot = replace(snapshot, warnings=(warning,))
        return with_resources(snapshot, self.do(self.traffic.resources).get) if resources else snapshot


def _grew(before: dict[str, Any], after: dict[str, Any]) -> bool:
    """Whether the page changed by more than a clock or a ticker changes it."""
    elements, letters = (abs(after[size] - before[size]) for size in ("elements", "letters"))
    return bool(elements > _FEW_ELEMENTS or letters > _FEW_LETTERS)


def _is_navigation(error: Error) -> bool:
    """Whether a call failed only because a script or a refresh took the page elsewhere."""
    return bool(re.search("context|navigat", error.message)) and "closed" not in error.message.replace("or closed", "")
