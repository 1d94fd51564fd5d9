"""A site's source, key and schedule, and who is told of its project's runs."""

import re
from collections.abc import Callable
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache

from annotator.access import in_project, requiring, site_of, user_of
from annotator.models import Delivery, Project, Role, Site
from annotator.models.runs import PAGE_ADDRESS
from annotator.schema import Schema
from annotator.services import site_secrets
from annotator.services.runs import conditions, lifecycle, mail, schedules, sources, webhooks
from annotator.services.runs.changes import set_key
from annotator.views import step_setup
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


def _save_source(request: HttpRequest, site: Site, fields: Fields) -> None:
    before, headers = site.headers_origin, request.POST.get("headers", "").strip()
    saw_urls = fields["urls"].split() == request.POST.get("urls", "").split()
    if headers and not saw_urls:
        raise RollerError("The start pages have been changed meanwhile. Check them, and give the cookies again.")
    signed_in_at = site.secrets_origin
    sources.set_source(
        site,
        fields["urls"],
        sitemap=bool(fields["sitemap"]),
        max_pages=_field(fields, "max_pages", "Page limit", forms.IntegerField()),
        delay=_field(fields, "delay", "Delay", forms.FloatField()),
        obey_robots=not fields["ignore_robots"],
        language=fields["language"],
        headers=headers or ("" if "forget" in request.POST else None),
        typed_by=user_of(request) if saw_urls else None,
    )
    if before and not site.headers_origin and "forget" not in request.POST:
        messages.warning(request, f"The cookies and headers were for {before}, so they have been forgotten.")
    if signed_in_at and not site.secrets_origin:
        messages.warning(request, f"The secrets and the session were for {signed_in_at}, so they have been forgotten.")


def _save_key(request: HttpRequest, site: Site, _: Fields) -> None:
    def ids(texts: list[str]) -> set[int]:
        return {int(one) for one in texts if re.fullmatch(r"[0-9]{1,18}", one)}

    ticked, stored = ids(request.POST.getlist("key")), set(site.key)
    shown = ids(request.POST.get(SHOWN + "key", "").split()) if SHOWN + "key" in request.POST else stored
    kept = (stored - (shown - ticked)) & {PAGE_ADDRESS, *Schema(site.project).attributes}
    set_key(site, list(kept | (ticked - shown)))


def _save_schedule(_: HttpRequest, site: Site, fields: Fields) -> None:
    repeat, schedule = fields["repeat"], ""
    if repeat == "hourly":
        schedule = _HOURLY
    elif repeat == "cron":
        schedule = _field(fields, "cron", "Cron expression", forms.CharField())
    elif repeat in ("daily", "weekly"):
        time = _field(fields, "time", "Time", forms.TimeField())
        schedule = f"{time.minute} {time.hour} * * {fields['weekday'] if repeat == 'weekly' else '*'}"
    schedules.set_schedule(site, schedule, fields["time_zone"].strip() or "UTC")


def _save_keeping(request: HttpRequest, site: Site, fields: Fields) -> None:
    if pruned := lifecycle.set_kept_runs(site, _field(fields, "keep_runs", "Runs to keep", forms.IntegerField())):
        messages.info(request, f"Old runs deleted: {pruned}.")


def _check_saved(request: HttpRequest, is_as_stored: bool, what: str) -> None:
    """Only Save changes an address, though the other buttons of its form send it too."""
    if request.POST.keys() & {"test", "renew"} and not is_as_stored:
        raise RollerError(f"The address is not the one that is saved. Save {what} first.")


def _save_when(_: HttpRequest, site: Site, fields: Fields) -> None:
    conditions.set_when(site.project, *(fields[name] for name in ("when", "if_slot", "if_test", "if_value")))


def _save_mail(request: HttpRequest, site: Site, fields: Fields) -> None:
    _check_saved(request, fields["mail_to"] == ", ".join(site.project.mail_to), "the addresses")
    mail.set_recipients(site.project, fields["mail_to"])
    if "test" in request.POST:
        webhooks.send_test_mail(site.project)


def _save_webhook(request: HttpRequest, site: Site, fields: Fields) -> str | None:
    _check_saved(request, fields["webhook_url"] == site.project.webhook_url, "the webhook")
    typed_by = user_of(request) if fields["webhook_url"] == request.POST.get("webhook_url") else None
    secret = webhooks.set_webhook(site.project, fields["webhook_url"], typed_by=typed_by)
    if "test" in request.POST:
        webhooks.send_test(site.project)
    return webhooks.renew_secret(site.project) if "renew" in request.POST else secret


_PARTS: dict[str, Callable[[HttpRequest, Site, Fields], str | None]] = {
    "source": _save_source,
    "inputs": step_setup.save_inputs,
    "steps": step_setup.save_steps,
    "secrets": step_setup.save_secrets,
    "key": _save_key,
    "schedule": _save_schedule,
    "keeping": _save_keeping,
    "when": _save_when,
    "webhook": _save_webhook,
    "mail": _save_mail,
}


def _fields_of(site: Site) -> Fields:
    fields = {"repeat": "cron" if site.schedule else "", "time": "06:00", "weekday": "1", "cron": site.schedule}
    if site.schedule == _HOURLY:
        fields["repeat"] = "hourly"
    elif match := _AT_A_TIME.fullmatch(site.schedule):
        fields["time"] = f"{int(match[2]):02}:{int(match[1]):02}"
        fields |= {"repeat": "daily"} if match[3] == "*" else {"repeat": "weekly", "weekday": match[3]}
    fields |= step_setup.fields_of(site)
    condition = conditions.condition_of(site.project)
    return fields | {
        "when": site.project.tell_when,
        "if_slot": str(condition.slot) if condition else "",
        "if_test": condition.test if condition else "",
        "if_value": condition.value if condition else "",
        "mail_to": ", ".join(site.project.mail_to),
        "urls": "\n".join(site.urls or site.pages.exclude(url="").values_list("url", flat=True)[:1]),
        "sitemap": "on" * site.sitemap,
        "ignore_robots": "on" * (not site.obey_robots),
        "max_pages": str(site.max_pages),
        "delay": f"{site.delay:g}",
        "language": site.language,
        "time_zone": site.time_zone,
        "keep_runs": str(site.keep_runs),
        "webhook_url": site.project.webhook_url,
    }


def _deliveries(project: Project, *, by_mail: bool) -> QuerySet[Delivery]:
    return project.deliveries.filter(by_mail=by_mail).defer("body")[:DELIVERIES_SHOWN]


@never_cache
@in_project
def setup(request: HttpRequest, project: Project) -> HttpResponse:
    part, secret, typed = request.POST.get("part", ""), None, {}
    site = site_of(request)
    if part in _PARTS:
        first_source, stored = part == "source" and not site.urls, _fields_of(site)
        edited = edited_fields(request, stored)
        try:
            secret = _PARTS[part](request, site, stored | edited)
        except RollerError as error:
            messages.error(request, str(error))
            typed = edited
        else:
            messages.success(request, "A test message is on its way." if "test" in request.POST else "Saved.")
            if not secret:  # which is shown in this answer, and kept in no session
                here = f"{reverse('run-setup', args=[site_of(request).address])}#{part}"
                return redirect("runs", site_of(request).address) if first_source else redirect(here)
    site.refresh_from_db()
    stored = _fields_of(site)
    fields = stored | typed
    for values in (stored, fields):
        values |= {name: sources.without_logins(values[name]) for name in ("urls", "webhook_url")}
    context = {
        "project": project,
        "fields": fields,
        "stored": stored,
        "slots": [one for one in Schema(project).entries() if not one.slot.holds_records],
        "schedule": schedules.in_words(site),
        "weekdays": [(str(number), name) for number, name in enumerate(WEEKDAYS)],
        "zones": sorted(available_timezones()),
        "secret": secret,
        "home": site_secrets.home_of(site),
        "deliveries": _deliveries(project, by_mail=False),
        "mails": _deliveries(project, by_mail=True),
        "can_mail": bool(settings.EMAIL_HOST),
        "whens": Project.When.choices,
        "tests": conditions.TESTS,
    }
    return render(request, "runs/setup.html", context | step_setup.context_of(site))


@requiring(to_read=Role.EDITOR)
def deliveries(request: HttpRequest, project: Project) -> HttpResponse:
    by_mail = "mail" in request.GET
    context = {"project": project, "deliveries": _deliveries(project, by_mail=by_mail), "by_mail": by_mail}
    return render(request, "runs/deliveries.html", context)


urlpatterns = [
    path("runs/setup/", setup, name="run-setup"),
    path("runs/setup/deliveries", deliveries, name="deliveries"),
]
