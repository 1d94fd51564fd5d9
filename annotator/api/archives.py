"""Whole projects, as one file each."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.http import FileResponse
from django.urls import path
from rest_framework import serializers
from rest_framework.exceptions import Throttled
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import projects_of
from annotator.api.endpoint import Body, Endpoint, ProjectEndpoint, operation
from annotator.api.projects import ProjectSerializer
from annotator.archives.transfer import Busy, archive_response, import_upload
from learner.errors import RollerError

_BUSY = {429: "Too many exports and imports at once."}


class ArchiveFile(Body):
    archive = serializers.FileField(allow_empty_file=True)


class ImportedSerializer(ProjectSerializer):
    notes = serializers.ListField(child=serializers.CharField(), help_text="What to set again, such as a schedule.")


@contextmanager
def _told_to_wait() -> Iterator[None]:
    try:
        yield
    except Busy as error:
        raise Throttled(60, str(error)) from error


class Export(ProjectEndpoint):
    @operation("Export a project", {"application/zip": bytes}, refusals=_BUSY)
    def get(self, request: Request) -> FileResponse:
        """Its pages, labels, ontology, rules and runs, without secrets or members."""
        with _told_to_wait():
            return archive_response(self.project)


class Import(Endpoint):
    parser_classes = (MultiPartParser,)

    @operation("Import a project", ImportedSerializer, 201, body=ArchiveFile, refusals=_BUSY)
    def post(self, request: Request) -> Response:
        """It becomes a new project of yours, whole or not at all."""
        file = self.read(ArchiveFile)["archive"]
        if len(request.FILES.getlist("archive")) > 1:
            raise RollerError("Send one archive at a time.")
        with _told_to_wait():
            project, notes = import_upload(file, self.user)
        shown = ProjectSerializer(projects_of(self.user).get(pk=project.pk)).data
        return Response({**shown, "notes": notes}, 201)


urlpatterns = [path("archive", Export.as_view())]
