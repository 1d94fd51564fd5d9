"""Pages in a zip, with the style sheets and images beside them. Nothing is written to disk."""

import lzma
import posixpath
import zlib
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from learner.errors import RollerError
from learner.utilities import limits, saved_pages
from learner.utilities.files import HEAD_BYTES, Pages, Source, read_source
from learner.utilities.snapshot import Snapshot

_DAMAGE = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError)
_ENCRYPTED = 0x1
_UTF8_NAME = 0x800


def read(source: Source) -> Pages:
    try:
        archive = ZipFile(source.stream)
    except _DAMAGE as error:
        raise RollerError(f"{source.name} is not a whole zip file: it is damaged or cut short.") from error
    _check_expansion(archive.infolist(), source)
    members = [(_path_of(info), info) for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
    by_path = {saved_pages.comparable(path): info for path, info in members}

    def beside(path: str) -> bytes | None:
        info = by_path.get(saved_pages.comparable(path))
        return (
            _start_of(archive, info, info.file_size) if info and info.file_size <= limits.MAX_RESOURCE_BYTES else None
        )

    def head(info: ZipInfo) -> bytes:
        return _start_of(archive, info, HEAD_BYTES) or b""

    for path, info in sorted(members, key=lambda member: saved_pages.natural_order(member[0])):
        file = PurePosixPath(path)
        if (
            any(map(saved_pages.is_clutter, file.parts))
            or any(saved_pages.belongs_to_a_page(str(folder), by_path) for folder in file.parents)
            or not saved_pages.is_page(path, partial(head, info))
        ):
            continue
        name = f"{source.name}/{path}"
        try:
            with archive.open(info) as stream:
                for page_name, page in read_source(Source(name, stream, source.resources, source.depth + 1)):
                    if source.resources and page_name == name and isinstance(page, Snapshot) and not page.resources:
                        page = saved_pages.with_files_beside(page, path, beside)
                    yield page_name, page
        except _DAMAGE as error:
            cause = "it is protected by a password" if info.flag_bits & _ENCRYPTED else str(error) or "it is cut short"
            yield name, RollerError(f"{name} could not be unpacked: {cause}.")


def _check_expansion(members: list[ZipInfo], source: Source) -> None:
    """The declared sizes can be relied on: zipfile gives no more of a member than it declares."""
    if len(members) > limits.MAX_ZIP_MEMBERS:
        raise RollerError(f"{source.name} holds too many files: a zip may have up to {limits.MAX_ZIP_MEMBERS:,}.")
    unpacked = sum(info.file_size for info in members)
    if unpacked > max(limits.HARMLESS_EXPANSION_BYTES, limits.MAX_EXPANSION * source.stream.seek(0, 2)):
        raise RollerError(
            f"{source.name} unpacks to {limits.megabytes(unpacked)}, more than {limits.MAX_EXPANSION} times its size."
        )


def _path_of(info: ZipInfo) -> str:
    path = info.filename
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so
            path = path.encode("cp437").decode()
    return posixpath.normpath("/" + path.replace("\\", "/").lstrip("/"))[1:]


def _start_of(archive: ZipFile, info: ZipInfo, size: int) -> bytes | None:
    try:
        with archive.open(info) as stream:
            return stream.read(size)
    except _DAMAGE:
        return None
