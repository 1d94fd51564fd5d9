"""The zip around an archive's entries: a file of JSON Lines for each kind, and a manifest that counts their lines.

No name in the zip is ever used as a path, and one line at a time is in memory.
"""

import codecs
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from typing import IO, Any, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec

from annotator.archives.format import FILES, FORMAT, VERSION, E, Entries
from annotator.services.studio.uploads import MANIFEST
from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.files.expansion import Expansion

MAX_LINE_BYTES = 200 * limits.MEGABYTE
MAX_LINE_VALUES = 12_000_000
"""In memory a value can take fifty times its bytes in the line. A list or an object counts as six."""
_LONGEST_READ = limits.MEGABYTE
_BATCH_LINES, _BATCH_BYTES = 500, 4 * limits.MEGABYTE
_ENCRYPTED = 0x1
_ZIP_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)


class Damage(Exception):
    """An inconsistency in an archive. Its message continues a sentence that begins with the damaged file's name."""


class _Manifest(msgspec.Struct, frozen=True):
    format: str
    version: int
    lines: Any = None
    """By file. A later version may have something else here, and must still be known for what it is."""


def _fits(line: bytes) -> bool:
    values = line.count(b",") + 5 * (line.count(b"[") + line.count(b"{"))
    return len(line) <= MAX_LINE_BYTES and values <= MAX_LINE_VALUES


def _too_long(file: str, number: int) -> str:
    most = f"{limits.megabytes(MAX_LINE_BYTES)} and {MAX_LINE_VALUES:,} values"
    return f"line {number:,} of {file} is too long: a line may have up to {most}."


def write_archive(stream: IO[bytes], entries: Entries, censor: Callable[[bytes], bytes]) -> None:
    lines: dict[str, int] = {}
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        for kind, some in entries:
            file, number = FILES[kind], 0
            with archive.open(file, "w", force_zip64=True) as member:
                for number, entry in enumerate(some, 1):
                    if not _fits(line := censor(msgspec.json.encode(entry)) + b"\n"):
                        raise RollerError(f"The project cannot be exported, as {_too_long(file, number)}")
                    member.write(line)
            lines[file] = number
        with archive.open(MANIFEST, "w") as member:
            member.write(msgspec.json.format(msgspec.json.encode(_Manifest(FORMAT, VERSION, lines))) + b"\n")


class _InPieces:
    """A stream that refuses large reads: zipfile reads a zip's list of files at once, into ten times its size."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._stream, self._name = stream, name
        self.tell, self.seekable = stream.tell, stream.seekable

    def seek(self, offset: int, whence: int = 0) -> int:
        if offset < 0 and not whence:
            raise BadZipFile
        return self._stream.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        if size > _LONGEST_READ:
            raise RollerError(f"{self._name} is not a project archive: it is a zip of thousands of files.")
        return self._stream.read(size)


class Archive:
    """An archive open for reading. Opening refuses one that is not whole, too large or of an unknown version."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self.name = name
        self._reading = MANIFEST
        size = stream.seek(0, 2)
        try:
            self._zip = ZipFile(cast(IO[bytes], _InPieces(stream, name)))
        except _ZIP_DAMAGE as error:
            stream.seek(0)
            if stream.read(2) == b"PK":
                raise RollerError(f"{name} is cut short or damaged. Copy or download it again.") from error
            cause = "not a zip file" if size else "empty"
            raise RollerError(f"{name} is not a project archive: it is {cause}.") from error
        self._members = self._beside_manifest()
        with self.naming_damage():
            self._lines = self._counted_lines()
        unpacked = sum(self._members[file].file_size for file in FILES.values())
        try:
            Expansion(name, size).add(unpacked)
        except RollerError:  # whose advice is for pages
            raise RollerError(
                f"{name} unpacks to {limits.megabytes(unpacked)}, more than {limits.MAX_EXPANSION} times its size. "
                "If you trust it, zip its files again without compression."
            ) from None

    def _beside_manifest(self) -> dict[str, ZipInfo]:
        """The files in the manifest's folder, as an archive may have been zipped again inside a folder."""
        paths = {info.filename.replace("\\", "/"): info for info in self._zip.infolist()}
        folders = [path.removesuffix(MANIFEST) for path in paths if path.rpartition("/")[2] == MANIFEST]
        if len(folders) > 1:
            raise RollerError(f"{self.name} holds {len(folders)} projects. Zip and import each by itself.")
        if not folders:
            nested = any(path.lower().endswith(".zip") for path in paths)
            advice = "Unpack it, and import the zip inside." if nested else "A zip of pages goes to a project’s Pages."
            raise RollerError(f"{self.name} is not a project archive: it has no {MANIFEST}. {advice}")
        return {path.removeprefix(folders[0]): info for path, info in paths.items() if path.startswith(folders[0])}

    def _counted_lines(self) -> dict[str, int]:
        with self._open(MANIFEST) as member:
            text = member.read(_LONGEST_READ // 2).removeprefix(codecs.BOM_UTF8)
        manifest = msgspec.json.decode(text, type=_Manifest)
        if manifest.format != FORMAT or manifest.version < 1:
            raise Damage(f'does not have "format": "{FORMAT}" and a version')
        if manifest.version > VERSION:
            raise RollerError(
                f"{self.name} was made by a newer Roller: its format is version {manifest.version}, and this one "
                f"reads up to {VERSION}. Update Roller to import it."
            )
        lines = msgspec.convert(manifest.lines, dict[str, int])
        for file in FILES.values():
            if file not in self._members or file not in lines:
                raise RollerError(f"{self.name} is not whole: it lacks {file}.")
        return lines

    @contextmanager
    def _open(self, file: str) -> Iterator[IO[bytes]]:
        info = self._members[file]
        if info.flag_bits & _ENCRYPTED:
            raise RollerError(f"{self.name} is protected by a password. Zip its files again without one.")
        if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile unpacks the others without a bound
            raise RollerError(f"{self.name} is compressed in an unusual way. Zip its files again, with Deflate.")
        try:
            with self._zip.open(info) as member:
                yield BufferedReader(cast(Any, member), 1 << 16)
        except _ZIP_DAMAGE as error:
            raise Damage("cannot be unpacked") from error

    @contextmanager
    def naming_damage(self) -> Iterator[None]:
        """Turns damage found in the block into an error that names the archive and the file read last."""
        try:
            yield
        except Damage as error:
            raise RollerError(f"{self.name} is damaged: {self._reading} {str(error).removesuffix('.')}.") from error
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise RollerError(f"{self.name} is damaged: {self._reading} cannot be read ({error}).") from error

    def batches(self, kind: type[E]) -> Iterator[list[E]]:
        """The entries of one kind, in lists small enough to write without keeping other writers waiting."""
        self._reading, decoder = FILES[kind], msgspec.json.Decoder(kind)
        batch: list[E] = []
        size = 0
        for number, line in self._lines_of(FILES[kind]):
            try:
                batch.append(decoder.decode(line))
            except msgspec.DecodeError as error:
                raise Damage(f"cannot be read at line {number:,} ({str(error)[:200]})") from error
            if (size := size + len(line)) >= _BATCH_BYTES or len(batch) == _BATCH_LINES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _lines_of(self, file: str) -> Iterator[tuple[int, bytes]]:
        found, counted = 0, self._lines[file]
        with self._open(file) as member:
            for number, line in enumerate(iter(lambda: member.readline(MAX_LINE_BYTES + 1), b""), 1):
                if number > 2 * counted + 100:  # which leaves room for empty ones
                    raise Damage(f"has far more lines than the {counted:,} that {MANIFEST} counts")
                if not _fits(line):
                    raise RollerError(f"{self.name} cannot be imported, as {_too_long(file, number)}")
                if (line := line.removeprefix(codecs.BOM_UTF8)) and not line.isspace():
                    found += 1
                    yield number, line
        if found != counted:
            raise Damage(f"has {found:,} lines where {MANIFEST} counts {counted:,}")
