from django.urls import include, path

urlpatterns = [path("", include("annotator.urls"))]

handler404 = "annotator.api.errors.not_found"
