"""The site's root addresses and error handlers."""

from django.urls import include, path

urlpatterns = [path("", include("annotator.urls"))]

handler404 = "annotator.api.errors.not_found"
handler400 = "annotator.views.failures.bad_request"
handler500 = "annotator.views.failures.server_error"
