"""Puts each list record together with its detail page's, and sees that no record comes out twice."""

from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from itertools import repeat
from typing import NamedTuple

from msgspec.structs import replace

from learner.dataset.record import Extraction, Record
from learner.dataset.record_diff import fingerprint
from learner.feeds.crawling.journal import PageFindings, QueuedPage, key_of


class Origin(NamedTuple):
    """Where a record got the values that its list did not have."""

    detail: str | None = None
    """Its own page; of pages behind pages, the last."""
    partial: bool = False
    """That page gave nothing."""


Traced = tuple[Extraction, list[Origin]]
"""A page, and the origin of each of its records."""


class Joiner:
    def __init__(self, settled: Callable[[str], QueuedPage | None], *, has_details: bool) -> None:
        self._settled, self._has_details = settled, has_details
        self._used: set[bytes] = set()
        """Digests of the pages and records that have been given out."""
        self.unjoined = 0
        """List records whose detail page gave nothing."""

    def extractions(self, entries: Iterable[QueuedPage]) -> Iterator[Traced]:
        # A page from a sitemap or a list of addresses may yet turn out to be some record's detail page.
        held = []
        for entry in entries:
            if entry.visit is None or (extraction := entry.visit.extraction) is None:
                continue
            if extraction.records and self._has_details and not entry.visit.details and entry.role != "next":
                held.append(entry.url)
            else:
                yield from self._alone(entry.visit, extraction)
        for later in filter(None, map(self._settled, held)):
            if later.visit and later.visit.extraction:
                yield from self._alone(later.visit, later.visit.extraction)

    def _alone(self, visit: PageFindings, extraction: Extraction) -> Iterator[Traced]:
        if extraction.error:
            yield extraction, []
        elif self._is_new(_landing(extraction)):
            # The first page of a list often has two addresses.
            records = extraction.records
            if len(records) < 2 or self._is_new(*map(fingerprint, records), repr(visit.details).encode()):
                joined = list(self._joined(visit, extraction, ()))
                yield replace(extraction, records=[record for record, _ in joined]), [origin for _, origin in joined]

    def _joined(
        self, visit: PageFindings, extraction: Extraction, above: tuple[str | None, ...]
    ) -> Iterator[tuple[Record, Origin]]:
        above = (*above, extraction.template)
        for record, url in zip(extraction.records, visit.details or repeat(None), strict=False):
            if url is None:
                yield record, Origin()
            # A featured record stands on every page, and a list may shift while it is read.
            elif self._is_new(fingerprint(record), key_of(url).encode()):
                details = list(self._details(url, above))
                self.unjoined += not details
                for detail, origin in details or [(Record(), Origin(partial=True))]:
                    whole = Record(record.values | detail.values, record.nested | detail.nested)
                    yield whole, Origin(origin.detail or url, origin.partial)

    def _details(self, url: str | None, above: tuple[str | None, ...]) -> Iterator[tuple[Record, Origin]]:
        passed = set()
        while url and (entry := self._settled(url)) and entry.visit and (extraction := entry.visit.extraction):
            # A record that is gone often redirects to the list, whose records are not its details.
            if not extraction.records or extraction.template in above or _landing(extraction) in passed:
                return
            passed.add(_landing(extraction))
            self._is_new(_landing(extraction))
            yield from self._joined(entry.visit, extraction, above)
            url = entry.visit.next if len(extraction.records) > 1 else None

    def _is_new(self, *parts: bytes) -> bool:
        digest = blake2b(b"\0".join(parts), digest_size=16).digest()
        new = digest not in self._used
        self._used.add(digest)
        return new


def _landing(extraction: Extraction) -> bytes:
    return key_of(extraction.url or extraction.page).encode()
