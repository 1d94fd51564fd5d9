"""Finds the revisit records of a WARC file whose content is not in that file."""

from hashlib import blake2b

from msgspec import Struct

from learner.errors import RollerError


class Revisits(Struct):
    """The content that a WARC file, or a stretch of it, holds and refers to, as short hashes."""

    held: set[int] = set()
    """For each capture with content: its address, and its payload's digest or a sign that it has none."""
    wanted: dict[int, str] = {}
    """The address of each revisit, by the hash of the digest or address that it refers to."""

    def add_content(self, url: str, digest: str | None) -> None:
        self.held.update((_key(url), _key(digest) if digest else _undigested(url)))

    def add_revisit(self, url: str, refers_to: str) -> None:
        if (key := _key(refers_to)) not in self.held:
            self.wanted.setdefault(key, url)

    def extend(self, later: "Revisits") -> None:
        self.held |= later.held
        for key, url in later.wanted.items():
            self.wanted.setdefault(key, url)

    def error(self, file_name: str) -> RollerError | None:
        absent = [url for key, url in self.wanted.items() if self.held.isdisjoint((key, _undigested(url)))]
        if not absent:
            return None
        more = f" and {len(absent) - 1:,} more" if len(absent) > 1 else ""
        return RollerError(f"{file_name} has no content for {absent[0]}{more}, and refers to an earlier archive.")


def _key(text: str) -> int:
    """A short hash. Unlike `hash`, it is the same in every process."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=7).digest())


def _undigested(url: str) -> int:
    return _key(f"no digest {url}")
