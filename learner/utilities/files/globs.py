"""Expands wildcards in a command's inputs, which the shell does not on Windows, or if they are quoted."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from learner.utilities.files.companions import belongs_to_a_page, comparable
from learner.utilities.files.listing import natural_order


def expanded(locations: Sequence[str]) -> list[str]:
    """Each pattern replaced by its matches. One that has none stays, and is reported when it is read.

    A saved page's folder is left out where its page is there too, as it is after a shell has expanded `saved/*`.
    """
    found = [match for location in locations for match in matches(location) or [location]]
    given = {comparable(location) for location in found}
    folders = {folder for location in found if "://" not in location for folder in _lineage(location)}
    parts = {folder for folder in folders if belongs_to_a_page(folder, given)}
    return [location for location in found if parts.isdisjoint(_lineage(location))] if parts else found


def is_pattern(location: str, folder: Path | None = None) -> bool:
    """Whether a location has wildcards and is no real file, as "page[1].html" or "item.php?id=3" may be."""
    has_wildcard = "*" in location or "?" in location or "[" in location
    return has_wildcard and "://" not in location and not os.path.lexists((folder or Path()) / location)


def matches(pattern: str, folder: Path | None = None) -> list[str]:
    """The files and folders that may hold pages, in natural order and each once, as paths from `folder`."""
    if not is_pattern(pattern, folder):
        return []

    from glob import glob

    from learner.utilities.files.folder import holds_pages

    root = folder or Path()
    found = glob(os.path.expanduser(pattern), root_dir=root, recursive=True)  # noqa: PTH111, PTH207
    given = {comparable(path) for path in found}
    kept = []
    for path in sorted(set(found), key=natural_order):
        if "__MACOSX" in path or any(belongs_to_a_page(one, given) for one in _lineage(path)):
            continue
        # `**` has gone into the folders already.
        if "**" not in pattern if (root / path).is_dir() else holds_pages(root / path):
            kept.append(path)
    return kept


def _lineage(location: str) -> Iterator[str]:
    """The path and the folders above it."""
    path = location.rstrip("/\\")
    while path:
        yield path
        path = path[: max(path.rfind("/"), path.rfind("\\"), 0)]
