"""Making, changing and deleting projects."""

from django.contrib.auth.models import User
from django.db import transaction

from annotator.jobs import uploads
from annotator.models import Project
from annotator.services.slots import add_slots, clean_name
from learner.errors import RollerError
from learner.learners.factory import LEARNERS

MAX_NAME = 100


@transaction.atomic
def create_project(owner: User, name: str, slot_names: str = "") -> Project:
    project = Project.objects.create(owner=owner, name=clean_name(name, "project", MAX_NAME))
    if slot_names.strip():
        add_slots(project, slot_names)
    return project


def change_project(project: Project, name: str, learner: str) -> None:
    if learner not in LEARNERS:
        raise RollerError(f"There is no learner “{learner}”. Choose from {', '.join(LEARNERS)}.")
    project.name, project.learner = clean_name(name, "project", MAX_NAME), learner
    project.save(update_fields=["name", "learner"])


def delete_project(project: Project) -> None:
    jobs = list(project.jobs.all())
    for job in jobs:
        uploads.discard(job)
    project.delete()
