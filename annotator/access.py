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
from django.urls import register_converter
from django.urls.converters import StringConverter

from annotator.locking import taking_turns
from annotator.models import Membership, Project, Role, RuleVersion, Site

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


def site_in(project: Project, site_id: int | None) -> Site:
    """The project's site of that id, or else its first."""
    if site := (_sites(project) if site_id is None else _sites(project).filter(pk=site_id)).first():
        return site
    raise Http404("The project has no such site.")


def _sites(project: Project) -> QuerySet[Site]:
    return project.sites.defer("urls", "vouched", "inputs")


def _site_in_view(project: Project, site_id: int | None, arguments: dict[str, Any]) -> Site:
    """An address that names a page or a run means the site of that."""
    for argument, lookup in (("page_id", "pages"), ("number", "runs__number")):
        if argument in arguments and (site := _sites(project).filter(**{lookup: arguments[argument]}).first()):
            return site
    return site_in(project, site_id)


def site_of(request: HttpRequest) -> Site:
    """The site that a screen of a project is about."""
    site: Site = vars(request)["site"]
    return site


def live_version(site: Site) -> RuleVersion:
    if site.live_rule is None:
        raise Http404("There is no rule yet. Label a page and learn one.")
    return site.live_rule


class PlaceConverter(StringConverter):
    """The part of a screen's address that names the project and perhaps one of its sites: `Site.address`."""

    regex = "[0-9]{1,18}(?:/sites/[0-9]{1,18})?"


register_converter(PlaceConverter, "place")


def requiring(*, to_read: Role = Role.VIEWER, to_change: Role = Role.EDITOR) -> Callable[[View], View]:
    """Makes a decorator that gives a view the project that its address names."""

    def decorator(view: View) -> View:
        @wraps(view)
        def allowed(request: HttpRequest, place: str, **arguments: Any) -> HttpResponseBase:
            project_id, _, site_id = place.partition("/sites/")
            project = admit(request, int(project_id), to_read=to_read, to_change=to_change)
            vars(request)["site"] = _site_in_view(project, int(site_id) if site_id else None, arguments)
            with taking_turns(project.pk):
                return view(request, project, **arguments)

        return allowed

    return decorator


in_project = requiring()
owners_change = requiring(to_change=Role.OWNER)


def rights(request: HttpRequest) -> dict[str, Any]:
    """The context processor that gives templates `can_edit` and `is_owner`, false outside a project, and `site`."""
    role: Role = getattr(request, "role", Role.VIEWER)
    return {
        "can_edit": role.covers(Role.EDITOR),
        "is_owner": role.covers(Role.OWNER),
        "site": vars(request).get("site"),
    }
