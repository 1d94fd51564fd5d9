"""A whole project, out as one file and in again."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from annotator.access import in_project, user_of
from annotator.archives.transfer import archive_response, import_upload
from annotator.models import Project
from annotator.views.feedback import showing_errors
from learner.errors import RollerError


@in_project
def export(request: HttpRequest, project: Project) -> HttpResponseBase:
    with showing_errors(request):
        return archive_response(project)
    return redirect("exports", project.pk)


@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    with showing_errors(request):
        if len(files := request.FILES.getlist("archive")) != 1:
            raise RollerError("Choose one project archive.")
        project, notes = import_upload(files[0], user_of(request))
        messages.success(request, f"Imported “{project.name}”.")
        for note in notes:
            messages.warning(request, note)
        return redirect("project", project.pk)
    return redirect("projects")


urlpatterns = [
    path("projects/import", upload, name="import-project"),
    path("projects/<int:project_id>/export/archive", export, name="export-project"),
]
