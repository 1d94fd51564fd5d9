from django.urls import include, path

from annotator.views import (
    accounts,
    exports,
    frame,
    jobs,
    members,
    ontology,
    pages,
    profile,
    projects,
    results,
    rule,
    studio,
)

_IN_PROJECT = (members, exports, frame, jobs, ontology, pages, results, rule, studio)

urlpatterns = [
    *accounts.urlpatterns,
    *profile.urlpatterns,
    *projects.urlpatterns,
    path("api/", include("annotator.api.urls")),
    path("projects/<int:project_id>/", include([one for screen in _IN_PROJECT for one in screen.urlpatterns])),
]
