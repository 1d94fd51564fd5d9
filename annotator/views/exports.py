"""The Export screen and its own downloads: the rule, the ontology, the examples and the whole project."""

from functools import partial

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from annotator.access import in_project, live_version, site_of
from annotator.archives.transfer import archive_response
from annotator.downloads import site_ending, whole_file
from annotator.models import Project
from annotator.schema import Schema
from annotator.services.rules.datasets import learn_command, write_examples
from annotator.services.rules.versions import rule_file
from annotator.services.runs.lifecycle import last_good_run
from annotator.views.feedback import action
from annotator.views.live_rule import version_context, version_numbered
from learner.dataset.export import FORMATS
from learner.dataset.owl import write_ontology

OWL_FORMATS = {name: FORMATS[name] for name in ("turtle", "rdfxml", "jsonld")}


@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    site = site_of(request)
    good = last_good_run(site)
    context = {"good": good, "download": good and f"from={good.number}", "formats": FORMATS}
    context["command"] = learn_command(site)
    return render(request, "exports/exports.html", version_context(site) | context)


download = action("exports", method=require_safe)


@download
def rule(request: HttpRequest, project: Project) -> FileResponse:
    body = rule_file(version_numbered(site_of(request), request.GET.get("version")) or live_version(site_of(request)))
    return whole_file(
        project, f"{site_ending(site_of(request))}.rule.json", "application/json", lambda file: file.write(body)
    )


@download
def ontology(request: HttpRequest, project: Project) -> FileResponse:
    if (format := request.GET.get("format", "turtle")) not in OWL_FORMATS:
        raise Http404
    body, kind = write_ontology(Schema(project).ontology(), format), FORMATS[format]
    return whole_file(project, f"-ontology{kind.suffix}", kind.media_type, lambda file: file.write(body))


@download
def examples(request: HttpRequest, project: Project) -> FileResponse:
    site = site_of(request)
    return whole_file(project, f"{site_ending(site)}-examples.zip", "application/zip", partial(write_examples, site))


@download
def archive(request: HttpRequest, project: Project) -> FileResponse:
    return archive_response(project)


urlpatterns = [
    path("export/", show, name="exports"),
    path("export/rule", rule, name="export-rule"),
    path("export/ontology", ontology, name="export-ontology"),
    path("export/examples", examples, name="export-examples"),
    path("export/archive", archive, name="export-project"),
]
