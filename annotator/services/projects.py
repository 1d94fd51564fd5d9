"""Making, changing and deleting projects."""

from django.contrib.auth.models import User
from django.db import transaction

from annotator.jobs import uploads
from annotator.models import Project, Role, Source
from annotator.services.project_deletion import delete_bulk
from annotator.services.runs import forget_crawls
from annotator.services.slots import clean_name
from learner.errors import RollerError
from learner.learners.factory import LEARNERS

MAX_NAME = 100


@transaction.atomic
def create_project(owner: User, name: str) -> Project:
    project = Project.objects.create(name=clean_name(name, "project", MAX_NAME))
    project.memberships.create(user=owner, role=Role.OWNER)
    return project


def change_project(project: Project, name: str, learner: str) -> None:
    if learner not in LEARNERS:
        raise RollerError(f"There is no learner “{learner}”. Choose from {', '.join(LEARNERS)}.")
    project.name, project.learner = clean_name(name, "project", MAX_NAME), learner
    project.save(update_fields=["name", "learner"])


def delete_project(project: Project) -> None:
    """It is out of sight at once. If the rest is cut off, the next start removes a project with no name or member."""
    with transaction.atomic():
        Project.objects.filter(pk=project.pk).update(name="")
        project.memberships.all().delete()
        Source.objects.filter(project=project).update(next_run=None)
    for job in project.jobs.all():
        uploads.discard(job)
    forget_crawls(project)
    delete_bulk(project)
    project.delete()
