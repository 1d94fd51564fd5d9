"""Writes a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from learner.errors import RollerError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """What was at `path` stays until the new content is complete."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device has nothing to keep
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        partial = target.with_name(f".{os.urandom(6).hex()}.partial")
        try:
            with partial.open("wb") as stream:
                if target.exists():
                    partial.chmod(target.stat().st_mode)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(target)
            _make_lasting(target.parent)
        finally:
            partial.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RollerError(f"{path}: cannot be written: {error.strerror}") from error


def _make_lasting(folder: Path) -> None:
    """A new name is an entry of the folder, which a power cut could take back."""
    with suppress(OSError):  # not every system lets a folder be opened or synced
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
