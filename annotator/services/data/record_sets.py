"""One site's records, from a run or from its stored pages, read in the same way and with the same kind of index."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import msgspec
from django.db import Error, IntegrityError
from django.db.models import Count, Max
from msgspec.structs import replace

from annotator.batches import ROWS
from annotator.models import RecordRow, RuleVersion, Run, Site, StoredIndex
from annotator.reporting.record_index import FORMAT, RecordIndex, RowIds, build_index
from annotator.services.data.joining import joined_rows
from annotator.services.runs.tables import Part
from learner.dataset.ontology import Datatype
from learner.dataset.record import PageVisit, Record, SlotPath
from learner.errors import RollerError
from learner.utilities.full_disk import is_full_disk

LATEST = 50
"""How many records are shown of a run that is under way."""
_decode = msgspec.json.Decoder(Record).decode


class Entry(NamedTuple):
    """A whole record, and where it was found."""

    record: Record
    page: str
    url: str
    detail: str = ""
    """The address of its own page, if it was joined with one."""
    partial: bool = False
    fetched: datetime | None = None
    position: int = 0
    """Its place in its run."""
    page_ids: dict[str | None, int] | None = None
    """For stored pages: its list page's id under None, and each detail page's under the address in a value's origin."""


def column_key(column: int | str) -> str:
    """The key of a slot, by its id, or of a column of the inputs, by its name."""
    return str(column) if isinstance(column, int) else f"input-{column}"


class RecordSet(ABC):
    """The records that one rule version found on one site."""

    def __init__(self, version: RuleVersion, run: Run | None = None) -> None:
        self.version, self.run = version, run
        self.part = Part(version, run.input_columns if run else ())

    @abstractmethod
    def entries(self, rows: Sequence[RowIds]) -> list[Entry]:
        """Reads up to a batch of records. Raises `KeyError` if one is no longer stored."""

    @abstractmethod
    def _rows(self) -> tuple[list[RowIds], int]:
        """The rows of all its records, and how many of those lack a detail page."""

    @abstractmethod
    def _basis(self) -> str:
        """A text that changes whenever the records do."""

    def read(self, rows: Sequence[RowIds]) -> Iterator[Entry]:
        for start in range(0, len(rows), ROWS):
            try:
                yield from self.entries(rows[start : start + ROWS])
            except KeyError:
                raise RollerError("The records changed while they were being read. Try again.") from None

    @cached_property
    def columns(self) -> dict[SlotPath, tuple[str, Datatype]]:
        """The key and the datatype of each column, under the names that its records have."""
        version, inputs = self.version, self.part.inputs
        slots = version.rule.ontology.root.attributes()
        typed = {path: (column_key(version.slot_ids[path]), slot.datatype) for path, slot in slots}
        return {(name,): (column_key(name), "text") for name in inputs} | typed

    @cached_property
    def index(self) -> RecordIndex:
        return self.stored_index()

    def stored_index(self) -> RecordIndex:
        """The index, which is built and stored first unless it is up to date."""
        owner, basis = {"run": self.run} if self.run else {"version": self.version}, f"{FORMAT} {self._basis()}"
        if body := StoredIndex.objects.filter(basis=basis, **owner).values_list("body", flat=True).first():
            return msgspec.msgpack.decode(body, type=RecordIndex)
        index = self._built(*self._rows())
        try:
            StoredIndex.objects.update_or_create({"basis": basis, "body": msgspec.msgpack.encode(index)}, **owner)
        except Error as error:  # the records can be read all the same
            if not (isinstance(error, IntegrityError) or is_full_disk(error)):
                raise
        return index

    def _built(self, rows: list[RowIds], lacking: int = 0) -> RecordIndex:
        records = ((one.record, one.page, one.detail) for one in self.read(rows))
        return build_index(rows, records, self.columns, lacking)


class RunRecords(RecordSet):
    """A run's records, which the crawl has joined. While it is under way, only the latest."""

    run: Run

    def __init__(self, run: Run) -> None:
        super().__init__(run.version, run)

    @cached_property
    def index(self) -> RecordIndex:
        if self.run.active:
            return self._built([(position,) for position in range(self.run.record_count)[-LATEST:]])
        return self.stored_index()

    def entries(self, rows: Sequence[RowIds]) -> list[Entry]:
        stored = self.run.records.filter(position__in=[position for (position,) in rows])
        columns = stored.values_list("data", "page", "url", "detail", "partial", "fetched", "position")
        found = {row[-1]: Entry(_decode(row[0]), *row[1:]) for row in columns}
        return [found[position] for (position,) in rows]

    def _rows(self) -> tuple[list[RowIds], int]:
        return [(position,) for position in range(self.run.record_count)], 0

    def _basis(self) -> str:
        return f"{self.run.job_id} {self.run.record_count}"  # resuming gives a run another job


class StoredRecords(RecordSet):
    """What a rule version finds on the stored pages, with lists and details joined."""

    def entries(self, rows: Sequence[RowIds]) -> list[Entry]:
        stored = RecordRow.objects.filter(pk__in={row for ids in rows for row in ids}).order_by()
        columns = ("id", "data", "result__page_id", "result__page__name", "result__page__url")
        found = {row[0]: row[1:] for row in stored.values_list(*columns)}
        return [_joined([found[row] for row in ids]) for ids in rows]

    def _rows(self) -> tuple[list[RowIds], int]:
        return joined_rows(self.version)

    def _basis(self) -> str:
        return "{count} {last}".format(**self.version.results.aggregate(count=Count("id"), last=Max("id")))


def _joined(rows: list[tuple[str, int, str, str]]) -> Entry:
    """Where a list and a detail page both have a slot, the detail page's values stand, as in a crawl."""
    (data, page_id, page, url), *details = rows
    record, detail, page_ids = _decode(data), "", dict[str | None, int]({None: page_id})
    for data, page_id, name, address in details:
        own = _from_page(_decode(data), PageVisit(detail := address or name))
        record, page_ids[detail] = Record(record.values | own.values, record.nested | own.nested), page_id
    return Entry(record, page, url, detail, page_ids=page_ids)


def _from_page(record: Record, origin: PageVisit) -> Record:
    return record.mapped(lambda _, value: replace(value, origin=origin))


def index_stored_pages(site: Site) -> None:
    """Brings the index of the live rule's records up to date, so that no screen has to wait for that."""
    if version := RuleVersion.objects.filter(pk__in=Site.objects.filter(pk=site.pk).values("live_rule")).first():
        with suppress(RollerError):  # a page was deleted meanwhile
            StoredRecords(version).stored_index()
