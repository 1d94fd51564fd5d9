"""The rows that a crawl collects from a list, and the form in which the journal keeps a page of them."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from learner.dataset.record import Record
from learner.dataset.record_diff import fingerprint
from learner.feeds.crawling.journal import Blank, PageFindings
from learner.rules.batch import detached

if TYPE_CHECKING:
    from learner.rules.findings import Findings

RowKey = tuple[bytes, str | None]
"""What tells a row from the others: the fingerprint of its record, and its link."""


class Row(NamedTuple):
    """A record of a list, with its link or with the details that a click on it showed."""

    record: Record | None
    detail: str | None = None
    opened: PageFindings | None = None

    @property
    def key(self) -> RowKey:
        return fingerprint(self.record) if self.record else b"", self.detail


def rows_of(found: "Findings") -> list[Row]:
    return [Row(record, url) for record, url, _ in zip_longest(found.records, found.details, found.openers)]


def keys_of(found: "Findings") -> tuple[RowKey, ...]:
    return tuple(row.key for row in rows_of(found))


def stored(found: "Findings", rows: Sequence[Row] | None = None) -> PageFindings:
    """What the journal keeps of a page. `rows` are all that it showed, where `found` is only the last view of it."""
    extraction, details, opened = found.extraction, found.details, tuple[PageFindings | None, ...]()
    if rows is not None:
        extraction = replace(extraction, records=[row.record for row in rows if row.record])
        details = tuple(row.detail for row in rows) if found.details else ()
        opened = tuple(row.opened for row in rows) if any(row.opened for row in rows) else ()
    sign = (not found.next_control and found.size and found.sign_of_more()) or ("", None)
    return PageFindings(
        detached(extraction),
        details,
        found.next,
        found.page.rendered,
        opened=opened,
        leads_to_rest=bool(found.links.rest and details),
        scrolled=rows is not None,
        lists=found.lists,
        total=found.total,
        goes_on=sign[0],
        goes_to=sign[1],
        blank=None if rows or found.size else _blank(found),
    )


def _blank(found: "Findings") -> Blank:
    if found.says_nothing_found:
        return "nothing found"
    if found.shows_trouble:
        return "trouble" if found.is_of_site else "refusal"
    return "empty" if found.is_of_site and not found.template.is_index else "foreign"
