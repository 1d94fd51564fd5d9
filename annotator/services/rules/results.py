"""Running a rule version on a project's pages, and reading back what it found."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from hashlib import sha256

import msgspec
from django.db import transaction
from django.db.models import QuerySet

from annotator.batches import Packed
from annotator.models import Page, PageResult, Project, RecordRow, RuleVersion
from annotator.reporting.cells import doubt, folded, sort_key
from annotator.services.pages.store import documents
from learner.dataset.record import Extraction, Record, SlotPath
from learner.dataset.record_diff import fingerprint
from learner.errors import RollerError
from learner.progress import Monitor

BATCH_ROWS = 2_000


class Extracted:
    """Extractions by page id, packed, since a project may have millions of records."""

    def __init__(self) -> None:
        self._packed: dict[int, Packed[Extraction]] = {}

    def add(self, page_id: int, extraction: Extraction) -> None:
        self._packed[page_id] = Packed(extraction, Extraction)

    def items(self) -> Iterator[tuple[int, Extraction]]:
        return ((page_id, packed.unpacked()) for page_id, packed in self._packed.items())


def extract(version: RuleVersion, pages: QuerySet[Page], monitor: Monitor) -> Extracted:
    extracted, total = Extracted(), pages.count() or 1
    for number, (page, document) in enumerate(documents(pages)):
        monitor.progress(number / total, f"Extracting from {page.short_name}")
        extracted.add(page.pk, version.rule.extract(document).located(document))
    return extracted


def store(version: RuleVersion, extracted: Extracted | dict[int, Extraction]) -> None:
    """A batch of pages at a time, each made ready beforehand, so that other writers never wait long for SQLite."""
    batch: list[tuple[PageResult, list[RecordRow]]] = []
    size = 0
    for number, extraction in extracted.items():
        result = PageResult(
            version=version,
            page_id=number,
            fits=extraction.fits,
            template=extraction.template or "",
            record_count=len(extraction.records),
            filled=_filled(version, extraction.records),
            digest=_digest(version, extraction.records),
        )
        batch.append((result, [_row(version, result, *one) for one in enumerate(extraction.records)]))
        if (size := size + 1 + result.record_count) >= BATCH_ROWS:
            _write(version, batch)
            batch, size = [], 0
    _write(version, batch)


@transaction.atomic
def _write(version: RuleVersion, batch: list[tuple[PageResult, list[RecordRow]]]) -> None:
    """Pages that were deleted meanwhile, or have their result already, are passed over."""
    wanted = set(
        version.pending_pages().filter(pk__in=[result.page_id for result, _ in batch]).values_list("id", flat=True)
    )
    batch = [one for one in batch if one[0].page_id in wanted]
    PageResult.objects.bulk_create(result for result, _ in batch)
    RecordRow.objects.bulk_create(row for _, rows in batch for row in rows)


def _row(version: RuleVersion, result: PageResult, position: int, record: Record) -> RecordRow:
    values = list(record.walk())
    return RecordRow(
        result=result,
        position=position,
        data=msgspec.json.encode(record).decode(),
        text="\n".join(folded(value.text) for _, value in values),
        sort_keys={RecordRow.key_of(version.slot_ids[slot]): sort_key(value) for slot, value in reversed(values)},
        doubtful=any(doubt(value) for _, value in values),
    )


def _filled(version: RuleVersion, records: list[Record]) -> dict[int, int]:
    return Counter(slot for record in records for slot in {version.slot_ids[path] for path, _ in record.walk()})


def _digest(version: RuleVersion, records: list[Record]) -> str:
    return sha256(b"\n".join(sorted(fingerprint(by_slot_id(version, record)) for record in records))).hexdigest()


def by_slot_id(version: RuleVersion, record: Record, prefix: SlotPath = ()) -> Record:
    """With ids for names, so that the records of two versions compare although a slot was renamed in between."""
    ids = version.slot_ids
    return Record(
        {str(ids[*prefix, slot]): values for slot, values in record.values.items()},
        {
            str(ids[*prefix, slot]): [by_slot_id(version, one, (*prefix, slot)) for one in records]
            for slot, records in record.nested.items()
        },
    )


def fill_in(version: RuleVersion, monitor: Monitor) -> None:
    store(version, extract(version, version.pending_pages(), monitor))


def catch_up(project: Project, monitor: Monitor) -> None:
    """Runs the live rule on the pages that were added since it was learnt."""
    project.refresh_from_db(fields=["live_rule"])
    if version := project.live_rule:
        fill_in(version, monitor)


def rows_of(version: RuleVersion) -> QuerySet[RecordRow]:
    rows = RecordRow.objects.filter(result__version=version).select_related("result__page")
    return rows.defer("text", "sort_keys").order_by("result__page_id", "position")


def extractions_of(version: RuleVersion) -> Iterator[Extraction]:
    """About `BATCH_ROWS` records are read at a time, however the pages share them."""
    batch: list[PageResult] = []
    size = 0
    for result in version.results.select_related("page").defer("page__sketch").order_by("page_id"):
        batch.append(result)
        if (size := size + 1 + result.record_count) >= BATCH_ROWS:
            yield from _extractions(batch)
            batch, size = [], 0
    yield from _extractions(batch)


def _extractions(results: list[PageResult]) -> Iterator[Extraction]:
    records = defaultdict(list)
    for result_id, data in RecordRow.objects.filter(result__in=results).values_list("result_id", "data"):
        records[result_id].append(msgspec.json.decode(data, type=Record))
    for result in results:
        if len(records[result.pk]) != result.record_count:
            raise RollerError(f"The records of {result.page.name} were deleted while they were read. Try again.")
        page = result.page
        yield Extraction(page.name, page.url or None, records[result.pk], result.fits, result.template or None)
