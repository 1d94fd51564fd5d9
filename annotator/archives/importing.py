"""The import of an archive as a new project, whole or not at all."""

from collections.abc import Iterator
from typing import IO, NamedTuple

import msgspec
from django.apps import apps
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from annotator import models
from annotator.archives import format
from annotator.archives.checks import ByNumber, as_damage, plausible
from annotator.archives.container import Archive, Damage
from annotator.archives.importing_pages import import_labels, import_pages
from annotator.archives.importing_rules import import_results, import_rules
from annotator.archives.importing_runs import import_runs, import_site
from annotator.batches import as_json
from annotator.jobs import queue
from annotator.models.ontology import COLOURS
from annotator.services.ontology.slots import clean_name
from annotator.services.projects import MAX_NAME, hidden_project, reveal
from annotator.services.stored_passwords import remove_stored_passwords
from learner.errors import RollerError
from learner.learners.factory import LEARNERS
from learner.validation.laboratory.variants import Variant

MAX_DEPTH = 50


class Imported(NamedTuple):
    """An imported project, with notes on what its owner has to set again or should know before a run."""

    project: models.Project
    notes: list[str]


def import_project(stream: IO[bytes], name: str, owner: User) -> Imported:
    """Imports the archive in `stream`, which messages call `name`."""
    archive = Archive(stream, name)
    with archive.naming_damage():
        given = _only_project(archive)
        with as_damage():
            title = clean_name(given.name, "project", MAX_NAME)
        with hidden_project() as project:
            try:
                _fill(project, given, archive)
            except IntegrityError as error:
                raise Damage("holds the same thing twice") from error
            with transaction.atomic():
                reveal(project, title, owner)
                for site in project.sites.all():
                    queue.catch_up(site)  # pages that were being loaded at the time of the export have no records yet
    return Imported(project, list(dict.fromkeys(note for site in given.all_sites for note in _notes(site))))


def _only_project(archive: Archive) -> format.ProjectEntry:
    projects = (one for batch in archive.batches(format.ProjectEntry) for one in batch)
    given = next(projects, None)
    if given is None or next(projects, None):
        raise Damage("does not hold exactly one project")
    if given.learner not in LEARNERS:
        raise RollerError(f"{archive.name} uses the learner “{given.learner[:40]}”, which this Roller does not have.")
    return given


def _fill(project: models.Project, given: format.ProjectEntry, archive: Archive) -> None:
    _describe(project, given)
    slots = _import_slots(project, given.slots)
    if len(given.sites) > 1 and not all(site.name for site in given.sites):
        raise Damage("has a site without a name among several")
    sites = ByNumber[models.Site]("site")
    sites.extend(import_site(project, site, slots) for site in given.all_sites)
    pages = import_pages(project, archive, sites)
    import_labels(project, archive, pages, slots)
    rules = import_rules(project, archive, sites, slots)
    for site, entry in zip(sites.values(), given.all_sites, strict=True):
        if entry.live_rule and rules[entry.live_rule].version.site != site:
            raise Damage(f"gives a site rule {entry.live_rule}, which is another site's")
        project.sites.filter(pk=site.pk).update(live_rule=rules[entry.live_rule].version if entry.live_rule else None)
    import_results(archive, rules, pages)
    import_runs(project, archive, rules, slots)
    remove_stored_passwords(apps, project.pk)  # an earlier Roller may have written the archive


def _describe(project: models.Project, given: format.ProjectEntry) -> None:
    project.learner, project.base_learner, project.scorer = given.learner, given.base_learner, given.scorer
    project.class_name, project.class_iri, project.namespace = given.class_name, given.class_iri, given.namespace
    project.last_run = max((site.source.last_run for site in given.all_sites if site.source), default=0)
    project.created = plausible(given.created)
    with as_damage():
        options = models.Site(project=project).options
        Variant(project.learner, options.base_learner, options.scorer).check()
    if file := given.ontology_file:
        vocabulary = as_json(file.vocabulary)
        models.OntologyFile.objects.create(project=project, name=file.name, vocabulary=vocabulary)


def _import_slots(project: models.Project, given: list[format.SlotEntry]) -> ByNumber[int]:
    depths: dict[int | None, int] = {None: 0}
    names: set[tuple[int | None, str]] = set()
    for number, slot in enumerate(given, 1):
        if slot.parent not in depths or depths[slot.parent] >= MAX_DEPTH:
            raise Damage(f"has the slot “{slot.name}” in no earlier slot of nested records, or over {MAX_DEPTH} deep")
        if slot.class_name:
            depths[number] = depths[slot.parent] + 1
        if not slot.deleted:
            if (slot.parent, slot.name) in names:
                raise Damage(f"has the slot “{slot.name}” twice")
            names.add((slot.parent, slot.name))
    rows = [
        models.Slot(project=project, **msgspec.structs.asdict(slot) | {"parent": None, "colour": slot.colour % COLOURS})
        for slot in given
    ]
    slots = ByNumber[int]("slot")
    with transaction.atomic():
        slots.extend(row.pk for row in models.Slot.objects.bulk_create(rows))
        for row, slot in zip(rows, given, strict=True):
            row.parent_id = slots[slot.parent] if slot.parent else None
        models.Slot.objects.bulk_update([row for row in rows if row.parent_id], ["parent"], 500)
    return slots


def _notes(site: format.SiteEntry) -> Iterator[str]:
    if (source := site.source) is None:
        return
    its = f"{site.name}: its" if site.name else "Its"
    if source.schedule:
        yield f"{its} schedule, “{source.schedule}” in {source.time_zone}, is off until you set it again."
    if source.had_headers:
        yield f"{its} runs sent cookies or headers, which an archive leaves out. Give them again."
    if source.had_secrets:
        yield f"{its} steps had secrets or a session, which an archive leaves out. Give them again."
    if site.steps:
        yield f"{its} runs do steps on the site. Read them under Runs, Setup before you give them a secret."
    if source.had_webhook:
        yield "It had a webhook or e-mail addresses, which an archive leaves out. Set them again."
    if not source.obey_robots:
        yield f"{its} runs are set to ignore robots.txt."
