"""A file of any other format, packed with gzip."""

import gzip
import zlib
from dataclasses import replace
from typing import IO, cast

from learner.errors import RollerError
from learner.utilities.files.formats import OpenFile, Pages
from learner.utilities.files.read import read_source


class _Unpacking(gzip.GzipFile):
    """A gzip stream that counts its unpacked bytes against the limit, each once even if it is read twice."""

    def __init__(self, source: OpenFile) -> None:
        super().__init__(fileobj=source.stream, mode="rb")
        self._expansion = source.expansion
        self._reached = 0

    def read(self, size: int | None = -1) -> bytes:
        return self._counted(super().read(-1 if size is None else size))

    def read1(self, size: int = -1) -> bytes:
        return self._counted(super().read1(size))

    def _counted(self, piece: bytes) -> bytes:
        if self._expansion and (new := self.tell() - self._reached) > 0:
            self._reached += new
            self._expansion.add(new)
        return piece


def read(source: OpenFile) -> Pages:
    try:
        with _Unpacking(source) as stream:
            yield from read_source(replace(source, stream=cast(IO[bytes], stream), depth=source.depth + 1))
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise RollerError(f"{source.name} is not a whole gzip file: it is damaged or cut short.") from error
