"""The screen Check a sample: a run's random pages one by one, and the figures that the answers come to."""

from collections import Counter
from itertools import count
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.access import in_project, site_of, user_of
from annotator.labelling.studio_json import Places
from annotator.models import DrawnPage, Project, Run
from annotator.schema import Schema
from annotator.services.pages.store import document_of
from annotator.services.runs.lifecycle import runs_of
from annotator.services.runs.sample import answers
from annotator.services.runs.sample.figures import Checked, SampleCheck
from annotator.views.feedback import showing_errors
from annotator.views.live_rule import ResultColumn, columns_of, number_in
from annotator.views.runs import run_of
from learner.dataset.record import SlotPath, walk
from learner.errors import RollerError

EARLIER_SHOWN = 5


def figures_context(check: SampleCheck) -> dict[str, Any]:
    """The context of templates/check/figures.html."""
    columns = _columns(check)
    tables = [(one, [(columns[slot], found) for slot, found in one.slots.items()]) for one in check.figures]
    return {"run": check.run, "figures": tables}


def _columns(check: SampleCheck) -> dict[SlotPath, ResultColumn]:
    return {one.path: one for one in columns_of(check.run.version, Schema(check.run.project)) if one.slot}


@never_cache
@in_project
def show(request: HttpRequest, project: Project) -> HttpResponse:
    """The sample of the run that the query names, or else of the newest that has ended."""
    ended, number = runs_of(site_of(request)).exclude(outcome=""), number_in(request.GET.get("run"))
    run = ended.first() if number is None else get_object_or_404(ended, number=number)
    context: dict[str, Any] = {"project": project}
    if run:
        check, position = SampleCheck(run), number_in(request.GET.get("page"))
        asked = [one for one in check.pages if one.drawn.position == position]
        begun = ended.filter(pk__in=DrawnPage.objects.filter(ready=True, run__site=run.site_id).values("run"))
        context |= figures_context(check) | {
            "pages": check.pages,
            "more": min(run.drawn.filter(ready=False).count(), answers.AT_A_TIME),
            "job": answers.loading_job(run),
            "others": begun.exclude(pk=run.pk)[:EARLIER_SHOWN],
        }
        if current := next(iter(asked or check.waiting), None):
            context |= _page_context(current, check)
    return render(request, "check/check.html", context)


def _page_context(current: Checked, check: SampleCheck) -> dict[str, Any]:
    drawn, columns, numbers = current.drawn, _columns(check), count()
    wrong, missed, records = set(drawn.wrong), dict(drawn.missed), []
    for record in drawn.records:
        values = ((next(numbers), columns.get(slot), value) for slot, value in record.walk())
        records.append([(number, column, value.text, number in wrong) for number, column, value in values if column])
    marks, found = [], Counter(slot for slot, _ in walk(drawn.records))
    if drawn.page:
        places = Places(document_of(drawn.page))
        marks = [
            {"number": number, "place": places.of(value.locator), "colour": slot.colour, "tag": slot.name}
            for number, (path, value) in enumerate(walk(drawn.records))
            if value.locator and path in columns and (slot := columns[path].slot)
        ]
    return {
        "current": current,
        "drawn": drawn,
        "records": records,
        "marks": marks,
        "missing": sum(missed.values()),
        "is_correcting": drawn.answer == DrawnPage.Answer.NO and not current.by_labels,
        "slots": [(one, found[path], missed.get(one.slot.pk, 0)) for path, one in columns.items() if one.slot],
    }


def _screen(run: Run, position: int | None = None) -> HttpResponse:
    page = f"&page={position}" if position else ""
    return redirect(f"{reverse('check', args=[run.site.address])}?run={run.number}{page}")


@require_POST
@in_project
def load(request: HttpRequest, project: Project, number: int) -> HttpResponse:
    run = run_of(project, number)
    with showing_errors(request):
        answers.ask_for_pages(run)
    return _screen(run)


@in_project
def progress(request: HttpRequest, project: Project, number: int) -> HttpResponse:
    if (job := answers.loading_job(run_of(project, number))) is None:
        raise Http404
    if not job.active:
        return HttpResponse(headers={"HX-Refresh": "true"})
    return render(request, "jobs/progress.html", {"job": job, "title": "Loading pages"})


@require_POST
@in_project
def answer(request: HttpRequest, project: Project, number: int) -> HttpResponse:
    """Leads on to the next page. A bare no stays, for its mistakes to be named, unless the studio is asked for."""
    run, form = run_of(project, number), request.POST
    drawn = get_object_or_404(run.drawn, position=number_in(form.get("page")))
    labelled = drawn.label_revision
    with showing_errors(request):
        said = "no" if "studio" in form else form.get("answer", "")
        wrong = [_whole(one) for one in form.getlist("wrong")]
        missed = {_whole(name[7:]): _whole(str(form[name])) for name in form if name.startswith("missed-")}
        mistakes = (wrong, missed) if said == "no" else ((), {})
        answers.give_answer(drawn, said, _whole(form.get("revision", "")), user_of(request), *mistakes)
        if "studio" in form and drawn.page_id:
            return redirect("label", project.pk, drawn.page_id)
        if (drawn.wrong or drawn.missed) and drawn.label_revision > labelled:
            lacking = " It can find the missing values once you click them in the studio." * bool(drawn.missed)
            messages.success(request, f"Page {drawn.position} is now labelled, for the next rule.{lacking}")
        if said != "no" or drawn.wrong or drawn.missed:
            return _screen(run)
        if missed:
            raise RollerError("Tick the wrong values, or say how many are missing.")
    return _screen(run, drawn.position)


def _whole(text: str) -> int:
    if text and not (text.isascii() and text.isdecimal() and len(text) < 18):
        raise RollerError(f"“{text[:40]}” is not a whole number.")
    return int(text or 0)


urlpatterns = [
    path("check/", show, name="check"),
    path("runs/<int:number>/check/load", load, name="load-sample"),
    path("runs/<int:number>/check/progress", progress, name="sample-progress"),
    path("runs/<int:number>/check/answer", answer, name="answer-sample"),
]
