"""The Sites screen: how each of a project's sites stands, and their current data as one table."""

from typing import NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from annotator import downloads
from annotator.access import in_project, owners_change, site_in
from annotator.models import Project, Run, RunRecord, Site
from annotator.schema import Schema
from annotator.services import sites
from annotator.services.runs import lifecycle
from annotator.services.runs.exports import table_of
from annotator.views.feedback import action, showing_errors
from annotator.views.run_tables import RecordTable
from annotator.views.runs import ROWS_SHOWN
from learner.dataset.export import FORMATS


class Standing(NamedTuple):
    """A site's row on the screen."""

    site: Site
    pages: int
    newest: Run | None
    good: Run | None


@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        with showing_errors(request):
            return redirect("pages", sites.add_site(project, request.POST.get("name", "")).address)
    newest, good = lifecycle.newest_runs(project), lifecycle.newest_runs(project, good=True)
    pages = dict(project.pages.order_by().values_list("site").annotate(Count("id")))
    rows = project.sites.select_related("live_rule").defer("urls", "vouched", "inputs", "live_rule__body")
    standings = [Standing(one, pages.get(one.pk, 0), newest.get(one.pk), good.get(one.pk)) for one in rows]
    context = {
        "project": project,
        "standings": standings,
        "lacking": [one.site.name for one in standings if not one.good],
        "has_rule": any(one.site.live_rule_id for one in standings),
        "formats": FORMATS,
        "typed": request.POST.get("name", ""),
    }
    return render(request, "sites/index.html", context | (_data(request, project, list(good.values())) if good else {}))


def _data(request: HttpRequest, project: Project, runs: list[Run]) -> dict[str, object]:
    table = table_of(runs, project if runs[0].site.name else None)
    paging = Paginator(RunRecord.objects.filter(run__in=runs).order_by("run__site", "position"), ROWS_SHOWN).get_page(
        request.GET.get("page")
    )
    convert = {run.pk: table.converter(part) for run, part in zip(runs, table.parts, strict=True)}
    schema = Schema(project)
    shown = RecordTable(table.ontology, {schema.path(number): slot for number, slot in schema.slots.items()})
    rows = [shown.row(one.detail or one.page, None, convert[one.run_id](one.record).plain()) for one in paging]
    return {"paging": paging, "columns": shown.columns, "rows": rows}


@action("sites")
def rename(request: HttpRequest, project: Project, site_id: int) -> None:
    sites.rename_site(site_in(project, site_id), request.POST.get("name", ""))


@require_POST
@owners_change
def delete(request: HttpRequest, project: Project, site_id: int) -> HttpResponse:
    with showing_errors(request):
        sites.delete_site(site := site_in(project, site_id))
        messages.success(request, f"Deleted “{site.name}”.")
    return redirect("sites", project.pk)


@action("sites", method=require_safe)
def export_data(request: HttpRequest, project: Project, format: str) -> HttpResponseBase:
    return downloads.data_file(project, format)


@action("sites", method=require_safe)
def export_records(request: HttpRequest, project: Project, format: str) -> HttpResponseBase:
    return downloads.records_file(project, format)


urlpatterns = [
    path("all-sites/", show, name="sites"),
    path("all-sites/<int:site_id>/rename", rename, name="rename-site"),
    path("all-sites/<int:site_id>/delete", delete, name="delete-site"),
    path("all-sites/data/<str:format>", export_data, name="export-data"),
    path("all-sites/records/<str:format>", export_records, name="export-all-records"),
]
