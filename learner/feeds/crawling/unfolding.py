"""Clicks or scrolls a list in the browser until it shows no more records."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from itertools import zip_longest

from msgspec.structs import replace

from learner.dataset.page.document import Page
from learner.dataset.page.locator import locate
from learner.dataset.record_diff import fingerprint
from learner.rules.links import BUTTONS, Links
from learner.rules.live_reading import Findings
from learner.utilities.browser.tab import Tab
from learner.utilities.web.responses import Transient

_TO_THE_END = """async () => {
  const boxes = [...document.querySelectorAll("*")].filter((box) => box.scrollHeight > box.clientHeight + 50);
  for (const top of [0, 1e9]) {
    for (const box of boxes) box.scrollTo({ top, behavior: "instant" });
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  }
}"""
_LATE_SECONDS = 2.0


def unfold(
    tab: Tab,
    found: Findings,
    links: Links,
    find: Callable[[Page], Findings],
    layout: bool,
    turn: Callable[[], AbstractContextManager[None]],
    is_ours: Callable[[str], bool],
    spare_loads: int,
) -> tuple[Findings, int, bool]:
    """All the findings, how often the page was loaded or grew, and whether the limit ended that."""

    async def ask_for_more() -> bool:
        if not (buttons := links.more.find(found.page, BUTTONS) if links.more else []):
            return links.scroll and await tab.page.evaluate(_TO_THE_END) is None
        button = tab.page.locator(f"xpath={locate(found.page, buttons[-1]).xpath}")
        if usable := await button.is_visible() and await button.is_enabled():
            await button.dispatch_event("click")  # a cookie banner may lie over it
        return usable

    for loads in range(1, spare_loads + 1):
        tab.traffic.lost_data.clear()
        with turn():
            if not tab.act(ask_for_more):
                return found, loads, False
        size = found.size
        for pause in (0, _LATE_SECONDS):
            time.sleep(pause)
            tab.settle(timers=False)
            if (found := _merged(found, find(Page.from_snapshot(tab.capture(layout=layout), tab.name)))).size > size:
                break
        else:
            causes = [cause for url, cause in tab.traffic.lost_data.items() if is_ours(url)]
            if causes or tab.is_unfinished:  # or a failure would pass for the end of the list
                raise Transient(tab.name, f"{(*causes, 'no answer came')[0]} when asked for more records")
            return found, loads, False
    return found, spare_loads + 1, True


def _merged(earlier: Findings, later: Findings) -> Findings:
    """Long lists drop the rows that have scrolled away, so each round adds to the last and does not replace it."""
    rows = list(zip_longest(earlier.extraction.records, earlier.details))
    had = Counter((record and fingerprint(record), url) for record, url in rows)
    for record, url in zip_longest(later.extraction.records, later.details):
        had[key := (record and fingerprint(record), url)] -= 1
        if had[key] < 0:
            rows.append((record, url))
    extraction = replace(earlier.extraction, records=[record for record, _ in rows if record])
    return Findings(later.page, extraction, tuple(url for _, url in rows) if earlier.details else (), later.next)
