"""Runs that start by the clock."""

from contextlib import suppress
from datetime import UTC, datetime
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
    """`schedule` is a cron expression, or empty for none."""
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


def _next_after(source: Source, now: datetime) -> datetime | None:
    moment = next(CronSim(source.schedule, now.astimezone(ZoneInfo(source.time_zone))), None)
    return moment and moment.astimezone(UTC)


def in_words(source: Source) -> str:
    return CronSim(source.schedule, timezone.now()).explain() if source.schedule else ""


def start_due_runs(now: datetime) -> None:
    """However many times were missed, one run makes up for them. A time that finds a run under way is left out."""
    for source in Source.objects.filter(next_run__lte=now).select_related("project").defer("urls", "vouched"):
        with taking_turns(source.pk), transaction.atomic():
            # Of several processes that saw it due, one moves the time on, and that one starts the run.
            still_due = Source.objects.filter(pk=source.pk, next_run=source.next_run)
            if still_due.update(next_run=_next_after(source, now)):
                with suppress(RollerError):
                    start_run(source.project, scheduled=True)
