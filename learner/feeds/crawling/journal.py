"""The pages that a crawl has heard of, and what each gave.

A page's records and the links that it adds are one transaction. After a kill, what is not settled is asked for again.
"""

import re
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec.structs import replace
from w3lib.url import canonicalize_url

from learner.dataset.record import Extraction
from learner.dataset.record_diff import fingerprint
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.urls import is_route, origin_as_written

FILE = "crawl.sqlite3"
Role = Literal["start", "next", "list", "detail", "part", "sitemap"]
"""By what link a page was reached. A "part" has more of a detail page's record."""
Blank = Literal["nothing found", "empty", "trouble", "foreign", "refusal"]
"""A page without rows is the site's own and says so, or does not, or reads like an error; or it is not the site's."""
_ROW = "\n"
"""In a start page's key, what stands before the number of its row of the inputs."""
_TRACKING = re.compile(
    rb"(?i)(?<=[?&])(?:utm_\w+|[gd]clid|fbclid|msclkid|yclid|mc_[ce]id|_g[al]|(?:j|php|asp)sess(?:ion)?id\w*|cfid|cftoken"
    rb'|oscsid|zenid)=[^&#"]*&?|;jsessionid=[^?#"/]*|/\(S\(\w{24}\)\)'
)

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
    further: tuple["PageFindings", ...] = ()
    """The later pages of a list that has to be read in one go, as clicks or steps lead to them."""
    opened: tuple["PageFindings | None", ...] = ()
    """What a click on each record showed."""
    leads_to_rest: bool = False
    """Whether `details` is the link to more of the page's one record."""
    lists: tuple[str, ...] = ()
    total: int | None = None
    scrolled: bool = False
    """Whether it was asked for more records in the browser."""
    goes_on: str = ""
    goes_to: str | None = None
    """What suggests a next page, though the rule found none: in words, and its address."""
    is_last: bool = False
    """Whether `next` was not followed, as the list had begun to repeat itself."""
    blank: Blank | None = None
    cut: str = ""
    """Why the browser could not go on from here."""
    limited: bool = False
    """Whether the page limit kept it from going on."""

    @property
    def gave(self) -> Extraction:
        assert self.extraction is not None
        return self.extraction

    @property
    def pages(self) -> tuple["PageFindings", ...]:
        return self, *self.further

    def dated(self, fetched: datetime) -> "PageFindings":
        return replace(
            self,
            extraction=self.extraction and replace(self.extraction, fetched=fetched),
            further=tuple(page.dated(fetched) for page in self.further),
            opened=tuple(page and page.dated(fetched) for page in self.opened),
        )

    def with_parts(self) -> Iterator["PageFindings"]:
        """Each page, and each dialog that was opened on it."""
        for page in self.pages:
            yield page
            yield from filter(None, page.opened)

    def to_check(self) -> Iterator["PageFindings"]:
        """Those of them that tell whether the rule still works, which a search that finds nothing does not."""
        return (one for one in self.with_parts() if one.extraction and one.blank != "nothing found")

    @property
    def is_index(self) -> bool:
        return bool(self.lists) and not (self.details or self.gave.records)

    @property
    def size(self) -> int:
        """Its rows: its records, the nested ones of its only record, or its links."""
        records = self.extraction.records if self.extraction else []
        if len(records) == 1 and not records[0].values:
            return sum(map(len, records[0].nested.values()))
        return max(len(records), len(self.details), len(self.opened)) or len(self.lists)

    @property
    def digest(self) -> bytes:
        """The same for pages that show the same."""
        records = self.extraction.records if self.extraction else []
        paths = [(url or "").partition("?")[0] if records else key_of(url or "") for url in self.details]
        return blake2b(
            without_tracking(b"".join(map(fingerprint, records)) + repr(paths).encode()), digest_size=16
        ).digest()


class QueuedPage(NamedTuple):
    id: int
    url: str
    role: Role
    visit: PageFindings | None
    """None while the page is waiting."""
    key: str = ""

    @property
    def row(self) -> int | None:
        """For a page on which the steps run or that the inputs went into: the number of that row."""
        return int(row) if (row := self.key.partition(_ROW)[2]) else None


class Tally(NamedTuple):
    done: int = 0
    failed: int = 0
    waiting: int = 0


@lru_cache(maxsize=4096)
def key_of(url: str) -> str:
    """The same for the spellings of one address, and whatever session ids and tracking parameters it has."""
    try:
        return canonicalize_url(without_tracking(url.encode(errors="replace")).decode(), keep_fragments=is_route(url))
    except ValueError:
        return url.replace(_ROW, "")


def without_tracking(text: bytes) -> bytes:
    return _TRACKING.sub(b"", text) if b"=" in text or b"(S(" in text else text


class CrawlJournal:
    """The crawl's state, in SQLite. Any thread may use it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._database = sqlite3.connect(folder / FILE, timeout=60, check_same_thread=False)
        self._lock = threading.Lock()
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def begin(self, wanted: Iterable[tuple[str, Role]], with_rows: Iterable[tuple[str, int]] = ()) -> None:
        """Pages that failed before, or that the limit cut short, get another try."""
        with self._lock, self._database:
            self._database.execute("UPDATE pages SET state = 'waiting', visit = NULL WHERE state IN ('failed', 'cut')")
            if self._database.execute("PRAGMA user_version").fetchone() == (0,):  # its keys have tracking parameters
                self._database.create_function("key_of", 1, key_of)
                self._database.execute("UPDATE OR IGNORE pages SET key = key_of(url)")
                self._database.execute("PRAGMA user_version = 1")
            rows = ((f"{key_of(url)}{_ROW}{row}", url) for url, row in with_rows)
            self._database.executemany("INSERT OR IGNORE INTO pages (key, url, role) VALUES (?, ?, 'start')", rows)
            self._database.execute(
                "DELETE FROM notes WHERE name IN ('stopped', 'finished', 'status', 'picture', 'sign in')"
            )
            self._want(wanted)

    def settle(self, entry: QueuedPage, visit: PageFindings, wanted: Iterable[tuple[str, Role]] = ()) -> None:
        state = (
            "failed" if visit.extraction and visit.extraction.error else "cut" if visit.pages[-1].limited else "done"
        )
        visit = visit.dated(datetime.now(UTC).replace(microsecond=0))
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
        origin = origin_as_written(like.url) + "/"
        query = "SELECT url FROM pages WHERE state = 'done' AND role != 'sitemap' AND substr(url, 1, ?) = ?"
        row = self._rows(f"{query} ORDER BY role = ? DESC, id DESC LIMIT 1", len(origin), origin, like.role)
        return next((url for (url,) in row), None)

    def find(self, key: str) -> QueuedPage | None:
        return next(iter(self._entries("key = ?", key, 1)), None)

    def after(self, number: int) -> QueuedPage | None:
        return next(iter(self._entries("id > ?", number, 1)), None)

    def __iter__(self) -> Iterator[QueuedPage]:
        entry = self.after(0)
        while entry:
            yield entry
            entry = self.after(entry.id)

    def _entries(self, condition: str, *values: object) -> list[QueuedPage]:
        query = f"SELECT id, url, role, visit, key FROM pages WHERE {condition} ORDER BY id LIMIT ?"
        return [
            QueuedPage(number, url, role, visit and msgspec.json.decode(visit, type=PageFindings), key)
            for number, url, role, visit, key in self._rows(query, *values)
        ]

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(query, values).fetchall()

    def tally(self) -> Tally:
        counts = dict(self._rows("SELECT state, count(*) FROM pages GROUP BY state"))
        return Tally(counts.get("done", 0) + counts.get("cut", 0), counts.get("failed", 0), counts.get("waiting", 0))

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
