"""The adding, naming and deleting of a project's sites."""

import shutil
from urllib.parse import urlsplit

from django.db import transaction

from annotator.batches import delete_gradually
from annotator.models import Job, Project, Site
from annotator.models.sites import MAX_SITES
from annotator.services.ontology.slots import clean_name
from annotator.services.projects import MAX_NAME, hidden_project
from annotator.services.runs.lifecycle import state_folder
from learner.errors import RollerError


@transaction.atomic
def add_site(project: Project, name: str) -> Site:
    """Adds a site. The project's first, if it has no name yet, is named after its host."""
    if project.sites.count() >= MAX_SITES:
        raise RollerError(f"A project can have {MAX_SITES} sites.")
    if first := project.sites.filter(name="").first():
        rename_site(first, host_of(first)[:MAX_NAME] or project.name)
    return project.sites.create(name=_unused(project, name))


def host_of(site: Site) -> str:
    urls = site.urls or site.pages.exclude(url="").values_list("url", flat=True)[:1]
    return next(((urlsplit(url).hostname or "").removeprefix("www.") for url in urls), "")


@transaction.atomic
def rename_site(site: Site, name: str) -> None:
    site.name = _unused(site.project, name, site.locked())
    site.save(update_fields=["name"])


def _unused(project: Project, text: str, own: Site | None = None) -> str:
    name = clean_name(text, "site", MAX_NAME)
    others = project.sites.exclude(pk=own.pk if own else 0).values_list("name", flat=True)
    if name.casefold() in map(str.casefold, others):
        raise RollerError(f"The project has a site called “{name}” already.")
    return name


def delete_site(site: Site) -> None:
    """Moves the site into a hidden project at once. That is then removed little by little, also after a crash."""
    project = site.project
    with hidden_project() as hidden, transaction.atomic():
        if not project.sites.exclude(pk=site.locked().pk).exists():
            raise RollerError("A project keeps at least one site. Delete the project instead.")
        folders = [state_folder(run) for run in site.runs.only("project", "site", "number", "created")]
        site.jobs.filter(state__in=Job.ACTIVE).update(state=Job.State.CANCELLED)
        site.runs.update(announced=True)
        for rows in (site.pages, site.rule_versions, site.runs, site.jobs):
            rows.update(project=hidden)
        project.sites.filter(pk=site.pk).update(project=hidden, next_run=None, live_rule=None)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    delete_gradually(project.resources.filter(uses=None), 100)
