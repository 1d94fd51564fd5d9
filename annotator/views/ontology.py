"""The screen on which a project gets its slots."""

from collections import Counter

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotator.access import in_project
from annotator.models import Project
from annotator.schema import Schema
from annotator.services import ontology_files, slots
from annotator.services.annotations import label_counts
from annotator.views.feedback import showing_errors
from learner.dataset.owl import MAX_BYTES
from learner.errors import RollerError


@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        with showing_errors(request):
            slots.add_slots(project, request.POST.get("names", ""))
            return redirect("ontology", project.pk)
    schema = Schema(project)
    counts: Counter[int] = Counter()
    for slot, count in label_counts(project).items():
        counts.update({outer.pk: count for outer in schema.chains.get(slot, ())})
    file_name, vocabulary = ontology_files.stored_vocabulary(project) or ("", None)
    context = {
        "project": project,
        "rows": [(entry, counts[entry.slot.pk]) for entry in schema.entries()],
        "deleted": project.slots.filter(deleted=True),
        "datatypes": slots.DATATYPES,
        "file_name": file_name,
        "classes": vocabulary.candidates() if vocabulary else [],
        "typed": request.POST.get("names", ""),
    }
    return render(request, "ontology/editor.html", context)


@require_POST
@in_project
def name_class(request: HttpRequest, project: Project) -> HttpResponse:
    with showing_errors(request):
        slots.name_class(project, request.POST.get("name", ""))
    return redirect("ontology", project.pk)


@require_POST
@in_project
def change(request: HttpRequest, project: Project, slot_id: int) -> HttpResponse:
    slot, posted = get_object_or_404(project.slots, pk=slot_id), request.POST
    with showing_errors(request):
        many = {"one": False, "many": True}.get(posted.get("many", ""))
        slots.change_slot(slot, name=posted.get("name", ""), datatype=posted.get("datatype", "text"), many=many)
    return redirect("ontology", project.pk)


@require_POST
@in_project
def delete(request: HttpRequest, project: Project, slot_id: int) -> HttpResponse:
    slots.delete_slot(get_object_or_404(project.slots, pk=slot_id))
    return redirect("ontology", project.pk)


@require_POST
@in_project
def restore(request: HttpRequest, project: Project, slot_id: int) -> HttpResponse:
    with showing_errors(request):
        slots.restore_slot(get_object_or_404(project.slots, pk=slot_id))
    return redirect("ontology", project.pk)


@require_POST
@in_project
def upload(request: HttpRequest, project: Project) -> HttpResponse:
    with showing_errors(request):
        if (file := request.FILES.get("file")) is None:
            raise RollerError("Choose an OWL file first.")
        vocabulary = ontology_files.upload_ontology(project, file.name or "the file", file.read(MAX_BYTES + 1))
        for warning in vocabulary.warnings:
            messages.warning(request, warning)
        if not vocabulary.suggested_root():
            messages.info(request, f"{file.name} has several classes. Choose the one that your records belong to.")
    return redirect("ontology", project.pk)


@require_POST
@in_project
def adopt(request: HttpRequest, project: Project) -> HttpResponse:
    with showing_errors(request):
        ontology_files.adopt_class(project, request.POST.get("iri", ""))
    return redirect("ontology", project.pk)


urlpatterns = [
    path("slots/", show, name="ontology"),
    path("slots/class", name_class, name="name-class"),
    path("slots/upload", upload, name="upload-ontology"),
    path("slots/adopt", adopt, name="adopt-class"),
    path("slots/<int:slot_id>", change, name="change-slot"),
    path("slots/<int:slot_id>/delete", delete, name="delete-slot"),
    path("slots/<int:slot_id>/restore", restore, name="restore-slot"),
]
