"""The notices of background jobs, and the Learn button with its options."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotator import disk
from annotator.access import in_project, requiring, site_of
from annotator.jobs import queue
from annotator.models import Job, Project, Role
from annotator.models.sites import PAPER_LEARNER
from annotator.services.rules import learner_choice
from annotator.services.rules.learning import learn_if_behind, start_learning
from annotator.views.forms import edited_fields
from learner.errors import RollerError
from learner.learners.factory import LEARNERS
from learner.validation.laboratory.variants import Variant

LINGER = timedelta(seconds=8)
"""How long a job that went well stays on screen. One that did not stays until it is dismissed."""


def status_context(project: Project, *, arrived: datetime | None = None) -> dict[str, Any]:
    """The jobs to show. `arrived` is when a whole screen was asked for, which omits learning that went well."""
    recent = Q(ended__gt=timezone.now() - LINGER)
    passing = Q(state__in=Job.ACTIVE) | (recent & ~Q(kind="learn") | Q(ended__gte=arrived) if arrived else recent)
    passing &= ~Q(ended__gt=timezone.now() + LINGER)  # it ended before the clock was set back
    worth_showing = passing | Q(state=Job.State.FAILED) | ~Q(problems=[])
    with_sites = project.jobs.select_related("site").defer("arguments", "site__urls", "site__vouched", "site__inputs")
    jobs = list(with_sites.filter(worth_showing, dismissed=False))
    # The screen may have been drawn from what stood before such a job ended, so the first poll must report its end.
    late = {job.pk for job in jobs if arrived and job.ended and job.ended >= arrived}
    states = [f"{job.pk}-{Job.State.RUNNING if job.pk in late else job.state}" for job in jobs]
    full = disk.is_full()
    return {
        "project": project,
        "no_room": disk.WAITING if full else "",
        "jobs": [(job, queue.KINDS[job.kind].title) for job in jobs],
        "states": ",".join([*states, "full"] if full else states),
        "changing": full
        or bool(late)
        or any(job.active or not (job.problems or job.state == Job.State.FAILED) for job in jobs),
    }


@in_project
def status(request: HttpRequest, project: Project) -> HttpResponse:
    """The notices. If only their progress has changed, only that is replaced, so no click on Cancel is lost."""
    context, shown = status_context(project), request.GET.get("states", "")
    if shown == context["states"]:
        response = render(request, "jobs/progress_only.html", context)
        response["HX-Reswap"] = "none"
        return response
    return _status(request, context, shown)


def _status(request: HttpRequest, context: dict[str, Any], shown: str = "") -> HttpResponse:
    response = render(request, "jobs/status.html", context)
    still_active = {str(job.pk) for job, _ in context["jobs"] if job.active}
    was_active = {
        number for one in shown.split(",") for number, _, state in [one.partition("-")] if state in Job.ACTIVE
    }
    if was_active - still_active:
        response["HX-Trigger"] = "job-ended"
    return response


def _refusal(request: HttpRequest, project: Project, error: RollerError) -> HttpResponse:
    return _status(request, status_context(project) | {"refusal": str(error)})


@require_POST
@in_project
def learn(request: HttpRequest, project: Project) -> HttpResponse:
    return _learn(request, project)


@require_POST
@in_project
def keep_up(request: HttpRequest, project: Project) -> HttpResponse:
    learn_if_behind(site_of(request))
    return HttpResponse(status=204)


def _learn(request: HttpRequest, project: Project) -> HttpResponse:
    try:
        job = start_learning(site_of(request))
    except RollerError as error:
        return _refusal(request, project, error)
    return _status(request, status_context(project), f"{job.pk}-{job.state}")


@requiring(to_read=Role.EDITOR)
def learn_options(request: HttpRequest, project: Project) -> HttpResponseBase:
    """The form of the learner's options. A POST keeps those that the user changed, and learns."""
    if request.method != "POST":
        context = {
            "project": project,
            "learners": list(LEARNERS),
            "locales": learner_choice.locale_choices(site_of(request)),
        }
        return render(request, "results/learn_options.html", context | learner_choice.variation_points())
    edited = edited_fields(request, ["learner", "base_learner", "scorer", "locale"])
    try:
        with transaction.atomic():
            project.refresh_from_db()
            if edited.keys() - {"locale"}:
                learner = edited.get("learner") or project.learner
                points = (edited.get(name, getattr(project, name)) or None for name in ("base_learner", "scorer"))
                learner_choice.choose_learner(project, Variant(learner, *(points if learner == PAPER_LEARNER else ())))
            if "locale" in edited:
                learner_choice.choose_locale(site_of(request), edited["locale"])
    except RollerError as error:
        return _refusal(request, project, error)
    return _learn(request, project)


@require_POST
@in_project
def cancel(request: HttpRequest, project: Project, job_id: int) -> HttpResponse:
    job = get_object_or_404(project.jobs, pk=job_id)
    queue.cancel(job)
    return _status(request, status_context(project), f"{job.pk}-{Job.State.RUNNING}")


@require_POST
@in_project
def dismiss(request: HttpRequest, project: Project, job_id: int) -> HttpResponse:
    job = get_object_or_404(project.jobs.exclude(state__in=Job.ACTIVE), pk=job_id)
    job.dismissed = True
    job.save(update_fields=["dismissed"])
    return _status(request, status_context(project))


urlpatterns = [
    path("jobs/", status, name="jobs"),
    path("learn", learn, name="learn"),
    path("learn/if-behind", keep_up, name="learn-if-behind"),
    path("learn/options", learn_options, name="learn-options"),
    path("jobs/<int:job_id>/cancel", cancel, name="cancel-job"),
    path("jobs/<int:job_id>/dismiss", dismiss, name="dismiss-job"),
]
