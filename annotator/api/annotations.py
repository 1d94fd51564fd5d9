"""The API's endpoint for a page's labels, which have the shape of the examples file."""

from typing import Any, get_args

import msgspec
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.endpoint import Body, ProjectEndpoint, operation
from annotator.labelling.from_records import SetRecords
from annotator.labelling.labels import State
from annotator.models import Annotation
from annotator.schema import Schema
from annotator.services.pages.store import document_of
from annotator.services.studio import annotations
from learner.dataset.annotation import Example
from learner.dataset.examples.json_lines import ExampleLine, encode_examples

_RECORDS = 'A slot holds a list of texts or of nested records: {"name": ["Kettle"], "offer": [{"price": ["$9"]}]}.'
_LOCATORS = "Where each value stands, in the shape of `records`. A value without one is looked for."
_SLOTS = (
    "Ids of the slots that you read. One that was added or restored since keeps its labels, and the page is not "
    "complete for it, unless your records have it."
)


class AnnotationSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField()
    state = serializers.ChoiceField(get_args(State))
    complete = serializers.BooleanField()
    records = serializers.ListField(child=serializers.DictField(), help_text=_RECORDS)
    locators = serializers.ListField(child=serializers.DictField(), help_text=_LOCATORS)
    slots = serializers.ListField(child=serializers.IntegerField(), help_text="Ids of the slots that hold text.")


class NewAnnotation(Body):
    records = serializers.ListField(child=serializers.DictField(), help_text=_RECORDS)
    complete = serializers.BooleanField(
        default=True, help_text="Whether these are all the page's records. Only complete pages are scored."
    )
    locators = serializers.ListField(child=serializers.DictField(), required=False, help_text=_LOCATORS)
    revision = serializers.IntegerField(required=False, help_text="The one that you read. Refused if it is outdated.")
    slots = serializers.ListField(child=serializers.IntegerField(), required=False, help_text=_SLOTS)
    state = serializers.CharField(required=False, help_text="Ignored, so that what you read can be sent back.")


def _shown(annotation: Annotation) -> Response:
    schema, labels = Schema(annotation.page.project), annotations.labels_of(annotation)
    example = Example(document_of(annotation.page), labels.annotation(schema))
    line, state = msgspec.json.decode(encode_examples([example]), type=ExampleLine), labels.summary().state(schema)
    shown = {"revision": annotation.revision, "state": state, "complete": state == "complete"}
    values = {"records": line.records or [], "locators": line.locators, "slots": list(schema.attributes)}
    return Response(AnnotationSerializer(shown | values).data)


class PageAnnotation(ProjectEndpoint):
    @operation("Get the labels", AnnotationSerializer)
    def get(self, request: Request, page_id: int) -> Response:
        return _shown(annotations.annotation_of(get_object_or_404(self.project.pages, pk=page_id)))

    @operation("Set the labels", AnnotationSerializer, body=NewAnnotation, refusals={409: "The revision is outdated."})
    def put(self, request: Request, page_id: int) -> Response:
        """Replaces all the page's labels, as one step that you can undo in the studio.

        A value that is not on the page is refused.
        """
        page, given = get_object_or_404(self.project.pages, pk=page_id), self.read(NewAnnotation)
        revision = given.get("revision", annotations.annotation_of(page).revision)
        slots = frozenset(given["slots"]) if "slots" in given else None
        change = SetRecords(given["records"], given.get("locators", []), given["complete"], slots)
        try:
            return _shown(annotations.edit(page, revision, [change], author=self.user))
        except annotations.Conflict as error:
            raise annotations.Conflict(f"Revision {revision} is not the latest. Read the labels again.") from error


urlpatterns = [path("pages/<int:page_id>/annotation", PageAnnotation.as_view())]
