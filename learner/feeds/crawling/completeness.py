"""Whether a crawl has everything: what its lists say of themselves, against what was read."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import Struct

from learner.dataset.record import Extraction, SlotPath, path_name, walk
from learner.feeds.crawling.journal import PageFindings, key_of
from learner.rules.rule_set import RuleSet, Template

Kind = Literal["unread", "misfit", "total", "pager", "stuck", "link", "details", "slot"]

_NAMED = 3
"""The most lists of one kind of shortfall, and the most pages of one shortfall, that are named."""
_ENOUGH_RECORDS = 5
_LINKED_RECORDS = 3


class Shortfall(Struct, frozen=True):
    """A reason to think that records or their parts are missing."""

    kind: Kind
    message: str
    pages: tuple[str, ...] = ()


class Ending(Struct, frozen=True):
    """How a crawl ended."""

    records: int = 0
    listed: int = 0
    """The rows that were read of the lists that state a total. A record may stand in several."""
    total: int | None = None
    """The sum of those totals, if every list states one."""
    shortfalls: tuple[Shortfall, ...] = ()
    limit: int | None = None
    """The page limit, if that stopped it."""

    @property
    def complete(self) -> bool:
        return not self.shortfalls and self.limit is None

    @property
    def count(self) -> str:
        """Such as "2,000 of 2,000 records"."""
        records = f"{self.records:,} record{'s' * (self.records != 1)}"
        if self.total is None:
            return records
        stated = f"{self.listed:,} of {self.total:,}"
        return f"{stated} records" if self.listed == self.records else f"{records}, from {stated} rows"

    @property
    def summary(self) -> str:
        if self.limit is not None:
            return f"{self.count}. Stopped at the limit of {self.limit:,} pages."
        if self.shortfalls:
            return f"{self.count}. Not complete: {self.shortfalls[0].message}"
        return f"{self.count}. Every list was read to its end."


class Listing:
    """One list, over all its pages."""

    def __init__(self, inputs: Mapping[str, str], *, may_be_empty: bool = False, is_given: bool = False) -> None:
        """`is_given` if its pages are among several addresses that the user or a sitemap gave."""
        self.inputs, self.may_be_empty, self.is_given = inputs, may_be_empty, is_given
        self.name = ""
        self.count = 0
        """Its distinct rows."""
        self.total: int | None = None
        self.sizes: list[int] = []
        self.visited: set[str] = set()
        self.last = PageFindings()
        self.is_repeating = False
        """Whether its second page showed the first again."""
        self._first = b""

    def add(self, page: PageFindings, extraction: Extraction) -> None:
        """Notes a page. Its rows are counted by whoever knows which of them are new."""
        words = ", ".join(f"“{value}”" for value in self.inputs.values())
        self.name = self.name or extraction.page + f" for {words}" * bool(words)
        if page.size and page.total is not None:  # it may change during the crawl
            self.total = page.total if self.total is None else min(self.total, page.total)
        self.is_repeating = (len(self.sizes) == 1 or self.is_repeating) and page.size > 1 and page.digest == self._first
        self._first = self._first or (page.digest if page.next else b"")
        self.visited |= {key_of(extraction.page), key_of(extraction.url or "")}
        self.sizes.append(page.size)
        self.last = page

    @property
    def is_counted_out(self) -> bool:
        return self.total is not None and self.count >= self.total


class Audit:
    """Collects the shortfalls of a crawl."""

    def __init__(self, rules: RuleSet, *, strays: bool) -> None:
        self._rules, self.has_strays = rules, strays
        """Whether pages of other kinds are to be expected among the start pages, as from a sitemap."""
        self._found: dict[Kind, list[Shortfall]] = defaultdict(list)
        self._pages: dict[Kind, list[str]] = defaultdict(list)
        self._counts: Counter[Kind] = Counter()
        self._first_error = ""
        self._records: Counter[str] = Counter()
        self._unseen = {one.name: _always_filled(one) for one in rules.templates}
        self._has_gone_on: set[str] = set()
        self._full_and_alone: dict[str, str] = {}
        self._says_none = False
        self._listed, self._total, self._has_untold = 0, 0, False
        self._given: dict[tuple[object, int], Listing] = {}

    def note(self, kind: Kind, page: str) -> None:
        self._counts[kind] += 1
        self._pages[kind] += [page] * (len(self._pages[kind]) < _NAMED)

    def page(self, page: PageFindings, extraction: Extraction) -> None:
        """Checks what any page gave."""
        if extraction.error:
            self._first_error = self._first_error or extraction.error
            self.note("unread", extraction.page)
        template = self._rules.template_of(extraction)
        if page.cut:
            self._add("stuck", f"{extraction.page} was not read to its end: {page.cut}.", extraction.page)
        if extraction.records:
            self._records[template.name] += len(extraction.records)
            if unseen := self._unseen[template.name]:
                unseen -= {slot for slot, _ in walk(extraction.records)}
        is_unlinked = len(page.details) >= _LINKED_RECORDS and not any(page.details) and not page.opened
        if is_unlinked:
            self._add("link", f"The detail links were not found on {extraction.page}.", extraction.page)

    def is_rightly_blank(self, page: PageFindings, extraction: Extraction, listing: Listing) -> bool:
        """For a page without rows, before it is added to its list."""
        sizes, blank = listing.sizes, page.blank
        self._says_none |= blank == "nothing found"
        if sizes:
            is_end = blank == "empty" and (extraction.fits or sizes[-1] < max(sizes) or not sizes[-1])
            return is_end or blank == "nothing found" or listing.is_counted_out
        if listing.is_given and self.has_strays:
            return blank != "refusal"
        is_empty = blank == "empty" and (listing.may_be_empty or extraction.fits)
        return (is_empty or blank == "nothing found") and not page.total

    def is_astray(self, extraction: Extraction, listing: Listing) -> bool:
        """Whether a list's next page is a detail page, before it is added to the list."""
        before, norms = listing.last.extraction, self._rules.template_of(extraction).norms
        is_other = before is not None and len(before.records) > 1 and extraction.template != before.template
        return is_other and norms is not None and norms.most == 1

    def list_ended(self, listing: Listing, *, limited: bool, is_top: bool = True) -> None:
        last, extraction = listing.last, listing.last.extraction
        if extraction is None or extraction.error or not any(listing.sizes):
            return
        template = self._rules.template_of(extraction)
        is_taught = bool(template.links and template.links.next)
        self._has_gone_on |= {template.name} if len(listing.sizes) > 1 or last.next else set()
        if listing.is_given and not is_taught and not last.next and not last.scrolled:
            # The user has listed the pages, so those that state the same total count together.
            if listing.total is not None:
                pool = self._given.setdefault((tuple(listing.inputs.items()), listing.total), listing)
                pool.count += listing.count * (pool is not listing)
            self._has_untold |= listing.total is None and max(listing.sizes) > 1
            return
        if is_top and not last.is_index:
            self._count(listing)
        if not (limited or last.cut or listing.is_counted_out):
            self._check_end(listing, template, is_taught)

    def _count(self, listing: Listing) -> None:
        self._has_untold |= listing.total is None
        self._listed, self._total = self._listed + listing.count, self._total + (listing.total or 0)

    def _check_end(self, listing: Listing, template: Template, is_taught: bool) -> None:
        last, name, size = listing.last, listing.name, listing.sizes[-1]
        where, is_full = last.extraction.page if last.extraction else "", size >= max(listing.sizes)
        if listing.total is not None:
            self._add(
                "total", f"{name} says that it has {listing.total:,} records, and {listing.count:,} were found.", where
            )
        elif last.goes_on and is_full and key_of(last.goes_to or "-") not in listing.visited:
            advice = "The link may have changed" if is_taught else "Teach the link to its next page"
            self._add("pager", f"{name} stopped at a full page, though {last.goes_on}. {advice}.", where)
        elif listing.is_repeating:
            self._add("pager", f"The next page of {name} has the same records as the first.", where)
        elif last.next and size and key_of(last.next) not in listing.visited and not last.is_last:
            self._add("pager", f"The next page of {name} was not read: {last.next}.", where)
        elif is_taught and len(listing.sizes) == 1 and template.norms and size >= template.norms.most > 1:
            self._full_and_alone[template.name] = where

    def _add(self, kind: Kind, message: str, *pages: str) -> None:
        self._found[kind] += [Shortfall(kind, message, pages)] * (len(self._found[kind]) < _NAMED)

    def ending(self, records: int, limit: int | None) -> Ending:
        for pool in self._given.values():
            self._count(pool)
        shortfalls = (*self._counted(), *(one for some in self._found.values() for one in some), *self._lost(records))
        total = None if self._has_untold or not self._total else self._total
        return Ending(records, self._listed, total, shortfalls, limit)

    def _counted(self) -> Iterator[Shortfall]:
        unread, misfits, lacking = (self._counts[kind] for kind in ("unread", "misfit", "details"))
        if unread:
            others = f" So it was with {unread - 1:,} more page{'s' * (unread > 2)}." * (unread > 1)
            yield Shortfall("unread", self._first_error + others, tuple(self._pages["unread"]))
        if misfits:
            first, others = self._pages["misfit"][0], f", nor do {misfits - 1:,} more" * (misfits > 1)
            message = f"{first} does not fit the rule{others}: it may be a robot check, an error page or a new design."
            yield Shortfall("misfit", message, tuple(self._pages["misfit"]))
        if lacking:
            yield Shortfall(
                "details",
                f"Records that lack the values of their detail page: {lacking:,}.",
                tuple(self._pages["details"]),
            )

    def _lost(self, records: int) -> Iterator[Shortfall]:
        for name, page in self._full_and_alone.items():
            if name not in self._has_gone_on:
                yield Shortfall("link", f"{page} is a full page, and its link to the next was not found.", (page,))
        for name, slots in self._unseen.items():
            if slots and (count := self._records[name]) >= _ENOUGH_RECORDS:
                yield Shortfall(
                    "slot",
                    f"{', '.join(sorted(map(path_name, slots)))}: empty in all {count:,} records, and normally filled.",
                )
        if not (records or self._says_none or self._counts or self._found):
            yield Shortfall("misfit", "No page gave a record, or said that there is none.")


def _always_filled(template: Template) -> set[SlotPath]:
    norms = template.norms
    return {one.slot for one in norms.slots if one.filled == norms.records and len(one.slot) == 1} if norms else set()
