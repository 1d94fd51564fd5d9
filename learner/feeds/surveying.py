"""Looks round a site from one address, and guesses the labels of a whole rule: lists, their links, and details."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs
from selectolax.lexbor import LexborNode

from learner.dataset.annotation import Annotation, Example, LinkLabels
from learner.dataset.browsing import controls
from learner.dataset.browsing.session import SiteSession, StepFailed
from learner.dataset.browsing.steps import Step
from learner.dataset.browsing.tab_driver import TabDriver
from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator, locate
from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import reader_text
from learner.errors import RollerError
from learner.feeds.crawling.exploring import is_safe_to_follow
from learner.feeds.crawling.job import CrawlJob, CrawlOptions
from learner.feeds.crawling.journal import CrawlJournal
from learner.feeds.crawling.manners import Manners
from learner.learners.discovery.similarity import similarity
from learner.learners.link_proposals import link_value, propose_links
from learner.learners.proposing import Guess, Guesser
from learner.learners.proposing.cells import spread
from learner.learners.proposing.lists import find_menus
from learner.learners.proposing.tables import main_table
from learner.progress import Monitor
from learner.rules.pagers import BUTTONS, address_of, is_usable, label_of
from learner.utilities.guard import Guard
from learner.utilities.html.snapshot import Snapshot

_DETAILS = 5
_MENUS = 3
_SLOTS_OF_A_RECORD = 6
"""With fewer, a page is not taken for a record before its menus are tried: a basket and filters have labels too."""
_SAME_TEMPLATE = 0.5
_SHOWS_DETAILS = re.compile(
    r"\W*(?:(?:view |show |see |more )?(?:details?|info(?:rmation)?)|(?:quick )?view|(?:read |learn )?more"
    r"|mehr(?: erfahren)?|détails?|detalles?|detalhes|dettagli|подробнее|详情|詳細)\W*"
)
"""The only buttons that are clicked. Any other could buy or delete something."""


def survey(
    session: SiteSession,
    url: str,
    guesser: Guesser,
    steps: Sequence[Step],
    options: CrawlOptions,
    monitor: Monitor,
    parse: Callable[[Snapshot, str], Page] = Page.from_snapshot,
) -> Guess:
    """Loads about ten pages, as a crawl would: it stays on the site, obeys robots.txt and waits between them.

    Each page is made by `parse`, from its snapshot and its name.
    """
    with TemporaryDirectory() as folder, closing(CrawlJournal(Path(folder))) as journal:
        manners = Manners(CrawlJob.of([url], options, Guard(), None), journal, session.loader.client)
        return _Survey(session, url, guesser, tuple(steps), manners, monitor, parse).guess()


class _Survey:
    def __init__(
        self,
        session: SiteSession,
        url: str,
        guesser: Guesser,
        steps: tuple[Step, ...],
        manners: Manners,
        monitor: Monitor,
        parse: Callable[[Snapshot, str], Page],
    ) -> None:
        self._session, self._guesser, self._manners, self._monitor = session, guesser, manners, monitor
        self._url, self._steps, self._parse = url, steps, parse

    def guess(self) -> Guess:
        self._monitor.progress(0, "Loading the first page")
        start = self._parse(self._session.load(self._url, self._steps), self._session.loader.without_login(self._url))
        index, pages = self._lists_from(start)
        if pages == [start] and not self._steps and (following := self._address(start, propose_links(start).next)):
            pages += [one for one in self._followed([following]) if similarity(start, one) >= _SAME_TEMPLATE]
        guess = self._guesser.guess(pages)
        examples = [self._with_steps(one, start) for one in guess.dataset.examples]
        if examples[0].annotation and len(examples[0].annotation.records) > 1:
            examples[0] = self._with_scrolling(examples[0])
            guess = self._with_details(guess.with_examples(examples))
        return guess.with_examples([*guess.dataset.examples, *index]) if guess.slots else guess

    def _with_steps(self, example: Example, start: Page) -> Example:
        return replace(example, steps=self._steps) if example.page is start else example

    def _address(self, page: Page, click: Locator | str | None) -> str | None:
        node = click.element(page) if isinstance(click, Locator) else None
        url = address_of(page, node) if node else None
        return url if url and url != page.url and url in self._session.site and is_safe_to_follow(url) else None

    def _followed(self, urls: Sequence[str]) -> list[Page]:
        pages = []
        for url in urls:
            self._monitor.progress(0.3, f"Looking at {url}")
            try:
                with self._manners.turn(url, url):
                    pages.append(self._parse(self._session.load(url), url))
            except StepFailed:
                raise
            except RollerError as error:
                self._monitor.warn(f"left out: {error}")
        return pages

    def _lists_from(self, start: Page) -> tuple[list[Example], list[Page]]:
        """The pages with the list: the start page or, if that has only menus, two to which one of its menus leads."""
        table = main_table([start])
        if not table.has_records and (table.is_list or len(self._guesser.guess([start]).slots) < _SLOTS_OF_A_RECORD):
            for menu in find_menus(start)[:_MENUS]:
                links = {
                    url: one
                    for node in menu
                    if (url := self._address(start, one := locate(start, node, attribute="href")))
                }
                chosen = list(links)[:2]
                pages = self._followed(chosen) if len(links) > 1 else []
                alike = len(pages) == 2 and similarity(*pages) >= _SAME_TEMPLATE
                if alike and main_table(pages).has_records:
                    labels = LinkLabels(lists=tuple(links[url] for url in chosen))
                    return [Example(start, Annotation(complete=False, links=labels), steps=self._steps)], pages
        return [], [start]

    def _with_scrolling(self, example: Example) -> Example:
        """Tries in the browser whether a list that has no next page grows, or changes, as it is scrolled."""
        page, labels = example.page, example.annotation or Annotation()
        links = labels.links or LinkLabels()
        if links.next or links.more or not page.rendered:
            return example

        def grows() -> bool:
            with self._session.after(page.name, example.steps, {}, in_browser=True) as driver:
                assert isinstance(driver, TabDriver)
                driver.tab.settle()
                before = _last_rows(driver.look())
                driver.ask("position", list(before.values()))  # which chooses the box to scroll
                driver.scroll()
                driver.tab.settle()
                return not _last_rows(driver.look()).keys() <= before.keys()

        scrolls = self._session.signed_in(grows)
        return replace(example, annotation=structs.replace(labels, links=structs.replace(links, scroll=scrolls)))

    def _with_details(self, guess: Guess) -> Guess:
        """Adds the slots of some records' own pages or dialogs, and the links to those."""
        if self._guesser.slots and not guess.empty:
            return guess
        lists = [one for one in guess.dataset.examples if one.annotation]
        found = [self._linked(one, _DETAILS // len(lists) + 1) for one in lists]
        found = found if any(found) else [self._opened(lists[0])]
        details = [example for some in found for _, example in some]
        if len(details) < 2:
            return guess
        records = [record for one in lists for record in (one.annotation or Annotation()).records]
        whole = self._guesser.with_details(guess, details, records)
        if len(whole.slots) == len(guess.slots):
            return guess
        clicks = {one.page: tuple(click for click, _ in some) for one, some in zip(lists, found, strict=False)}
        return whole.with_examples([_leading(one, clicks.get(one.page, ())) for one in whole.dataset.examples])

    def _linked(self, example: Example, most: int) -> list[tuple[Locator, Example]]:
        clicks = propose_links(example.page, (example.annotation or Annotation()).records).detail
        urls = {url: one for one in clicks if isinstance(one, Locator) and (url := self._address(example.page, one))}
        pages = self._followed(spread(list(urls), most)) if 2 * len(urls) > len(clicks) else []
        return [(urls[page.name], Example(page)) for page in pages]

    def _opened(self, example: Example) -> list[tuple[Locator, Example]]:
        page, records = example.page, (example.annotation or Annotation()).records
        buttons = [one for one in page.tree.css(BUTTONS) if _SHOWS_DETAILS.fullmatch(label_of(one)) and is_usable(one)]
        buttons = [one for one in buttons if not address_of(page, one) and not controls.form_of(page, one)]
        if not page.rendered or not 0.8 * len(records) <= len(buttons) <= len(records):
            return []
        opened = []
        for button in spread(buttons, _DETAILS - 1):
            steps = (
                *example.steps,
                Step(click=controls.name_of(page, button), locator=controls.hint_for(page, button)),
            )
            with self._manners.spaced(page.name):
                copy = self._parse(self._session.load(page.name, steps), page.name)
            opened.append((link_value(page, button).locator or locate(page, button), Example(copy, steps=steps)))
        return opened


def _leading(example: Example, clicks: tuple[Locator, ...]) -> Example:
    if not clicks or example.annotation is None:
        return example
    links = structs.replace(example.annotation.links or LinkLabels(), detail=clicks)
    return replace(example, annotation=structs.replace(example.annotation, links=links))


def _last_rows(page: Page) -> dict[str, LexborNode]:
    """The last rows of the page's main list, by their texts."""
    table = main_table([page])
    nodes = [outline_of(page).nodes[row.tops[0]] for row in table.rows[-5:]] if table.is_list else []
    return {reader_text(node): node for node in nodes}
