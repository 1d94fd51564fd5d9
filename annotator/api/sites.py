"""The API's endpoints for a project's sites, and for their current data as one table."""

from typing import Any

from django.db import transaction
from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import site_in
from annotator.api.endpoint import Body, ProjectEndpoint, operation
from annotator.api.records import DETAILS, FILES, KIND
from annotator.api.rules import RuleSerializer
from annotator.api.runs import RunSerializer
from annotator.downloads import data_file
from annotator.models import Role, Site
from annotator.services import sites
from annotator.services.projects import MAX_NAME
from annotator.services.rules.learner_choice import choose_locale
from annotator.services.runs.lifecycle import newest_runs


class NewSite(Body):
    name = serializers.CharField(max_length=MAX_NAME)


class SiteChange(Body):
    name = serializers.CharField(max_length=MAX_NAME, required=False, allow_blank=True)
    locale = serializers.CharField(required=False, allow_blank=True, help_text="Of its dates and numbers: `de_DE`.")


class SiteSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField(help_text="A project's only site may have none.")
    locale = serializers.CharField()
    live_rule = RuleSerializer(allow_null=True, help_text="With the site's scores.")
    last_run = serializers.SerializerMethodField(help_text="Its `state` is the site's state of health.")
    last_good_run = serializers.SerializerMethodField(help_text="Its records are the site's current data.")

    @extend_schema_field(RunSerializer(allow_null=True))
    def get_last_run(self, site: Site) -> Any:
        return (run := self.context["newest"].get(site.pk)) and RunSerializer(run).data

    @extend_schema_field(RunSerializer(allow_null=True))
    def get_last_good_run(self, site: Site) -> Any:
        return (run := self.context["good"].get(site.pk)) and RunSerializer(run).data


class _SitesEndpoint(ProjectEndpoint):
    @property
    def runs(self) -> dict[str, Any]:
        return {"newest": newest_runs(self.project), "good": newest_runs(self.project, good=True)}

    def shown(self, site: Site, status: int = 200) -> Response:
        return Response(SiteSerializer(site, context=self.runs).data, status)


class Sites(_SitesEndpoint):
    @operation("List sites", SiteSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.paged(self.project.sites.select_related("live_rule"), SiteSerializer, **self.runs)

    @operation("Add a site", SiteSerializer, 201, body=NewSite)
    def post(self, request: Request) -> Response:
        """It shares the project's slots. Give its id as the parameter `site` to add pages, learn and run."""
        return self.shown(sites.add_site(self.project, self.read(NewSite)["name"]), 201)


class OneSite(_SitesEndpoint):
    def needed_to_change(self) -> Role:
        return Role.OWNER if self.request.method == "DELETE" else Role.EDITOR

    @operation("Get a site", SiteSerializer)
    def get(self, request: Request, site_id: int) -> Response:
        return self.shown(site_in(self.project, site_id))

    @operation("Change a site", SiteSerializer, body=SiteChange)
    def patch(self, request: Request, site_id: int) -> Response:
        site, given = site_in(self.project, site_id), self.read(SiteChange, SiteSerializer)
        with transaction.atomic():
            if given.get("name", site.name) != site.name:
                sites.rename_site(site, given["name"])
            if "locale" in given:
                choose_locale(site, given["locale"])
        return self.shown(site)

    @operation("Delete a site", None, 204)
    def delete(self, request: Request, site_id: int) -> Response:
        """Deletes the site with its pages, labels, rules and runs. Only an owner may."""
        sites.delete_site(site_in(self.project, site_id))
        return Response(status=204)


class DataFile(ProjectEndpoint):
    @operation("Download the current data", FILES, parameters=[KIND, DETAILS])
    def get(self, request: Request, kind: str) -> StreamingHttpResponse:
        """The records of each site's last good run, as one table or graph. Named sites give it a column `site`."""
        return data_file(self.project, kind, details=self.flag("details"))


urlpatterns = [
    path("sites", Sites.as_view()),
    path("sites/<int:site_id>", OneSite.as_view()),
    path("data.<slug:kind>", DataFile.as_view()),
]
