"""The live rule in words."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotator.access import in_project
from annotator.models import Project
from annotator.views.live_rule import Column, version_context
from learner.dataset.record import path_name


@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    context = version_context(project)
    if version := project.live_rule:
        columns = {column.path: column for column in context["columns"]}
        context["templates"] = [
            (
                template.name,
                [
                    (columns.get(one.slot) or Column(one.slot, path_name(one.slot), None), one.clauses)
                    for one in template.rule.explain()
                ],
            )
            for template in version.rule.templates
        ]
    return render(request, "rule/rule.html", context)


urlpatterns = [path("rule/", show, name="rule")]
