"""Writes a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from learner.errors import RollerError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream for a file's new content. The old content stays until the new is complete."""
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
            _sync_folder(target.parent)
        finally:
            partial.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RollerError(f"{path}: cannot be written: {error.strerror}") from error


def _sync_folder(folder: Path) -> None:
    """Syncs a folder, as a power cut could otherwise undo a renaming in it."""
    with suppress(OSError):  # not every system lets a folder be opened or synced
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
