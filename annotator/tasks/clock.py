"""Timed work, done at each tick of the server: starting scheduled runs and sending webhook messages."""

import threading
from datetime import UTC, datetime

from django.db import connection
from django.utils import timezone

from annotator.models import Delivery
from annotator.services.runs import schedules, webhooks

_SECONDS = 2
"""The work is done once in each period of this length. It divides a minute, so no schedule is late for it."""
_SENDERS = 4
_SENDER = "webhook sender"
_last_tick = datetime.max.replace(tzinfo=UTC)
"""At first in the future, as the clock may have been set back while Roller was not running."""


def tick() -> None:
    """Does what is due, and returns at once: each webhook message is sent by a thread of its own."""
    global _last_tick
    now = timezone.now()
    if now.timestamp() // _SECONDS == _last_tick.timestamp() // _SECONDS:
        return
    if now < _last_tick:
        schedules.follow_clock_set_back(now)
        Delivery.objects.filter(due__gt=now + max(webhooks.PAUSES)).update(due=now)
    _last_tick = now
    schedules.start_due_runs(now)
    webhooks.announce_ended_runs()
    busy = sum(thread.name == _SENDER for thread in threading.enumerate())
    for delivery in webhooks.claim_due(timezone.now(), _SENDERS - busy):
        threading.Thread(target=_send, args=(delivery,), name=_SENDER, daemon=True).start()


def _send(delivery: Delivery) -> None:
    try:
        webhooks.deliver(delivery)
    finally:
        connection.close()
