"""The studio: pages on the left, one page in the middle, its slots and records on the right."""

from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.access import in_project
from annotator.labelling.edits import AnyChange
from annotator.labelling.labels import Label
from annotator.labelling.panel import shown_records
from annotator.models import Annotation, Page, Project
from annotator.schema import Schema
from annotator.services import annotations
from annotator.services.pages import document_of
from annotator.services.slots import add_slots
from annotator.views.feedback import showing_errors
from learner.dataset.locator import source_text
from learner.dataset.page import Page as Document
from learner.dataset.text import squeezed
from learner.errors import RollerError

PAGES_AROUND = 100
"""How many pages the list shows on each side of the open one."""


class Edit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    revision: int
    changes: tuple[AnyChange, ...] | annotations.Travel


@in_project
def enter(request: HttpRequest, project: Project) -> HttpResponse:
    """Opens the page that was open last, or else the first."""
    page = project.pages.filter(pk=request.session.get(f"page-{project.pk}", 0)).first() or project.pages.first()
    if page is None:
        return render(request, "studio/empty.html", {"project": project})
    return redirect("label", project.pk, page.pk)


@never_cache
@in_project
def show(request: HttpRequest, project: Project, page_id: int) -> HttpResponse:
    page = get_object_or_404(project.pages, pk=page_id)
    if request.method == "POST":
        with showing_errors(request):
            slot = add_slots(project, request.POST.get("names", ""))[0]
            return redirect(f"{request.path}?slot={slot.pk}")
    request.session[f"page-{project.pk}"] = page.pk
    schema = Schema(project)
    states = annotations.page_states(project.pages.all(), schema)
    at = next(number for number, one in enumerate(states) if one.page.pk == page.pk)
    context = {
        "project": project,
        "page": page,
        "unstyled": bool(document_of(page).tree.css("link[rel=stylesheet]")) and not page.resources.exists(),
        "entries": schema.entries(),
        "states": states[max(at - PAGES_AROUND, 0) : at + PAGES_AROUND],
        "page_count": len(states),
        "next_page": next((one.page for one in states[at + 1 :] + states[:at] if one.state != "complete"), None),
        "state": _state(page, annotations.annotation_of(page), schema),
    }
    return render(request, "studio/studio.html", context)


@require_POST
@in_project
def save(request: HttpRequest, project: Project, page_id: int) -> HttpResponse:
    """Answers with the labels as they now stand, also when it refuses the edit."""
    page = get_object_or_404(project.pages, pk=page_id)
    try:
        edit = msgspec.json.decode(request.body, type=Edit)
        annotation = annotations.edit(page, edit.revision, edit.changes, edit.id)
    except (RollerError, msgspec.DecodeError) as error:
        state = _state(page, annotations.annotation_of(page), Schema(project))
        status = 409 if isinstance(error, annotations.Conflict) else 400
        return JsonResponse(state | {"error": str(error)}, status=status)
    return JsonResponse(_state(page, annotation, Schema(project)))


def _state(page: Page, annotation: Annotation, schema: Schema) -> dict[str, Any]:
    """What static/js/studio/store.js holds."""
    labels, document = annotations.labels_of(annotation), document_of(page)
    live, summary = labels.live(schema), labels.summary()
    panel = {
        "records": shown_records(live, schema, document, schema.project.class_name),
        "state": summary.state(schema),
        "arranged": labels.arranged,
        "unchecked": [slot for number, slot in schema.attributes.items() if number not in (summary.checked or ())],
        "has_slots": bool(schema.attributes),
    }
    return {
        "revision": annotation.revision,
        "state": panel["state"],
        "canUndo": annotations.can_undo(annotation),
        "canRedo": annotations.can_redo(annotation),
        "labels": [_drawn(label, document) for label in live],
        "panel": render_to_string("studio/records.html", panel),
    }


def _drawn(label: Label, document: Document) -> dict[str, Any]:
    """A part of a text is given by the characters before it, less white space, which the browser counts alike."""
    locator, offset = label.locator, None
    if locator.span and not locator.attribute:
        offset = len(squeezed(source_text(document.elements[locator.node], None)[: locator.span[0]]))
    place = {"node": locator.node, "attribute": locator.attribute, "quote": locator.quote, "offset": offset}
    return {"id": label.id, "slot": label.slot, "records": label.records, **place}


urlpatterns = [
    path("label/", enter, name="studio"),
    path("label/<int:page_id>/", show, name="label"),
    path("label/<int:page_id>/save", save, name="save-labels"),
]
