"""The pages that a crawl has heard of, and what each gave.

A page's records and the links that it adds are one transaction. After a kill, what is not settled is asked for again.
"""

import sqlite3
import threading
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from w3lib.url import canonicalize_url

from learner.dataset.record import Extraction
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.urls import is_route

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


@lru_cache(maxsize=4096)
def key_of(url: str) -> str:
    """The same for the spellings of one address."""
    try:
        return canonicalize_url(url, keep_fragments=is_route(url))
    except ValueError:
        return url


class CrawlJournal:
    """The crawl's state, in SQLite. Any thread may use it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._database = sqlite3.connect(folder / FILE, timeout=60, check_same_thread=False)
        self._lock = threading.Lock()
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def begin(self, wanted: Iterable[tuple[str, Role]]) -> None:
        """Pages that failed before get another try."""
        with self._lock, self._database:
            self._database.execute("UPDATE pages SET state = 'waiting', visit = NULL WHERE state = 'failed'")
            self._database.execute("DELETE FROM notes WHERE name IN ('stopped', 'finished', 'status')")
            self._want(wanted)

    def settle(self, entry: QueuedPage, visit: PageFindings, wanted: Iterable[tuple[str, Role]] = ()) -> None:
        state = "failed" if visit.extraction and visit.extraction.error else "done"
        with self._lock, self._database:
            self._database.execute(
                "UPDATE pages SET state = ?, visit = ? WHERE id = ?", (state, msgspec.json.encode(visit), entry.id)
            )
            self._want(wanted)

    def _want(self, wanted: Iterable[tuple[str, Role]]) -> None:
        rows = ((key_of(url), url, role) for url, role in wanted)
        self._database.executemany("INSERT OR IGNORE INTO pages (key, url, role) VALUES (?, ?, ?)", rows)

    def waiting(self, after: int, count: int, *, sitemaps: bool) -> list[QueuedPage]:
        return self._entries("state = 'waiting' AND (role = 'sitemap') = ? AND id > ?", sitemaps, after, count)

    def postpone(self, ids: Iterable[int]) -> None:
        """Puts waiting pages at the end of the queue."""
        with self._lock, self._database:
            move = "UPDATE pages SET id = (SELECT max(id) + 1 FROM pages) WHERE id = ? AND state = 'waiting'"
            self._database.executemany(move, ((one,) for one in ids))

    def last_read(self, like: QueuedPage) -> str | None:
        """The URL of a page on the same host that has been read, if possible one with the same role."""
        origin = "/".join(like.url.split("/")[:3]) + "/"
        query = "SELECT url FROM pages WHERE state = 'done' AND role != 'sitemap' AND substr(url, 1, ?) = ?"
        row = self._rows(f"{query} ORDER BY role = ? DESC, id DESC LIMIT 1", len(origin), origin, like.role)
        return next((url for (url,) in row), None)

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
            for number, url, role, visit in self._rows(query, *values)
        ]

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(query, values).fetchall()

    def tally(self) -> Tally:
        return Tally(**dict(self._rows("SELECT state, count(*) FROM pages GROUP BY state")))

    def lost_the_way(self, starts: Iterable[str]) -> bool:
        """Whether a page failed that would have led to others."""
        keys, failed = set(map(key_of, starts)), "SELECT key, role FROM pages WHERE state = 'failed'"
        return any(role in ("next", "sitemap") or key in keys for key, role in self._rows(failed))

    def note(self, name: str, text: str) -> None:
        with self._lock, self._database:
            self._database.execute("REPLACE INTO notes VALUES (?, ?)", (name, text))

    def noted(self, name: str) -> str | None:
        row = self._rows("SELECT text FROM notes WHERE name = ?", name)
        return str(row[0][0]) if row else None

    def warn(self, text: str) -> None:
        with self._lock, self._database:
            self._database.execute("INSERT OR IGNORE INTO warnings (text) VALUES (?)", (text,))

    def warnings(self, after: int) -> list[tuple[int, str]]:
        return self._rows("SELECT id, text FROM warnings WHERE id > ? ORDER BY id", after)
