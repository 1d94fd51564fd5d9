"""The API's endpoints for checking a sample of a run's pages."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.endpoint import Body, operation
from annotator.api.jobs import JobSerializer, accepted
from annotator.api.runs import RunEndpoint
from annotator.models import DrawnPage
from annotator.services.runs.sample import answers
from annotator.services.runs.sample.figures import Checked, Figures, SampleCheck
from learner.dataset.record import path_name
from learner.errors import RollerError


class EstimateSerializer(serializers.Serializer[Any]):
    """A share in the sample, and the ends of its 95% interval for the site."""

    value = serializers.FloatField()
    right = serializers.IntegerField()
    of = serializers.IntegerField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class SlotEstimateSerializer(serializers.Serializer[Any]):
    precision = EstimateSerializer(allow_null=True)
    recall = EstimateSerializer(allow_null=True)


class FiguresSerializer(serializers.Serializer[Any]):
    """The figures for one kind of page."""

    kind = serializers.CharField(help_text="`detail`, or `list` for lists and start pages.")
    pages = serializers.IntegerField()
    among = serializers.IntegerField(help_text="The run's pages of this kind that its rule did not learn from.")
    unsettled = serializers.IntegerField(help_text="Pages that count as all wrong, having no full answer.")
    changed = serializers.IntegerField(help_text="Pages that gave other records when they were loaded again.")
    flawless = EstimateSerializer(help_text="The share of the pages that have no mistake.")
    slots = serializers.SerializerMethodField()

    @extend_schema_field(serializers.DictField(child=SlotEstimateSerializer()))
    def get_slots(self, figures: Figures) -> dict[str, Any]:
        return {path_name(slot): SlotEstimateSerializer(one).data for slot, one in figures.slots.items()}


class DrawnValueSerializer(serializers.Serializer[Any]):
    record = serializers.IntegerField(help_text="Counted from 0.")
    slot = serializers.CharField()
    text = serializers.CharField()


class DrawnPageSerializer(serializers.Serializer[Any]):
    position = serializers.IntegerField(source="drawn.position")
    kind = serializers.CharField(source="drawn.kind")
    url = serializers.CharField(source="drawn.url")
    way = serializers.CharField(source="drawn.way", help_text="Where to find a page that has no address of its own.")
    page = serializers.IntegerField(source="drawn.page_id", allow_null=True, help_text="The id of its stored copy.")
    changed = serializers.BooleanField(source="has_changed")
    state = serializers.CharField(help_text="`waiting`, `right`, `wrong` or `unsettled`.")
    revision = serializers.IntegerField(source="drawn.revision")
    values = serializers.SerializerMethodField()

    @extend_schema_field(DrawnValueSerializer(many=True))
    def get_values(self, page: Checked) -> list[dict[str, Any]]:
        return [
            {"record": number, "slot": path_name(slot), "text": value.text}
            for number, record in enumerate(page.drawn.records)
            for slot, value in record.walk()
        ]


class SampleSerializer(serializers.Serializer[Any]):
    run = serializers.IntegerField(source="run.number")
    rule = serializers.IntegerField(source="run.version.number")
    live = serializers.SerializerMethodField(help_text="Whether that rule is still the live one.")
    figures = FiguresSerializer(many=True)
    pages = DrawnPageSerializer(many=True, help_text="Those that have been loaded.")

    def get_live(self, check: SampleCheck) -> bool:
        return check.run.version_id == check.run.site.live_rule_id


class SampleAnswer(Body):
    answer = serializers.ChoiceField(DrawnPage.Answer.values)
    revision = serializers.IntegerField(default=0, help_text="The page's, to change an earlier answer.")
    wrong = serializers.ListField(child=serializers.IntegerField(), default=list, help_text="Indexes into `values`.")
    missed = serializers.DictField(
        child=serializers.IntegerField(),
        default=dict,
        help_text="By slot, the values of the page that were not extracted, also those that wrong ones stand for.",
    )


class Sample(RunEndpoint):
    @operation("Get the check of a sample", SampleSerializer)
    def get(self, request: Request, number: int) -> Response:
        """Each slot's precision and recall on the site, from the run's random pages that have an answer."""
        return Response(SampleSerializer(SampleCheck(self.run(number))).data)

    @operation("Load pages to check", JobSerializer, 202)
    def post(self, request: Request, number: int) -> Response:
        """Starts a job that loads the next five pages of the sample."""
        return accepted(answers.ask_for_pages(self.run(number)))


class Answer(RunEndpoint):
    @operation(
        "Answer for a page of a sample",
        SampleSerializer,
        body=SampleAnswer,
        refusals={409: "The page has had another answer since that revision."},
    )
    def put(self, request: Request, number: int, position: int) -> Response:
        run, given = self.run(number), self.read(SampleAnswer)
        drawn = get_object_or_404(run.drawn, position=position)
        ids = {path_name(slot): one for slot, one in run.version.slot_ids.items()}
        for name in given["missed"].keys() - ids.keys():
            raise RollerError(f"Rule {run.version.number} has no slot {name[:80]!r}.")
        missed = {ids[name]: count for name, count in given["missed"].items()}
        answers.give_answer(drawn, given["answer"], given["revision"], self.user, given["wrong"], missed)
        return Response(SampleSerializer(SampleCheck(run)).data)


urlpatterns = [
    path("runs/<int:number>/sample", Sample.as_view()),
    path("runs/<int:number>/sample/<int:position>", Answer.as_view()),
]
