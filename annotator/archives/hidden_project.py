"""A project that nobody sees until it is whole.

One transaction around a large import would keep every other writer out of SQLite for minutes. So the rows go, in short
transactions, into a project that has neither a name nor a member, and a last one gives it both.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count

from django.contrib.auth.models import User
from django.db import transaction

from annotator.access import projects_of
from annotator.models import Project, Role
from annotator.services.projects import MAX_NAME, lock_on_hidden, remove_abandoned


@contextmanager
def hidden_project() -> Iterator[Project]:
    """Unless it is revealed in the block, it is gone afterwards."""
    remove_abandoned()
    try:
        with ExitStack() as held:
            with transaction.atomic():  # the lock is held before anyone can see the row
                project = Project.objects.create(name="")
                held.enter_context(lock_on_hidden(project))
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
