"""Puts each record together from its pages, and sees that none comes out twice."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import zip_longest

from msgspec.structs import replace

from learner.dataset.record import Extraction, PageVisit, Record, Value
from learner.feeds.crawling.completeness import Audit, Listing
from learner.feeds.crawling.doubles import DistinctList, Joined, Origin, Seen
from learner.feeds.crawling.job import CrawlJob
from learner.feeds.crawling.journal import PageFindings, QueuedPage, key_of
from learner.feeds.crawling.rows import Row

Traced = tuple[Extraction, list[Origin]]
"""A page, and the origin of each of its records."""


class Joiner:
    """Turns a crawl's pages into whole records, and tells its `Audit` what it meets."""

    def __init__(
        self, job: CrawlJob, settled: Callable[[str], QueuedPage | None], audit: Audit, *, has_details: bool
    ) -> None:
        self._job, self._settled, self._audit, self._has_details = job, settled, audit, has_details
        self._used = Seen()
        """The pages and records that have been given out."""
        self._lists: dict[str, DistinctList] = {}
        """By the keys of their pages."""
        self._claimed = Seen()
        """The pages that are parts of other pages' records."""
        self.doubles = 0
        """Records that were left out as they stood on an earlier page of their list."""
        self.is_limited = False
        self._has_many_starts = len(job.urls) > 1 or job.has_ranges or job.options.sitemap

    def extractions(self, entries: Iterable[QueuedPage]) -> Iterator[Traced]:
        held: list[tuple[str, DistinctList]] = []
        for entry in entries:
            if (visit := entry.visit) is None or (extraction := visit.extraction) is None:
                self._has_many_starts = self._audit.has_strays = True  # it is a sitemap
                continue
            for page in visit.with_parts():
                self._audit.page(page, page.extraction or extraction)
                self.is_limited |= page.limited
            if entry.role == "part" or (entry.role == "detail" and self._claimed.has(entry.key.encode())):
                yield from [(extraction, [])] * (extraction.error is not None or not extraction.fits)
                continue
            listing = self._list_of(entry, visit)
            # A page from a sitemap or a list of addresses may yet turn out to be some record's detail page.
            may_be_detail = self._has_details and entry.role == "start" and (visit.leads_to_rest or not visit.details)
            if extraction.records and (listing.is_parent or (may_be_detail and entry.row is None)):
                held.append((entry.key, listing))
            else:
                yield from self._pages(visit, listing)
        for key, listing in _deepest_first(held):
            if (later := self._settled(key)) and later.visit:
                yield from self._pages(later.visit, listing)
        for listing in dict.fromkeys(self._lists.values()):
            yield from (_traced(page, joined) for page, joined in listing.needed_doubles())
            self.doubles += len(listing.doubles)

    def end(self, *, limited: bool) -> None:
        for listing in dict.fromkeys(self._lists.values()):
            self._audit.list_ended(listing, limited=limited)

    def _list_of(self, entry: QueuedPage, visit: PageFindings) -> DistinctList:
        """The list that a page is of. The lists that it leads to are noted."""
        if (listing := self._lists.get(entry.key)) is None:
            is_given = entry.role == "start" and self._has_many_starts and not self._job.steps.steps
            inputs, is_search = self._job.inputs_of(entry.row), entry.row is not None
            may_be_empty = is_search or (is_given and self._job.has_ranges)
            listing = DistinctList(inputs, self._used, may_be_empty=may_be_empty, is_given=is_given)
            if visit.size > 1 or visit.next or visit.total is not None or visit.further:
                self._lists[entry.key] = listing
        for page in visit.pages:
            for url in page.lists:
                if key_of(url) not in self._lists and key_of(url) != entry.key:
                    self._lists[key_of(url)] = listing.child(page.gave.records)
            for url in filter(None, page.details) if page.gave.records or listing.inputs else ():
                self._claimed.is_new(key_of(url).encode())
        if following := visit.pages[-1].next:
            self._lists.setdefault(key_of(following), listing)
        return listing

    def _pages(self, visit: PageFindings, listing: DistinctList) -> Iterator[Traced]:
        for page in visit.pages:
            extraction = page.gave
            if not (page.size or extraction.error):
                if not self._audit.is_rightly_blank(page, extraction, listing):
                    self._audit.note("misfit", extraction.page)
                elif page.blank in ("empty", "nothing found") and not listing.is_given:
                    extraction = replace(extraction, fits=True)
            elif extraction.records and self._audit.is_astray(extraction, listing):
                self._audit.note("misfit", extraction.page)
            listing.add(page, extraction)
            is_one = len(extraction.records) == 1 and not visit.further and not listing.inputs
            if extraction.error or not is_one or self._used.is_new(_landing(extraction)):
                rows = [Row(*one) for one in zip_longest(extraction.records, page.details, page.opened)]
                joined = list(listing.new_records(extraction, rows, partial(self._whole, extraction, listing.inputs)))
                if joined or not extraction.records:
                    yield _traced(extraction, joined)

    def _whole(self, page: Extraction, inputs: Mapping[str, str], row: Row) -> list[Joined]:
        """Without inputs, the detail pages of a list that has no records come out by themselves."""
        if not (row.record or inputs or row.opened):
            return []
        joined = self._joined(row.record or Record(), row.detail, row.opened, page, ())
        return [(_with_inputs(record, inputs), origin) for record, origin in joined]

    def _joined(
        self,
        record: Record,
        url: str | None,
        opened: PageFindings | None,
        on: Extraction,
        above: tuple[str | None, ...],
    ) -> Iterator[Joined]:
        """The record with what its link or its control leads to: once for each record there."""
        if url is None and opened is None:
            yield record, Origin()
            return
        pages, is_whole = self._detail_pages(url, opened, above := (*above, on.template))
        details = [
            joined
            for page in pages
            if page.extraction
            for one, link, shown in zip_longest(_with_origin(page.extraction), page.details, page.opened)
            for joined in self._joined(one, link, shown, page.extraction, above)
        ]
        if len(details) > 1 and all(page.extraction and len(page.extraction.records) == 1 for page in pages):
            details = [(_continued([one for one, _ in details]), details[0][1])]
        if not details and not (url and self._is_beyond_limit(url)):
            self._audit.note("details", url or on.page)
        for detail, origin in details or [(Record(), Origin())]:
            whole = Record(record.values | detail.values, record.nested | detail.nested)
            yield whole, Origin(origin.detail or url, origin.partial or not (details and is_whole))

    def _is_beyond_limit(self, url: str) -> bool:
        return url in self._job.site and self._settled(key_of(url)) is None

    def _detail_pages(
        self, url: str | None, opened: PageFindings | None, above: tuple[str | None, ...]
    ) -> tuple[list[PageFindings], bool]:
        """The pages of one record's details, and whether they were read to their end."""
        if opened:
            return [opened] * bool(opened.size), True
        pages, listing, digests = list[PageFindings](), Listing({}), set[bytes]()
        while url and key_of(url) not in listing.visited:
            self._claimed.is_new(key_of(url).encode())
            if not ((entry := self._settled(key_of(url))) and entry.visit):
                return pages, False
            for page in entry.visit.pages:
                extraction = page.gave
                if pages and not page.size and self._audit.is_rightly_blank(page, extraction, listing):
                    return pages, True
                # A record that is gone often redirects to the list, whose records are not its details.
                if not extraction.records or extraction.template in above:
                    if pages and not extraction.error:
                        self._audit.note("misfit", extraction.page)
                    return pages, False
                self._used.is_new(_landing(extraction))
                if not (pages or page.next or page.goes_on or page.total is not None or entry.visit.further):
                    return [page], True
                listing.add(page, extraction)
                if page.digest not in digests:
                    digests.add(page.digest)
                    pages.append(page)
                    listing.count += page.size
            url = None if listing.last.is_last else listing.last.next
        self._audit.list_ended(listing, limited=listing.last.limited, is_top=False)
        return pages, True


def _deepest_first(held: list[tuple[str, DistinctList]]) -> list[tuple[str, DistinctList]]:
    """Parent lists after those below them, each with its pages in order; then the pages that may be details."""
    order = {listing: at for at, (_, listing) in reversed(list(enumerate(held)))}
    return sorted(held, key=lambda one: -order[one[1]] if one[1].is_parent else 1)


def _traced(page: Extraction, joined: list[Joined]) -> Traced:
    return replace(page, records=[record for record, _ in joined]), [origin for _, origin in joined]


def _landing(extraction: Extraction) -> bytes:
    return key_of(extraction.url or extraction.page).encode()


def _with_origin(extraction: Extraction) -> list[Record]:
    """The records of a detail page, whose values name it, as they will come out under their list's page."""
    origin = PageVisit(extraction.url or extraction.page, extraction.fetched)
    return [record.mapped(lambda _, value: replace(value, origin=origin)) for record in extraction.records]


def _with_inputs(record: Record, inputs: Mapping[str, str]) -> Record:
    own = {name: [Value(text)] for name, text in inputs.items() if text and name not in record.values}
    return Record(record.values | own, record.nested) if own else record


def _continued(records: list[Record]) -> Record:
    """One record from the pages over which its nested records are spread."""
    nested: dict[str, list[Record]] = {}
    for record in records:
        for slot, some in record.nested.items():
            nested.setdefault(slot, []).extend(some)
    return Record({slot: values for record in reversed(records) for slot, values in record.values.items()}, nested)
