"""The API's endpoints for the live rule's records, on the project's pages and on a page that the caller brings."""

from threading import BoundedSemaphore
from typing import Any

import msgspec
from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import live_version
from annotator.api.endpoint import ONLY_SITE, SITE, Body, ProjectEndpoint, operation
from annotator.api.pages import HtmlField
from annotator.api.rules import UNCONFIRMED
from annotator.downloads import records_file
from annotator.models import RuleVersion
from annotator.services import network
from annotator.services.rules import single_page
from annotator.services.rules.results import rows_of
from learner.dataset.export import FORMATS
from learner.dataset.export.json_lines import encoded_pages
from learner.dataset.record import Extraction
from learner.errors import RollerError

FETCHES = BoundedSemaphore(3)
"""A slow site holds one of the server's few threads, so most of them are kept for everything else."""

_MEDIA_TYPES = [one.media_type.partition(";")[0] for one in FORMATS.values()]
FILES = {kind: OpenApiTypes.ANY if kind.endswith(("/json", "+json")) else bytes for kind in _MEDIA_TYPES}
KIND = OpenApiParameter("kind", str, "path", enum=list(FORMATS))
DETAILS = OpenApiParameter("details", bool, description="Also say when each page was fetched, and each value's page.")


class RecordSerializer(serializers.Serializer[Any]):
    rule = serializers.IntegerField(source="result.version.number")
    site = serializers.IntegerField(source="result.page.site_id")
    unconfirmed = serializers.BooleanField(source="result.version.guessed", help_text=UNCONFIRMED)
    page_id = serializers.IntegerField(source="result.page_id")
    page = serializers.CharField(source="result.page.name")
    record = serializers.DictField(source="record.plain", help_text="Each slot with a list of values or records.")


class Question(Body):
    html = HtmlField(required=False)
    url = serializers.CharField(required=False, help_text="Fetched if there is no `html`; else it resolves links.")
    details = serializers.BooleanField(default=False, help_text="Also say where and how each value was found.")


class ExtractionSerializer(serializers.Serializer[Any]):
    rule = serializers.IntegerField()
    unconfirmed = serializers.BooleanField(help_text=UNCONFIRMED)
    url = serializers.CharField(allow_null=True)
    fits = serializers.BooleanField(help_text="False for a page that the rule was not made for, such as an error page.")
    records = serializers.ListField(child=serializers.DictField())
    problems = serializers.ListField(child=serializers.DictField(), help_text="Texts that are not of their datatype.")
    details = serializers.ListField(child=serializers.DictField(), required=False)


class Records(ProjectEndpoint):
    @operation("List records", RecordSerializer(many=True), parameters=[ONLY_SITE])
    def get(self, request: Request) -> Response:
        """The records that each site's live rule finds on its stored pages."""
        sites = [self.named_site] if self.named_site else self.project.sites.select_related("live_rule")
        versions = [site.live_rule for site in sites if site.live_rule] or [live_version(self.site)]
        return self.paged(rows_of(*versions).prefetch_related("result__version"), RecordSerializer)


class RecordsFile(ProjectEndpoint):
    @operation("Download records", FILES, parameters=[KIND, ONLY_SITE])
    def get(self, request: Request, kind: str) -> FileResponse:
        """The records of several sites are one table or graph, with a column `site`."""
        return records_file(self.named_site or self.project, kind)


class Extract(ProjectEndpoint):
    stores_nothing = True

    @operation(
        "Extract from a page",
        ExtractionSerializer,
        body=Question,
        parameters=[SITE],
        refusals={429: "Too many fetches at once."},
    )
    def post(self, request: Request) -> Response:
        """Runs the live rule on HTML or on an address. Nothing is stored, so a viewer may ask too."""
        version, given = live_version(self.site), self.read(Question)
        if "html" in given:
            extraction = single_page.extract_html(version, given["html"], given.get("url"))
        elif "url" in given:
            extraction = self._fetched(version, given["url"])
        else:
            raise RollerError("Give the page's html, its url, or both.")
        (line,) = encoded_pages([extraction], version.rule.ontology, given["details"])
        answer = {"rule": version.number, "unconfirmed": version.guessed, "fits": True, "problems": []}
        return Response(ExtractionSerializer(answer | msgspec.json.decode(line)).data)

    def _fetched(self, version: RuleVersion, url: str) -> Extraction:
        if not FETCHES.acquire(blocking=False):
            raise Throttled(2, "The server is fetching as many pages as it may at once.")
        try:
            return single_page.extract_url(version, url, network.vouched_for(self.user, [url]))
        finally:
            FETCHES.release()


urlpatterns = [
    path("records", Records.as_view()),
    path("records.<slug:kind>", RecordsFile.as_view()),
    path("extract", Extract.as_view()),
]
