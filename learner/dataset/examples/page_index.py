"""Finds the page that a file of examples names, among pages that are already loaded. It opens no file."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import Generic, TypeVar
from urllib.parse import unquote

from w3lib.url import canonicalize_url

from learner.errors import RollerError
from learner.utilities.files.companions import comparable
from learner.utilities.urls import completed, looks_like_address

Found = TypeVar("Found")
_Path = tuple[str, ...]

_LONGEST_END = 20
_MOST_COMPARED = 100


class PageIndex(Generic[Found]):
    """An index of (name, address, page) triples, by address and by path. Of pages with one name, the last counts."""

    def __init__(self, pages: Iterable[tuple[str, str | None, Found]]) -> None:
        self._by_address: dict[str, Found] = {}
        self._by_path: dict[_Path, Found] = {}
        self._by_end: dict[_Path, dict[_Path, None]] = defaultdict(dict)
        for name, url, page in pages:
            if url:
                self._by_address[_address_key(url)] = page
            if "://" in name:
                self._by_address[_address_key(name)] = page
            elif path := _parts(name):
                self._by_path[path] = page
                for start in range(max(len(path) - _LONGEST_END, 0), len(path)):
                    self._by_end[path[start:]][path] = None

    def find(self, location: str, url: str | None = None, folder: str = "") -> Found | None:
        """The page with that path from `folder`, else with that address, else with the longest same end of path."""
        path = () if location.lower().startswith(("http://", "https://")) else _parts(location)
        if path and (exact := _parts(f"{folder}/{location}")) in self._by_path:
            return self._by_path[exact]
        is_address = looks_like_address(location) and not location.lower().startswith("file:")
        for address in filter(None, (url, location if is_address else None)):
            if (key := _address_key(address)) in self._by_address:
                return self._by_address[key]
        ends = (path[start:] for start in range(max(len(path) - _LONGEST_END, 0), len(path)))
        end = next((end for end in ends if end in self._by_end), None)
        if end is None or (is_address and end != path):  # a mirror has an address's host and all its path
            return None
        # "a/index.html" is not the page that came as "b/index.html".
        found = [one for one in islice(self._by_end[end], _MOST_COMPARED) if end in (path, one, _unpacked(one))]
        if len(found) > 1:
            raise RollerError(f"{location} could be {'/'.join(found[0])} or {'/'.join(found[1])}; give its folder too")
        return self._by_path[found[0]] if found else None


def path_in(location: str) -> str:
    """The path with forward slashes, from one that Windows wrote or from a spreadsheet's link to a file."""
    if location.lower().startswith("file:"):
        location = unquote(location[5:].removeprefix("//"))
        location = location[1:] if location[2:3] == ":" else location
    return location.replace("\\", "/")


def _parts(name: str) -> _Path:
    path = posixpath.normpath("/" + comparable(path_in(name)))
    return tuple(filter(None, path.split("/")))


def _unpacked(parts: _Path) -> _Path:
    return parts[1:] if parts[0].endswith(".zip") else parts


def _address_key(url: str) -> str:
    """An address less its scheme, "www." and closing slash, which redirects change."""
    try:
        url = canonicalize_url(completed(url), keep_fragments=True)
    except ValueError:
        return url
    return url.partition("://")[2].removeprefix("www.").removesuffix("/")
