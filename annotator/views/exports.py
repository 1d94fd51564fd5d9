"""Downloads: records, the rule, the ontology and the examples."""

from collections.abc import Callable
from typing import BinaryIO

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path

from annotator.access import in_project
from annotator.downloads import records_file, whole_file
from annotator.models import Project, RuleVersion
from annotator.schema import Schema
from annotator.services.rules.datasets import write_examples
from annotator.services.rules.results import rows_of
from annotator.views.feedback import showing_errors
from annotator.views.live_rule import version_context, version_numbered
from learner.dataset.export import FORMATS
from learner.dataset.owl import write_ontology

OWL_FORMATS = {name: FORMATS[name] for name in ("turtle", "rdfxml", "jsonld")}


@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    count = rows_of(project.live_rule).count() if project.live_rule else 0
    return render(request, "exports/exports.html", version_context(project) | {"formats": FORMATS, "count": count})


def _download(
    request: HttpRequest, project: Project, suffix: str, media_type: str, fill: Callable[[BinaryIO], object]
) -> HttpResponseBase:
    with showing_errors(request):
        return whole_file(project, suffix, media_type, fill)
    return redirect("exports", project.pk)


def _live(project: Project) -> RuleVersion:
    if project.live_rule is None:
        raise Http404
    return project.live_rule


@in_project
def records(request: HttpRequest, project: Project, format: str) -> HttpResponseBase:
    with showing_errors(request):
        return records_file(_live(project), format)
    return redirect("exports", project.pk)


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
