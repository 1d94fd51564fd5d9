"""The files of examples and lists of addresses in an upload, alone or in a zip beside their pages."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO, NamedTuple
from zipfile import ZipFile, ZipInfo

from learner.dataset.examples.json_lines import JSON_SUFFIXES, NumberedLine, decode_lines, is_table
from learner.dataset.examples.spreadsheets import ExampleTable, read_table
from learner.errors import RollerError
from learner.utilities.files import companions, listing, text_file, zip_file
from learner.utilities.files.formats import OpenFile
from learner.utilities.tables import url_lists
from learner.utilities.tables.page_column import NoPageColumn
from learner.utilities.tables.read import SUFFIXES as TABLE_SUFFIXES

MANIFEST = "roller-project.json"
"""The file that makes a zip a project archive, which is imported and not read for its pages."""
_IN_A_ZIP = (*TABLE_SUFFIXES, ".jsonl", ".ndjson")
_MOST_IN_A_ZIP = 20
_ONTOLOGY = "ontology.ttl"


class PageReference(NamedTuple):
    """The way in which a file of examples names a page."""

    where: str
    location: str
    url: str | None
    labelled: bool
    rendered: bool = False


@dataclass(frozen=True)
class ExamplesFile:
    """An uploaded file of examples, with the `ontology` that the app's own export puts beside it."""

    name: str
    content: ExampleTable | list[NumberedLine]
    zipped: bool = False
    ontology: bytes | None = None

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.name)

    @property
    def references(self) -> list[PageReference]:
        if isinstance(self.content, ExampleTable):
            return [PageReference(one.where, one.location, one.url, one.labelled) for one in self.content.pages]
        return [
            PageReference(f"{self.name}, line {n}", line.page, line.url, bool(annotation), line.rendered)
            for n, line, annotation in self.content
        ]


@dataclass
class Contents:
    """The files of examples and the addresses that an upload holds besides its pages."""

    warn: Callable[[str], None]
    files: list[ExamplesFile] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)

    def take(self, name: str, stream: IO[bytes]) -> bool:
        """Takes what the file has of examples and addresses. Returns whether it is still to be read for pages."""
        start = stream.read(400)
        stream.seek(0)
        lower = name.lower()
        if lower.endswith(".zip") and start.startswith(b"PK"):
            return self._take_zip(name, stream)
        if lower.endswith(url_lists.SUFFIXES):
            return not self._take_list(name, text_file.read_bounded(stream, name))
        if lower.endswith(JSON_SUFFIXES) and b'"log"' not in start:  # a HAR file is JSON too
            self.files.append(self._read(name, text_file.read_bounded(stream, name)))
            return False
        return True

    def _read(self, name: str, body: bytes, zipped: bool = False, ontology: bytes | None = None) -> ExamplesFile:
        content = read_table(body, name, self.warn) if is_table(body, name) else decode_lines(body, name)
        sites = {line.site for _, line, _ in content if line.site} if isinstance(content, list) else ()
        if len(sites) > 1:
            raise RollerError(
                f"{name} has examples of {len(sites)} sites, and an upload goes to one. "
                "Add each site in Settings, and upload only its lines there."
            )
        return ExamplesFile(name, content, zipped, ontology)

    def _take_list(self, name: str, body: bytes) -> bool:
        """Takes the file as examples or, if it has only addresses or no header, as a list. Returns whether."""
        listing = url_lists.is_list(body, name)
        if not listing and b"\t" not in body[:4096]:  # Excel's "Unicode text" is a table in a .txt file
            return False
        notes: list[str] = []
        try:
            table = read_table(body, name, notes.append) if is_table(body, name) else None
        except RollerError as error:
            if not listing:
                return False
            if not isinstance(error, NoPageColumn) and not name.lower().endswith(".txt"):
                raise
            try:
                self.urls += url_lists.urls_in_file(body, name)
            except RollerError:
                raise error from None
            return True
        if table and not table.columns and not any(one.complete or one.url for one in table.pages):
            self.urls += url_lists.urls_in_file(body, name)
        else:
            self.files.append(self._read(name, body))
        return True

    def _take_zip(self, name: str, stream: IO[bytes]) -> bool:
        archive, members = zip_file.members_of(OpenFile(name, stream))
        members = [(path, info) for path, info in members if not any(map(listing.is_clutter, path.split("/")))]
        by_path, taken = dict(members), 0
        if MANIFEST in map(posixpath.basename, by_path):
            raise RollerError(f"{name} is a project archive. Import it on the list of projects.")
        for path in list(_examples_among(by_path))[:_MOST_IN_A_ZIP]:
            beside = by_path.get(posixpath.join(posixpath.dirname(path), _ONTOLOGY))
            try:
                ontology = _member(archive, beside, f"{name}/{_ONTOLOGY}") if beside else None
                body = _member(archive, by_path[path], f"{name}/{path}")
                self.files.append(self._read(f"{name}/{path}", body, True, ontology))
                taken += 1
            except RollerError as error:
                self.warn(f"Not taken as examples: {error}")
        return not taken or any(not path.lower().endswith((*_IN_A_ZIP, _ONTOLOGY)) for path in by_path)


def _examples_among(members: dict[str, ZipInfo]) -> Iterator[str]:
    """The files of examples at the top of a zip or one folder down. Deeper ones are the site's own."""
    known = set(map(companions.comparable, members))
    for path in sorted(members):
        folder, file = posixpath.split(path)
        # Excel keeps a lock file, ~$name.xlsx, beside a workbook that is open.
        named_so = file.lower().endswith(_IN_A_ZIP) and not file.startswith("~$")
        if named_so and "/" not in folder and not companions.belongs_to_a_page(folder, known):
            yield path


def _member(archive: ZipFile, info: ZipInfo, name: str) -> bytes:
    try:
        with zip_file.opened(archive, info) as stream:
            return text_file.read_bounded(stream, name)
    except zip_file.DAMAGE as error:
        raise RollerError(f"{name} could not be unpacked: it is damaged or has a password.") from error
