"""Who may see which project. Every view reaches a project, and all that is in it, through here."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404

from annotator.models import Project


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # the middleware has turned everyone else away
    return request.user


def projects_of(user: User) -> QuerySet[Project]:
    return Project.objects.filter(owner=user)


def in_project(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Gives the view the project that its address names. Someone else's project does not exist."""

    @wraps(view)
    def allowed(request: HttpRequest, project_id: int, **arguments: Any) -> HttpResponseBase:
        return view(request, get_object_or_404(projects_of(user_of(request)), pk=project_id), **arguments)

    return allowed
