"""Applies a rule to a page from the web, in the cheapest way that is known to give the same records."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from learner.dataset.page.document import Page
from learner.dataset.record import Extraction, SlotPath, walk
from learner.rules.rule_set import RuleSet
from learner.utilities.browser.discovery import BrowserUnavailable
from learner.utilities.loader import Loader, snapshot_of
from learner.utilities.web.responses import BrowserCrashed, Response, SignInNeeded
from learner.utilities.web.sign_in import is_sign_in_page

if TYPE_CHECKING:
    from learner.utilities.browser.tab import Tab

_TRIALS = 2
"""Pages of a template on which a shortcut must give what the full wait in the browser does, before it is trusted."""
_RETRIAL = 25
"""After that, one page in so many is still compared."""
_GROWTH_ROUNDS = 15


class Findings(NamedTuple):
    """What a rule found on a page at one moment."""

    page: Page
    extraction: Extraction
    details: tuple[str | None, ...] = ()
    """The detail page of each record. On a page without records, its detail pages."""
    next: str | None = None

    @property
    def size(self) -> int:
        return max(len(self.extraction.records), len(self.details))

    @property
    def slots(self) -> frozenset[SlotPath]:
        return frozenset(slot for slot, _ in walk(self.extraction.records))

    @property
    def content(self) -> object:
        return [record.plain() for record in self.extraction.records], self.details, self.next


class _Shortcut:
    """How one shortcut has fared on the pages of one template."""

    def __init__(self) -> None:
        self._agreed: list[tuple[int, frozenset[SlotPath]]] = []
        self._has_failed = False
        self._uses = 0

    def is_enough(self, found: Findings) -> bool:
        """It never is where it finds less than on any page that was compared."""
        if self._has_failed or len(self._agreed) < _TRIALS:
            return False
        self._uses += 1
        slots = found.slots
        return bool(self._uses % _RETRIAL) and any(found.size >= size and slots >= some for size, some in self._agreed)

    def compare(self, found: Findings | None, full: Findings) -> None:
        if found and found.content == full.content:
            self._agreed = [*self._agreed[-_RETRIAL:], (found.size, found.slots)]
        else:
            self._has_failed = True


class LiveReader:
    """Reads downloaded pages. Any thread may use it.

    A rule that was learnt from rendered pages has two shortcuts to try: the page as it was downloaded, and the page
    in the browser as soon as records show. The full way is to wait until the page is at rest.
    """

    def __init__(self, rules: RuleSet, loader: Loader, *, browser_optional: bool = False) -> None:
        """With `browser_optional`, a downloaded page that has records will do where there is no browser."""
        self._rules, self._loader, self._browser_optional = rules, loader, browser_optional
        self._shortcuts: dict[tuple[str, str | None], _Shortcut] = defaultdict(_Shortcut)
        self._lock = threading.Lock()

    def load(self, url: str, *, again: bool = True) -> Findings:
        """Downloads and reads one page, and follows none of its links."""
        url = self._loader.without_login(url)
        try:
            with self.read(self._loader.download(url), url, self._records_on) as (found, _):
                return found
        except BrowserCrashed:
            if again:
                return self.load(url, again=False)
            raise

    def _records_on(self, page: Page) -> Findings:
        return Findings(page, self._rules.extract(page))

    @contextmanager
    def read(
        self,
        document: Response,
        name: str,
        find: Callable[[Page], Findings],
        needs_tab: Callable[[Findings], bool] = lambda _: False,
    ) -> Iterator[tuple[Findings, "Tab | None"]]:
        """What `find` finds, and the tab in which the page is still open if `needs_tab` says so."""
        rules, page = self._rules, Page.from_snapshot(snapshot_of(document, name), name)
        plain = None if rules.needs_browser else find(page)
        if plain is None or not plain.size:
            _refuse_sign_in_page(page)
        if plain and not needs_tab(plain) and (not rules.rendered or self._is_enough("download", plain)):
            yield plain, None
            return
        try:
            with self._loader.tab(name) as tab:
                tab.open(document, name, looks=rules.needs_browser)
                found = self._in_browser(tab, find, plain, needs_tab)
                if not found.size:
                    _refuse_sign_in_page(found.page)
                yield found, tab
        except BrowserUnavailable as error:
            if not (self._browser_optional and (plain := plain or find(page)).size):
                raise BrowserUnavailable(f"{name} needs a browser. {error}") from None
            yield plain, None

    def _in_browser(
        self,
        tab: "Tab",
        find: Callable[[Page], Findings],
        plain: Findings | None,
        needs_tab: Callable[[Findings], bool],
    ) -> Findings:
        def look() -> Findings:
            return find(Page.from_snapshot(tab.capture(layout=self._rules.needs_browser), tab.name))

        early = None
        while not (early and early.size) and tab.wait_for_change():
            early = look()
        if early and early.size and not needs_tab(early) and self._is_enough("early", early):
            return early
        tab.settle()
        tab.reveal()
        full = look()
        for _ in range(_GROWTH_ROUNDS if tab.is_ticking else 0):  # what looks like a ticker may be the list itself
            tab.settle(timers=False)
            if (before := full).size >= (full := look()).size:
                full = before
                break
        if full.size:
            with self._lock:
                self._shortcuts["download", full.extraction.template].compare(plain, full)
                self._shortcuts["early", full.extraction.template].compare(early, full)
        return full

    def _is_enough(self, shortcut: str, found: Findings) -> bool:
        with self._lock:
            return bool(found.size) and self._shortcuts[shortcut, found.extraction.template].is_enough(found)


def _refuse_sign_in_page(page: Page) -> None:
    if is_sign_in_page(page.html, page.url or page.name, page.name):
        raise SignInNeeded(page.name)
