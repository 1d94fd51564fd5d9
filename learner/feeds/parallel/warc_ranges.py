"""Cuts a WARC file between records, so that several processes can each read a stretch.

One process does this for all the workers. It reads only each record's length, in a third of the time that warcio takes.
"""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, cast

from learner.errors import RollerError
from learner.utilities.files.formats import OpenFile, Pages, unreadable
from learner.utilities.files.warc_revisits import Revisits

_GZIP = b"\x1f\x8b"
_LENGTH = re.compile(rb"\r\ncontent-length:[ \t]*(\d{1,18})[ \t]*\r\n", re.IGNORECASE)
_CHUNK = 1 << 13
_HEAD = 1 << 12


def ranges(path: Path, size: int, records: int) -> Iterator[tuple[int, int]]:
    """Stretches of about `size` bytes unpacked, or of so many records. None for a file that cannot be cut.

    Whatever is not understood goes into the last stretch, where the reader will say what is wrong with it.
    """
    with path.open("rb") as stream:
        packed = stream.read(2) == _GZIP
        stream.seek(0)
        start = held = count = 0
        for offset, length in _members(stream) if packed else _records(stream):
            if held >= size or count >= records:
                yield start, offset
                start, held, count = offset, 0, 0
            held, count = held + length, count + 1
        if start:
            yield start, path.stat().st_size


def _length_of(head: bytes) -> int | None:
    """The length of the whole record that starts with `head`, or None if that is no WARC header."""
    end = head.find(b"\r\n\r\n")
    declared = _LENGTH.search(head, 0, end + 2) if head.startswith(b"WARC/") and end > 0 else None
    return end + 4 + int(declared[1]) + 4 if declared else None


def _records(stream: IO[bytes]) -> Iterator[tuple[int, int]]:
    offset = 0
    while length := _length_of(head := stream.read(_HEAD)) or _length_of(head + stream.read(16 * _HEAD)):
        yield offset, length
        offset = stream.seek(offset + length)


def _members(stream: IO[bytes]) -> Iterator[tuple[int, int]]:
    """The offset and unpacked length of each gzip member. A search for gzip's mark would also find nested archives."""
    offset, data = 0, stream.read(_CHUNK)
    while data:
        unpacker, head, length = zlib.decompressobj(wbits=31), b"", 0
        while not unpacker.eof:
            data = data or stream.read(_CHUNK)
            try:
                unpacked = unpacker.decompress(data)
            except zlib.error:
                return
            if len(head) < _HEAD:
                head += unpacked
            length += len(unpacked)
            if not data or (length > 32 * _HEAD and length > (_length_of(head) or 0)):
                return
            data = unpacker.unused_data
        if length != _length_of(head):  # packed as a whole, or in blocks
            return
        yield offset, length
        offset, data = stream.tell() - len(data), data or stream.read(_CHUNK)


def read_range(name: str, path: Path, start: int, end: int, revisits: Revisits) -> Pages:
    from learner.utilities.files.warc_file import read_stretch

    try:
        with path.open("rb", buffering=0) as file:
            window = io.BufferedReader(_Window(file, start, end), 1 << 16)
            stream = cast(IO[bytes], gzip.GzipFile(fileobj=window) if window.peek(2).startswith(_GZIP) else window)
            yield from read_stretch(OpenFile(name, stream, resources=False), revisits)
    except RollerError as error:
        yield name, error
    except OSError as error:
        yield name, unreadable(name, error)


class _Window(io.RawIOBase):
    def __init__(self, file: io.FileIO, start: int, end: int) -> None:
        self._file, self._start, self._end = file, file.seek(start), end

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._file.tell() - self._start

    def readinto(self, buffer: Any) -> int:
        return self._file.readinto(memoryview(buffer)[: self._end - self._file.tell()]) or 0
