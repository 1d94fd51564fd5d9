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
from annotator.models.runs import PAGE_ADDRESS
from annotator.schema import Schema
from annotator.services.runs import lifecycle, schedules, sources, webhooks
from annotator.services.runs.changes import set_key
from annotator.views.forms import SHOWN, edited_fields
from learner.errors import RollerError

DELIVERIES_SHOWN = 5
WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")

_HOURLY = "0 * * * *"
_AT_A_TIME = re.compile(r"(\d+) (\d+) \* \* ([0-6*])")

Fields = dict[str, str]
"""The values of the screen's forms: what is stored, but for what the user has just changed."""


def _field(fields: Fields, name: str, label: str, field: forms.Field) -> Any:
    try:
        return field.clean(fields[name])
    except ValidationError as error:
        raise RollerError(f"{label}: {error.messages[0]}") from error


def _save_source(request: HttpRequest, project: Project, fields: Fields) -> None:
    before, headers = sources.source_of(project).headers_origin, request.POST.get("headers", "").strip()
    saw_urls = fields["urls"].split() == request.POST.get("urls", "").split()
    if headers and not saw_urls:
        raise RollerError("The start pages have been changed meanwhile. Check them, and give the cookies again.")
    source = sources.set_source(
        project,
        fields["urls"],
        sitemap=bool(fields["sitemap"]),
        max_pages=_field(fields, "max_pages", "Page limit", forms.IntegerField()),
        delay=_field(fields, "delay", "Delay", forms.FloatField()),
        obey_robots=not fields["ignore_robots"],
        language=fields["language"],
        headers=headers or ("" if "forget" in request.POST else None),
        typed_by=user_of(request) if saw_urls else None,
    )
    if before and not source.headers_origin and "forget" not in request.POST:
        messages.warning(request, f"The cookies and headers were for {before}, so they have been forgotten.")


def _save_key(request: HttpRequest, project: Project, _: Fields) -> None:
    def ids(texts: list[str]) -> set[int]:
        return {int(one) for one in texts if re.fullmatch(r"[0-9]{1,18}", one)}

    ticked, stored = ids(request.POST.getlist("key")), set(sources.source_of(project).key)
    shown = ids(request.POST.get(SHOWN + "key", "").split()) if SHOWN + "key" in request.POST else stored
    kept = (stored - (shown - ticked)) & {PAGE_ADDRESS, *Schema(project).attributes}
    set_key(project, list(kept | (ticked - shown)))


def _save_schedule(_: HttpRequest, project: Project, fields: Fields) -> None:
    repeat, schedule = fields["repeat"], ""
    if repeat == "hourly":
        schedule = _HOURLY
    elif repeat == "cron":
        schedule = _field(fields, "cron", "Cron expression", forms.CharField())
    elif repeat in ("daily", "weekly"):
        time = _field(fields, "time", "Time", forms.TimeField())
        schedule = f"{time.minute} {time.hour} * * {fields['weekday'] if repeat == 'weekly' else '*'}"
    schedules.set_schedule(project, schedule, fields["time_zone"].strip() or "UTC")


def _save_keeping(request: HttpRequest, project: Project, fields: Fields) -> None:
    if pruned := lifecycle.set_kept_runs(project, _field(fields, "keep_runs", "Runs to keep", forms.IntegerField())):
        messages.info(request, f"Old runs deleted: {pruned}.")


def _save_webhook(request: HttpRequest, project: Project, fields: Fields) -> str | None:
    typed_by = user_of(request) if fields["webhook_url"] == request.POST.get("webhook_url") else None
    secret = webhooks.set_webhook(project, fields["webhook_url"], typed_by=typed_by)
    if "test" in request.POST:
        webhooks.send_test(project)
    return webhooks.renew_secret(project) if "renew" in request.POST else secret


_PARTS: dict[str, Callable[[HttpRequest, Project, Fields], str | None]] = {
    "source": _save_source,
    "key": _save_key,
    "schedule": _save_schedule,
    "keeping": _save_keeping,
    "webhook": _save_webhook,
}


def _fields_of(source: Source) -> Fields:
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
        "language": source.language,
        "time_zone": source.time_zone,
        "keep_runs": str(source.keep_runs),
        "webhook_url": source.webhook_url,
    }


@never_cache
@in_project
def setup(request: HttpRequest, project: Project) -> HttpResponse:
    part, secret, typed = request.POST.get("part", ""), None, {}
    if part in _PARTS:
        source = sources.source_of(project)
        first_source, stored = part == "source" and not source.urls, _fields_of(source)
        edited = edited_fields(request, stored)
        try:
            secret = _PARTS[part](request, project, stored | edited)
        except RollerError as error:
            messages.error(request, str(error))
            typed = edited
        else:
            messages.success(request, "A test message is on its way." if "test" in request.POST else "Saved.")
            if not secret:  # which is shown in this answer, and kept in no session
                here = f"{reverse('run-setup', args=[project.pk])}#{part}"
                return redirect("runs", project.pk) if first_source else redirect(here)
    source = sources.source_of(project)
    stored = _fields_of(source)
    fields = stored | typed
    for values in (stored, fields):
        values |= {name: sources.without_logins(values[name]) for name in ("urls", "webhook_url")}
    context = {
        "project": project,
        "source": source,
        "fields": fields,
        "stored": stored,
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
