"""The screen on which pages are added and listed."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_POST

from annotator.access import in_project, site_of, user_of
from annotator.models import Project
from annotator.schema import Schema
from annotator.services.pages import loading
from annotator.services.pages.store import delete_page
from annotator.services.studio import completing
from annotator.services.studio.annotations import page_states
from annotator.views.feedback import action, showing_errors
from learner.utilities.browser.discovery import find_chromium, missing_chromium

PAGES_SHOWN = 100


@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        with showing_errors(request):
            typed = request.POST.get("urls", "")
            loading.load_urls(site_of(request), typed, render="render" in request.POST, typed_by=user_of(request))
            return redirect("pages", site_of(request).address)
    paging = Paginator(site_of(request).pages.values_list("id", flat=True), PAGES_SHOWN).get_page(
        request.GET.get("page")
    )
    context = {
        "project": project,
        "paging": paging,
        "states": page_states(project.pages.filter(id__in=list(paging)), Schema(project)),
        "unfinished": completing.unfinished(site_of(request), Schema(project)),
        "missing_browser": "" if find_chromium() else missing_chromium(),
        "typed": request.POST.get("urls", ""),
    }
    return render(request, "pages/list.html", context)


@require_POST
@in_project
def similar(request: HttpRequest, project: Project) -> HttpResponse:
    with showing_errors(request):
        text = request.POST.get("urls", "")
        loading.find_more_pages(site_of(request), text, render="render" in request.POST, typed_by=user_of(request))
    return redirect("pages", site_of(request).address)


@require_POST
@in_project
def upload(request: HttpRequest, project: Project) -> HttpResponse:
    with showing_errors(request):
        files = request.FILES.getlist("files") + request.FILES.getlist("examples")
        loading.load_files(site_of(request), files, complete="complete" in request.POST, sent_by=user_of(request))
    return redirect("pages", site_of(request).address)


@require_POST
@in_project
def delete(request: HttpRequest, project: Project, page_id: int) -> HttpResponse:
    page = get_object_or_404(project.pages, pk=page_id)
    (state,) = page_states(project.pages.filter(pk=page.pk), Schema(project))
    if request.POST.get("label_count", str(state.values)) != str(state.values):
        messages.warning(request, f"{page.name} was not deleted: its labels have changed meanwhile.")
    else:
        delete_page(page)
        messages.success(request, f"Deleted {page.name}.")
    return redirect("pages", site_of(request).address)


@action("pages")
def complete(request: HttpRequest, project: Project) -> None:
    count = completing.complete_all(site_of(request), request.POST.get("mark", ""), user_of(request))
    messages.success(request, f"Marked {count:,} page{pluralize(count)} as complete.")


urlpatterns = [
    path("pages/", show, name="pages"),
    path("pages/similar", similar, name="similar-pages"),
    path("pages/complete", complete, name="complete-pages"),
    path("pages/upload", upload, name="upload-pages"),
    path("pages/<int:page_id>/delete", delete, name="delete-page"),
]
