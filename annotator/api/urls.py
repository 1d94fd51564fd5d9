"""The API's addresses, with its OpenAPI schema and the page that shows it."""

from django.urls import include, path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.permissions import IsAuthenticated

from annotator.api import (
    annotations,
    archives,
    jobs,
    notifications,
    ontology,
    pages,
    projects,
    records,
    rules,
    runs,
    samples,
    sites,
)

_IN_PROJECT = (
    projects,
    sites,
    ontology,
    pages,
    annotations,
    jobs,
    rules,
    records,
    runs,
    samples,
    notifications,
    archives,
)
schema = SpectacularJSONAPIView.as_view(permission_classes=[IsAuthenticated])

urlpatterns = [
    path("", TemplateView.as_view(template_name="api/docs.html"), name="api-docs"),
    path("v1/openapi.json", schema, name="api-schema"),
    path("v1/projects", projects.Projects.as_view(), name="api-projects"),
    path("v1/projects/import", archives.Import.as_view(), name="api-import"),
    path("v1/projects/<int:project_id>", projects.OneProject.as_view()),
    path("v1/projects/<int:project_id>/", include([one for module in _IN_PROJECT for one in module.urlpatterns])),
]
