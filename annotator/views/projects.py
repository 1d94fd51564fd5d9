"""The first screen, with the list of projects; the import of one, and a project's settings."""

from django.contrib import messages
from django.db.models import Count, Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotator.access import in_project, owners_change, projects_of, requiring, rights, site_of, user_of
from annotator.archives.transfer import import_upload
from annotator.demo.project import create_demo
from annotator.models import Project, Role, Site
from annotator.services import demo_shop
from annotator.services.projects import change_project, create_project, delete_project
from annotator.services.runs.sources import without_logins
from annotator.services.starting import start_project
from annotator.views.feedback import showing_errors
from annotator.views.forms import edited_fields
from learner.errors import RollerError
from learner.learners.factory import LEARNERS


def index(request: HttpRequest) -> HttpResponse:
    typed = request.POST.get("address", "")
    if request.method == "POST":
        with showing_errors(request):
            if "name" in request.POST:
                return redirect("ontology", create_project(user_of(request), request.POST.get("name", "")).pk)
            return redirect("studio", start_project(user_of(request), typed, request.FILES.getlist("files")).pk)
    with_rule = Site.objects.filter(project=OuterRef("pk")).exclude(live_rule=None)
    projects = (
        projects_of(user_of(request)).annotate(page_count=Count("pages"), has_rule=Exists(with_rule)).order_by("-id")
    )
    has_demo = any(project.is_demo for project in projects)
    context = {
        "projects": projects,
        "has_demo": has_demo,
        "demo_address": demo_shop.ADDRESS,
        "typed": without_logins(typed),
    }
    return render(request, "projects/index.html", context)


@require_POST
def add_demo(request: HttpRequest) -> HttpResponse:
    return redirect("project", create_demo(user_of(request)).pk)


@require_POST
def import_archive(request: HttpRequest) -> HttpResponse:
    with showing_errors(request):
        if len(files := request.FILES.getlist("archive")) != 1:
            raise RollerError("Choose one project archive.")
        project, notes = import_upload(files[0], user_of(request))
        messages.success(request, f"Imported “{project.name}”.")
        for note in notes:
            messages.warning(request, note)
        return redirect("project", project.pk)
    return redirect("projects")


@in_project
def enter(request: HttpRequest, project: Project) -> HttpResponse:
    """Opens the studio or, for a viewer, what has come of it."""
    site = site_of(request)
    if site.live_rule_id and not rights(request)["can_edit"]:
        return redirect("results", site.address)
    return redirect("studio", site.address)


@requiring(to_read=Role.EDITOR)
def settings(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        with showing_errors(request):
            change_project(project, **edited_fields(request, ["name", "learner"]))
            messages.success(request, "Saved.")
        return redirect("settings", site_of(request).address)
    return render(request, "projects/settings.html", {"project": project, "learners": list(LEARNERS)})


@require_POST
@owners_change
def delete(request: HttpRequest, project: Project) -> HttpResponse:
    delete_project(project)
    messages.success(request, f"Deleted “{project.name}”.")
    return redirect("projects")


urlpatterns = [
    path("", index, name="projects"),
    path("projects/import", import_archive, name="import-project"),
    path("projects/demo", add_demo, name="add-demo"),
    path("projects/<place:place>/", enter, name="project"),
    path("projects/<place:place>/settings/", settings, name="settings"),
    path("projects/<place:place>/delete", delete, name="delete-project"),
]
