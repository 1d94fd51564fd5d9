"""Which addresses the server connects to on a user's behalf."""

from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth.models import User

from learner.utilities.guard import Guard


def vouched_for(user: User | None, urls: Iterable[str]) -> list[str]:
    """Those of the typed addresses that may be private: all if the server's owner typed them, and none otherwise.

    Keep the answer with the job or schedule, and give it to `guard` when the time comes to connect.
    """
    return list(urls) if user and user.is_superuser and not settings.SHARED else []


def guard(vouched: Iterable[str] = ()) -> Guard:
    """Once a server is shared, what was vouched for before counts no longer."""
    return Guard(tuple(settings.ALLOWED_NETWORKS)).trusting(() if settings.SHARED else vouched)
