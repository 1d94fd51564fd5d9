"""Reads a whole list from the JSON that its page fetched, in place of clicking or scrolling through it.

That is done only where the rows that were shown are in the JSON, and the JSON has as many as the page's total.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from learner.errors import RollerError
from learner.feeds.crawling.live_list import LiveList
from learner.feeds.crawling.rows import Row
from learner.rules import fetched_data
from learner.rules.fetched_data import Texts, Translation, arrays_in, flat, parsed, record_of, texts_of
from learner.rules.findings import Findings
from learner.rules.links import LINK
from learner.utilities.web.responses import DataRequest

_PAGING = re.compile(
    r"(?i)(?<![a-z])(?:(?P<page>p|pg|page|(?:current_?)page|page_?(?:no|num|number|index))|(?P<end>end(?:_?row)?|to)"
    r'|offset|skip|from|start(?:_?(?:row|index|at))?)(?:=|/|"\s*:\s*"?|(?:\]|%5d)=)(?P<number>\d{1,9})(?![\d.-])'
)


def rows_in_data(live: LiveList, found: Findings, shown: Sequence[Row]) -> list[Row] | None:
    """All the rows of the list, or None if only the browser can tell."""
    total = found.total
    if (
        not total
        or not 2 < len(shown) < total
        or any(not row.record or row.record.nested or row.opened for row in shown)
    ):
        return None
    texts = [texts_of(row.record) | ({LINK: (row.detail,)} if row.detail else {}) for row in shown if row.record]
    if found.template.usual_slots - {slot for one in texts for slot in one}:
        return None
    for request, path, batches in _tables(live):
        rows = [row for batch in batches for row in batch]
        if translation := Translation.between(texts, rows):
            try:
                rows += _further(live, request, path, batches, total)
            except RollerError:
                return None
            whole = [one for one in map(translation.of, rows) if one]
            if len(whole) == len(rows) == total:
                links = [found.spelt(one.pop(LINK, (None,))[0]) for one in whole]
                return list(map(Row, found.typed(list(map(record_of, whole))), links))
    return None


def _tables(live: LiveList) -> Iterator[tuple[DataRequest, tuple[str, ...], list[list[Texts]]]]:
    """The arrays in like answers, the latest first, each with the last request for it and the keys that lead to it."""
    alike: dict[tuple[bytes, tuple[str, ...]], list[tuple[DataRequest, list[Any]]]] = defaultdict(list)
    for request, body in live.tab.answers(live.site):
        for path, array in arrays_in(parsed(body)):
            form = re.sub(rb"\d+", b"", request.url.encode() + (request.body or b""))
            if array and all(array != other for _, other in alike[form, path]):
                alike[form, path].append((request, array))
    for (_, path), answers in reversed([one for one in alike.items() if one[1]]):
        yield answers[-1][0], path, [list(map(flat, array)) for _, array in answers]


def _further(
    live: LiveList, request: DataRequest, path: tuple[str, ...], batches: list[list[Texts]], total: int
) -> list[Texts]:
    """The rows after those at hand, by counting up the page or the offset in the last request."""
    have, size, rows = sum(map(len, batches)), len(batches[-1]), list[Texts]()

    def counted_up(text: str, steps: int) -> str:
        def moved(found: re.Match[str]) -> str:
            number = int(found["number"])
            if found["page"]:
                step = int(number in (len(batches), len(batches) - 1))
            else:
                step = size * (number in ((have, have - 1) if found["end"] else (have - size, have - size + 1)))
            return found[0][: -len(found["number"])] + str(number + steps * step)

        return _PAGING.sub(moved, text)

    needed = -((have - total) // size)
    if needed > 0 and live.spare >= needed:
        live.tab.hand_over_cookies()
        for steps in range(1, needed + 1):
            body = request.body and counted_up(request.body.decode("latin-1"), steps).encode("latin-1")
            if (asked := request._replace(url=counted_up(request.url, steps), body=body)) == request:
                break
            live.count(1)
            batch = list(map(flat, dict(arrays_in(fetched_data.fetch(asked, live.download))).get(path, ())))
            if not batch or batch in batches:
                break
            rows, batches = rows + batch, [*batches[:-1], batch]
    return rows
