"""Pages in a folder on disk."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.files import companions, listing
from learner.utilities.files.formats import HEAD_BYTES, OpenFile, Pages, unreadable
from learner.utilities.files.read import read_source


def page_files(root: Path) -> Iterator[Path | tuple[str, RollerError]]:
    """The files below `root` that hold pages, in natural order, and then the folders that failed, with the error."""
    failures: list[OSError] = []
    empty = True
    for folder, folders, files in os.walk(root, onerror=failures.append):
        known = {companions.comparable(file) for file in files}
        folders[:] = [name for name in _listed(folders) if not companions.belongs_to_a_page(name, known)]
        for path in filter(holds_pages, (Path(folder, file) for file in _listed(files))):
            empty = False
            yield path
    yield from ((failure.filename, unreadable(failure.filename, failure)) for failure in failures)
    if empty and not failures:
        yield str(root), RollerError(f"{root} holds no web pages.")


def holds_pages(path: Path) -> bool:
    return listing.is_page(path.name, partial(_head, path))


def files_on_disk(page: Path, root: Path) -> companions.Companions:
    def read(file: str) -> bytes | None:
        try:
            path = (root / file).resolve()
            usable = path.is_relative_to(root.resolve()) and path.is_file()
            return path.read_bytes() if usable and path.stat().st_size <= limits.MAX_RESOURCE_BYTES else None
        except (OSError, ValueError, RuntimeError):  # unreadable, not a legal name, or a loop of links
            return None

    return companions.Companions(page.relative_to(root).as_posix(), read)


def _listed(names: list[str]) -> list[str]:
    return sorted((name for name in names if not listing.is_clutter(name)), key=listing.natural_order)


def _head(path: Path) -> bytes:
    try:
        if not path.is_file():  # opening a pipe would wait for ever
            return b""
        with path.open("rb") as stream:
            return stream.read(HEAD_BYTES)
    except OSError:
        return b""


def read_path(path: Path, *, resources: bool = True) -> Pages:
    """The pages in a file, or in a folder and all below it. `resources=False` leaves out style sheets and images."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long or out of reach)
        yield from read_file(path, path.parent if resources else None)
        return
    for found in page_files(path):
        yield from read_file(found, path if resources else None) if isinstance(found, Path) else [found]


def read_file(path: Path, root: Path | None) -> Pages:
    """The pages in a file. `root` is the folder in which its style sheets and images may lie, or None for none."""
    name = str(path)

    def beside() -> companions.Companions:
        return files_on_disk(path, root or path.parent)

    try:
        with path.open("rb") as stream:
            yield from read_source(OpenFile(name, stream, root is not None, beside=beside))
    except OSError as error:
        yield name, unreadable(name, error)
