"""A file of finished runs, one a line, from which a comparison goes on after it was killed."""

import os
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path

import msgspec

from learner.errors import RollerError
from learner.validation.laboratory.runs import Run

_HEADER = b'{"journal":"roller compare"}'


class Journal:
    """The finished runs in a file. A missing file is made, and any other kind of file is refused and left alone."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.runs: list[Run] = []
        try:
            body = path.read_bytes() if path.exists() else b""
        except OSError as error:
            raise RollerError(f"{path}: {error.strerror}") from error
        first, *lines = body.removeprefix(BOM_UTF8).splitlines() or [b""]
        if body and first != _HEADER:
            raise RollerError(f"{path}: this is not the journal of a comparison; name a new file")
        for line in lines:
            with suppress(ValueError, msgspec.DecodeError, RollerError):  # cut short by a kill: it is run again
                self.runs.append(msgspec.json.decode(line, type=Run))
        self._append(b"" if body else _HEADER)

    def add(self, run: Run) -> None:
        # The line break comes first, so that a line that was cut short does not spoil the next.
        self._append(b"\n" + msgspec.json.encode(run))
        self.runs.append(run)

    def _append(self, data: bytes) -> None:
        try:
            with self.path.open("ab") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
        except OSError as error:
            raise RollerError(f"{self.path}: cannot be written: {error.strerror}") from error
