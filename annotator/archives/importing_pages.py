"""The import of an archive's pages, their resources and their labels."""

from itertools import count

from django.db import transaction

from annotator import models
from annotator.archives import format
from annotator.archives.checks import ByNumber, check_snapshot, create, create_dated, row_from
from annotator.archives.container import Archive, Damage
from annotator.archives.format import renumbered_labels
from annotator.batches import as_json
from annotator.labelling.labels import Labels
from annotator.schema import Schema
from annotator.services.pages.store import packed_snapshot, page_row, resource_digest, twin_digest
from learner.utilities import limits
from learner.utilities.html.snapshot import Snapshot


def import_pages(project: models.Project, archive: Archive, sites: ByNumber[models.Site]) -> ByNumber[int]:
    resources, pages = _import_resources(project, archive), ByNumber[int]("page")
    for batch in archive.batches(format.PageEntry):
        rows, bodies = [], []
        for one in batch:
            snapshot = Snapshot(one.html, one.url, one.rendered, {}, one.rendering, one.warnings)
            check_snapshot(snapshot, one.name[:200])
            rows.append(page_row(sites[one.site], one.name, snapshot))
            rows[-1].created = one.created
            bodies.append(packed_snapshot(snapshot))
        _tell_twins_apart(project, rows)
        with transaction.atomic():
            create_dated(models.Page, rows)
            models.PageContent.objects.bulk_create(
                models.PageContent(page_id=row.pk, body=body) for row, body in zip(rows, bodies, strict=True)
            )
        pages.extend(row.pk for row in rows)
    for uses in archive.batches(format.PageResourcesEntry):
        if any(len(one.resources) > 10 * limits.MAX_RESOURCES for one in uses):
            raise Damage(f"gives a page more than {10 * limits.MAX_RESOURCES:,} style sheets and images")
        links = [
            models.PageResource(page_id=pages[one.page], url=url, resource_id=resources[number])
            for one in uses
            for url, number in one.resources.items()
        ]
        create(models.PageResource, links)
    return pages


def _tell_twins_apart(project: models.Project, rows: list[models.Page]) -> None:
    """Renames pages that have one name, as those whose addresses differed only in a password do."""
    names = set(project.pages.filter(name__in=[row.name for row in rows]).values_list("name", flat=True))
    digests = set(project.pages.filter(digest__in=[row.digest for row in rows]).values_list("site", "digest"))
    for row in rows:
        if row.name in names:
            row.name = next(name for number in count(2) if (name := f"{row.name} ({number})") not in names)
        if (row.site_id, row.digest) in digests:
            row.digest = twin_digest(row.digest, row.name)
        names.add(row.name)
        digests.add((row.site_id, row.digest))


def _import_resources(project: models.Project, archive: Archive) -> ByNumber[int]:
    resources = ByNumber[int]("resource")
    for batch in archive.batches(format.ResourceEntry):
        rows = [
            row_from(one, models.Resource, project=project, digest=resource_digest(one.content_type, one.body))
            for one in batch
        ]
        resources.extend(row.pk for row in create(models.Resource, rows))
    return resources


def import_labels(project: models.Project, archive: Archive, pages: ByNumber[int], slots: ByNumber[int]) -> None:
    schema, labelled = Schema(project, with_deleted=True), ByNumber[int]("the labels of page")

    def checked(given: Labels) -> Labels:
        labels = renumbered_labels(given, slots)
        if any(one.slot not in schema.attributes for one in (*labels.labels, *labels.guessed)):
            raise Damage("has a label on a slot of nested records")
        if any(len(one.records) != len(schema.chains[one.slot]) for one in (*labels.labels, *labels.guessed)):
            raise Damage("has a label that is not in as many records as its slot is deep")
        return labels

    def annotation(entry: format.PageLabelsEntry) -> models.Annotation:
        labels = checked(entry.labels)
        columns = {"labels": as_json(labels), "summary": as_json(labels.summary())}
        return row_from(entry, models.Annotation, page_id=pages[entry.page], **columns)

    def step(entry: format.StepEntry) -> models.AnnotationStep:
        labels = as_json(checked(entry.labels))
        return models.AnnotationStep(annotation_id=labelled[entry.page], number=entry.step, labels=labels)

    for batch in archive.batches(format.PageLabelsEntry):
        create(models.Annotation, map(annotation, batch))
        labelled.update((one.page, pages[one.page]) for one in batch)
    for steps in archive.batches(format.StepEntry):
        create(models.AnnotationStep, map(step, steps))
