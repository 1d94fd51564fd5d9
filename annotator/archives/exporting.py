"""The export of a project to an archive, in a fixed number of queries."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from typing import IO

import msgspec
from django.db import connection
from django.db.models import Q

from annotator import models
from annotator.archives import format
from annotator.archives.container import write_archive
from annotator.archives.exporting_runs import entry_from, run_entries, site_entry
from annotator.archives.format import renumbered_labels
from annotator.labelling.labels import Labels
from annotator.schema import Schema
from annotator.services.ontology.files import stored_vocabulary
from annotator.services.pages.store import unpacked_snapshot
from annotator.services.rules.datasets import basis_of
from learner.dataset.record import Record
from learner.errors import RollerError
from learner.validation.learning_curve import Point

_LARGE_ROWS = 8
"""How many pages, resources or rules are fetched at a time."""
_LOGIN = re.compile(r"https?(://[^/?#\s]+@)")


def export_project(project: models.Project, stream: IO[bytes]) -> None:
    """Writes the project as it stands at one moment. Others may go on changing it meanwhile."""
    with _one_moment():
        if (now := models.Project.objects.filter(pk=project.pk).exclude(name="").first()) is None:
            raise RollerError(f"“{project.name}” has been deleted.")
        write_archive(stream, _Export(now).entries(), _without_logins(now))


@contextmanager
def _one_moment() -> Iterator[None]:
    """A read-only snapshot. Django's transaction would lock SQLite, and on PostgreSQL would see others' commits."""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _without_logins(project: models.Project) -> Callable[[bytes], bytes]:
    """A filter that takes out of a line each user and password that stands in a page's address."""
    addresses = project.pages.filter(Q(name__contains="@") | Q(url__contains="@")).values_list("name", "url")
    logins = {login for pair in addresses for address in pair for login in _LOGIN.findall(address)}
    written = [msgspec.json.encode(login)[1:-1] for login in logins]

    def censor(line: bytes) -> bytes:
        for login in written:
            line = line.replace(login, b"://")
        return line

    return censor


def _numbered(ids: Iterable[int]) -> dict[int, int]:
    return {one: number for number, one in enumerate(ids, 1)}


class _Export:
    def __init__(self, project: models.Project) -> None:
        self._project = project
        self._site_rows = list(project.sites.all())
        self._sites = _numbered(site.pk for site in self._site_rows)
        self._slots, self._pages, self._resources = (
            _numbered(rows.order_by("id").values_list("id", flat=True))
            for rows in (project.slots.all(), project.pages.all(), project.resources.all())
        )

    def entries(self) -> format.Entries:
        yield format.ProjectEntry, [self._project_entry()]
        resources = self._project.resources.order_by("id").iterator(_LARGE_ROWS)
        yield format.ResourceEntry, (format.ResourceEntry(one.content_type, bytes(one.body)) for one in resources)
        yield format.PageEntry, self._page_entries()
        yield format.PageResourcesEntry, self._uses()
        yield format.PageLabelsEntry, self._label_entries()
        yield format.StepEntry, self._steps()
        yield format.RuleEntry, self._rules()
        yield format.ResultEntry, self._results()
        yield from run_entries(self._project, self._slots)

    def _project_entry(self) -> format.ProjectEntry:
        project, ontology = self._project, stored_vocabulary(self._project)
        rows = project.slots.order_by("id").values(*format.SlotEntry.__struct_fields__)
        return entry_from(
            project,
            format.ProjectEntry,
            slots=[msgspec.convert(row | {"parent": self._slots.get(row["parent"])}, format.SlotEntry) for row in rows],
            ontology_file=format.OntologyFileEntry(*ontology) if ontology else None,
            sites=[site_entry(site, self._slots) for site in self._site_rows],
            **dict.fromkeys(("live_rule", "source")),
            locale="",
        )

    def _page_entries(self) -> Iterator[format.PageEntry]:
        rows = self._project.pages.order_by("id").values_list("name", "created", "content__body", "site")
        for name, created, body, site in rows.iterator(_LARGE_ROWS):
            one = unpacked_snapshot(body)
            yield entry_from(one, format.PageEntry, name=name, created=created, site=self._sites[site])

    def _uses(self) -> Iterator[format.PageResourcesEntry]:
        rows = models.PageResource.objects.filter(page__project=self._project).order_by("page_id", "id")
        for page, uses in groupby(rows.values_list("page_id", "url", "resource_id").iterator(), itemgetter(0)):
            yield format.PageResourcesEntry(self._pages[page], {url: self._resources[one] for _, url, one in uses})

    def _labels(self, stored: str) -> Labels:
        return renumbered_labels(msgspec.json.decode(stored, type=Labels), self._slots)

    def _label_entries(self) -> Iterator[format.PageLabelsEntry]:
        for row in models.Annotation.objects.filter(page__project=self._project).order_by("page_id").iterator(50):
            labels = self._labels(row.labels)
            yield format.PageLabelsEntry(self._pages[row.pk], labels, row.revision, row.step, row.last_step)

    def _steps(self) -> Iterator[format.StepEntry]:
        rows = models.AnnotationStep.objects.filter(annotation__page__project=self._project)
        for row in rows.order_by("annotation_id", "number").iterator(50):
            yield format.StepEntry(self._pages[row.annotation_id], row.number, self._labels(row.labels))

    def _rules(self) -> Iterator[format.RuleEntry]:
        schema = Schema(self._project)
        bases = {site.pk: basis_of(site, schema) for site in self._site_rows}
        for version in self._project.rule_versions.order_by("number").iterator(_LARGE_ROWS):
            yield entry_from(
                version,
                format.RuleEntry,
                file=bytes(version.body).decode(),
                slots=[(path, self._slots[slot]) for path, slot in version.slot_ids.items()],
                current=version.basis == bases[version.site_id],
                site=self._sites[version.site_id],
                scores=version.validation,
                curve=msgspec.json.decode(version.curve, type=tuple[Point, ...]),
                warnings=tuple(version.warnings),
            )

    def _results(self) -> Iterator[format.ResultEntry]:
        results = models.PageResult.objects.filter(version__project=self._project)
        rows = results.order_by("version__number", "page_id", "rows__position").values_list(
            "version__number", "page_id", "fits", "template", "rows__data"
        )
        for (rule, page, fits, template), some in groupby(rows.iterator(500), lambda row: row[:4]):
            records = [msgspec.json.decode(row[4], type=Record) for row in some if row[4]]
            yield format.ResultEntry(rule, self._pages[page], fits, records, template or None)
