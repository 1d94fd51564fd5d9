from django.urls import include, path

from annotator.views import accounts, exports, frame, jobs, ontology, pages, projects, results, rule, studio

_IN_PROJECT = (exports, frame, jobs, ontology, pages, results, rule, studio)

urlpatterns = [
    *accounts.urlpatterns,
    *projects.urlpatterns,
    path("projects/<int:project_id>/", include([one for screen in _IN_PROJECT for one in screen.urlpatterns])),
]
