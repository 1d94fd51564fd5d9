"""The app's addresses, gathered from the modules of its screens and from the API."""

from django.urls import URLResolver, include, path


def _screens(*names: str) -> list[URLResolver]:
    return [path("", include(f"annotator.views.{name}")) for name in names]


_IN_PROJECT = [
    *_screens("members", "sites", "jobs", "ontology", "ontology_file", "pages", "frame", "studio", "browse"),
    *_screens("starting", "data", "data_place", "check"),
    *_screens("results", "rule", "versions", "compare", "exports", "runs", "history", "run_setup", "repairs"),
]

urlpatterns = [
    *_screens("accounts", "projects"),
    path("api/", include("annotator.api.urls")),
    path("projects/<place:place>/", include(_IN_PROJECT)),
]
