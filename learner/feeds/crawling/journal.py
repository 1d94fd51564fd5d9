"""The pages that a crawl has heard of, and what each gave.

Scrapy's own job folder is written when it stops in good order, and so does not survive a kill. Here a page's records
and the links that it adds are one transaction: whatever is not settled is simply asked for again.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from w3lib.url import canonicalize_url

from learner.dataset.record import Extraction
from learner.rules.links import is_route
from learner.utilities.html.snapshot import Snapshot

FILE = "crawl.sqlite3"
Role = Literal["start", "next", "detail", "sitemap"]

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS pages (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE, url TEXT, role TEXT, state TEXT DEFAULT 'waiting', visit BLOB
);
CREATE INDEX IF NOT EXISTS by_state ON pages (state, role = 'sitemap', id);
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, text TEXT);
CREATE TABLE IF NOT EXISTS warnings (id INTEGER PRIMARY KEY, text TEXT UNIQUE);
"""


class PageFindings(msgspec.Struct, frozen=True, omit_defaults=True):
    """What one address gave."""

    extraction: Extraction | None = None
    """None for a sitemap."""
    details: tuple[str | None, ...] = ()
    """The detail page of each record. On a page without records, its detail pages."""
    next: str | None = None
    rendered: bool = False
    likeness: float = 0.0
    """To the first page, in a search for pages like it."""
    snapshot: Snapshot | None = None
    """The page itself, where that was asked for."""


class QueuedPage(NamedTuple):
    id: int
    url: str
    role: Role
    visit: PageFindings | None
    """None while the page is waiting."""


class Tally(NamedTuple):
    done: int = 0
    failed: int = 0
    waiting: int = 0


def key_of(url: str) -> str:
    """The same for the spellings of one address."""
    try:
        return canonicalize_url(url, keep_fragments=is_route(url))
    except ValueError:
        return url


class CrawlJournal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._database = sqlite3.connect(folder / FILE, timeout=60)
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def begin(self, wanted: Iterable[tuple[str, Role]]) -> None:
        """Pages that failed before get another try."""
        with self._database:
            self._database.execute("UPDATE pages SET state = 'waiting', visit = NULL WHERE state = 'failed'")
            self._database.execute("DELETE FROM notes WHERE name IN ('stopped', 'finished')")
            self._want(wanted)

    def settle(self, entry: QueuedPage, visit: PageFindings, wanted: Iterable[tuple[str, Role]] = ()) -> None:
        state = "failed" if visit.extraction and visit.extraction.error else "done"
        with self._database:
            self._database.execute(
                "UPDATE pages SET state = ?, visit = ? WHERE id = ?", (state, msgspec.json.encode(visit), entry.id)
            )
            self._want(wanted)

    def _want(self, wanted: Iterable[tuple[str, Role]]) -> None:
        rows = ((key_of(url), url, role) for url, role in wanted)
        self._database.executemany("INSERT OR IGNORE INTO pages (key, url, role) VALUES (?, ?, ?)", rows)

    def waiting(self, after: int, count: int, *, sitemaps: bool) -> list[QueuedPage]:
        return self._entries("state = 'waiting' AND (role = 'sitemap') = ? AND id > ?", sitemaps, after, count)

    def find(self, url: str) -> QueuedPage | None:
        return next(iter(self._entries("key = ?", key_of(url), 1)), None)

    def after(self, number: int) -> QueuedPage | None:
        return next(iter(self._entries("id > ?", number, 1)), None)

    def __iter__(self) -> Iterator[QueuedPage]:
        entry = self.after(0)
        while entry:
            yield entry
            entry = self.after(entry.id)

    def _entries(self, condition: str, *values: object) -> list[QueuedPage]:
        query = f"SELECT id, url, role, visit FROM pages WHERE {condition} ORDER BY id LIMIT ?"
        return [
            QueuedPage(number, url, role, visit and msgspec.json.decode(visit, type=PageFindings))
            for number, url, role, visit in self._database.execute(query, values)
        ]

    def tally(self) -> Tally:
        return Tally(**dict(self._database.execute("SELECT state, count(*) FROM pages GROUP BY state")))

    def lost_the_way(self, starts: int) -> bool:
        """Whether a page failed that would have led to others."""
        return bool(self._entries("state = 'failed' AND (role IN ('next', 'sitemap') OR id <= ?)", starts, 1))

    def note(self, name: str, text: str) -> None:
        with self._database:
            self._database.execute("REPLACE INTO notes VALUES (?, ?)", (name, text))

    def noted(self, name: str) -> str | None:
        row = self._database.execute("SELECT text FROM notes WHERE name = ?", (name,)).fetchone()
        return str(row[0]) if row else None

    def warn(self, text: str) -> None:
        with self._database:
            self._database.execute("INSERT OR IGNORE INTO warnings (text) VALUES (?)", (text,))

    def warnings(self, after: int) -> list[tuple[int, str]]:
        return self._database.execute("SELECT id, text FROM warnings WHERE id > ? ORDER BY id", (after,)).fetchall()
