"""Telling the user why something was refused."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest

from learner.errors import RollerError


@contextmanager
def showing_errors(request: HttpRequest) -> Iterator[None]:
    """A `RollerError` ends the block, and its message is shown on the screen that follows."""
    try:
        yield
    except RollerError as error:
        messages.error(request, str(error))
