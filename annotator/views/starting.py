"""The screen of a site that has no pages yet, and the button that gets all its records."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotator.access import in_project, site_of, user_of
from annotator.models import Project
from annotator.schema import Schema
from annotator.services import starting
from annotator.services.runs.sources import without_logins
from annotator.services.studio.drafts import Dropped
from annotator.services.studio.kept_guesses import KeptGuesses
from annotator.services.studio.suggestions import keep_shown_guesses
from annotator.views.feedback import showing_errors
from annotator.views.live_rule import number_in
from learner.errors import RollerError


@in_project
def enter(request: HttpRequest, project: Project) -> HttpResponse:
    """Opens the page that was open last, the first, or with `?guesses` one that has some. Without any, it asks."""
    site = site_of(request)
    if request.method == "POST":
        with showing_errors(request):
            starting.start_site(site, user_of(request), request.POST.get("address", ""), request.FILES.getlist("files"))
            return redirect("studio", site.address)
    looking = starting.first_look(site)
    page = site.pages.filter(pk=request.session.get(f"page-{project.pk}", 0)).first() or site.pages.first()
    if "guesses" in request.GET:
        page = next(iter(KeptGuesses(site, Schema(project)).unconfirmed), page)
    if "HX-Request" in request.headers:
        return HttpResponse(status=204, headers={} if looking else {"HX-Refresh": "true"})
    if page and not looking:
        return redirect("label", project.pk, page.pk)
    typed = without_logins(request.POST.get("address", "")) or next(iter(site.urls), "")
    return render(request, "studio/start.html", {"project": project, "looking": looking, "typed": typed})


@require_POST
@in_project
def get_all(request: HttpRequest, project: Project) -> HttpResponse:
    """`page` is the one that the studio shows."""
    site = site_of(request)
    with showing_errors(request):
        if shown := number_in(request.POST.get("page")):
            try:
                keep_shown_guesses(get_object_or_404(site.pages, pk=shown))
            except Dropped:
                raise RollerError("The page’s labels are being changed. Look at them, and try again.") from None
        starting.get_all(site)
        return redirect("data", site.address)
    return redirect("studio", site.address)


urlpatterns = [
    path("label/", enter, name="studio"),
    path("get-all", get_all, name="get-all"),
]
