"""Schedules, by which a project's runs start at set times."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from django.db import transaction
from django.utils import timezone

from annotator.locking import taking_turns
from annotator.models import Project, Source
from annotator.services.runs.lifecycle import start_run
from annotator.services.runs.sources import locked_source
from learner.errors import RollerError

_LONGEST = 200


@transaction.atomic
def set_schedule(project: Project, schedule: str, time_zone: str = "UTC") -> Source:
    """Sets the project's schedule to a cron expression, or to none if that is empty."""
    schedule = " ".join(schedule.split())
    if time_zone not in available_timezones():
        raise RollerError(f"There is no time zone “{time_zone}”. Give one such as Europe/Paris or UTC.")
    source = locked_source(project)
    if (schedule, time_zone) != (source.schedule, source.time_zone):
        source.schedule, source.time_zone = schedule, time_zone
        source.next_run = _checked_next(source) if schedule else None
        source.save(update_fields=["schedule", "time_zone", "next_run"])
    return source


def _checked_next(source: Source) -> datetime:
    refusal = f"“{source.schedule[:_LONGEST]}” is not a schedule"
    if len(source.schedule.split()) != 5 or len(source.schedule) > _LONGEST:
        raise RollerError(f"{refusal}: give minute, hour, day, month and weekday, as in “30 6 * * 1-5”.")
    try:
        moment = _next_after(source, timezone.now())
    except CronSimError as error:
        raise RollerError(f"{refusal}: {str(error).lower()}.") from error
    if moment is None:
        raise RollerError(f"{refusal}: that day never comes.")
    return moment


def _times_after(source: Source, now: datetime) -> Iterator[datetime]:
    """In the hour that the end of summer time repeats, cronsim also gives times of the hour's first pass."""
    moments = (one.astimezone(UTC) for one in CronSim(source.schedule, now.astimezone(ZoneInfo(source.time_zone))))
    return (moment for moment in moments if moment > now)


def _next_after(source: Source, now: datetime) -> datetime | None:
    return next(_times_after(source, now), None)


def in_words(source: Source) -> str:
    return CronSim(source.schedule, timezone.now()).explain() if source.schedule else ""


def start_due_runs(now: datetime) -> None:
    """Starts one run for each due schedule, however many times it missed, unless a run is under way."""
    for source in Source.objects.filter(next_run__lte=now).select_related("project").defer("urls", "vouched"):
        with taking_turns(source.pk), transaction.atomic():
            # Of several processes that saw it due, one moves the time on, and that one starts the run.
            still_due = Source.objects.filter(pk=source.pk, next_run=source.next_run)
            if still_due.update(next_run=_next_after(source, now)):
                with suppress(RollerError):
                    start_run(source.project, scheduled=True)


def follow_clock_set_back(now: datetime) -> None:
    """Brings back each next run that lies more than one of its schedule's times ahead.

    One time may be skipped, as a clock that is corrected by a few seconds would otherwise repeat the last run.
    """
    for source in Source.objects.filter(next_run__gt=now).only("schedule", "time_zone", "next_run"):
        coming = list(islice(_times_after(source, now), 2))
        if coming and source.next_run and source.next_run > coming[-1]:
            Source.objects.filter(pk=source.pk, next_run=source.next_run).update(next_run=coming[0])
