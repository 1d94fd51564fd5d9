"""The screens for uploading an OWL file, and for picking a class and its properties from it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from annotator.access import in_project, site_of
from annotator.models import Project
from annotator.services.ontology import files
from annotator.views.feedback import action, showing_errors
from learner.dataset.owl import MAX_BYTES
from learner.errors import RollerError

CLASSES_SHOWN = 100
MAX_TICKED = 12
"""A class with no more data properties than this has them all ticked at first."""
WARNINGS_SHOWN = 10


def _warn(request: HttpRequest, warnings: list[str]) -> None:
    if warnings:
        more = len(warnings) - WARNINGS_SHOWN
        messages.warning(request, " ".join(warnings[:WARNINGS_SHOWN]) + f" And {more:,} more." * (more > 0))


@action("ontology")
def upload(request: HttpRequest, project: Project) -> HttpResponse:
    if (file := request.FILES.get("file")) is None:
        raise RollerError("Choose an OWL file first.")
    adopted, warnings = files.upload_ontology(project, file.name or "the file", file.read(MAX_BYTES + 1))
    _warn(request, warnings)
    return redirect("ontology" if adopted else "classes", site_of(request).address)


@in_project
def classes(request: HttpRequest, project: Project) -> HttpResponse:
    if (stored := files.stored_vocabulary(project)) is None:
        return redirect("ontology", site_of(request).address)
    (name, vocabulary), words = stored, request.GET.get("q", "")
    found = files.search_classes(vocabulary, words)
    iri = request.GET.get("iri") or project.class_iri or vocabulary.suggested_root()
    context = {
        "project": project,
        "file_name": name,
        "words": words,
        "classes": found[:CLASSES_SHOWN] if words else sorted(found[:CLASSES_SHOWN], key=lambda c: c.name.casefold()),
        "more": max(len(found) - CLASSES_SHOWN, 0),
    }
    if chosen := next((one for one in vocabulary.classes if one.iri == iri), None):
        offered = files.offered_slots(project, vocabulary, chosen)
        context |= {
            "chosen": chosen,
            "ancestors": sorted({one.name for one in vocabulary.classes if one.iri in chosen.ancestors}),
            "offered": offered,
            "ticked": sum(not one.inner for one in offered) <= MAX_TICKED,
        }
    return render(request, "ontology/classes.html", context)


@require_POST
@in_project
def adopt(request: HttpRequest, project: Project) -> HttpResponse:
    iri = request.POST.get("iri", "")
    with showing_errors(request):
        _warn(request, files.adopt_class(project, iri, request.POST.getlist("slot")))
        return redirect("ontology", site_of(request).address)
    return redirect(reverse("classes", args=[site_of(request).address], query={"iri": iri}))


urlpatterns = [
    path("slots/upload", upload, name="upload-ontology"),
    path("slots/classes", classes, name="classes"),
    path("slots/adopt", adopt, name="adopt-class"),
]
