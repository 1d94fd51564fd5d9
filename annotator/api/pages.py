"""The API's endpoints for a project's stored pages."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.endpoint import ONLY_SITE, SITE, Body, ProjectEndpoint, operation
from annotator.api.jobs import JobSerializer, accepted
from annotator.services.pages import loading
from annotator.services.pages.store import delete_page, document_of
from annotator.services.rules import single_page
from learner.utilities.urls import normalise_url


class HtmlField(serializers.CharField):
    """A text field that takes HTML as it is, even with a NUL in it, as real pages sometimes have."""

    def __init__(self, **options: Any) -> None:
        super().__init__(trim_whitespace=False, **options)
        self.validators = []


class PageSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    site = serializers.IntegerField(source="site_id")
    name = serializers.CharField()
    url = serializers.CharField()
    title = serializers.CharField()
    rendered = serializers.BooleanField(help_text="Whether a browser ran its scripts.")
    warnings = serializers.ListField(child=serializers.CharField())
    created = serializers.DateTimeField()


class WholePageSerializer(PageSerializer):
    html = serializers.SerializerMethodField()

    def get_html(self, page: Any) -> str:
        return document_of(page).html


class NewPage(Body):
    html = HtmlField()
    url = serializers.CharField(required=False, help_text="Where it is from, to resolve its links. It is not fetched.")
    name = serializers.CharField(required=False, help_text="By default its address.")


class Addresses(Body):
    urls = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=loading.MAX_URLS)
    render = serializers.BooleanField(default=True, help_text="Run their scripts in a browser.")


class Files(Body):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)
    complete = serializers.BooleanField(
        default=False, help_text="A spreadsheet has every record and value of its pages, so they can be scored."
    )


class Pages(ProjectEndpoint):
    @operation("List pages", PageSerializer(many=True), parameters=[ONLY_SITE])
    def get(self, request: Request) -> Response:
        return self.paged((self.named_site or self.project).pages.all(), PageSerializer)

    @operation("Add a page", PageSerializer, 201, body=NewPage, parameters=[SITE])
    def post(self, request: Request) -> Response:
        """If the site has this very page already, the answer is that page."""
        return Response(PageSerializer(single_page.add(self.site, **self.read(NewPage))).data, 201)


class Load(ProjectEndpoint):
    @operation("Load pages from the web", JobSerializer, 202, body=Addresses, parameters=[SITE])
    def post(self, request: Request) -> Response:
        given = self.read(Addresses)
        urls = "\n".join(map(normalise_url, given["urls"]))
        return accepted(loading.load_urls(self.site, urls, render=given["render"], typed_by=self.user))


class UploadPages(ProjectEndpoint):
    parser_classes = (MultiPartParser,)

    @operation("Upload pages", JobSerializer, 202, body=Files, parameters=[SITE])
    def post(self, request: Request) -> Response:
        """HTML, zip, MHTML, HAR or WARC files, lists of addresses, and examples in CSV, XLSX or JSON Lines.

        Examples become the labels of those of their pages that have none. The job's `problems` say what was not found.
        """
        return accepted(loading.load_files(self.site, **self.read(Files), sent_by=self.user))


class OnePage(ProjectEndpoint):
    @operation("Get a page", WholePageSerializer)
    def get(self, request: Request, page_id: int) -> Response:
        return Response(WholePageSerializer(get_object_or_404(self.project.pages, pk=page_id)).data)

    @operation("Delete a page", None, 204)
    def delete(self, request: Request, page_id: int) -> Response:
        """Deletes the page and its labels."""
        delete_page(get_object_or_404(self.project.pages, pk=page_id))
        return Response(status=204)


urlpatterns = [
    path("pages", Pages.as_view()),
    path("pages/load", Load.as_view()),
    path("pages/upload", UploadPages.as_view()),
    path("pages/<int:page_id>", OnePage.as_view()),
]
