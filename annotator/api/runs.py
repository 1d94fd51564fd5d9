"""Crawls of the site with the live rule: where they start, and what they found."""

import json
from typing import Any

import msgspec
from django.db import transaction
from django.http import FileResponse, Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.endpoint import ONLY_SITE, SITE, Body, ProjectEndpoint, operation
from annotator.api.jobs import JobSerializer
from annotator.api.records import DETAILS, FILES, KIND
from annotator.api.rules import UNCONFIRMED
from annotator.downloads import CHANGE_FORMATS, changes_file, run_file, run_picture
from annotator.models import Run, RunChange, Site
from annotator.services import site_secrets
from annotator.services.runs import checks, lifecycle, sources
from annotator.services.runs.changes import set_key
from annotator.services.runs.schedules import set_schedule
from annotator.services.site_steps import set_inputs, set_steps
from learner.dataset.browsing.steps import decode_steps
from learner.utilities.urls import normalise_url

_CHANGE_KIND = OpenApiParameter("kind", str, "path", enum=list(CHANGE_FORMATS))
_CRAWL_SETTINGS = ("sitemap", "max_pages", "delay", "obey_robots", "language")


@extend_schema_field(OpenApiTypes.OBJECT)
class StepsField(serializers.JSONField):
    def to_representation(self, value: Any) -> Any:
        return msgspec.json.decode(value)

    def to_internal_value(self, data: Any) -> Any:
        return decode_steps(json.dumps(data), "steps")


class InputsField(serializers.ListField):
    child = serializers.DictField(child=serializers.CharField(allow_blank=True))

    def to_representation(self, data: Any) -> Any:
        return msgspec.json.decode(data)


class SourceChange(Body):
    urls = serializers.ListField(child=serializers.CharField(), required=False, help_text="Where runs start.")
    sitemap = serializers.BooleanField(required=False)
    max_pages = serializers.IntegerField(min_value=1, max_value=sources.MAX_PAGES, required=False)
    delay = serializers.FloatField(min_value=0, required=False, help_text="Seconds between requests.")
    obey_robots = serializers.BooleanField(required=False)
    language = serializers.CharField(required=False, allow_blank=True, help_text="To ask the site for, such as `de`.")
    headers = serializers.CharField(
        required=False, allow_blank=True, write_only=True, help_text="Lines of `Name: value`. Never shown again."
    )
    steps = StepsField(required=False, help_text="`sign_in` and `steps`, as in a steps file.")
    inputs = InputsField(required=False, help_text="Rows. The steps run, and the addresses are filled in, for each.")
    secrets = serializers.DictField(
        child=serializers.CharField(allow_null=True, trim_whitespace=False),
        required=False,
        write_only=True,
        help_text="What the steps type for a `{name}`. Null removes one, and the others stay. Never shown again.",
    )
    sign_in_hosts = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Other hosts on which secrets may be typed. A new one forgets the secrets that were stored before.",
    )
    forget_session = serializers.BooleanField(required=False, write_only=True, help_text="So that it signs in anew.")
    schedule = serializers.CharField(required=False, allow_blank=True, help_text="A cron expression, or empty.")
    time_zone = serializers.CharField(required=False)
    key = serializers.ListField(
        child=serializers.IntegerField(),
        required=False,
        help_text="Ids of the slots that tell one record from another. 0 stands for the record's page.",
    )


class SourceSerializer(SourceChange):
    next_run = serializers.DateTimeField(source="coming_run", allow_null=True)
    secret_names = serializers.SerializerMethodField()

    def get_secret_names(self, site: Site) -> list[str]:
        return site_secrets.secret_names(site)


class AlarmSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    message = serializers.CharField()
    pages = serializers.ListField(child=serializers.CharField(), default=list)


class EndingSerializer(serializers.Serializer[Any]):
    summary = serializers.CharField(help_text="Such as “2,000 of 2,000 records. Every list was read to its end.”")
    total = serializers.IntegerField(allow_null=True, help_text="The number of rows that the site states.")
    listed = serializers.IntegerField(help_text="The number that were read of those.")
    limit = serializers.IntegerField(allow_null=True, help_text="The page limit, if that stopped it.")
    shortfalls = AlarmSerializer(many=True, help_text="The reasons to think that something is missing.")


class RunSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    site = serializers.IntegerField(source="site_id")
    state = serializers.ChoiceField(["queued", "running", *Run.Outcome.values, "failed", "cancelled"])
    paused = serializers.BooleanField(
        help_text="Whether it `failed` for a cause that may pass, such as a site that is down."
    )
    needs_sign_in = serializers.BooleanField(help_text="Whether it is paused until it gets a session or other secrets.")
    active = serializers.BooleanField()
    rule = serializers.IntegerField(source="version.number")
    unconfirmed = serializers.BooleanField(source="version.guessed", help_text=UNCONFIRMED)
    scheduled = serializers.BooleanField()
    complete = serializers.BooleanField(help_text="Whether there is reason to think that it has everything.")
    ending = EndingSerializer(source="ended", allow_null=True, help_text="Why the crawl ended.")
    pages_read = serializers.IntegerField()
    pages_failed = serializers.IntegerField()
    record_count = serializers.IntegerField()
    alarms = AlarmSerializer(many=True)
    compared_with = serializers.IntegerField(allow_null=True, help_text="The last good run before it.")
    added = serializers.IntegerField()
    changed = serializers.IntegerField()
    removed = serializers.IntegerField()
    unseen = serializers.IntegerField(help_text="Known before, and this run cannot tell what became of them.")
    job = JobSerializer()
    created = serializers.DateTimeField()


class RunRecordSerializer(serializers.Serializer[Any]):
    page = serializers.CharField()
    detail = serializers.CharField(help_text="The record's own page, if it links to one.")
    fetched = serializers.DateTimeField(allow_null=True, help_text="When `page` was read.")
    record = serializers.DictField(source="record.plain")


class ChangeSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(RunChange.Kind.values)
    page = serializers.CharField()
    before = serializers.DictField(source="old.plain", allow_null=True)
    after = serializers.DictField(source="new.plain", allow_null=True)


class FailureSerializer(serializers.Serializer[Any]):
    page = serializers.CharField()
    error = serializers.CharField(help_text="Empty where the page was read but does not fit the rule.")


class RunSource(ProjectEndpoint):
    @operation("Get the source", SourceSerializer, parameters=[SITE])
    def get(self, request: Request) -> Response:
        return Response(SourceSerializer(self.site).data)

    @operation("Change the source", SourceSerializer, body=SourceChange, parameters=[SITE])
    def patch(self, request: Request) -> Response:
        """What is left out stays as it is."""
        given = self.read(SourceChange, SourceSerializer)
        with transaction.atomic():
            source = self.site.locked()
            settings = {name: given.get(name, getattr(source, name)) for name in _CRAWL_SETTINGS}
            is_changed = any(value != getattr(source, name) for name, value in settings.items())
            if is_changed or "headers" in given or given.get("urls", []) or ("urls" in given and source.urls):
                urls = "\n".join(map(normalise_url, given["urls"]) if "urls" in given else source.urls)
                typed_by = self.user if "urls" in given else None
                sources.set_source(source, urls, headers=given.get("headers"), typed_by=typed_by, **settings)
            set_schedule(source, given.get("schedule", source.schedule), given.get("time_zone", source.time_zone))
            if "key" in given:
                set_key(source, given["key"])
            _change_steps(source, given)
        self.site.refresh_from_db()
        return self.get(request)


def _change_steps(site: Site, given: dict[str, Any]) -> None:
    if "steps" in given:
        set_steps(site, given["steps"])
    if "inputs" in given:
        set_inputs(site, given["inputs"])
    if "sign_in_hosts" in given and (given["sign_in_hosts"] or site.sign_in_hosts):
        site_secrets.set_sign_in_hosts(site, site_secrets.required_home(site), given["sign_in_hosts"])
    if "secrets" in given:
        site_secrets.set_secrets(site, site_secrets.required_home(site), given["secrets"])
    if given.get("forget_session") and site.secrets_origin:
        site_secrets.save_session(site, site.secrets_origin, "")


class Runs(ProjectEndpoint):
    @operation("List runs", RunSerializer(many=True), parameters=[ONLY_SITE])
    def get(self, request: Request) -> Response:
        """The newest first."""
        return self.paged(lifecycle.runs_of(self.named_site or self.project), RunSerializer)

    @operation("Start a run", RunSerializer, 202, parameters=[SITE])
    def post(self, request: Request) -> Response:
        return Response(RunSerializer(lifecycle.start_run(self.site)).data, 202)


class LastGoodRun(ProjectEndpoint):
    @operation("Get the last good run", RunSerializer, parameters=[SITE])
    def get(self, request: Request) -> Response:
        """Its records are the site's current data, which a broken run never replaces."""
        if run := lifecycle.last_good_run(self.site):
            return Response(RunSerializer(run).data)
        raise Http404("No run has been good yet.")


class RunEndpoint(ProjectEndpoint):
    def run(self, number: int) -> Run:
        return get_object_or_404(lifecycle.runs_of(self.project), number=number)


class OneRun(RunEndpoint):
    @operation("Get a run", RunSerializer)
    def get(self, request: Request, number: int) -> Response:
        return Response(RunSerializer(self.run(number)).data)

    @operation("Delete a run", None, 204)
    def delete(self, request: Request, number: int) -> Response:
        lifecycle.delete_run(self.run(number))
        return Response(status=204)


class CancelRun(RunEndpoint):
    @operation("Cancel a run", RunSerializer, 202)
    def post(self, request: Request, number: int) -> Response:
        lifecycle.cancel_run(self.run(number))
        return Response(RunSerializer(self.run(number)).data, 202)


class Resume(RunEndpoint):
    @operation("Resume a run", RunSerializer, 202)
    def post(self, request: Request, number: int) -> Response:
        """The newest run, after it was cancelled or failed."""
        lifecycle.resume_run(self.run(number))
        return Response(RunSerializer(self.run(number)).data, 202)


class Accept(RunEndpoint):
    @operation("Accept a run", RunSerializer)
    def post(self, request: Request, number: int) -> Response:
        """Makes the newest run good in spite of its alarms or gaps, and takes the same ones as normal from now on."""
        checks.accept_run(self.run(number))
        return Response(RunSerializer(self.run(number)).data)


class Picture(RunEndpoint):
    @operation("Get the picture of a failed step", {"image/png": bytes})
    def get(self, request: Request, number: int) -> HttpResponse:
        return run_picture(self.run(number))


class RunRecords(RunEndpoint):
    @operation("List the records of a run", RunRecordSerializer(many=True))
    def get(self, request: Request, number: int) -> Response:
        return self.paged(self.run(number).records.all(), RunRecordSerializer)


class RunFile(RunEndpoint):
    @operation("Download the records of a run", FILES, parameters=[KIND, DETAILS])
    def get(self, request: Request, number: int, kind: str) -> StreamingHttpResponse:
        return run_file(self.run(number), kind, details=self.flag("details"))


class Changes(RunEndpoint):
    @operation("List the changes of a run", ChangeSerializer(many=True))
    def get(self, request: Request, number: int) -> Response:
        return self.paged(self.run(number).changes.all(), ChangeSerializer)


class ChangesFile(RunEndpoint):
    @operation("Download the changes of a run", FILES, parameters=[_CHANGE_KIND])
    def get(self, request: Request, number: int, kind: str) -> FileResponse:
        """Each is a record with `change`, `before` and `after`."""
        return changes_file(self.run(number), kind)


class Failures(RunEndpoint):
    @operation("List the failed pages of a run", FailureSerializer(many=True))
    def get(self, request: Request, number: int) -> Response:
        return self.paged(self.run(number).failures.all(), FailureSerializer)


urlpatterns = [
    path("source", RunSource.as_view()),
    path("runs", Runs.as_view()),
    path("runs/last-good", LastGoodRun.as_view()),
    path("runs/<int:number>", OneRun.as_view()),
    path("runs/<int:number>/cancel", CancelRun.as_view()),
    path("runs/<int:number>/resume", Resume.as_view()),
    path("runs/<int:number>/accept", Accept.as_view()),
    path("runs/<int:number>/picture", Picture.as_view()),
    path("runs/<int:number>/records", RunRecords.as_view()),
    path("runs/<int:number>/records.<slug:kind>", RunFile.as_view()),
    path("runs/<int:number>/changes", Changes.as_view()),
    path("runs/<int:number>/changes.<slug:kind>", ChangesFile.as_view()),
    path("runs/<int:number>/failures", Failures.as_view()),
]
