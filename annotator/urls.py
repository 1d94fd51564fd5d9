from django.urls import include, path

from annotator.views import (
    accounts,
    archives,
    compare,
    exports,
    frame,
    jobs,
    learner_choice,
    members,
    ontology,
    ontology_file,
    pages,
    profile,
    projects,
    repairs,
    results,
    rule,
    run_setup,
    runs,
    studio,
    versions,
)

_IN_PROJECT = (
    compare,
    learner_choice,
    ontology_file,
    versions,
    members,
    exports,
    frame,
    jobs,
    ontology,
    pages,
    results,
    rule,
    runs,
    run_setup,
    repairs,
    studio,
)

urlpatterns = [
    *accounts.urlpatterns,
    *profile.urlpatterns,
    *projects.urlpatterns,
    *archives.urlpatterns,
    path("api/", include("annotator.api.urls")),
    path("projects/<int:project_id>/", include([one for screen in _IN_PROJECT for one in screen.urlpatterns])),
]
