"""Which of the pages at hand a file of examples means by an address or a file name. No file is ever opened for it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar
from urllib.parse import unquote

from w3lib.url import canonicalize_url

from learner.errors import RollerError
from learner.utilities.addresses import completed, looks_like_address
from learner.utilities.saved_pages import comparable

Found = TypeVar("Found")


class PageIndex(Generic[Found]):
    def __init__(self, pages: Iterable[tuple[str, str | None, Found]]) -> None:
        """Each page's name and address, with what `find` is to give for it. Of namesakes, the last counts."""
        self._by_address: dict[str, Found] = {}
        self._by_file: dict[str, dict[tuple[str, ...], Found]] = defaultdict(dict)
        for name, url, page in pages:
            if url:
                self._by_address[_address_key(url)] = page
            if "://" in name:
                self._by_address[_address_key(name)] = page
            elif parts := _parts(name):
                self._by_file[parts[-1]][parts] = page

    def find(self, location: str, url: str | None = None, folder: str = "") -> Found | None:
        """By its path from `folder`, or else by its address, or else by as much as matches of the end of its path."""
        parts = _parts(location)
        namesakes = self._by_file.get(parts[-1], {}) if parts and not location.lower().startswith("http") else {}
        if (exact := _parts(f"{folder}/{location}")) in namesakes:
            return namesakes[exact]
        for address in filter(None, (url, location if looks_like_address(location) else None)):
            if (key := _address_key(address)) in self._by_address:
                return self._by_address[key]
        shared = {name: _shared_end(name, parts) for name in namesakes}
        best = [name for name in shared if shared[name] == max(shared.values())]
        if len(best) > 1:
            raise RollerError(f"{location} could be {'/'.join(best[0])} or {'/'.join(best[1])}; give its folder too")
        # "a/index.html" is not the page that came as "b/index.html", and an address is not a file of its last word.
        if best and shared[best[0]] == 1 and len(parts) > 1 and looks_like_address(location):
            return None
        if best and shared[best[0]] < min(len(parts), len(_unpacked(best[0]))):
            return None
        return namesakes[best[0]] if best else None


def path_in(location: str) -> str:
    """A path as Windows writes it, or as a spreadsheet's link to a file does."""
    if location.lower().startswith("file:"):
        location = unquote(location[5:].removeprefix("//"))
        location = location[1:] if location[2:3] == ":" else location
    return location.replace("\\", "/")


def _parts(name: str) -> tuple[str, ...]:
    path = posixpath.normpath("/" + comparable(path_in(name)))
    return tuple(filter(None, path.split("/")))


def _unpacked(parts: tuple[str, ...]) -> tuple[str, ...]:
    return parts[1:] if parts[0].endswith(".zip") else parts


def _shared_end(first: tuple[str, ...], second: tuple[str, ...]) -> int:
    pairs = zip(reversed(first), reversed(second), strict=False)
    return next((at for at, (one, other) in enumerate(pairs) if one != other), min(len(first), len(second)))


def _address_key(url: str) -> str:
    """Sites redirect to https, to www and to a closing slash, and a page is stored with the address where it ended."""
    try:
        url = canonicalize_url(completed(url), keep_fragments=True)
    except ValueError:
        return url
    return url.partition("://")[2].removeprefix("www.").removesuffix("/")
