"""Reads a list in the browser to its end: clicks next and "load more", scrolls, and opens its records' details."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import zip_longest

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from learner.feeds.crawling.dialogs import Dialogs
from learner.feeds.crawling.journal import PageFindings
from learner.feeds.crawling.list_data import rows_in_data
from learner.feeds.crawling.live_list import LimitReached, LiveList, Stuck
from learner.feeds.crawling.rows import Row, RowKey, keys_of, rows_of, stored
from learner.feeds.crawling.scrolling import Scroller
from learner.rules.fetched_data import DetailData
from learner.rules.findings import Findings
from learner.utilities.web.responses import LoadFailure, SignInNeeded, Transient
from learner.utilities.web.sign_in import is_sign_in_page

_VIEWS_FOR_DATA = 3
"""A list's first request often lacks the page number that later ones have."""


class ListWalk:
    """Goes on until the list ends, or leads on by an address."""

    def __init__(self, live: LiveList, first: Findings, detail_data: DetailData) -> None:
        self._live, self._dialogs, self._total = live, Dialogs(live, detail_data), first.total
        self._done: list[PageFindings] = []
        self._found, self._rows = first, list[Row]()
        """The last view of the current page, and all the rows that it has shown."""
        self._count = 0
        """The rows of the pages that are done."""
        self._batches: list[int] = []
        """How many rows each view added."""

    def pages(self) -> list[PageFindings]:
        cut, limited = "", False
        try:
            for view, _ in enumerate(self._views()):
                if view < _VIEWS_FOR_DATA and (pages := self._from_data()):
                    return pages
        except LimitReached:
            limited = True
        except Stuck as stuck:
            cut = str(stuck)
        except (Transient, SignInNeeded):
            raise
        except LoadFailure as failure:
            cut = failure.cause
        return [*self._done, replace(stored(self._found, self._rows), cut=cut, limited=limited)]

    def _from_data(self) -> list[PageFindings]:
        """The whole list in pages of the site's size, if the JSON that it came from will do."""
        earlier = (Row(*one) for page in self._done for one in zip_longest(page.gave.records, page.details))
        rows = [] if any(self._found.openers) else rows_in_data(self._live, self._found, [*earlier, *self._rows]) or []
        size = max(self._batches, default=1) if self._found.next_control else len(rows) or 1
        pages = (stored(self._found, rows[at : at + size]) for at in range(0, len(rows), size))
        return [replace(page, next=None, goes_on="") for page in pages]

    def _views(self) -> Iterator[None]:
        """Stops after each view whose rows it has taken."""
        live, seen = self._live, set[tuple[RowKey, ...]]()
        while self._found.size:
            yield from self._unfold()
            if self._found.next or not self._found.links.next or (control := self._usable(_next_buttons)) is None:
                return
            before = self._found
            seen.add(keys := keys_of(before))
            live.act(partial(live.driver.click, control))
            live.page_number += 1
            is_new, is_whole = partial(_differs, keys), partial(self._is_whole_page, before)
            found = live.wait_for(is_new, is_whole, patient=not self._has_all)
            if keys_of(found) in seen:
                self._check_end(before, "next page")
                return
            if not found.size and is_sign_in_page(found.page.html, found.page.url or "", found.page.name):
                raise SignInNeeded(found.page.name)
            if keys_of(found)[: len(keys)] != keys:  # or it has added to the page
                self._done.append(replace(stored(before, self._rows), goes_on=""))
                self._count, self._rows = self._count + len(self._rows), []
            self._found = found

    def _unfold(self) -> Iterator[None]:
        """Takes all the rows of the current page."""
        live, links = self._live, self._found.links
        if links.scroll and not links.more:
            scroller = Scroller(live, self._dialogs.with_details)
            for self._found in scroller.views(self._found):  # noqa: B020
                self._rows = scroller.rows
                yield
            return
        self._add(self._found)
        yield
        while links.more:
            if (button := self._usable(_more_buttons)) is None and not links.scroll:
                return
            live.act(partial(live.driver.click, button) if button else live.driver.scroll)
            is_whole = partial(self._adds, max(self._batches))
            found = live.wait_for(partial(self._adds, 1), is_whole, patient=not self._has_all)
            if not self._adds(1, found):
                if button and self._batches[-1] >= max(self._batches):
                    self._check_end(self._found, "“load more”")
                return
            self._found = found
            self._add(found)
            yield

    def _new_rows(self, found: Findings) -> list[tuple[int, Row]]:
        """Long lists drop the rows that are far behind, so each view adds to the last and does not replace it."""
        had, new = Counter(row.key for row in self._rows), []
        for at, row in enumerate(rows_of(found)):
            had[key := row.key] -= 1
            new += [(at, row)] * (had[key] < 0)
        return new

    def _adds(self, count: int, found: Findings) -> bool:
        return len(self._new_rows(found)) >= count

    def _add(self, found: Findings, *, is_batch: bool = True) -> None:
        new = self._new_rows(found)
        self._batches += [len(new)] * is_batch
        for row in self._dialogs.with_details(found, new):
            self._rows.append(row)

    @property
    def _has_all(self) -> bool:
        return self._total is not None and self._count + len(self._rows) >= self._total

    def _usable(self, controls_on: Callable[[Findings], list[LexborNode]]) -> LexborNode | None:
        """The first of some controls that shows. A page may switch it on only a moment after its rows have come."""
        live = self._live
        now = self._found if self._found.page is live.driver.page else live.as_last_seen()
        if (control := live.driver.first_visible(controls_on(now))) or self._has_all or live.tab.is_at_rest:
            return control
        live.tab.settle()
        self._found = live.look()
        if not self._found.links.scroll:
            self._add(self._found, is_batch=False)
        return live.driver.first_visible(controls_on(self._found))

    @staticmethod
    def _is_whole_page(before: Findings, found: Findings) -> bool:
        return (
            found.size >= before.size
            and found.slots >= before.slots
            and set(keys_of(before)).isdisjoint(keys_of(found))
        )

    def _check_end(self, before: Findings, name: str) -> None:
        """A control that did nothing is at the end, unless the page is full and the site was not even asked."""
        sizes = [len(page.extraction.records) for page in self._done if page.extraction]
        is_full = len(self._rows) >= max(sizes, default=0)
        now = self._live.as_last_seen()
        shows_all = all(self._live.driver.ask("visible", now.anchors))  # some pagers only hide the other pages' rows
        is_ignored = not self._live.has_asked or (name == "next page" and not self._done)
        if is_full and shows_all and is_ignored and not self._has_all and keys_of(now) == keys_of(before):
            raise Stuck(f"a click on its {name} control gave no more records")


def _next_buttons(found: Findings) -> list[LexborNode]:
    return [found.next_control] if found.next_control and not found.next else []


def _more_buttons(found: Findings) -> list[LexborNode]:
    return found.links.more.find(found.page)[::-1] if found.links.more else []


def _differs(keys: tuple[RowKey, ...], found: Findings) -> bool:
    return bool(found.size) and keys_of(found) != keys
