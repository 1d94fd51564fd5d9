"""The studio: pages on the left, one page in the middle, its slots and records on the right."""

from collections.abc import Callable
from typing import Any

import msgspec
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST
from msgspec.structs import replace

from annotator.access import in_project, user_of
from annotator.labelling.edits import AnyChange, ClearLabels, Lacking, SetComplete
from annotator.labelling.studio_json import Places, has_data, shown_data, shown_labels, shown_links, shown_sources
from annotator.labelling.suggested import FoundValue
from annotator.models import Annotation, Page, Project, Slot
from annotator.schema import Schema
from annotator.services.ontology.slots import add_slots, change_slot, delete_slot
from annotator.services.pages.store import document_of
from annotator.services.studio import annotations, next_page, suggestions
from annotator.services.studio.drafts import Dropped
from annotator.views.feedback import showing_errors
from annotator.views.live_rule import number_in
from learner.errors import RollerError

PAGES_LISTED = 200
"""How many pages the list shows, shared among the templates."""

Changes = tuple[AnyChange, ...] | annotations.HistoryMove


class Edit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The body of a save. With `asks`, the user is asked before a page is completed without its usual slots."""

    id: str
    revision: int
    changes: Changes
    found: tuple[FoundValue, ...] = ()
    asks: bool = False


class Columns(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The body that accepts proposed columns: a slot name for each column's number."""

    revision: int
    names: dict[int, str]
    further: tuple[AnyChange, ...] = ()
    """The links that were proposed with them."""


def _json(answer: dict[str, Any], status: int = 200) -> HttpResponse:
    """A JSON response. Django's own encoder takes ten times as long, and a long list's labels are megabytes."""
    return HttpResponse(msgspec.json.encode(answer), "application/json", status)


@never_cache
@in_project
def show(request: HttpRequest, project: Project, page_id: int) -> HttpResponse:
    page = get_object_or_404(project.pages, pk=page_id)
    if request.method == "POST":
        with showing_errors(request):
            return redirect(f"{request.path}?slot={_change_slots(request, project).pk}")
    if request.session.get(f"page-{project.pk}") != page.pk:
        request.session[f"page-{project.pk}"] = page.pk
    schema = Schema(project)
    groups = next_page.groups_of(page, schema)
    states = [one for group in groups for one in group.pages]
    at = next(number for number, one in enumerate(states) if one.page.pk == page.pk)
    context = {
        "project": project,
        "page": page,
        "unstyled": bool(document_of(page).tree.css("link[rel=stylesheet]")) and not page.resources.exists(),
        "has_data": has_data(document_of(page)),
        "groups": [(group, _listed(group.pages, page, PAGES_LISTED // len(groups))) for group in groups],
        "page_count": len(states),
        "next_page": next((one.page for one in states[at + 1 :] + states[:at] if one.state != "complete"), None),
        "state": _state(page, annotations.annotation_of(page), schema),
    }
    return render(request, "studio/studio.html", context)


def _change_slots(request: HttpRequest, project: Project) -> Slot:
    """Adds the slots that `names` lists, or renames or removes `slot`."""
    if "slot" not in request.POST:
        return add_slots(project, request.POST.get("names", ""))[0]
    slot = get_object_or_404(project.slots, pk=number_in(request.POST["slot"]) or 0)
    if "remove" in request.POST:
        delete_slot(slot)
        messages.success(request, f"Removed “{slot.name}”. Slots can bring it back, with its labels.")
    else:
        change_slot(slot, name=request.POST.get("name", ""))
    return slot


def _listed(states: list[annotations.PageState], page: Page, most: int) -> list[annotations.PageState]:
    """Those around the open page, or else the first."""
    most = max(most, 3)
    at = next((number for number, one in enumerate(states) if one.page.pk == page.pk), 0)
    start = max(min(at - most // 2, len(states) - most), 0)
    return states[start : start + most]


@require_POST
@in_project
def save(request: HttpRequest, project: Project, page_id: int) -> HttpResponse:
    """Answers with the labels as they now stand, also when it refuses the edit."""
    page = get_object_or_404(project.pages, pk=page_id)
    try:
        edit = msgspec.json.decode(request.body, type=Edit)
        changes = _with_expectations(edit.changes, page) if edit.asks else edit.changes
        annotation = annotations.edit(page, edit.revision, changes, edit.id, edit.found, user_of(request))
        return _json(_state(page, annotation, Schema(project), edit.found))
    except Lacking as question:
        state = _state(page, annotations.annotation_of(page), Schema(project), edit.found)
        return _json(state | {"lacking": question.slots})
    except (RollerError, msgspec.DecodeError) as error:
        state = _state(page, annotations.annotation_of(page), Schema(project))
        status = 409 if isinstance(error, annotations.Conflict) else 400
        return _json(state | {"error": str(error)}, status=status)


def _with_expectations(changes: Changes, page: Page) -> Changes:
    """Gives a completion the slots of the other pages to expect, unless the page is to have no records."""
    if isinstance(changes, annotations.HistoryMove) or any(isinstance(one, ClearLabels) for one in changes):
        return changes
    return tuple(
        replace(one, expected=next_page.expected_slots(page, Schema(page.project)))
        if isinstance(one, SetComplete) and one.complete
        else one
        for one in changes
    )


def _state(page: Page, annotation: Annotation, schema: Schema, found: tuple[FoundValue, ...] = ()) -> dict[str, Any]:
    """What static/js/studio/store.js holds."""
    return {
        "revision": annotation.revision,
        "step": annotations.step_name(annotation),
        "canUndo": annotations.can_undo(annotation),
        "canRedo": annotations.can_redo(annotation),
        **shown_labels(annotations.labels_of(annotation), found, schema, document_of(page)),
    }


def _question(answer: Callable[[HttpRequest, Page, Schema], dict[str, Any]]) -> Callable[..., HttpResponseBase]:
    """A view that tells the studio's scripts something about a page. With status 204 they ask again if they care."""

    @never_cache
    @require_GET
    @in_project
    def view(request: HttpRequest, project: Project, page_id: int) -> HttpResponse:
        try:
            return _json(answer(request, get_object_or_404(project.pages, pk=page_id), Schema(project)))
        except Dropped:
            return HttpResponse(status=204)
        except RollerError as error:
            return _json({"error": str(error)}, status=400)

    return view


def _suggestions(_: HttpRequest, page: Page, schema: Schema) -> dict[str, Any]:
    """The suggestions for a page. A complete one gets none: the user has had the last word on it."""
    annotation = annotations.annotation_of(page)
    complete = annotations.labels_of(annotation).summary().state(schema) == "complete"
    monitor = suggestions.monitor_until_edited(annotation)
    found, reasons = ((), {}) if complete else suggestions.find_values(page, schema, monitor)
    return {"found": found, "reasons": reasons, "state": _state(page, annotation, schema, found)}


def _advice(_: HttpRequest, page: Page, schema: Schema) -> dict[str, Any]:
    if (advice := next_page.most_instructive(page, schema)) is None:
        return {}
    return {"url": reverse("label", args=[page.project_id, advice.page.pk]), "reason": advice.reason}


def _proposal(_: HttpRequest, page: Page, __: Schema) -> dict[str, Any]:
    proposed, places = suggestions.proposed_columns(page), Places(document_of(page))
    columns = [
        {"name": guess.name, "datatype": guess.datatype, "places": [places.of(one) for some in cells for one in some]}
        for guess, cells in proposed
    ]
    return {"records": len(proposed[0].cells) if proposed else 0, "columns": columns}


def _links(_: HttpRequest, page: Page, schema: Schema) -> dict[str, Any]:
    monitor = suggestions.monitor_until_edited(annotations.annotation_of(page))
    return shown_links(suggestions.proposed_links(page, schema, monitor), document_of(page))


def _sources(request: HttpRequest, page: Page, _: Schema) -> dict[str, Any]:
    node, attribute = request.GET.get("node", ""), request.GET.get("attribute", "")
    is_number = node.isdecimal() and len(node) < 10
    return {"sources": shown_sources(document_of(page), int(node), attribute) if is_number else []}


def _data(_: HttpRequest, page: Page, __: Schema) -> dict[str, Any]:
    return {"scripts": shown_data(document_of(page))}


@require_POST
@in_project
def adopt_columns(request: HttpRequest, project: Project, page_id: int) -> HttpResponse:
    page = get_object_or_404(project.pages, pk=page_id)
    try:
        asked = msgspec.json.decode(request.body, type=Columns)
        suggestions.adopt_columns(page, asked.revision, asked.names, user_of(request), asked.further)
    except (RollerError, msgspec.DecodeError) as error:
        return _json({"error": str(error)}, status=400)
    return _json({})


urlpatterns = [
    path("label/<int:page_id>/", show, name="label"),
    path("label/<int:page_id>/save", save, name="save-labels"),
    path("label/<int:page_id>/columns", adopt_columns),
    path("label/<int:page_id>/suggestions", _question(_suggestions)),
    path("label/<int:page_id>/advice", _question(_advice)),
    path("label/<int:page_id>/proposal", _question(_proposal)),
    path("label/<int:page_id>/links", _question(_links)),
    path("label/<int:page_id>/sources", _question(_sources)),
    path("label/<int:page_id>/data", _question(_data)),
]
