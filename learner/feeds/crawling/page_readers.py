"""From a downloaded page to its records and links, with the browser only where it makes a difference."""

from collections import Counter
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from learner.dataset.page.document import Page
from learner.dataset.page.locator import locate
from learner.dataset.record import Extraction, Record
from learner.dataset.record_diff import fingerprint
from learner.feeds.crawling.job import CrawlJob
from learner.feeds.crawling.journal import PageFindings, Role
from learner.rules.batch import detached
from learner.rules.links import BUTTONS, Links
from learner.rules.rule_set import RuleSet
from learner.utilities.html.snapshot import Snapshot

if TYPE_CHECKING:
    from learner.feeds.crawling.browsing import Browser

_TRIALS = 2
"""Pages of a template that must read the same with and without the browser before it is left out."""
_RETRIAL = 25
"""After that, one page in so many is still compared."""


class Outcome(NamedTuple):
    visit: PageFindings
    wanted: list[tuple[str, Role]]
    loads: int = 1
    """What counts towards the page limit: the page, and each time that it was asked for more."""
    warning: str | None = None


class PageReader:
    def __init__(self, job: CrawlJob) -> None:
        self.job = job

    @cached_property
    def browser(self) -> "Browser":
        from learner.feeds.crawling.browsing import Browser

        return Browser(self.job)

    def close(self) -> None:
        if "browser" in vars(self):
            self.browser.close()

    def read(self, page: Page, cookies: dict[str, str], role: Role, spare_loads: int) -> Outcome:
        raise NotImplementedError

    def rendered(self, page: Page, cookies: dict[str, str]) -> Page:
        pages: list[Page] = []

        def keep(one: Page) -> tuple[bool, None]:
            pages.append(one)
            return True, None

        self.browser.browse(page, cookies, keep)
        return pages[0]


class Keeper(PageReader):
    def read(self, page: Page, cookies: dict[str, str], role: Role, spare_loads: int) -> Outcome:
        page = self.rendered(page, cookies) if self.job.keep == "rendered" else page
        snapshot = Snapshot(page.html, page.url, page.rendered, rendering=page.rendering)
        return Outcome(PageFindings(Extraction(page.name, page.url), snapshot=snapshot), [])


class RecordReader(PageReader):
    def __init__(self, job: CrawlJob, rules: RuleSet) -> None:
        super().__init__(job)
        self._rules = rules
        self._alike: Counter[str | None] = Counter()
        self._differing: set[str | None] = set()

    def read(self, page: Page, cookies: dict[str, str], role: Role, spare_loads: int) -> Outcome:
        plain = None if self._rules.needs_browser else self._visit(page, role)
        if plain and not self._wants_browser(plain):
            return _outcome(plain, role)
        from learner.feeds.crawling.browsing import Step

        rounds: list[PageFindings] = []
        loads, cut_short = 0, False

        def read_round(rendered: Page) -> tuple[bool, Step | None]:
            nonlocal loads, cut_short
            visit = self._visit(rendered, role)
            merged = _merged(rounds[0], visit) if rounds else visit
            grew = _size(merged) > (_size(rounds[0]) if rounds else 0)
            rounds[:], loads = [merged], loads + grew
            links = self._links(visit)
            buttons = links.more.find(rendered, BUTTONS) if links.more else []
            step = Step(locate(rendered, buttons[-1]).xpath) if buttons else Step() if links.scroll else None
            cut_short = bool(step) and loads > spare_loads
            return grew, None if cut_short else step

        self.browser.browse(page, cookies, read_round)
        if rounds[0].extraction and _size(rounds[0]):
            template = rounds[0].extraction.template
            if plain and _content(plain) == _content(rounds[0]):
                self._alike[template] += 1
            else:
                self._differing.add(template)
        warning = f"{page.name} may have more records than the page limit let it load." if cut_short else None
        return _outcome(replace(rounds[0], rendered=True), role)._replace(loads=max(loads, 1), warning=warning)

    def _wants_browser(self, plain: PageFindings) -> bool:
        links = self._links(plain)
        if links.more or links.scroll:
            return True
        if not self._rules.rendered:
            return False
        if plain.extraction is None or not _size(plain):
            return True
        template = plain.extraction.template
        if template in self._differing or self._alike[template] < _TRIALS or self._alike[template] % _RETRIAL == 0:
            return True
        self._alike[template] += 1
        return False

    def _links(self, visit: PageFindings) -> Links:
        fits = visit.extraction and visit.extraction.fits
        return (fits and visit.extraction and self._rules.template_of(visit.extraction).links) or Links()

    def _visit(self, page: Page, role: Role) -> PageFindings:
        extraction = self._rules.extract(page)
        links, records = self._links(PageFindings(extraction)), extraction.records
        readable = len(self._rules.templates) > 1  # or no detail page was labelled
        details = tuple(links.detail_pages(page, records)) if links.detail and readable else ()
        # On a detail page, rel=next leads to another record and not to more of this one.
        follows = role != "detail" or links.next or len(records) > 1
        return PageFindings(detached(extraction), details, links.next_page(page) if follows else None)


def _outcome(visit: PageFindings, role: Role) -> Outcome:
    wanted: list[tuple[str, Role]] = [(url, "detail") for url in visit.details if url]
    if visit.next:
        wanted.append((visit.next, "detail" if role == "detail" else "next"))
    return Outcome(visit, wanted)


def _rows(visit: PageFindings) -> list[tuple[Record | None, str | None]]:
    records = visit.extraction.records if visit.extraction else []
    return list(zip_longest(records, visit.details))


def _size(visit: PageFindings) -> int:
    return len(_rows(visit))


def _content(visit: PageFindings) -> object:
    return [(record and fingerprint(record), url) for record, url in _rows(visit)], visit.next


def _merged(earlier: PageFindings, later: PageFindings) -> PageFindings:
    """Long lists drop the rows that have scrolled away, so each round adds to the last and does not replace it."""
    if not _size(later) or later.extraction is None:
        return earlier
    rows = _rows(earlier)
    had = Counter((record and fingerprint(record), url) for record, url in rows)
    for record, url in _rows(later):
        had[key := (record and fingerprint(record), url)] -= 1
        if had[key] < 0:
            rows.append((record, url))
    extraction = replace(later.extraction, records=[record for record, _ in rows if record])
    if earlier.extraction:  # scripts write the page's number into its address
        extraction = replace(extraction, url=earlier.extraction.url)
    return PageFindings(extraction, tuple(url for _, url in rows) if later.details else (), later.next)
