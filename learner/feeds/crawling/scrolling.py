"""Collects the rows of a list that grows, or that replaces its rows, as it is scrolled."""

from collections.abc import Callable, Iterator
from functools import partial

from learner.feeds.crawling.live_list import LiveList, Stuck
from learner.feeds.crawling.rows import Row, rows_of
from learner.rules.findings import Findings

Place = tuple[int, int]
"""A row's top and left, within all that scrolls."""
_Seen = list[tuple[Place, Row]]
_MARGIN = 10


class Scroller:
    """Rows are told apart by their places as well as their values, so equal rows that are really two both count."""

    def __init__(
        self, live: LiveList, with_details: Callable[[Findings, list[tuple[int, Row]]], Iterator[Row]]
    ) -> None:
        self._live, self._with_details = live, with_details
        self._seen: _Seen = []

    @property
    def rows(self) -> list[Row]:
        return [row for _, row in self._seen]

    def views(self, found: Findings) -> Iterator[Findings]:
        """Scrolls to the end, and gives each view whose rows it has taken."""
        live, slots, total = self._live, frozenset.intersection(*map(_slots, rows_of(found))), found.total
        self._take(found, self._window(found))
        yield found
        while True:
            last, state = self._seen[-1][0][0], live.tab.scroll(None)
            is_all = total is not None and len(self._seen) >= total
            if is_all and state.is_at_end:
                return
            # The last row stays in view, so that each view overlaps the one before.
            for top in dict.fromkeys((min(max(last - _MARGIN, state.top + 1), state.height), state.height)):
                live.act(partial(live.tab.scroll, top))
                is_end = top == state.height
                found = live.wait_for(self._goes_further, partial(_has_all, slots), patient=is_end and not is_all)
                if self._goes_further(found):
                    break
            else:
                return
            self._take(found, self._window(found))
            yield found

    def _window(self, found: Findings) -> list[tuple[Place, Row, int]]:
        """The rows in the order in which they stand, which in a virtual list is not that of the markup."""
        places = self._live.driver.ask("position", found.anchors)
        rows = enumerate(rows_of(found)) if found.size else ()
        window = [((place[0], place[1]), row, at) for (at, row), place in zip(rows, places, strict=False) if place]
        is_column = len({place[1] // 100 for place, *_ in window}) <= 1 or len(window) < len(self._seen)
        return sorted(window, key=lambda one: one[0]) if is_column else window

    def _goes_further(self, found: Findings) -> bool:
        window = self._window(found) if found.size else []
        return bool(window) and self._start_of(window) + len(window) > len(self._seen)

    def _start_of(self, window: list[tuple[Place, Row, int]]) -> int:
        """Where the window's first row belongs among those seen: by a row's place, or else by a run of values."""
        tail = self._seen[-2 * len(window) - 50 :]
        offset, known = len(self._seen) - len(tail), {(place, row.key): at for at, (place, row) in enumerate(tail)}
        for number, (place, row, _) in enumerate(window):
            if (at := known.get((place, row.key))) is not None:
                return offset + at - number
        keys, new = [row.key for _, row in tail], [row.key for _, row, _ in window]
        overlaps = (
            at for at, key in enumerate(keys) if key == new[0] and keys[at:][: len(new)] == new[: len(keys) - at]
        )
        return offset + next(overlaps, len(keys))

    def _take(self, found: Findings, window: list[tuple[Place, Row, int]]) -> None:
        start = self._start_of(window)
        if start == len(self._seen) > 1:
            pitch = max(b[0][0] - a[0][0] for a, b in zip(self._seen[-20:], self._seen[-20:][1:], strict=False))
            if window[0][0][0] - self._seen[-1][0][0] > 3 * max(pitch, _MARGIN):
                raise Stuck("some rows did not show as it was scrolled")
        before, self._seen = self._seen[max(start, 0) :], self._seen[: max(start, 0)]
        old = {at: row for at, (_, row) in enumerate(before, -min(start, 0))}
        old = {
            number: old[number]
            for number, (_, row, _) in enumerate(window)
            if number in old and old[number].key == row.key
        }
        new = self._with_details(found, [(at, row) for number, (_, row, at) in enumerate(window) if number not in old])
        for number, (place, *_) in enumerate(window):
            self._seen.append((place, old.get(number) or next(new)))


def _slots(row: Row) -> frozenset[str]:
    return frozenset(row.record.values if row.record else ())


def _has_all(slots: frozenset[str], found: Findings) -> bool:
    return all(_slots(row) >= slots for row in rows_of(found))
