"""The output options, warnings and exit status of the commands that write records."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from learner.dataset.export import FORMATS
from learner.dataset.record import Extraction
from learner.errors import RollerError
from learner.utilities.atomic_file import replacing
from learner.utilities.logins import without_logins

BROKEN = 3
"""The exit status for pages that no longer fit the rule, and for records that are known to be missing."""


def add_output_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, help="by default what the output's name ends in, or jsonl")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="instead of standard output")


def refuse_to_overwrite(output: Path | None, inputs: Iterable[str | Path]) -> None:
    """Raises if the output is one of the inputs, also through a link or on a system that ignores case."""
    if output and os.path.isfile(output):  # noqa: PTH113 (never raises)
        for other in inputs:
            with suppress(OSError, ValueError):  # an address, a pattern, or a file that is missing
                if output.samefile(other):
                    raise RollerError(f"{output}: the output would overwrite an input")


def printable(text: str) -> str:
    """The text without control characters, which could steer the terminal, and without passwords in addresses."""
    return "".join(character if character.isprintable() else "\ufffd" for character in without_logins(text))


class _KeepOldFile(Exception):
    """Leaves `replacing` before it puts the new file in place."""


class Output:
    """The file or stream for a command's records. It counts failed pages, which decide the exit status."""

    def __init__(self, arguments: Namespace, inputs: Iterable[str | Path]) -> None:
        self._path: Path | None = arguments.output
        refuse_to_overwrite(self._path, inputs)
        suffix = self._path.suffix.lower() if self._path else None
        self.format: str = arguments.format or next((n for n, f in FORMATS.items() if f.suffix == suffix), "jsonl")
        self.records = self._misfits = self._errors = 0
        self.is_partial = False
        """Whether records are known to be missing."""

    @property
    def status(self) -> int:
        is_broken = (self._misfits and not self.records) or (self.is_partial and not self._errors)
        return BROKEN if is_broken else int(bool(self._errors))

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The stream to write to. An old file is kept if some pages failed or did not fit, and none gave a record."""
        if self._path is None:
            yield sys.stdout.buffer
            return
        try:
            with replacing(self._path) as stream:
                yield stream
                if self.status and not self.records and (self._path.is_file() or not self._path.exists()):
                    raise _KeepOldFile
        except _KeepOldFile:
            cause = "could be read" if self._errors and not self._misfits else "fits the rule"
            message = f"no page with records {cause}, so {self._path} was not written"
            print("roller:", printable(message), file=sys.stderr)

    @contextmanager
    def open_at_the_end(self) -> Iterator[BinaryIO]:
        """Like `open`, but through a temporary file, so that work that is killed leaves no half-written output."""
        if self._path is None:
            yield sys.stdout.buffer
            return
        from shutil import copyfileobj
        from tempfile import TemporaryFile

        try:
            spool = TemporaryFile(dir=None if self._path.is_char_device() else self._path.parent)  # noqa: SIM115
        except OSError as error:
            raise RollerError(f"{self._path}: cannot be written: {error.strerror}") from error
        with spool:
            yield spool
            spool.seek(0)
            if self.is_partial and self.records and self._path.is_file() and self._path.stat().st_size:
                whole, self._path = self._path, self._path.with_suffix(f".partial{self._path.suffix}")
                print(
                    "roller:",
                    printable(f"{whole} was left as it was; what was found is in {self._path}"),
                    file=sys.stderr,
                )
            with self.open() as stream:
                copyfileobj(spool, stream)

    def report(self, extraction: Extraction) -> None:
        if extraction.error:
            self._errors += 1
            print(f"error: {printable(extraction.error)}", file=sys.stderr)
        elif not extraction.fits:
            self._misfits += 1
            print(f"warning: {printable(extraction.page)}: the page does not fit the rule", file=sys.stderr)
        elif extraction.unreached and extraction.unreached.kind == "scroll":
            self.is_partial = True
            print(f"warning: {printable(extraction.page)}: {extraction.unreached.message}", file=sys.stderr)

    def reported(self, extractions: Iterable[Extraction]) -> Iterator[Extraction]:
        def counted(extraction: Extraction) -> Extraction:
            self.records += len(extraction.records)
            self.report(extraction)
            return extraction

        return map(counted, extractions)
