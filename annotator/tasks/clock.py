"""What happens by the clock. Any number of processes may tick at once."""

import threading

from django.db import connection
from django.utils import timezone

from annotator.models import Delivery
from annotator.services.runs import schedules, webhooks

_SENDERS = 4
_SENDER = "webhook sender"


def tick() -> None:
    """Returns at once: a slow webhook holds up a thread of its own."""
    schedules.start_due_runs(timezone.now())
    webhooks.announce_ended_runs()
    busy = sum(thread.name == _SENDER for thread in threading.enumerate())
    for delivery in webhooks.claim_due(timezone.now(), _SENDERS - busy):
        threading.Thread(target=_send, args=(delivery,), name=_SENDER, daemon=True).start()


def _send(delivery: Delivery) -> None:
    try:
        webhooks.deliver(delivery)
    finally:
        connection.close()
