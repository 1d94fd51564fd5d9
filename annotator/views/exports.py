"""Downloads: records, the rule, the ontology and the examples."""

from collections.abc import Callable
from tempfile import TemporaryFile
from typing import BinaryIO

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.text import slugify

from annotator.access import in_project
from annotator.models import Project, RuleVersion
from annotator.schema import Schema
from annotator.services.datasets import write_examples
from annotator.services.results import extractions_of, rows_of
from annotator.views.feedback import showing_errors
from annotator.views.live_rule import version_context, version_numbered
from learner.dataset.export import FORMATS, write
from learner.dataset.owl import write_ontology

OWL_FORMATS = {name: FORMATS[name] for name in ("turtle", "rdfxml", "jsonld")}


@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    count = rows_of(project.live_rule).count() if project.live_rule else 0
    return render(request, "exports/exports.html", version_context(project) | {"formats": FORMATS, "count": count})


def _download(
    request: HttpRequest, project: Project, suffix: str, media_type: str, fill: Callable[[BinaryIO], object]
) -> HttpResponseBase:
    """The file is whole before the first byte is sent, so that a failure cannot pass for a short export."""
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    with showing_errors(request):
        fill(file)
        file.seek(0)
        name = (slugify(project.name, allow_unicode=True) or "roller") + suffix
        return FileResponse(file, as_attachment=True, filename=name, content_type=media_type)
    file.close()
    return redirect("exports", project.pk)


def _live(project: Project) -> RuleVersion:
    if project.live_rule is None:
        raise Http404
    return project.live_rule


@in_project
def records(request: HttpRequest, project: Project, format: str) -> HttpResponseBase:
    if format not in FORMATS:
        raise Http404
    version, kind = _live(project), FORMATS[format]

    def fill(file: BinaryIO) -> None:
        write(format, extractions_of(version), version.rule.ontology, file)

    return _download(request, project, kind.suffix, kind.media_type, fill)


@in_project
def rule(request: HttpRequest, project: Project) -> HttpResponseBase:
    body = (version_numbered(project, request.GET.get("version")) or _live(project)).body
    return _download(request, project, ".rule.json", "application/json", lambda file: file.write(body))


@in_project
def ontology(request: HttpRequest, project: Project) -> HttpResponseBase:
    if (format := request.GET.get("format", "turtle")) not in OWL_FORMATS:
        raise Http404

    def fill(file: BinaryIO) -> None:
        file.write(write_ontology(Schema(project).ontology(), format))

    return _download(request, project, f"-ontology{FORMATS[format].suffix}", FORMATS[format].media_type, fill)


@in_project
def examples(request: HttpRequest, project: Project) -> HttpResponseBase:
    schema = Schema(project)
    return _download(request, project, "-examples.zip", "application/zip", lambda file: write_examples(schema, file))


urlpatterns = [
    path("export/", show, name="exports"),
    path("export/records/<str:format>", records, name="export-records"),
    path("export/rule", rule, name="export-rule"),
    path("export/ontology", ontology, name="export-ontology"),
    path("export/examples", examples, name="export-examples"),
]
