"""Output to a terminal, with control characters replaced so that text from a page cannot steer it."""

import codecs
import io
import re
from typing import Any, BinaryIO, cast

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n|\Z)")


def for_terminal(stream: BinaryIO) -> BinaryIO:
    """The stream, with each control character in what is written to it shown as U+FFFD."""
    return cast(BinaryIO, _Shown(stream)) if stream.isatty() else stream


class _Shown(io.RawIOBase):
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def writable(self) -> bool:
        return True

    def write(self, piece: Any) -> int:
        self._stream.write(_CONTROL.sub("\ufffd", self._decoder.decode(bytes(piece))).encode())
        return len(piece)
