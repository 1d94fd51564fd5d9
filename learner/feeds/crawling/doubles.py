"""Knows a record that a crawl meets again: on a later page of its list, or in another list."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

from learner.dataset.record import Extraction, Record
from learner.dataset.record_diff import fingerprint
from learner.feeds.crawling.completeness import Listing
from learner.feeds.crawling.journal import key_of, without_tracking
from learner.feeds.crawling.rows import Row


class Origin(NamedTuple):
    """Where a record got the values that its list did not have."""

    detail: str | None = None
    """Its own page; of pages behind pages, the last."""
    partial: bool = False
    """One of its pages gave nothing."""


Joined = tuple[Record, Origin]


class Seen:
    """A set of things that are made of texts. It keeps only their digests."""

    def __init__(self) -> None:
        self._digests: set[bytes] = set()

    def is_new(self, *parts: bytes) -> bool:
        """Also notes it."""
        size = len(self._digests)
        self._digests.add(digest(*parts))
        return len(self._digests) > size

    def has(self, *parts: bytes) -> bool:
        return digest(*parts) in self._digests


def digest(*parts: bytes) -> bytes:
    return blake2b(b"\0".join(parts), digest_size=16).digest()


class DistinctList(Listing):
    """A list that gives each of its records once."""

    def __init__(
        self, inputs: Mapping[str, str], in_crawl: Seen, *, may_be_empty: bool, is_given: bool = False
    ) -> None:
        super().__init__(inputs, may_be_empty=may_be_empty, is_given=is_given)
        self._in_crawl, self._tag = in_crawl, repr(inputs).encode()
        self._rows: set[bytes] = set()
        self._has_equal_rows = False
        self.doubles: list[tuple[Extraction, list[Joined]]] = []
        """The rows that stood earlier in the list too."""
        self.is_parent = False
        """Whether it leads to lists below it, whose records it may show too. It is then read after them."""
        self._parent: DistinctList | None = None
        self._headings: set[str] = set()
        """A parent's slots whose value is the page's, and so differs below."""
        self._below: set[bytes] = set()

    def child(self, records: Sequence[Record]) -> "DistinctList":
        """A list that this one leads to, from a page with these records."""
        if records[1:] and not self.is_parent:
            texts = [{(slot, values[0].text) for slot, values in one.values.items()} for one in records]
            self._headings = {slot for slot, _ in set.intersection(*texts)}
        child = DistinctList(self.inputs, self._in_crawl, may_be_empty=True)
        child._parent, self.is_parent = self if records else self._parent, True
        return child

    def new_records(self, page: Extraction, rows: list[Row], join: Callable[[Row], list[Joined]]) -> Iterator[Joined]:
        """The whole records of those of a page's rows that have not come out yet. It counts the list's rows too."""
        keys = [digest(_values(row.record), _link(row)) for row in rows]
        unlinked = [key for key, row in zip(keys, rows, strict=True) if not row.detail]
        self._has_equal_rows |= len(set(unlinked)) < len(unlinked)
        # The first page of a list often has two addresses, and the last may come again.
        is_new_page = self._in_crawl.is_new(b"page", self._tag, *keys) or len(rows) < 2
        on_page: set[bytes] = set()
        for key, row in zip(keys, rows, strict=True):
            is_repeated = key in self._rows or bool(row.detail and key in on_page)
            is_elsewhere = bool(row.detail) and not self._in_crawl.is_new(self._tag, key) and not is_repeated
            on_page.add(key)
            if self._is_below(row) or is_elsewhere or not is_new_page:
                self.count += not is_repeated
                continue
            whole = join(row)
            if row.detail or row.opened:  # its link may differ in what only tells where the click was
                on_page.add(key := digest(_link(row).partition(b"?")[0], *(_values(one) for one, _ in whole)))
                is_repeated = key in self._rows or (is_repeated and not row.opened)
            if is_repeated and (row.detail or not self._has_equal_rows):
                self.doubles += [(page, whole)] * bool(whole)
            else:
                self.count += 1
                yield from whole
        self._rows |= on_page

    def _is_below(self, row: Row) -> bool:
        """Whether a list below this one has the row. Those above it are told that this one has."""
        above = self._parent
        while above:
            above._below.add(above._without_headings(row))
            above = above._parent
        return bool(self._below) and self._without_headings(row) in self._below

    def _without_headings(self, row: Row) -> bytes:
        own = (
            {slot: some for slot, some in row.record.values.items() if slot not in self._headings} if row.record else {}
        )
        return digest(_values(Record(own)), _link(row))

    def needed_doubles(self) -> list[tuple[Extraction, list[Joined]]]:
        """Equal rows on two pages are two records after all, if the total says so or a page has equal rows."""
        if not (self._has_equal_rows if self.total is None else self.total == self.count + len(self.doubles)):
            return []
        needed, self.doubles = self.doubles, []
        self.count += len(needed)
        return needed


def _values(record: Record | None) -> bytes:
    return without_tracking(fingerprint(record)) if record else b""


def _link(row: Row) -> bytes:
    return key_of(row.detail).encode() if row.detail else b""
