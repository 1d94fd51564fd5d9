"""The views that serve stored pages and their resources, so that they run no script and make no outside request."""

import re

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path, reverse

from annotator.access import in_project
from annotator.labelling.display import CONTENT_SECURITY_POLICY, ResourceUrl, display_css, display_html
from annotator.models import Page, Project
from annotator.services.pages.store import document_of
from learner.dataset.page.document import Page as Document

_HEADERS = {"Content-Security-Policy": CONTENT_SECURITY_POLICY, "X-DNS-Prefetch-Control": "off"}
# As a document of its own, a drawing can open connections and lead elsewhere whatever the policy says.
_RESOURCE_HEADERS = _HEADERS | {
    "Content-Disposition": 'attachment; filename="resource.bin"',
    "Cache-Control": "private, max-age=3600",
}


def _resource_urls(page: Page) -> ResourceUrl:
    numbers = dict(page.resources.values_list("url", "id"))
    prefix = reverse("resource", args=[page.project_id, page.pk, 0]).removesuffix("0")
    return lambda url: f"{prefix}{numbers[url]}" if url in numbers else None


@in_project
def frame(request: HttpRequest, project: Project, page_id: int) -> HttpResponse:
    page = get_object_or_404(project.pages, pk=page_id)
    return page_response(document_of(page), _resource_urls(page))


@in_project
def resource(request: HttpRequest, project: Project, page_id: int, resource_id: int) -> HttpResponse:
    page = get_object_or_404(project.pages, pk=page_id)
    use = get_object_or_404(page.resources.select_related("resource"), pk=resource_id)
    return resource_response(use.url, use.resource.content_type, bytes(use.resource.body), _resource_urls(page))


def page_response(document: Document, resource_url: ResourceUrl) -> HttpResponse:
    return HttpResponse(display_html(document, resource_url), headers=_HEADERS)


def resource_response(url: str, kind: str, body: bytes, resource_url: ResourceUrl) -> HttpResponse:
    if kind == "text/css":
        body = display_css(body.decode(errors="replace"), url, resource_url).encode()
        kind = "text/css; charset=utf-8"
    elif not re.fullmatch(r"(image|font)/[a-z0-9.+-]+", kind):
        kind = "application/octet-stream"  # nothing stored may pass for a page or for one of our scripts
    return HttpResponse(body, kind, headers=_RESOURCE_HEADERS)


urlpatterns = [
    path("pages/<int:page_id>/frame", frame, name="frame"),
    path("pages/<int:page_id>/resources/<int:resource_id>", resource, name="resource"),
]
