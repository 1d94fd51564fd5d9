"""Pages in a folder on disk."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from learner.errors import RollerError
from learner.utilities import limits, saved_pages
from learner.utilities.files import HEAD_BYTES, Pages, read_file, unreadable


def read_folder(root: Path, resources: bool) -> Pages:
    failures: list[OSError] = []
    empty = True
    for path in page_files(root, failures):
        empty = False
        yield from read_file(path, root if resources else None)
    for failure in failures:
        yield failure.filename, unreadable(failure.filename, failure)
    if empty and not failures:
        yield str(root), RollerError(f"{root} holds no web pages.")


def page_files(root: Path, failures: list[OSError]) -> Iterator[Path]:
    """The files below `root` that hold pages, in natural order. Folders that cannot be listed go to `failures`."""
    for folder, folders, files in os.walk(root, onerror=failures.append):
        known = {saved_pages.comparable(file) for file in files}
        folders[:] = [name for name in _listed(folders) if not saved_pages.belongs_to_a_page(name, known)]
        paths = (Path(folder, file) for file in _listed(files))
        yield from (path for path in paths if holds_pages(path))


def holds_pages(path: Path) -> bool:
    return saved_pages.is_page(path.name, partial(_head, path))


def files_on_disk(page: Path, root: Path) -> saved_pages.Beside:
    def read(file: str) -> bytes | None:
        try:
            path = (root / file).resolve()
            usable = path.is_relative_to(root.resolve()) and path.is_file()
            return path.read_bytes() if usable and path.stat().st_size <= limits.MAX_RESOURCE_BYTES else None
        except (OSError, ValueError, RuntimeError):  # unreadable, not a legal name, or a loop of links
            return None

    return saved_pages.Beside(page.relative_to(root).as_posix(), read)


def _listed(names: list[str]) -> list[str]:
    return sorted((name for name in names if not saved_pages.is_clutter(name)), key=saved_pages.natural_order)


def _head(path: Path) -> bytes:
    try:
        if not path.is_file():  # opening a pipe would wait for ever
            return b""
        with path.open("rb") as stream:
            return stream.read(HEAD_BYTES)
    except OSError:
        return b""
