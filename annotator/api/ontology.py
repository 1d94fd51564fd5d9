"""The API's endpoints for a project's slots, and for uploading and downloading them as OWL."""

from typing import Any

from django.http import Http404, HttpResponse
from django.urls import path
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.endpoint import Body, ProjectEndpoint, operation
from annotator.models import Project, Slot
from annotator.schema import Schema
from annotator.services.ontology import slots
from annotator.services.ontology.files import upload_class
from learner.dataset.owl import MAX_BYTES, write_ontology


class SlotSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="slot.pk")
    name = serializers.CharField(source="slot.name")
    path = serializers.CharField(help_text="With the slots that it is nested in: offer.price.")
    holds_records = serializers.BooleanField(source="slot.holds_records")
    datatype = serializers.CharField(source="slot.datatype")
    many = serializers.BooleanField(source="slot.many", allow_null=True)  # type: ignore[assignment]
    iri = serializers.CharField(source="slot.iri")
    key = serializers.BooleanField(source="slot.key", help_text="Whether it is part of what identifies its record.")


class OntologySerializer(serializers.Serializer[Any]):
    class_name = serializers.CharField(source="project.class_name")
    class_iri = serializers.CharField(source="project.class_iri")
    slots = SlotSerializer(source="entries", many=True)


class UploadedOntologySerializer(OntologySerializer):
    warnings = serializers.ListField(
        child=serializers.CharField(),
        help_text="Such as an import that was not loaded, or a type that you set and the file does not have.",
    )


class OntologyUpload(Body):
    file = serializers.FileField()
    class_iri = serializers.CharField(required=False, help_text="The records' class, where several could be meant.")


class NewSlots(Body):
    paths = serializers.ListField(
        child=serializers.CharField(),
        min_length=1,
        max_length=slots.MAX_TYPED,
        help_text="A dot nests a record: offer.price. Slots that are there already stay as they are.",
    )


class SlotChange(Body):
    name = serializers.CharField(max_length=slots.MAX_NAME, required=False)
    datatype = serializers.ChoiceField(slots.DATATYPES, required=False)
    many = serializers.BooleanField(allow_null=True, required=False)  # type: ignore[assignment]
    key = serializers.BooleanField(required=False)


def _ontology(project: Project) -> Response:
    return Response(OntologySerializer(Schema(project)).data)


class ProjectOntology(ProjectEndpoint):
    parser_classes = (MultiPartParser,)

    @operation("Get the ontology", OntologySerializer)
    def get(self, request: Request) -> Response:
        return _ontology(self.project)

    @operation("Upload an ontology", UploadedOntologySerializer, body=OntologyUpload)
    def post(self, request: Request) -> Response:
        """Adds the slots of a class in an OWL file. A slot of the same IRI or name keeps its labels and settings."""
        given = self.read(OntologyUpload)
        file = given["file"]
        warnings = upload_class(self.project, file.name, file.read(MAX_BYTES + 1), given.get("class_iri"))
        return Response({**OntologySerializer(Schema(self.project)).data, "warnings": warnings})


class Turtle(ProjectEndpoint):
    @operation("Download the ontology", {"text/turtle": str})
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(write_ontology(Schema(self.project).ontology(), "turtle"), "text/turtle; charset=utf-8")


class Slots(ProjectEndpoint):
    @operation("Add slots", OntologySerializer, body=NewSlots)
    def post(self, request: Request) -> Response:
        slots.add_slots(self.project, "\n".join(self.read(NewSlots)["paths"]))
        return _ontology(self.project)


class OneSlot(ProjectEndpoint):
    def _slot(self, slot_id: int) -> Slot:
        if slot := Schema(self.project).slots.get(slot_id):
            return slot
        raise Http404("There is no such slot.")

    @operation("Change a slot", OntologySerializer, body=SlotChange)
    def patch(self, request: Request, slot_id: int) -> Response:
        """Changes the fields that you give. A renamed slot keeps its labels."""
        slots.change_slot(self._slot(slot_id), **self.read(SlotChange))
        return _ontology(self.project)

    @operation("Delete a slot", None, 204)
    def delete(self, request: Request, slot_id: int) -> Response:
        """Deletes the slot. It can be restored, with its labels, on the Slots screen."""
        slots.delete_slot(self._slot(slot_id))
        return Response(status=204)


urlpatterns = [
    path("ontology", ProjectOntology.as_view()),
    path("ontology.ttl", Turtle.as_view()),
    path("slots", Slots.as_view()),
    path("slots/<int:slot_id>", OneSlot.as_view()),
]
