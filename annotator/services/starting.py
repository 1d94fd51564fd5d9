"""The two ends of the way through: a site's start from an address or files, and getting all its records."""

from collections.abc import Sequence
from pathlib import PurePath

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction

from annotator.jobs import queue
from annotator.models import Job, Project, Site
from annotator.services import demo_shop
from annotator.services.pages.loading import load_files
from annotator.services.projects import MAX_NAME, create_project
from annotator.services.rules.learning import check_learnable, is_behind
from annotator.services.runs.lifecycle import active_run
from annotator.services.runs.sources import set_urls
from annotator.services.sites import host_of
from learner.errors import RollerError

Files = Sequence["File[bytes]"]


@transaction.atomic
def start_project(owner: User, address: str, files: Files = ()) -> Project:
    """A new project, named after its site or its first file, whose pages and guesses are on their way."""
    project = create_project(owner, "New project")
    site = project.sites.get()
    start_site(site, owner, address, files)
    name = PurePath(files[0].name or "").stem if files else host_of(site)
    project.name = "".join(filter(str.isprintable, name)).strip()[:MAX_NAME] or project.name
    project.save(update_fields=["name"])
    return project


def start_site(site: Site, user: User, address: str, files: Files = ()) -> Job:
    """Queues the loading of a site's first pages, and the guessing of their labels. Runs will start at the address."""
    if files:
        return load_files(site, files, sent_by=user, guess=True)
    if not address.strip():
        raise RollerError("Type the address of a page that lists the records, or choose files.")
    if job := first_look(site):
        return job
    set_urls(site, address, typed_by=user)
    if host_of(site) == demo_shop.HOST:
        Site.objects.filter(pk=site.pk).update(delay=0)
    return queue.start(site, "survey")


def first_look(site: Site) -> Job | None:
    """The job that `start_site` queued, while it has not ended."""
    active = site.jobs.filter(kind__in=("survey", "load"), state__in=Job.ACTIVE)
    return next((job for job in active if job.kind == "survey" or job.arguments.get("guess")), None)


def get_all(site: Site) -> None:
    """Queues learning, if the rule is out of date, and after it a run, if the site has a source."""
    if first_look(site):
        raise RollerError("Roller is still looking at the site.")
    if behind := is_behind(site):
        check_learnable(site)
    if (run := active_run(site)) and behind:
        raise RollerError(f"Run {run.number} is still under way, without your latest changes. Cancel it under Runs.")
    if not run and not site.jobs.filter(kind="get-all", state=Job.State.RUNNING).exists():
        queue.start(site, "get-all")
