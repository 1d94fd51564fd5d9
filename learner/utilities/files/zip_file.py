"""Pages in a zip, with the style sheets and images beside them. No member is written to disk under its own name."""

import posixpath
import struct
import zlib
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.files import companions, listing
from learner.utilities.files.expansion import Expansion
from learner.utilities.files.formats import HEAD_BYTES, OpenFile, Pages
from learner.utilities.files.read import read_source

DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)
_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_UNICODE_PATH = 0x7075
_LIST_ENTRY = b"PK\x01\x02"


def read(source: OpenFile) -> Pages:
    if not source.depth:
        yield from _pages(source)
        return
    # A zip is read out of order, and each step back in a packed stream unpacks it again from the start.
    with TemporaryFile() as unpacked:
        copyfileobj(source.stream, unpacked)
        yield from _pages(replace(source, stream=unpacked))


def members_of(source: OpenFile) -> tuple[ZipFile, list[tuple[str, ZipInfo]]]:
    """The opened zip, if it keeps to the limits, and its files by clean path. Open them with `opened`."""
    try:
        archive = zip_in(source.stream, source.name)
    except DAMAGE as error:
        raise RollerError(f"{source.name} is not a whole zip file: it is damaged or cut short.") from error
    # The declared sizes can be relied on: zipfile gives no more of a member than it declares.
    expansion = source.expansion or Expansion(source.name, source.stream.seek(0, 2))
    expansion.add(sum(info.file_size for info in archive.infolist()))
    return archive, [(_path_of(info), info) for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]


def zip_in(stream: IO[bytes], name: str) -> ZipFile:
    """Opens a zip. Raises one of `DAMAGE` if it is not whole."""
    return ZipFile(cast(IO[bytes], _Counting(stream, name)))


class _Counting:
    """Counts a zip's files as zipfile reads their list, of which it would make ten times as much in memory."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._stream, self._name = stream, name
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable

    def read(self, size: int = -1) -> bytes:
        piece = self._stream.read(size)
        if piece.startswith(_LIST_ENTRY) and piece.count(_LIST_ENTRY) > limits.MAX_ZIP_MEMBERS:
            raise RollerError(f"{self._name} holds too many files: a zip may have up to {limits.MAX_ZIP_MEMBERS:,}.")
        return piece


def opened(archive: ZipFile, info: ZipInfo) -> IO[bytes]:
    """Opens a stored or deflated member. With any other method, zipfile may unpack more than is asked for."""
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadZipFile("it is not packed in the standard way (deflate)")
    return archive.open(info)


def _pages(source: OpenFile) -> Pages:
    archive, members = members_of(source)
    by_path = {companions.comparable(path): info for path, info in members}

    def beside(path: str) -> bytes | None:
        info = by_path.get(companions.comparable(path))
        if info is None or info.file_size > limits.MAX_RESOURCE_BYTES:
            return None
        return _start_of(archive, info, info.file_size)

    def head(info: ZipInfo) -> bytes:
        return _start_of(archive, info, HEAD_BYTES) or b""

    for path, info in sorted(members, key=lambda member: listing.natural_order(member[0])):
        file = PurePosixPath(path)
        if (
            any(map(listing.is_clutter, file.parts))
            or any(companions.belongs_to_a_page(str(folder), by_path) for folder in file.parents)
            or not listing.is_page(path, partial(head, info))
        ):
            continue
        name = f"{source.name}/{path}"
        try:
            with opened(archive, info) as stream:
                around = partial(companions.Companions, path, beside)
                yield from read_source(replace(source, name=name, stream=stream, depth=source.depth + 1, beside=around))
        except DAMAGE as error:
            cause = "it is protected by a password" if info.flag_bits & _ENCRYPTED else str(error) or "it is cut short"
            yield name, RollerError(f"{name} could not be unpacked: {cause}.")


def _path_of(info: ZipInfo) -> str:
    path = info.filename
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so
            path = (_unicode_path(info.extra) or path.encode("cp437")).decode()
    return posixpath.normpath("/" + path.replace("\\", "/").lstrip("/"))[1:]


def _unicode_path(extra: bytes) -> bytes | None:
    """The UTF-8 name that WinZip, WinRAR and 7-Zip add to a member. zipfile reads it only from Python 3.12 on."""
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == _UNICODE_PATH:
            return extra[9 : 4 + size]
        extra = extra[4 + size :]
    return None


def _start_of(archive: ZipFile, info: ZipInfo, size: int) -> bytes | None:
    try:
        with opened(archive, info) as stream:
            return stream.read(size)
    except DAMAGE:
        return None
