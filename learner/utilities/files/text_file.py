"""Files that are read whole: examples, tables, lists of addresses and headers."""

from pathlib import Path
from typing import IO

from learner.errors import RollerError
from learner.utilities.decoding import decode_text
from learner.utilities.limits import MEGABYTE, megabytes

MAX_BYTES = 50 * MEGABYTE


def read_bounded(stream: IO[bytes], name: str) -> bytes:
    if len(body := stream.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise RollerError(f"{name}: a file of this kind may have up to {megabytes(MAX_BYTES)}")
    return body


def read_whole(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return read_bounded(stream, str(path))
    except OSError as error:
        raise RollerError(f"{path}: {error.strerror}") from error


def text_of(body: bytes, name: str) -> str:
    text = decode_text(body)
    if "\0" in text:
        raise RollerError(
            f"{name}: it has NUL bytes, as binary files and UTF-16 without a byte-order mark do; save it as UTF-8"
        )
    return text
