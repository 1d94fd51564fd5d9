"""Opens a record's details by a click, reads them, and finds the way back to the list."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from learner.dataset.browsing import controls
from learner.dataset.record import Extraction, Record
from learner.dataset.record_diff import fingerprint
from learner.feeds.crawling.journal import PageFindings
from learner.feeds.crawling.live_list import LiveList, Stuck
from learner.feeds.crawling.rows import Row, RowKey, keys_of, stored
from learner.rules.fetched_data import DetailData
from learner.rules.findings import Findings
from learner.rules.pagers import CONTROLS
from learner.utilities.limits import AT_A_TIME
from learner.utilities.threads import mapped_ahead

_CLOSES = re.compile(
    r"\W*(?:close|dismiss|(?:go )?back|return|schließen|zurück|fermer|retour|cerrar|volver|chiudi|fechar|sluiten"
    r"|закрыть|关闭|閉じる)(?: to\b.{0,30}| dialog| window| modal)?\W*|[×✕✖x]"
)
_LEVELS = 4
_FAILURES = 3
"""So many records in a row whose details do not open end the list."""


class _RowPlace(NamedTuple):
    """The place of a row in its list, by which its control is found again in a later view of the page."""

    keys: tuple[RowKey, ...]
    """Those of all the list's rows."""
    number: int

    def control_in(self, view: Findings) -> LexborNode | None:
        """None unless the view begins with the same rows."""
        return view.openers[self.number] if keys_of(view)[: len(self.keys)] == self.keys else None


class Dialogs:
    """Clicks the controls that were taught as `detail`, and have no address."""

    def __init__(self, live: LiveList, data: DetailData) -> None:
        self._live, self._data, self._failures = live, data, 0
        self._ways: list[Callable[[], object]] = [self._escape, self._close, self._history]
        self._before: set[bytes] = set()
        """The details that showed last. A page's one dialog may show them again until the new ones have come."""
        self._list: Findings | None = None
        """The list as it was found again."""

    def with_details(self, found: Findings, rows: list[tuple[int, Row]]) -> Iterator[Row]:
        """Rows of `found`, given with their numbers there, each with what its control shows."""
        names = {at: _names(control, row) for at, row in rows if found.openers and (control := found.openers[at])}
        if not names:
            yield from (row for _, row in rows)
            return
        live, template, keys = self._live, found.dialog_template, keys_of(found)
        usual = template.usual_slots if template else set()

        def from_data(at: int) -> Record | None:
            """The row's details from the JSON that a click would fetch, once that has been learnt."""
            can_ask = at in names and live.spare >= AT_A_TIME
            return self._data.record(names[at], usual, live.download) if can_ask else None

        live.tab.hand_over_cookies()
        records = mapped_ahead(from_data, [at for at, _ in rows], threads=AT_A_TIME)
        for (at, row), record in zip(rows, records, strict=True):
            # A row that was tried ahead of its turn is tried again, as the clicks since may have taught the request.
            if template and (record := record or (from_data(at) if self._data.is_ready else None)):
                live.count(1)
                extraction = Extraction(found.page.name, found.page.url, found.typed([record]), template=template.name)
                yield row._replace(opened=PageFindings(extraction))
            else:
                yield self._opened(found, _RowPlace(keys, at), row, names[at]) if at in names else row

    def _opened(self, found: Findings, place: _RowPlace, row: Row, names: dict[str, str]) -> Row:
        """The row with what a click on its control shows. The tab is back at the list afterwards."""
        live = self._live
        now = next((one for one in (found, self._list) if one and one.page is live.driver.page), None) or live.look()
        if (control := place.control_in(now)) is None:
            raise Stuck("it changed while its records' details were being opened")
        live.act(partial(live.driver.click, control))
        is_new = partial(self._shows_details, found, row)
        shown = live.wait_for(is_new, partial(self._is_whole, row), part="dialog")
        records = self._details_in(found, row, shown)
        self._failures = 0 if records else self._failures + 1
        if self._failures >= _FAILURES:
            raise Stuck("a click on its records opens no details")
        self._before = set(map(fingerprint, shown.records)) if records else self._before
        opened = self._as_stored(shown, records)
        if records and self._data.is_learning and not shown.details and shown.template is found.dialog_template:
            self._data.learn(names, records[0], live.tab.answers(live.site, live.requests))
        self._go_back(place, has_left=shown.page.url != found.page.url)
        return row._replace(opened=opened)

    @staticmethod
    def _as_stored(shown: Findings, records: list[Record]) -> PageFindings:
        if not records:
            return PageFindings(Extraction(shown.page.name, shown.page.url, fits=False))
        whole = stored(shown, [Row(record, (*shown.details, None)[0]) for record in records])
        return replace(whole, next=None, goes_on="", total=None)

    def _shows_details(self, found: Findings, row: Row, shown: Findings) -> bool:
        return bool(self._details_in(found, row, shown))

    def _details_in(self, found: Findings, row: Row, shown: Findings) -> list[Record]:
        """The details that are in view and can be this row's."""
        if not shown.records or shown.template is found.template:
            return []
        visible = self._live.driver.ask("visible", shown.anchors)
        records = [record for record, shows in zip(shown.records, visible, strict=True) if shows]
        fresh = [one for one in records if fingerprint(one) not in self._before]
        if fresh or self._live.tab.is_at_rest:
            return (fresh or [one for one in records if _agrees(row, one) is not False])[-1:]
        return []

    @staticmethod
    def _is_whole(row: Row, shown: Findings) -> bool:
        return {slot[0] for slot in shown.slots} >= shown.template.usual_slots and any(
            _agrees(row, one) is not False for one in shown.records
        )

    def _go_back(self, place: _RowPlace, *, has_left: bool) -> None:
        """Tries first the way that worked last."""

        def is_back(now: Findings) -> bool:
            control = place.control_in(now)
            return control is not None and self._live.driver.ask("covered", [control]) == [False]

        live = self._live
        self._list = live.as_last_seen()
        for way in [self._history] * has_left + self._ways:
            if is_back(self._list):
                return
            if way() is not False:
                self._list = live.wait_for(is_back, lambda _: True, patient=False)
                self._ways.sort(key=lambda other: other != way)
        if not is_back(self._list):
            raise Stuck("no way was found from a record's details back to the list")

    def _escape(self) -> None:
        self._live.tab.press("Escape")

    def _close(self) -> bool:
        driver = self._live.driver
        page = driver.page
        named = ((one, map(controls.comparable, controls.names_of(page, one))) for one in page.tree.css(CONTROLS))
        nodes = [node for node, names in named if any(map(_CLOSES.fullmatch, names))]
        free = [node for node, covered in zip(nodes, driver.ask("covered", nodes), strict=True) if covered is False]
        return bool(free) and driver.click(free[-1])

    def _history(self) -> None:
        self._live.tab.go_back()


def _names(control: LexborNode, row: Row) -> dict[str, str]:
    """The texts by which a script may tell the site which record is meant."""
    around = enumerate([control, *islice(controls.ancestors(control), _LEVELS)])
    texts = {f"{level} {name}": text or "" for level, one in around for name, text in one.attributes.items()}
    texts |= {slot: values[0].text for slot, values in (row.record.values if row.record else {}).items()}
    words = {
        f"{name} {at}": word
        for name, text in texts.items()
        for at, word in enumerate(re.findall(r"\w*\d[\w-]*", text)[:3])
    }
    return texts | words


def _agrees(row: Row, details: Record) -> bool | None:
    """Whether a slot that both have has the same value. None if they share no slot."""
    own = row.record.values if row.record else {}
    shared = [own[slot][0].text == values[0].text for slot, values in details.values.items() if slot in own]
    return any(shared) if shared else None
