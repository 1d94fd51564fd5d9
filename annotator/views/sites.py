"""The Sites screen: how each of a project's sites stands."""

from typing import NamedTuple

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotator.access import in_project, owners_change, site_in
from annotator.models import Project, Run, Site
from annotator.services import sites
from annotator.services.runs import lifecycle
from annotator.views.feedback import action, showing_errors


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
            return redirect("studio", sites.add_site(project, request.POST.get("name", "")).address)
    newest, good = lifecycle.newest_runs(project), lifecycle.newest_runs(project, good=True)
    pages = dict(project.pages.order_by().values_list("site").annotate(Count("id")))
    rows = project.sites.select_related("live_rule").defer("urls", "vouched", "inputs", "live_rule__body")
    standings = [Standing(one, pages.get(one.pk, 0), newest.get(one.pk), good.get(one.pk)) for one in rows]
    context = {
        "project": project,
        "standings": standings,
        "has_rule": any(one.site.live_rule_id for one in standings),
        "typed": request.POST.get("name", ""),
    }
    return render(request, "sites/index.html", context)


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


urlpatterns = [
    path("all-sites/", show, name="sites"),
    path("all-sites/<int:site_id>/rename", rename, name="rename-site"),
    path("all-sites/<int:site_id>/delete", delete, name="delete-site"),
]
