"""The way from a cell of a run's records into the studio, which first loads the cell's page if it is not stored."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache

from annotator.access import in_project, site_of
from annotator.models import Project, Run
from annotator.services.data import places
from annotator.services.data.record_sets import RunRecords
from annotator.views.feedback import showing_errors
from annotator.views.live_rule import number_in
from annotator.views.runs import run_of


@never_cache
@in_project
def place(request: HttpRequest, project: Project, number: int) -> HttpResponse:
    """Opens the `value` of the `slot` in the run's `record`. A POST starts the `job` that loads its page."""
    site, cell = site_of(request), _cell(request, run_of(project, number))
    job = site.jobs.filter(kind="load", pk=number_in(request.GET.get("job")) or 0).first()
    page_id = places.stored_pages(site.pk, [cell.address]).get(cell.address)
    if page_id and not (job and job.active):
        if "HX-Request" in request.headers:  # reloaded, the studio takes this screen's place, and Back is no trap
            return HttpResponse(headers={"HX-Refresh": "true"})
        return _studio(request, project, cell, page_id)
    if request.method == "POST":
        with showing_errors(request):
            query = request.GET.copy()
            query["job"] = str(places.load_page(site, cell.run, cell.address).pk)
            return redirect(f"{request.path}?{query.urlencode()}")
    return render(request, "data/place.html", {"project": project, "cell": cell, "job": job})


def _cell(request: HttpRequest, run: Run) -> places.RunCell:
    position, slot_id, number = (number_in(request.GET.get(name)) or 0 for name in ("record", "slot", "value"))
    try:
        (entry,) = RunRecords(run).entries([(position,)])
    except KeyError:
        raise Http404("The run has no such record.") from None
    values = [value for slot, value in entry.record.walk() if run.version.slot_ids.get(slot) == slot_id]
    return places.RunCell(run, entry, slot_id, values[number] if number < len(values) else None)


def _studio(request: HttpRequest, project: Project, cell: places.RunCell, page_id: int) -> HttpResponse:
    node = places.node_of(cell, page_id)
    if cell.value and node is None:
        said = f"The live rule does not find “{cell.value.text[:80]}” on this copy of the page."
        messages.warning(
            request, f"{said} The page or the rule has changed, or the value came with a click or a scroll."
        )
    chosen = f"slot={cell.slot_id}" if node is None else f"node={node}&slot={cell.slot_id}"
    return redirect(f"{reverse('label', args=[project.pk, page_id])}?{chosen}")


urlpatterns = [path("runs/<int:number>/place", place, name="data-place")]
