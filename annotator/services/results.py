"""Running a rule version on a project's pages, and reading back what it found."""

from collections.abc import Iterator

import msgspec
from django.db import transaction
from django.db.models import QuerySet

from annotator.models import Page, PageResult, Project, RecordRow, RuleVersion
from annotator.services.pages import documents
from learner.dataset.record import Extraction
from learner.learners.protocol import Monitor


def extract(version: RuleVersion, pages: QuerySet[Page], monitor: Monitor) -> dict[int, Extraction]:
    """By page id."""
    extracted: dict[int, Extraction] = {}
    total = pages.count() or 1
    for page, document in documents(pages):
        monitor.progress(len(extracted) / total, f"Extracting from {page.short_name}")
        extracted[page.pk] = version.rule.extract(document).located(document)
    return extracted


@transaction.atomic
def store(version: RuleVersion, extracted: dict[int, Extraction]) -> None:
    """Pages that were deleted meanwhile, or have their result already, are passed over."""
    wanted = [number for number in _pending(version).values_list("id", flat=True) if number in extracted]
    made = PageResult.objects.bulk_create(
        PageResult(
            version=version,
            page_id=number,
            fits=extracted[number].fits,
            template=extracted[number].template or "",
            record_count=len(extracted[number].records),
        )
        for number in wanted
    )
    RecordRow.objects.bulk_create(
        RecordRow(result=result, position=position, data=msgspec.json.encode(record).decode())
        for result in made
        for position, record in enumerate(extracted[result.page_id].records)
    )


def _pending(version: RuleVersion) -> QuerySet[Page]:
    return Page.objects.filter(project_id=version.project_id).exclude(results__version=version)


def catch_up(project: Project, monitor: Monitor) -> None:
    """Runs the live rule on the pages that were added since it was learnt."""
    project.refresh_from_db(fields=["live_rule"])
    if version := project.live_rule:
        store(version, extract(version, _pending(version), monitor))


def rows_of(version: RuleVersion) -> QuerySet[RecordRow]:
    rows = RecordRow.objects.filter(result__version=version).select_related("result__page")
    return rows.order_by("result__page_id", "position")


def extractions_of(version: RuleVersion) -> Iterator[Extraction]:
    results = version.results.select_related("page").prefetch_related("rows").order_by("page_id")
    for result in results.iterator(chunk_size=200):
        records = [row.record for row in result.rows.all()]
        yield Extraction(result.page.name, result.page.url or None, records, result.fits, result.template or None)
