"""The display of a refusal as a message on the next screen."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator.access import View, in_project, site_of
from annotator.models import Project
from learner.errors import RollerError


@contextmanager
def showing_errors(request: HttpRequest) -> Iterator[None]:
    """A `RollerError` ends the block, and its message is shown on the screen that follows."""
    try:
        yield
    except RollerError as error:
        messages.error(request, str(error))


Action = Callable[..., HttpResponseBase | None]


def action(
    screen: str, allowed: Callable[[View], View] = in_project, method: Callable[[View], View] = require_POST
) -> Callable[[Action], View]:
    """Decorates a project's view, which then leads back to `screen` if it returns nothing or is refused."""

    def decorator(act: Action) -> View:
        @wraps(act)
        def view(request: HttpRequest, project: Project, **arguments: Any) -> HttpResponseBase:
            with showing_errors(request):
                return act(request, project, **arguments) or redirect(screen, site_of(request).address)
            return redirect(screen, site_of(request).address)

        return method(allowed(view))

    return decorator
