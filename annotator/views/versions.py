"""The list of rule versions, and the difference between two."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotator.access import in_project, site_of
from annotator.jobs import queue
from annotator.models import Project
from annotator.schema import Schema
from annotator.services.rules import versions
from annotator.views.live_rule import ResultColumn, columns_of, kind_of, version_context, version_numbered
from learner.dataset.record_diff import RecordChange

VERSIONS_SHOWN = 25
PAGES_SHOWN = 10
CHANGES_SHOWN = 200
"""For each page."""


@in_project
def index(request: HttpRequest, project: Project) -> HttpResponse:
    stored = site_of(request).rule_versions.order_by("-number")
    context = {
        "paging": Paginator(stored.defer("body"), VERSIONS_SHOWN).get_page(request.GET.get("page")),
        "numbers": list(stored.values_list("number", flat=True)),
    }
    return render(request, "rule/versions.html", version_context(site_of(request)) | context)


@require_POST
@in_project
def make_live(request: HttpRequest, project: Project) -> HttpResponse:
    if (version := version_numbered(site_of(request), request.POST.get("version"))) is None:
        raise Http404
    if version.pending_pages().exists():
        queue.start(site_of(request), "extract-again", numbers=[version.number], live=True)
    else:
        versions.make_live(version)
        messages.success(request, f"Rule {version.number} is live.")
    return redirect("versions", site_of(request).address)


@in_project
def difference(request: HttpRequest, project: Project) -> HttpResponse:
    """A POST runs both versions on the pages that they have no records for."""
    before, after = (version_numbered(site_of(request), request.GET.get(side)) for side in ("before", "after"))
    if before is None or after is None:
        return redirect("versions", site_of(request).address)
    if request.method == "POST":
        queue.start(site_of(request), "extract-again", numbers=[before.number, after.number])
        return redirect(request.get_full_path())
    differing, shared = versions.differing_pages(before, after)
    paging = Paginator(differing, PAGES_SHOWN).get_page(request.GET.get("page"))
    schema = Schema(project)
    columns = {
        version.slot_ids[column.path]: column for version in (before, after) for column in columns_of(version, schema)
    }
    context = {
        "project": project,
        "version": after,
        "before": before,
        "after": after,
        "numbers": list(site_of(request).rule_versions.order_by("-number").values_list("number", flat=True)),
        "shared": shared,
        "uncompared": after.site.pages.count() - shared,
        "paging": paging,
        "pages": [
            (page, len(changes), [_shown(change, columns) for change in changes[:CHANGES_SHOWN]])
            for page, changes in versions.changes_on(list(paging), before, after)
        ],
    }
    return render(request, "rule/difference.html", context)


def _shown(change: RecordChange, columns: dict[int, ResultColumn]) -> dict[str, Any]:
    old, new = versions.values_by_slot(change.before), versions.values_by_slot(change.after)
    slots = [(column, old.get(slot, []), new.get(slot, [])) for slot, column in columns.items()]
    return {
        "kind": kind_of(change),
        "same": [text for _, was, now in slots if was == now for text in was][:3],
        "slots": [(column, was, now) for column, was, now in slots if was != now],
    }


urlpatterns = [
    path("rule/versions", index, name="versions"),
    path("rule/live", make_live, name="make-live"),
    path("rule/difference", difference, name="difference"),
]
