"""Starting, watching and cancelling background work."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotator import disk
from annotator.access import in_project
from annotator.jobs import queue
from annotator.models import Job, Project
from annotator.services.rules.learning import start_learning
from learner.errors import RollerError

LINGER = timedelta(seconds=8)
"""How long a job that went well stays on screen. One that did not stays until it is dismissed."""


def status_context(project: Project, *, arrived: datetime | None = None) -> dict[str, Any]:
    """`arrived` is when a request for a whole screen began. Its reader need not hear again that learning went well."""
    recent = Q(ended__gt=timezone.now() - LINGER)
    passing = Q(state__in=Job.ACTIVE) | (recent & ~Q(kind="learn") | Q(ended__gte=arrived) if arrived else recent)
    passing &= ~Q(ended__gt=timezone.now() + LINGER)  # it ended before the clock was set back
    worth_showing = passing | Q(state=Job.State.FAILED) | ~Q(problems=[])
    jobs = list(project.jobs.filter(worth_showing, dismissed=False).defer("arguments"))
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
    """While only their progress changes, only that is replaced, so that a click on Cancel is never lost."""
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


def refusal(request: HttpRequest, project: Project, error: RollerError) -> HttpResponse:
    return _status(request, status_context(project) | {"refusal": str(error)})


@require_POST
@in_project
def learn(request: HttpRequest, project: Project) -> HttpResponse:
    try:
        job = start_learning(project)
    except RollerError as error:
        return refusal(request, project, error)
    return _status(request, status_context(project), f"{job.pk}-{job.state}")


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
    path("jobs/<int:job_id>/cancel", cancel, name="cancel-job"),
    path("jobs/<int:job_id>/dismiss", dismiss, name="dismiss-job"),
]
