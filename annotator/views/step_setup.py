"""The parts of the Setup screen for a site's steps, their secrets and their inputs."""

from typing import Any

import msgspec
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest

from annotator.models import Site
from annotator.services import site_secrets
from annotator.services.site_steps import inputs_of, set_inputs, set_steps, steps_of
from annotator.views.forms import SHOWN
from learner.dataset.browsing.steps import decode_steps
from learner.errors import RollerError
from learner.feeds.crawling.inputs import placeholders_in, read_inputs
from learner.utilities.limits import MEGABYTE

ROWS_SHOWN = 5
_LARGEST_TABLE = 20 * MEGABYTE
_SECRET = "secret-"
"""Before a secret's name, the field for its value."""


def fields_of(site: Site) -> dict[str, str]:
    rows = inputs_of(site)
    (column,) = rows[0] if rows and len(rows[0]) == 1 else _wanted_columns(site)[:1] or ["term"]
    return {
        "steps": msgspec.json.format(site.steps) if steps_of(site) else "",
        "sign_in_hosts": " ".join(site.sign_in_hosts),
        "column": column,
        "terms": "\n".join(row[column] for row in rows if len(row) == 1),
    }


def _wanted_columns(site: Site) -> list[str]:
    """The placeholders of the addresses and of the steps on the start page."""
    names = (*placeholders_in(site.urls), *(name for step in steps_of(site).steps for name in step.placeholders))
    return list(dict.fromkeys(names))


def context_of(site: Site) -> dict[str, Any]:
    steps, rows, stored = steps_of(site), inputs_of(site), site_secrets.secret_names(site)
    names = dict.fromkeys((*(name for step in steps.sign_in for name in step.placeholders), *stored))
    return {
        "steps": steps,
        "secrets": [(name, name in stored) for name in names],
        "input_count": len(rows),
        "input_columns": list(rows[0]) if rows else [],
        "input_rows": [list(row.values()) for row in rows[:ROWS_SHOWN]],
    }


def _refuse_if_changed(request: HttpRequest, site: Site, name: str) -> None:
    """Steps and terms are saved whole, so an older tab would silently undo what Browse or another tab has added."""
    now = fields_of(site.locked())[name]
    if request.POST.get(SHOWN + name, now).split() != now.split():
        raise RollerError(f"The {name} have been changed meanwhile. Save again to replace them with yours.")


@transaction.atomic
def save_steps(request: HttpRequest, site: Site, fields: dict[str, str]) -> None:
    if fields["steps"] == request.POST.get("steps"):
        _refuse_if_changed(request, site, "steps")
    set_steps(site, decode_steps(fields["steps"].strip() or "{}", "The steps"))


@transaction.atomic
def save_secrets(request: HttpRequest, site: Site, fields: dict[str, str]) -> None:
    if "forget" in request.POST:
        site_secrets.forget_secrets(site)
        return
    home, before = site_secrets.required_home(site), set(site_secrets.secret_names(site))
    if request.POST.get("home", home) != home:
        raise RollerError("The start pages have been changed meanwhile. Check them, and give the secrets again.")
    posted = request.POST.dict().items()
    given = {name.removeprefix(_SECRET): value for name, value in posted if name.startswith(_SECRET) and value}
    site_secrets.set_sign_in_hosts(site, home, fields["sign_in_hosts"].replace(",", " ").split())
    site_secrets.set_secrets(site, home, given)
    if lost := sorted(before - set(site_secrets.secret_names(site))):
        messages.warning(request, f"A new sign-in host gets no stored secret. Give {' and '.join(lost)} again.")


@transaction.atomic
def save_inputs(request: HttpRequest, site: Site, fields: dict[str, str]) -> None:
    if "remove" in request.POST:
        set_inputs(site, [])
    elif table := request.FILES.get("table"):
        if (table.size or 0) > _LARGEST_TABLE:
            raise RollerError(f"A table of inputs can have {_LARGEST_TABLE // MEGABYTE} MB.")
        set_inputs(site, read_inputs(table.read(), table.name or "The table", _wanted_columns(site)))
    elif any(len(row) > 1 for row in inputs_of(site)):
        raise RollerError("The inputs are a table of several columns. Upload another, or remove it first.")
    else:
        if fields["terms"] == request.POST.get("terms"):
            _refuse_if_changed(request, site, "terms")
        column = fields["column"].strip().strip("{}")
        set_inputs(site, [{column: term.strip()} for term in fields["terms"].splitlines()])
