"""Access control: the one way from a request to a project, with the role that the request needs.

Templates get `can_edit` and `is_owner`, to leave out the controls that their reader cannot use.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase

from annotator.locking import taking_turns
from annotator.models import Membership, Project, Role, RuleVersion

READING_METHODS = ("GET", "HEAD", "OPTIONS")

View = Callable[..., HttpResponseBase]


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # the middleware has turned everyone else away
    return request.user


def projects_of(user: User) -> QuerySet[Project]:
    """The projects of which the user is a member, each with the user's `role` in it."""
    return Project.objects.filter(memberships__user=user).annotate(role=F("memberships__role"))


def admit(
    request: HttpRequest, project_id: int, *, to_read: Role = Role.VIEWER, to_change: Role = Role.EDITOR
) -> Project:
    """The project, if the user's role allows the request's method. For all but its members it does not exist."""
    membership = (
        Membership.objects.filter(user=user_of(request), project__id=project_id).select_related("project").first()
    )
    if membership is None:
        raise Http404("There is no such project.")
    role, needed = Role(membership.role), to_read if request.method in READING_METHODS else to_change
    vars(request)["role"] = role
    if not role.covers(needed):
        raise PermissionDenied(f"That takes an {needed} of this project, and your role is {role}.")
    return membership.project


def live_version(project: Project) -> RuleVersion:
    if project.live_rule is None:
        raise Http404("The project has no rule yet. Label a page and learn one.")
    return project.live_rule


def requiring(*, to_read: Role = Role.VIEWER, to_change: Role = Role.EDITOR) -> Callable[[View], View]:
    """Makes a decorator that gives a view the project that its address names."""

    def decorator(view: View) -> View:
        @wraps(view)
        def allowed(request: HttpRequest, project_id: int, **arguments: Any) -> HttpResponseBase:
            project = admit(request, project_id, to_read=to_read, to_change=to_change)
            with taking_turns(project.pk):
                return view(request, project, **arguments)

        return allowed

    return decorator


in_project = requiring()
owners_change = requiring(to_change=Role.OWNER)


def rights(request: HttpRequest) -> dict[str, bool]:
    """The context processor that gives templates `can_edit` and `is_owner`. Outside a project both are false."""
    role: Role = getattr(request, "role", Role.VIEWER)
    return {"can_edit": role.covers(Role.EDITOR), "is_owner": role.covers(Role.OWNER)}
