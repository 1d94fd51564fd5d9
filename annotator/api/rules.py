"""The API's endpoints for rule versions and their scores."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.endpoint import ONLY_SITE, ProjectEndpoint, operation
from annotator.api.jobs import JobSerializer, accepted
from annotator.jobs import queue
from annotator.models import RuleVersion
from annotator.services.rules.versions import rule_file
from learner.dataset.record import path_name
from learner.validation.cross_validation import SlotScore

UNCONFIRMED = "Whether the rule comes from guesses that nobody has looked at."


class CountsSerializer(serializers.Serializer[Any]):
    """Counts of values, and the measures from them. A measure is null where it is undefined."""

    right = serializers.IntegerField()
    wrong = serializers.IntegerField()
    missed = serializers.IntegerField()
    precision = serializers.FloatField(allow_null=True)
    recall = serializers.FloatField(allow_null=True)
    f1 = serializers.FloatField(allow_null=True)


class ScoresSerializer(serializers.Serializer[Any]):
    """A rule's scores. Each complete page is scored by a rule that did not learn from it."""

    pages = serializers.IntegerField()
    basis = serializers.CharField(help_text="What the scores come from, in words, such as “From one page. …”")
    records = CountsSerializer(help_text="Whole records: one is right only if all its values are.")
    slots = serializers.SerializerMethodField()

    @extend_schema_field(serializers.DictField(child=CountsSerializer()))
    def get_slots(self, validation: Any) -> dict[str, Any]:
        scores: tuple[SlotScore, ...] = validation.slots
        return {path_name(one.slot): CountsSerializer(one.counts).data for one in scores}


class RuleSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    site = serializers.IntegerField(source="site_id")
    live = serializers.SerializerMethodField()
    unconfirmed = serializers.BooleanField(source="guessed", help_text=UNCONFIRMED)
    learner = serializers.CharField()
    labelled_pages = serializers.IntegerField()
    scores = ScoresSerializer(source="validation", allow_null=True)
    unscored_because = serializers.CharField()
    warnings = serializers.ListField(child=serializers.CharField())
    created = serializers.DateTimeField()

    def get_live(self, version: RuleVersion) -> bool:
        return version.pk == version.site.live_rule_id


class Rules(ProjectEndpoint):
    @operation("List rules", RuleSerializer(many=True), parameters=[ONLY_SITE])
    def get(self, request: Request) -> Response:
        """The newest first."""
        versions = (self.named_site or self.project).rule_versions.defer("body").prefetch_related("site")
        return self.paged(versions.order_by("-number"), RuleSerializer)


class OneRule(ProjectEndpoint):
    @operation("Get a rule", RuleSerializer)
    def get(self, request: Request, number: int) -> Response:
        return Response(RuleSerializer(get_object_or_404(self.project.rule_versions, number=number)).data)


class RuleFile(ProjectEndpoint):
    @operation("Download a rule", dict)
    def get(self, request: Request, number: int) -> HttpResponse:
        """The file that `roller extract` and `learner.load_rule` take."""
        version = get_object_or_404(self.project.rule_versions, number=number)
        return HttpResponse(rule_file(version), "application/json")


class MakeLive(ProjectEndpoint):
    @operation("Make a rule live", JobSerializer, 202)
    def post(self, request: Request, number: int) -> Response:
        """Starts a job that runs the rule on its site's pages, and then makes it the live one."""
        version = get_object_or_404(self.project.rule_versions, number=number)
        return accepted(queue.start(version.site, "extract-again", numbers=[version.number], live=True))


urlpatterns = [
    path("rules", Rules.as_view()),
    path("rules/<int:number>", OneRule.as_view()),
    path("rules/<int:number>/file", RuleFile.as_view()),
    path("rules/<int:number>/live", MakeLive.as_view()),
]
