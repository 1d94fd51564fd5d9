"""The API's endpoints for exporting and importing a whole project as one file."""

from django.http import FileResponse
from django.urls import path
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.endpoint import Body, Endpoint, ProjectEndpoint, operation
from annotator.api.projects import ProjectSerializer, visible_projects
from annotator.archives.transfer import archive_response, import_upload
from learner.errors import RollerError

_BUSY = {429: "Too many exports and imports at once."}


class ArchiveFile(Body):
    archive = serializers.FileField(allow_empty_file=True)


class ImportedSerializer(ProjectSerializer):
    notes = serializers.ListField(child=serializers.CharField(), help_text="What to set again, such as a schedule.")


class Export(ProjectEndpoint):
    @operation("Export a project", {"application/zip": bytes}, refusals=_BUSY)
    def get(self, request: Request) -> FileResponse:
        """A zip of the project's pages, labels, ontology, rules and runs, without secrets or members."""
        return archive_response(self.project)


class Import(Endpoint):
    parser_classes = (MultiPartParser,)

    @operation("Import a project", ImportedSerializer, 201, body=ArchiveFile, refusals=_BUSY)
    def post(self, request: Request) -> Response:
        """Makes a new project of yours from the archive, whole or not at all."""
        file = self.read(ArchiveFile)["archive"]
        if len(request.FILES.getlist("archive")) > 1:
            raise RollerError("Send one archive at a time.")
        project, notes = import_upload(file, self.user)
        shown = ProjectSerializer(visible_projects(self).get(pk=project.pk)).data
        return Response({**shown, "notes": notes}, 201)


urlpatterns = [path("archive", Export.as_view())]
