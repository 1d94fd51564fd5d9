"""The screen on which a project gets its slots."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.utils.text import get_text_list

from annotator.access import in_project, site_of
from annotator.models import Project
from annotator.schema import Schema
from annotator.services.ontology import files, slots
from annotator.services.ontology.merging import adopt_starter
from annotator.services.ontology.starters import STARTERS
from annotator.services.rules.keys import class_keys
from annotator.services.studio.annotations import label_counts
from annotator.views.exports import OWL_FORMATS
from annotator.views.feedback import action, showing_errors
from annotator.views.forms import edited_fields
from annotator.views.live_rule import number_in
from learner.dataset.record import path_name

_NAMED = 5


class SlotContents(NamedTuple):
    """The labels and nested slots that are deleted, and restored, with a slot."""

    labels: int
    nested: list[str]

    @property
    def words(self) -> str:
        parts, more = [], len(self.nested) - _NAMED
        if self.nested:
            names = [f"“{name}”" for name in self.nested[:_NAMED]] + [f"{more} more"] * (more > 0)
            parts.append(f"the nested slot{pluralize(len(self.nested))} {get_text_list([*names], 'and')}")
        if self.labels:
            parts.append(f"{self.labels:,} label{pluralize(self.labels)}")
        return ", with ".join(parts)


def _slot_contents(project: Project, everything: Schema) -> dict[int, SlotContents]:
    """The contents of each slot, by id. A nested slot that was deleted on its own counts for none above it."""
    own, labels, nested = label_counts(project), Counter[int](), defaultdict(list)
    for number, chain in everything.chains.items():
        for outer in reversed(chain):
            labels[outer.pk] += own[number]
            if outer.pk != number:
                nested[outer.pk].append(chain[-1].name)
            if outer.deleted:
                break
    return {number: SlotContents(labels[number], nested[number]) for number in everything.chains}


@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        with showing_errors(request):
            slots.add_slots(project, request.POST.get("names", ""))
            return redirect("ontology", site_of(request).address)
    schema = Schema(project)
    everything = schema.with_deleted
    contents = _slot_contents(project, everything)
    context = {
        "project": project,
        "rows": [(entry, contents[entry.slot.pk]) for entry in schema.entries()],
        "deleted": [
            (slot, path_name(everything.path(number)), contents[number])
            for number, slot in everything.slots.items()
            if slot.deleted
        ],
        "class_keys": class_keys(schema),
        "datatypes": slots.DATATYPES,
        "file_name": files.stored_name(project),
        "starters": {name: ", ".join(slot.name for slot in one.root.slots) for name, one in STARTERS.items()},
        "formats": OWL_FORMATS,
        "typed": request.POST.get("names", ""),
    }
    return render(request, "ontology/editor.html", context)


@action("ontology")
def start_from(request: HttpRequest, project: Project) -> None:
    if (starter := STARTERS.get(request.POST.get("starter", ""))) is None:
        raise Http404
    adopt_starter(project, starter)


@action("ontology")
def name_class(request: HttpRequest, project: Project) -> None:
    if "name" in request.POST:
        slots.name_class(project, request.POST.get("name", ""))
    else:
        slots.identify_class(project, **edited_fields(request, ["iri", "namespace"]))


@action("ontology")
def change(request: HttpRequest, project: Project, slot_id: int) -> None:
    slot = get_object_or_404(project.slots, pk=slot_id)
    changes: dict[str, Any] = edited_fields(request, ["name", "datatype", "many"])
    if "many" in changes:
        changes["many"] = {"one": False, "many": True}.get(changes["many"])
    slots.change_slot(slot, **changes)


@action("ontology")
def set_key(request: HttpRequest, project: Project) -> None:
    """Adds the slot that `add` names to its class's key, or takes out the one that `remove` names."""
    slot = get_object_or_404(project.slots, pk=number_in(request.POST.get("add") or request.POST.get("remove")) or 0)
    slots.change_slot(slot, key="add" in request.POST)


@action("ontology")
def identify(request: HttpRequest, project: Project, slot_id: int) -> None:
    slot = get_object_or_404(project.slots, pk=slot_id)
    slots.identify_slot(slot, **edited_fields(request, ["iri", "class_name", "class_iri"]))


@action("ontology")
def add_nested(request: HttpRequest, project: Project, slot_id: int) -> None:
    parent = get_object_or_404(project.slots.exclude(class_name=""), pk=slot_id)
    slots.add_slots(project, request.POST.get("names", ""), parent)


@action("ontology")
def move(request: HttpRequest, project: Project, slot_id: int) -> None:
    slots.move_slot(get_object_or_404(project.slots, pk=slot_id), up=request.POST.get("to") == "up")


@action("ontology")
def delete(request: HttpRequest, project: Project, slot_id: int) -> None:
    slots.delete_slot(get_object_or_404(project.slots, pk=slot_id))


@action("ontology")
def restore(request: HttpRequest, project: Project, slot_id: int) -> None:
    slots.restore_slot(get_object_or_404(project.slots, pk=slot_id))


urlpatterns = [
    path("slots/", show, name="ontology"),
    path("slots/starter", start_from, name="start-from"),
    path("slots/key", set_key, name="set-key"),
    path("slots/class", name_class, name="name-class"),
    path("slots/<int:slot_id>", change, name="change-slot"),
    path("slots/<int:slot_id>/iri", identify, name="identify-slot"),
    path("slots/<int:slot_id>/add", add_nested, name="add-nested"),
    path("slots/<int:slot_id>/move", move, name="move-slot"),
    path("slots/<int:slot_id>/delete", delete, name="delete-slot"),
    path("slots/<int:slot_id>/restore", restore, name="restore-slot"),
]
