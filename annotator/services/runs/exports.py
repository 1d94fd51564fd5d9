"""The records of runs as a file that is sent while it is written."""

import io
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from queue import Full, Queue
from typing import Any, BinaryIO, cast

from annotator.batches import each
from annotator.models import Project, Run, RunRecord
from annotator.services.runs.tables import Part, Table
from learner.dataset.export import write
from learner.dataset.ontology import Ontology, RecordClass, Slot
from learner.dataset.record import Extraction, Record, Value
from learner.errors import RollerError

_ROWS = 1000
_PAGES = 50
_CHUNK_BYTES = 1 << 16


def extractions_of(run: Run) -> Iterator[Extraction]:
    """The pages that gave records, and then those that failed or do not fit."""
    failures = list(run.failures.values_list("page", "error"))
    for (page, url, fetched), rows in groupby(_rows(run), lambda row: (row.page, row.url, row.fetched)):
        yield Extraction(page, url, [row.record for row in rows], fetched=fetched)
    for page, error in failures:
        yield Extraction(page, page, fits=bool(error), error=error or None)


def _rows(run: Run) -> Iterator[RunRecord]:
    """The run's records, read in batches, so that no cursor stays open while a slow client reads."""
    for start in range(0, run.record_count, _ROWS):
        end = min(start + _ROWS, run.record_count)
        rows = list(run.records.filter(position__gte=start, position__lt=end))
        if len(rows) < end - start:
            raise RollerError(f"Run {run.number} was deleted or resumed during the export.")
        yield from rows


def write_changes(run: Run, format: str, stream: BinaryIO) -> None:
    """The run's changes as records of their own: `change`, with the record `before` and `after` nested in it."""
    if not run.compared_with:
        raise RollerError(f"Run {run.number} has not been compared with an earlier one.")
    table = table_of([run])
    convert, root = table.converter(table.parts[0]), table.ontology.root
    described = RecordClass("Change", (Slot("change"), Slot("before", record=root), Slot("after", record=root)))

    def extractions() -> Iterator[Extraction]:
        count = 0
        for one in each(run.changes.all()):
            count += 1
            sides = {side: [convert(record)] for side, record in (("before", one.old), ("after", one.new)) if record}
            yield Extraction(one.page, one.detail or one.page, [Record({"change": [Value(one.kind)]}, sides)])
        if count != run.added + run.changed + run.removed + run.unseen:
            raise RollerError(f"Run {run.number} was deleted or compared again during the export.")

    write(format, extractions(), Ontology(described), stream)


def table_of(runs: Sequence[Run], joint: Project | None = None) -> Table:
    return Table([Part(run.version, run.input_columns) for run in runs], joint)


def export_runs(
    runs: Sequence[Run], format: str, joint: Project | None = None, *, details: bool = False
) -> Generator[bytes, None, None]:
    """The pieces of a file of the runs' records, as they were stored."""
    if active := next((run for run in runs if run.active), None):
        raise RollerError(f"Run {active.number} is still under way.")
    table = table_of(runs, joint)
    yield from file_pieces(format, table.extractions(map(extractions_of, runs)), table.ontology, details=details)


def file_pieces(
    format: str, extractions: Iterator[Extraction], ontology: Ontology, *, details: bool = False
) -> Generator[bytes, None, None]:
    """The file's pieces. A failure is raised, at whichever piece, so that it cannot pass for the file's end."""
    pipe = _Pipe()
    threading.Thread(target=pipe.fill, args=(format, ontology, details), daemon=True).start()
    try:
        while (event := pipe.events.get()) is not _END:
            if isinstance(event, BaseException):
                raise event
            if isinstance(event, bytes):
                yield event
            else:
                pipe.pages.put(list(islice(extractions, _PAGES)))
    finally:
        pipe.abandoned = True
        pipe.pages.put([])


_END, _HUNGRY = object(), object()


class _Pipe(io.RawIOBase):
    """A stream that a format's writer fills in a thread of its own, while the response reads it and the database."""

    def __init__(self) -> None:
        self.events: Queue[object] = Queue(4)
        self.pages: Queue[list[Extraction]] = Queue()
        self.abandoned = False

    def fill(self, format: str, ontology: Ontology, details: bool) -> None:
        stream = io.BufferedWriter(self, _CHUNK_BYTES)
        try:
            write(format, self._extractions(), ontology, cast(BinaryIO, stream), details=details)
            stream.flush()
        except Exception as error:
            self._send(error)
        else:
            self._send(_END)

    def _extractions(self) -> Iterator[Extraction]:
        while self._send(_HUNGRY) and (pages := self.pages.get()):
            yield from pages

    def _send(self, event: object) -> bool:
        while not self.abandoned:
            with suppress(Full):
                self.events.put(event, timeout=1)
                return True
        return False

    def writable(self) -> bool:
        return True

    def write(self, piece: Any) -> int:
        self._send(content := bytes(piece))
        return len(content)
