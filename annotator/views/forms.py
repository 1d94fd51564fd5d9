"""The detection of which fields a user changed in a form, so that it does not revert another tab's changes."""

from collections.abc import Iterable

from django.http import HttpRequest

SHOWN = "shown-"
"""Before a field's name, the hidden field with the value that the form was drawn with. The `shown` tag writes it."""


def edited_fields(request: HttpRequest, names: Iterable[str]) -> dict[str, str]:
    """The posted values of those fields that differ from what the form showed. An unticked box counts as empty."""
    posted = request.POST
    return {
        name: posted.get(name, "")
        for name in names
        if (posted.get(name, "") != posted[SHOWN + name] if SHOWN + name in posted else name in posted)
    }
