"""Schedules, by which a site's runs start at set times."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from django.db import transaction
from django.utils import timezone

from annotator.locking import taking_turns
from annotator.models import Site
from annotator.services.runs.lifecycle import start_run
from learner.errors import RollerError

_LONGEST = 200


@transaction.atomic
def set_schedule(site: Site, schedule: str, time_zone: str = "UTC") -> Site:
    """Sets the site's schedule to a cron expression, or to none if that is empty."""
    schedule = " ".join(schedule.split())
    if time_zone not in available_timezones():
        raise RollerError(f"There is no time zone “{time_zone}”. Give one such as Europe/Paris or UTC.")
    site = site.locked()
    if (schedule, time_zone) != (site.schedule, site.time_zone):
        site.schedule, site.time_zone = schedule, time_zone
        site.next_run = _checked_next(site) if schedule else None
        site.save(update_fields=["schedule", "time_zone", "next_run"])
    return site


def _checked_next(site: Site) -> datetime:
    refusal = f"“{site.schedule[:_LONGEST]}” is not a schedule"
    if len(site.schedule.split()) != 5 or len(site.schedule) > _LONGEST:
        raise RollerError(f"{refusal}: give minute, hour, day, month and weekday, as in “30 6 * * 1-5”.")
    try:
        moment = _next_after(site, timezone.now())
    except CronSimError as error:
        raise RollerError(f"{refusal}: {str(error).lower()}.") from error
    if moment is None:
        raise RollerError(f"{refusal}: that day never comes.")
    return moment


def _times_after(site: Site, now: datetime) -> Iterator[datetime]:
    """In the hour that the end of summer time repeats, cronsim also gives times of the hour's first pass."""
    moments = (one.astimezone(UTC) for one in CronSim(site.schedule, now.astimezone(ZoneInfo(site.time_zone))))
    return (moment for moment in moments if moment > now)


def _next_after(site: Site, now: datetime) -> datetime | None:
    return next(_times_after(site, now), None)


def in_words(site: Site) -> str:
    return CronSim(site.schedule, timezone.now()).explain() if site.schedule else ""


def start_due_runs(now: datetime) -> None:
    """Starts one run for each due schedule, however many times it missed, unless a run is under way."""
    for site in Site.objects.filter(next_run__lte=now).select_related("project").defer("urls", "vouched", "inputs"):
        with taking_turns(site.project_id), transaction.atomic():
            # Of several processes that saw it due, one moves the time on, and that one starts the run.
            still_due = Site.objects.filter(pk=site.pk, next_run=site.next_run)
            if still_due.update(next_run=_next_after(site, now)):
                with suppress(RollerError):
                    start_run(site, scheduled=True)


def follow_clock_set_back(now: datetime) -> None:
    """Brings back each next run that lies more than one of its schedule's times ahead.

    One time may be skipped, as a clock that is corrected by a few seconds would otherwise repeat the last run.
    """
    for site in Site.objects.filter(next_run__gt=now).only("schedule", "time_zone", "next_run"):
        coming = list(islice(_times_after(site, now), 2))
        if coming and site.next_run and site.next_run > coming[-1]:
            Site.objects.filter(pk=site.pk, next_run=site.next_run).update(next_run=coming[0])
