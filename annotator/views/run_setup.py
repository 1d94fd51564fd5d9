"""A project's source, key, schedule and webhook."""

import re
from collections.abc import Callable
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache

from annotator.access import in_project, user_of
from annotator.models import Project, Source
from annotator.schema import Schema
from annotator.services import runs, schedules, sources, webhooks
from annotator.services.run_changes import set_key
from learner.errors import RollerError

DELIVERIES_SHOWN = 5
WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")

_HOURLY = "0 * * * *"
_AT_A_TIME = re.compile(r"(\d+) (\d+) \* \* ([0-6*])")


def _field(request: HttpRequest, name: str, label: str, field: forms.Field) -> Any:
    try:
        return field.clean(request.POST.get(name))
    except ValidationError as error:
        raise RollerError(f"{label}: {error.messages[0]}") from error


def _save_source(request: HttpRequest, project: Project) -> None:
    before = sources.source_of(project).headers_origin
    source = sources.set_source(
        project,
        request.POST.get("urls", ""),
        sitemap="sitemap" in request.POST,
        max_pages=_field(request, "max_pages", "Page limit", forms.IntegerField()),
        delay=_field(request, "delay", "Delay", forms.FloatField()),
        obey_robots="ignore_robots" not in request.POST,
        headers=request.POST.get("headers", "").strip() or ("" if "forget" in request.POST else None),
        typed_by=user_of(request),
    )
    if before and not source.headers_origin and "forget" not in request.POST:
        messages.warning(request, f"The cookies and headers were for {before}, so they have been forgotten.")


def _save_key(request: HttpRequest, project: Project) -> None:
    set_key(project, [int(one) for one in request.POST.getlist("key") if re.fullmatch(r"[0-9]{1,18}", one)])


def _save_schedule(request: HttpRequest, project: Project) -> None:
    repeat, schedule = request.POST.get("repeat"), ""
    if repeat == "hourly":
        schedule = _HOURLY
    elif repeat == "cron":
        schedule = _field(request, "cron", "Cron expression", forms.CharField())
    elif repeat in ("daily", "weekly"):
        time = _field(request, "time", "Time", forms.TimeField())
        schedule = f"{time.minute} {time.hour} * * {request.POST.get('weekday') if repeat == 'weekly' else '*'}"
    schedules.set_schedule(project, schedule, request.POST.get("time_zone", "").strip() or "UTC")


def _save_keeping(request: HttpRequest, project: Project) -> None:
    if pruned := runs.set_kept_runs(project, _field(request, "keep_runs", "Runs to keep", forms.IntegerField())):
        messages.info(request, f"Old runs deleted: {pruned}.")


def _save_webhook(request: HttpRequest, project: Project) -> str | None:
    secret = webhooks.set_webhook(project, request.POST.get("webhook_url", ""), typed_by=user_of(request))
    if "test" in request.POST:
        webhooks.send_test(project)
    return webhooks.renew_secret(project) if "renew" in request.POST else secret


_PARTS: dict[str, Callable[[HttpRequest, Project], str | None]] = {
    "source": _save_source,
    "key": _save_key,
    "schedule": _save_schedule,
    "keeping": _save_keeping,
    "webhook": _save_webhook,
}


def _fields_of(source: Source) -> dict[str, str]:
    fields = {"repeat": "cron" if source.schedule else "", "time": "06:00", "weekday": "1", "cron": source.schedule}
    if source.schedule == _HOURLY:
        fields["repeat"] = "hourly"
    elif match := _AT_A_TIME.fullmatch(source.schedule):
        fields["time"] = f"{int(match[2]):02}:{int(match[1]):02}"
        fields |= {"repeat": "daily"} if match[3] == "*" else {"repeat": "weekly", "weekday": match[3]}
    return fields | {
        "urls": "\n".join(source.urls or source.project.pages.exclude(url="").values_list("url", flat=True)[:1]),
        "sitemap": "on" * source.sitemap,
        "ignore_robots": "on" * (not source.obey_robots),
        "max_pages": str(source.max_pages),
        "delay": f"{source.delay:g}",
        "time_zone": source.time_zone,
        "keep_runs": str(source.keep_runs),
        "webhook_url": source.webhook_url,
    }


@never_cache
@in_project
def setup(request: HttpRequest, project: Project) -> HttpResponse:
    part, secret, typed = request.POST.get("part", ""), None, {}
    if part in _PARTS:
        first_source = part == "source" and not sources.source_of(project).urls
        try:
            secret = _PARTS[part](request, project)
        except RollerError as error:
            messages.error(request, str(error))
            unticked = {"sitemap": "", "ignore_robots": ""} if part == "source" else {}
            typed = unticked | {name: request.POST.get(name, "") for name in request.POST if name != "headers"}
        else:
            messages.success(request, "A test message is on its way." if "test" in request.POST else "Saved.")
            if not secret:  # which is shown in this answer, and kept in no session
                here = f"{reverse('run-setup', args=[project.pk])}#{part}"
                return redirect("runs", project.pk) if first_source else redirect(here)
    source = sources.source_of(project)
    fields = _fields_of(source) | typed
    fields |= {name: sources.without_logins(fields[name]) for name in ("urls", "webhook_url")}
    context = {
        "project": project,
        "source": source,
        "fields": fields,
        "slots": [one for one in Schema(project).entries() if not one.slot.holds_records],
        "schedule": schedules.in_words(source),
        "weekdays": [(str(number), name) for number, name in enumerate(WEEKDAYS)],
        "zones": sorted(available_timezones()),
        "secret": secret,
        "deliveries": project.deliveries.defer("body")[:DELIVERIES_SHOWN],
    }
    return render(request, "runs/setup.html", context)


@in_project
def deliveries(request: HttpRequest, project: Project) -> HttpResponse:
    context = {"project": project, "deliveries": project.deliveries.defer("body")[:DELIVERIES_SHOWN]}
    return render(request, "runs/deliveries.html", context)


urlpatterns = [
    path("runs/setup/", setup, name="run-setup"),
    path("runs/setup/deliveries", deliveries, name="deliveries"),
]
