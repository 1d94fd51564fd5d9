"""Which addresses the server connects to on a user's behalf, and as whom."""

from collections.abc import Iterable

import msgspec
from django.conf import settings
from django.contrib.auth.models import User

from annotator.models import Project, Source
from annotator.services.encryption import decrypt
from learner.utilities.guard import Guard
from learner.utilities.web.visitor import Visitor


def vouched_for(user: User | None, urls: Iterable[str]) -> list[str]:
    """Those of the typed addresses that may be private: all if the server's owner typed them, and none otherwise.

    Keep the answer with the job or schedule, and give it to `guard` when the time comes to connect.
    """
    return list(urls) if user and user.is_superuser and not settings.SHARED else []


def guard(vouched: Iterable[str] = ()) -> Guard:
    """Once a server is shared, what was vouched for before counts no longer."""
    return Guard(tuple(settings.ALLOWED_NETWORKS)).trusting(() if settings.SHARED else vouched)


def visitor_of(project: Project) -> Visitor:
    """The project's language, and its cookies and headers with the origin that they were given for."""
    source = Source.objects.filter(project=project).first() or Source()
    stored = decrypt(source.sealed_headers, "source's cookies and headers") if source.sealed_headers else b"{}"
    return Visitor.of(source.headers_origin, msgspec.json.decode(stored, type=dict[str, str]), source.language)
