from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.permissions import IsAuthenticated

from annotator.api import annotations, archives, jobs, ontology, pages, projects, records, rules, runs

_IN_PROJECT = (projects, ontology, pages, annotations, jobs, rules, records, runs, archives)


def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")


schema = SpectacularJSONAPIView.as_view(permission_classes=[IsAuthenticated])

urlpatterns = [
    path("", docs, name="api-docs"),
    path("v1/openapi.json", schema, name="api-schema"),
    path("v1/projects", projects.Projects.as_view(), name="api-projects"),
    path("v1/projects/import", archives.Import.as_view(), name="api-import"),
    path("v1/projects/<int:project_id>", projects.OneProject.as_view()),
    path("v1/projects/<int:project_id>/", include([one for module in _IN_PROJECT for one in module.urlpatterns])),
]
