"""The members of a project, which always keeps an owner."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotator.models import Membership, Project, Role
from learner.errors import RollerError


def members_of(project: Project) -> QuerySet[Membership]:
    return project.memberships.select_related("user").order_by("user__username")


@transaction.atomic
def set_role(project: Project, user: User, role: str) -> Membership:
    if role not in Role.values:
        raise RollerError(f"There is no role “{role}”. Choose from {', '.join(Role.values)}.")
    membership, _ = project.memberships.update_or_create(user=user, defaults={"role": role})
    _check_owned(project, user)
    return membership


@transaction.atomic
def add_member(project: Project, user: User, role: str) -> Membership:
    if project.memberships.filter(user=user).exists():
        raise RollerError(f"{user.username} is a member already.")
    return set_role(project, user, role)


@transaction.atomic
def remove_member(project: Project, user: User) -> None:
    project.memberships.filter(user=user).delete()
    _check_owned(project, user)


def _check_owned(project: Project, changed: User) -> None:
    if not project.memberships.filter(role=Role.OWNER).exists():
        raise RollerError(f"{changed.username} is the only owner. Make someone else an owner first.")
