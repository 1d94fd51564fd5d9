"""A project that nobody sees until it is whole.

One transaction around a large import would keep every other writer out of SQLite for minutes. So the rows go, in short
transactions, into a project that has neither a name nor a member, and a last one gives it both.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, transaction
from filelock import BaseFileLock, FileLock, Timeout

from annotator.access import projects_of
from annotator.models import Project, Role
from annotator.services.projects import MAX_NAME, delete_project


@contextmanager
def hidden_project() -> Iterator[Project]:
    """Unless it is revealed in the block, it is gone afterwards."""
    remove_abandoned()
    try:
        with ExitStack() as held:
            with transaction.atomic():  # the lock is held before anyone can see the row
                project = Project.objects.create(name="")
                held.enter_context(_lock(project.pk))
            yield project
    finally:
        with suppress(DatabaseError):  # on a full disk, say; it is then left to the next import
            remove_abandoned()


@transaction.atomic
def reveal(project: Project, name: str, owner: User) -> None:
    taken = set(projects_of(owner).values_list("name", flat=True))
    endings = (f" ({number})" if number > 1 else "" for number in count(1))
    project.name = next(one for ending in endings if (one := name[: MAX_NAME - len(ending)] + ending) not in taken)
    project.save()
    project.memberships.create(user=owner, role=Role.OWNER)


def remove_abandoned() -> None:
    """Those whose import or deletion failed or was killed. However a process ends, the system frees its lock."""
    hidden = Project.objects.filter(name="", memberships=None)
    for project in hidden.all():
        with suppress(Timeout), _lock(project.pk):
            if hidden.filter(pk=project.pk).exists():  # it may have been revealed just now
                delete_project(project)


def _lock(project_id: int) -> BaseFileLock:
    return FileLock(Path(settings.DATA_FOLDER) / "imports" / f"{project_id}.lock", blocking=False)
