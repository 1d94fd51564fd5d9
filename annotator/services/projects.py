"""The making, changing and deleting of projects.

One that is being imported or deleted is hidden: it has neither a name nor a member, so no request reaches it.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, transaction
from django.db.models import QuerySet
from filelock import BaseFileLock, FileLock, Timeout

from annotator.access import projects_of
from annotator.batches import delete_gradually
from annotator.jobs import uploads
from annotator.models import Job, PageResource, Project, RecordRow, Role, RunChange, RunRecord
from annotator.services.ontology.slots import clean_name
from annotator.services.runs.lifecycle import forget_crawls
from learner.errors import RollerError
from learner.learners.factory import LEARNERS

MAX_NAME = 100
_ROWS, _BULKY_ROWS = 5_000, 100


@transaction.atomic
def create_project(owner: User, name: str) -> Project:
    project = Project.objects.create(name=clean_name(name, "project", MAX_NAME))
    project.sites.create()
    project.memberships.create(user=owner, role=Role.OWNER)
    return project


@transaction.atomic
def change_project(project: Project, name: str | None = None, learner: str | None = None) -> None:
    """Changes the project's name and its learner, where they are given."""
    if learner is not None and learner not in LEARNERS:
        raise RollerError(f"There is no learner “{learner}”. Choose from {', '.join(LEARNERS)}.")
    project.refresh_from_db()
    project.name = project.name if name is None else clean_name(name, "project", MAX_NAME)
    project.learner = learner or project.learner
    project.save(update_fields=["name", "learner"])


def delete_project(project: Project) -> None:
    """Hides the project at once, and then removes it. If that is cut off, `remove_abandoned` finishes it."""
    with transaction.atomic():
        Project.objects.filter(pk=project.pk).update(name="", webhook_url="")
        project.memberships.all().delete()
        project.jobs.filter(state__in=Job.ACTIVE).update(state=Job.State.CANCELLED)
        project.deliveries.all().delete()
        project.sites.update(next_run=None, live_rule=None)
    _remove(project)


@contextmanager
def hidden_project() -> Iterator[Project]:
    """A new hidden project for an import to fill. It is removed afterwards, unless `reveal` was called in the block.

    One transaction around a large import would keep every other writer out of SQLite for minutes.
    """
    remove_abandoned()
    try:
        with ExitStack() as held:
            with transaction.atomic():  # the lock is held before anyone can see the row
                project = Project.objects.create(name="")
                held.enter_context(_lock_on_hidden(project))
            yield project
    finally:
        remove_abandoned()


@transaction.atomic
def reveal(project: Project, name: str, owner: User) -> None:
    taken = set(projects_of(owner).values_list("name", flat=True))
    endings = (f" ({number})" if number > 1 else "" for number in count(1))
    project.name = next(one for ending in endings if (one := name[: MAX_NAME - len(ending)] + ending) not in taken)
    project.save()
    project.memberships.create(user=owner, role=Role.OWNER)


def remove_abandoned() -> None:
    """Removes the hidden projects whose import or deletion failed or was killed."""
    with suppress(DatabaseError):  # on a full disk, say; they are then left to the next start or import
        for project in _hidden():
            _remove(project)


def _lock_on_hidden(project: Project) -> BaseFileLock:
    """The lock held by whoever fills or empties a hidden project. The system frees it if the process dies."""
    return FileLock(Path(settings.DATA_FOLDER) / "imports" / f"{project.pk}.lock", blocking=False)


def _hidden() -> QuerySet[Project]:
    return Project.objects.filter(name="", memberships=None)


def _remove(project: Project) -> None:
    """Deletes a hidden project a little at a time, so that work in other projects goes on."""
    with suppress(Timeout), _lock_on_hidden(project):
        if not _hidden().filter(pk=project.pk).exists():  # its import may have ended just now
            return
        for job in project.jobs.only("id", "project"):
            uploads.discard(job)
        forget_crawls(project)
        delete_gradually(RecordRow.objects.filter(result__version__project=project).order_by("pk"), _ROWS)
        delete_gradually(RunChange.objects.filter(run__project=project), _ROWS)
        delete_gradually(RunRecord.objects.filter(run__project=project).order_by("pk"), _ROWS)
        delete_gradually(PageResource.objects.filter(page__project=project), _ROWS)
        delete_gradually(project.pages.all(), _BULKY_ROWS)
        delete_gradually(project.resources.all(), _BULKY_ROWS)
        with transaction.atomic():  # a job may write once more before it hears that it has ended
            Project.objects.filter(pk=project.pk).delete()
