"""Applies a rule to a page from the web, in the cheapest way that is known to give the same records."""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from learner.dataset.browsing.forms import FormDriver, NeedsScripts
from learner.dataset.browsing.session import SiteSession
from learner.dataset.browsing.steps import Step
from learner.dataset.browsing.tab_driver import TabDriver
from learner.dataset.page.document import Page
from learner.dataset.record import Extraction, SlotPath
from learner.rules.fetched_data import DetailData
from learner.rules.findings import Findings
from learner.rules.links import form_of
from learner.rules.rule_set import RuleSet, Template
from learner.utilities.browser.discovery import BrowserUnavailable
from learner.utilities.html.json_tree import is_json_tree
from learner.utilities.loader import snapshot_of
from learner.utilities.web.responses import BrowserCrashed, Response, SignInNeeded
from learner.utilities.web.sign_in import is_sign_in_page

Find = Callable[[Page], Findings]
Reading = tuple[Findings, TabDriver | None]
"""What was found, and the tab if the page is still open in one."""

_TRIALS = 2
"""Pages of a template on which a shortcut must give what the full wait in the browser does, before it is trusted."""
_RETRIAL = 25
"""After that, one page in so many is still compared."""
_GROWTH_ROUNDS = 15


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

    A rule that was learnt from rendered pages has three shortcuts to try: the page as it was downloaded, the JSON
    that a page of one record fetches, and the page in the browser as soon as records show. The full way is to wait
    until the page is at rest.
    """

    def __init__(
        self, rules: RuleSet, session: SiteSession, *, follows_links: bool = True, reads_data: bool = True
    ) -> None:
        """Without `follows_links`, nothing is clicked, and a download with records does without a browser.

        Without `reads_data`, every value comes from a page, and so can be located in it.
        """
        self._rules, self._session, self._follows_links = rules, session, follows_links
        self._shortcuts: dict[tuple[str, str | None], _Shortcut] = defaultdict(_Shortcut)
        self._reads_data = reads_data
        self._data: dict[str, DetailData] = defaultdict(DetailData)
        self._templates: dict[str, Template] = {}
        """Both by the form of the pages' addresses."""
        self._lock = threading.Lock()

    def load(self, url: str, *, again: bool = True) -> Findings:
        """Downloads and reads one page."""
        url = self._session.loader.without_login(url)

        def work() -> Findings:
            with self.read(self._session.download(url), url, partial(Findings, self._rules)) as (found, _):
                return found

        try:
            return self._session.signed_in(work)
        except BrowserCrashed:
            if again:
                return self.load(url, again=False)
            raise

    @contextmanager
    def read(self, document: Response, name: str, find: Find) -> Iterator[Reading]:
        """What the rule finds in a download, else in the JSON that the page would fetch, else in the browser."""
        page = Page.from_snapshot(snapshot_of(document, name), name)
        plain = None if self._rules.needs_browser and not is_json_tree(page.html) else find(page)
        self._check_session(page, plain)
        if found := plain if plain and self._download_will_do(plain) else self._from_data(page):
            yield found, None
            return
        try:
            with self._session.loader.tab(name) as tab:
                driver = TabDriver(tab, self._session.download, layout=self._rules.needs_browser)
                driver.open(document)
                found = self._in_browser(driver, find, plain)
                if found.size:
                    self._learn_data(name, found, driver)
                else:
                    self._check_session(found.page, found)
                yield found, driver
        except BrowserUnavailable as error:
            if self._follows_links or not (plain := plain or find(page)).size:
                raise BrowserUnavailable(f"{name} needs a browser. {error}") from None
            yield plain, None

    @contextmanager
    def read_after(self, url: str, steps: Sequence[Step], inputs: Mapping[str, str], find: Find) -> Iterator[Reading]:
        """As `read`, for the page that steps lead to."""
        for in_browser in (False, True):
            after = self._session.after(url, steps, inputs, in_browser=in_browser, layout=self._rules.needs_browser)
            with suppress(NeedsScripts), after as driver:
                if isinstance(driver, TabDriver):
                    found = self._at_rest(driver, find)
                elif self._needs_tab(found := find(driver.page)) or not self._needs_no_scripts(found):
                    raise NeedsScripts
                self._check_session(found.page, found)
                yield found, None if isinstance(driver, FormDriver) else driver
                return

    def _download_will_do(self, plain: Findings) -> bool:
        return not self._needs_tab(plain) and (self._needs_no_scripts(plain) or self._is_enough("download", plain))

    def _from_data(self, page: Page) -> Findings | None:
        """The page's record from the JSON that it would fetch, if pages with such addresses have taught that."""
        rules, data = self._rules, self._data[form := form_of(page.name)]
        if not (self._reads_data and data.is_ready):
            return None
        template = self._templates[form]
        if not (record := data.record(_parts_of(page.name), template.usual_slots, self._session.download)):
            return None
        name = template.name if len(rules.templates) > 1 else None
        extraction = Extraction(page.name, page.url, rules.typed([record], page), template=name)
        return Findings(rules, page, is_detail=True, extraction=extraction)

    def _learn_data(self, url: str, found: Findings, driver: TabDriver) -> None:
        """Compares the record of a page that has one, and leads no further, with the JSON that the page fetched."""
        data = self._data[form := form_of(url)]
        if (
            self._reads_data
            and data.is_learning
            and len(found.records) == 1
            and not (found.template.links or found.next)
        ):
            answers = driver.tab.answers(self._session.site)
            with self._lock:
                self._templates[form] = found.template
                data.learn(_parts_of(url), found.records[0], answers)

    def _needs_tab(self, found: Findings) -> bool:
        return self._follows_links and found.needs_tab

    def _needs_no_scripts(self, plain: Findings) -> bool:
        rules = self._rules
        if is_json_tree(plain.page.html) or not (rules.rendered or rules.needs_browser):
            return True
        if not plain.size:
            return (
                bool(rules.without_browser)
                and plain.total in (0, None)
                and self._all_plain
                and plain.says_nothing_found
            )
        has_usual = {slot[0] for slot in plain.slots} >= set(plain.template.profile.usual)
        return has_usual and plain.template.name in rules.without_browser

    @property
    def _all_plain(self) -> bool:
        return all(one.name in self._rules.without_browser for one in self._rules.templates)

    def _check_session(self, page: Page, found: Findings | None) -> None:
        if not (found and found.size):
            is_final = page.rendered or not self._rules.rendered
            asks = found and is_final and not found.says_nothing_found and self._session.shows_sign_in(page)
            if asks or is_sign_in_page(page.html, page.url or page.name, page.name):
                raise SignInNeeded(page.name)
        if not page.rendered:
            self._session.check_still_signed_in(page)

    def _in_browser(self, driver: TabDriver, find: Find, plain: Findings | None) -> Findings:
        early = None
        while not (early and early.size) and driver.tab.wait_for_change():
            early = find(driver.look())
        if early and early.size and not self._needs_tab(early) and self._is_enough("early", early):
            return early
        if (full := self._at_rest(driver, find)).size:
            with self._lock:
                self._shortcuts["download", full.extraction.template].compare(plain, full)
                self._shortcuts["early", full.extraction.template].compare(early, full)
        return full

    def _at_rest(self, driver: TabDriver, find: Find) -> Findings:
        tab = driver.tab
        tab.settle()
        tab.reveal()
        full = find(driver.look())
        for _ in range(_GROWTH_ROUNDS if tab.is_ticking else 0):  # what looks like a ticker may be the list itself
            tab.settle(timers=False)
            if full.size >= (full := find(driver.look())).size:
                break
        return full

    def _is_enough(self, shortcut: str, found: Findings) -> bool:
        with self._lock:
            return bool(found.size) and self._shortcuts[shortcut, found.extraction.template].is_enough(found)


def _parts_of(url: str) -> dict[str, str]:
    """The parts of an address that may name its record, and the numbers in them, by their places."""
    path = url.split("/", 3)[-1]
    parts, numbers = re.split("[/?&=#]", path), re.findall(r"\d+", path)
    return {str(at): part for at, part in enumerate(parts)} | {
        f"number {at}": one for at, one in enumerate(numbers[::-1])
    }
