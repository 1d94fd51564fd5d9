"""The records that a rule version finds on its site's pages: extracting, storing and reading them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from typing import TypeVar

import msgspec
from django.db import transaction
from django.db.models import QuerySet

from annotator.batches import Packed, as_json
from annotator.models import Page, PageResult, RecordRow, RuleVersion, Site
from annotator.reporting.cells import doubt
from annotator.services.pages.store import documents
from learner.dataset.record import Extraction, Record, SlotPath
from learner.dataset.record_diff import fingerprint
from learner.errors import RollerError
from learner.progress import Monitor

T = TypeVar("T")
BATCH_ROWS = 2_000


def _batches(items: Iterable[T], records_in: Callable[[T], int]) -> Iterator[list[T]]:
    """Groups the items into lists of about `BATCH_ROWS` records."""
    batch, size = list[T](), 0
    for item in items:
        batch.append(item)
        if (size := size + 1 + records_in(item)) >= BATCH_ROWS:
            yield batch
            batch, size = [], 0
    yield batch


def extract(version: RuleVersion, pages: QuerySet[Page], monitor: Monitor) -> Iterator[tuple[int, Extraction]]:
    """Extracts from all the pages at once. The results, by page id, wait compressed, as there may be millions."""
    packed, total = {}, pages.count() or 1
    for number, (page, document) in enumerate(documents(pages)):
        monitor.progress(number / total, f"Extracting from {page.short_name}")
        packed[page.pk] = Packed(version.rule.extract(document).located(document), Extraction)
    return ((page_id, one.unpacked()) for page_id, one in packed.items())


def store(version: RuleVersion, extracted: Iterable[tuple[int, Extraction]]) -> None:
    """Writes results by page id. Each batch is built before its transaction, so other writers never wait long."""
    for batch in _batches(extracted, lambda one: len(one[1].records)):
        _write(version, [_rows(version, *one) for one in batch])


def _rows(version: RuleVersion, page_id: int, extraction: Extraction) -> tuple[PageResult, list[RecordRow]]:
    result = PageResult(
        version=version,
        page_id=page_id,
        fits=extraction.fits,
        template=extraction.template or "",
        record_count=len(extraction.records),
        filled=filled_slots(version, extraction.records),
        digest=digest_of(version, extraction.records),
    )
    return result, [
        RecordRow(result=result, position=position, data=as_json(record), doubtful=is_doubtful(record))
        for position, record in enumerate(extraction.records)
    ]


@transaction.atomic
def _write(version: RuleVersion, batch: list[tuple[PageResult, list[RecordRow]]]) -> None:
    """Writes a batch, less the pages that were deleted meanwhile or have their result already."""
    wanted = set(
        version.pending_pages().filter(pk__in=[result.page_id for result, _ in batch]).values_list("id", flat=True)
    )
    batch = [one for one in batch if one[0].page_id in wanted]
    PageResult.objects.bulk_create(result for result, _ in batch)
    RecordRow.objects.bulk_create(row for _, rows in batch for row in rows)


def is_doubtful(record: Record) -> bool:
    return any(doubt(value) for _, value in record.walk())


def filled_slots(version: RuleVersion, records: list[Record]) -> dict[int, int]:
    return Counter(slot for record in records for slot in {version.slot_ids[path] for path, _ in record.walk()})


def digest_of(version: RuleVersion, records: list[Record]) -> str:
    return sha256(b"\n".join(sorted(fingerprint(by_slot_id(version, record)) for record in records))).hexdigest()


def by_slot_id(version: RuleVersion, record: Record, prefix: SlotPath = ()) -> Record:
    """The record with slot ids for names, so that two versions' records compare although a slot was renamed."""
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


def catch_up(site: Site, monitor: Monitor) -> None:
    """Runs the live rule on the pages that were added since it was learnt."""
    site.refresh_from_db(fields=["live_rule"])
    if version := site.live_rule:
        fill_in(version, monitor)


def rows_of(*versions: RuleVersion) -> QuerySet[RecordRow]:
    rows = RecordRow.objects.filter(result__version__in=versions).select_related("result__page")
    return rows.order_by("result__page_id", "position")


def extractions_of(version: RuleVersion) -> Iterator[Extraction]:
    """The version's stored results, read about `BATCH_ROWS` records at a time."""
    results = version.results.select_related("page").defer("page__sketch").order_by("page_id")
    for batch in _batches(results, lambda result: result.record_count):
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
