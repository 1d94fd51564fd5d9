"""The Data screen: a site's or a project's records, and the download of what it shows.

In its address, `from` is a run's number or "pages", and `sites=all` takes every site. The rest is a `Selection`.
"""

from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_safe

from annotator.access import in_project, site_of
from annotator.downloads import selection_file
from annotator.models import Job, Project, Site
from annotator.services.data import sources
from annotator.services.data.columns import PAGE_COLUMN, Column
from annotator.services.data.joining import lacks_detail_link
from annotator.services.data.selection import FILTER_PARTS, STATES, Filter, Selection
from annotator.services.data.sheet import Sheet
from annotator.services.runs import lifecycle
from annotator.views.data_rows import grouped, rows_for
from annotator.views.feedback import showing_errors
from annotator.views.live_rule import number_in, version_context
from annotator.views.runs import standing_context
from learner.dataset.export import FORMATS
from learner.errors import RollerError

ROWS_SHOWN = 50
RUNS_OFFERED = 10
STORED_PAGES = "pages"


class Heading(NamedTuple):
    """A column's heading: how it is sorted, the query that sorts it next, its filter, and what that form keeps."""

    column: Column
    order: str
    sorting: str
    filter: Filter | None
    kept: list[tuple[str, str]]
    clearing: str


def _source(request: HttpRequest, project: Project) -> sources.Source:
    site, wanted = site_of(request), request.GET.get("from", "")
    if request.GET.get("sites") and site.name:
        return sources.of_all_sites(project, stored_pages=wanted == STORED_PAGES)
    if wanted == STORED_PAGES:
        return sources.of_stored_pages(site)
    if not wanted:
        return sources.current(site)
    if run := lifecycle.runs_of(site).filter(number=number_in(wanted) or 0).first():
        return sources.of_run(site, run)
    raise RollerError(f"The site has no run {wanted}. It may have been deleted.")


def _is_waiting(request: HttpRequest, source: sources.Source, learning: Job | None) -> bool:
    """Whether a job is about to replace these records. A source that was asked for by name is what it says.

    `learning` must have been looked up before the source, or a job that starts a run and ends in between is missed.
    """
    if source.run and source.run.active:
        return True
    if not (learning and source.site) or request.GET.get("from"):
        return False
    return not source.run or learning.kind != "learn"  # learning alone leaves a run's records as they are


@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    site = site_of(request)
    context = _work(site)  # first, so that a job which ends meanwhile still refreshes the screen
    site.refresh_from_db(fields=["live_rule"])
    try:
        source = _source(request, project)
    except RollerError as error:
        messages.error(request, str(error))
        return redirect("data", site.address)
    context |= {"project": project, "version": site.live_rule} | _about(request, source)
    context["waiting"] = _is_waiting(request, source, context["learning"])
    if source.site:
        context |= version_context(site)
    if source.sets:
        try:
            context |= _table(request, Sheet(source), context["waiting"])
        except RollerError as error:
            context["refusal"] = str(error)
    return render(request, "data/data.html", context)


def _work(site: Site) -> dict[str, Any]:
    """The site's learning and its newest run, with a mark that changes when one of them starts or ends."""
    learning, newest = sources.learning_job(site), lifecycle.runs_of(site).first()
    mark = f"{learning.pk if learning else ''}-{newest.job_id if newest and newest.active else ''}"
    return {"learning": learning, "newest": newest, "work": mark}


def _about(request: HttpRequest, source: sources.Source) -> dict[str, Any]:
    """What the records are, what else can be chosen, and what is wrong with the run that they are from or follow."""
    site = site_of(request)
    runs, good = list(lifecycle.runs_of(site)[:RUNS_OFFERED]), lifecycle.last_good_run(site)
    run, pinned = source.run, request.GET.copy()
    pinned["from"] = str(run.number) if run else "" if source.runs else STORED_PAGES
    pinned.pop("page", None)
    troubled = run if run and run.state != "good" else next((one for one in runs[:1] if run or one.active), None)
    newest = lifecycle.newest_runs(source.project).values() if source.runs and not source.site else ()
    return {
        "source": source,
        "runs": runs + [one for one in dict.fromkeys([good, run]) if one and one not in runs],
        "guessed": [one.version for one in source.sets if one.version.guessed],
        "passed_over": [one for one in newest if one.state != "good"],
        "with_gaps": [one for one in source.runs if one.state == "good" and not one.complete],
        "unread": sum(one.version.pending_pages().count() for one in source.sets if not one.run),
        "unlinked": any(lacks_detail_link(one.version) for one in source.sets if source.site and not one.run),
        "has_pages": bool(source.sets) or site.pages.exists(),
        "download": pinned.urlencode(),
        "formats": FORMATS,
        "good": good,
    } | (standing_context(troubled) if troubled and source.site and troubled.state != "good" else {})


def _table(request: HttpRequest, sheet: Sheet, waiting: bool) -> dict[str, Any]:
    selection = Selection() if waiting else Selection.from_query(request.GET)
    columns, query = sheet.shown(selection), request.GET
    paging = Paginator(sheet.find(selection), ROWS_SHOWN).get_page(1 if waiting else query.get("page"))
    headings = {one: _heading(one, selection, query) for one in (*sheet.columns, PAGE_COLUMN)}
    filtered = {one.column for one in selection.filters}
    return {
        "sheet": sheet,
        "selection": selection,
        "shown": columns,
        "paging": paging,
        "rows": rows_for(sheet.entries(paging.object_list), columns),  # type: ignore[arg-type]
        "headings": [[headings[one] for one in group] for group in grouped(columns)] + [[headings[PAGE_COLUMN]]],
        "filters": [one for one in headings.values() if one.filter],
        "has_doubts": selection.doubtful or sheet.has_doubts(columns),
        "opens_nested": bool(selection.search or selection.doubtful)
        or any(one.path[1:] and one.key in filtered for one in columns),
        "states": STATES,
        "unnarrowed": urlencode([one for one in _kept(query) if one[0] in ("from", "sites", "sort", "columns")]),
        "kept_by_search": _kept(query, "q", "doubtful"),
        "kept_by_columns": _kept(query, "columns"),
    }


def _heading(column: Column, selection: Selection, query: QueryDict) -> Heading:
    order = "" if selection.sort != column.key else "descending" if selection.descending else "ascending"
    following = {"": column.key, "ascending": f"-{column.key}", "descending": ""}[order]
    sorting = _kept(query, "sort") + [("sort", following)] * bool(following)
    kept = _kept(query, *(f"{part}.{column.key}" for part in FILTER_PARTS))
    own = next((one for one in selection.filters if one.column == column.key), None)
    return Heading(column, order, urlencode(sorting), own, kept, urlencode(kept))


def _kept(query: QueryDict, *replaced: str) -> list[tuple[str, str]]:
    """The parameters that stay when a form or a link sets those that are `replaced`. It leads to the first page."""
    return [(name, one) for name, some in query.lists() if name not in (*replaced, "page") for one in some if one]


@in_project
def progress(request: HttpRequest, project: Project) -> HttpResponse:
    """The progress of learning. Once that or a run has started or ended, the screen is loaded again."""
    work = _work(site_of(request))
    if work["work"] != request.GET.get("work"):
        return HttpResponse(headers={"HX-Refresh": "true"})
    return render(request, "data/learning.html", work)


@require_safe
@in_project
def download(request: HttpRequest, project: Project, format: str) -> HttpResponseBase:
    with showing_errors(request):
        learning = sources.learning_job(site_of(request))
        site_of(request).refresh_from_db(fields=["live_rule"])
        source = _source(request, project)
        if _is_waiting(request, source, learning):
            raise RollerError("The records are not all there yet. Download them when the work has ended.")
        return selection_file(source, Selection.from_query(request.GET), format, details="details" in request.GET)
    return redirect(f"{reverse('data', args=[site_of(request).address])}?{urlencode(_kept(request.GET, 'from'))}")


urlpatterns = [
    path("data/", show, name="data"),
    path("data/progress", progress, name="data-progress"),
    path("data/download/<str:format>", download, name="download-data"),
]
