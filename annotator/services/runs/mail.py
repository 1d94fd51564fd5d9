"""Reports of runs as e-mail, in plain text, through the mail server that the operator has named."""

import re
from collections.abc import Iterator
from smtplib import SMTPException
from typing import Any

import msgspec
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.core.validators import validate_email
from django.db import transaction
from django.utils.text import Truncator

from annotator.models import Delivery, Project
from annotator.reporting.cells import as_text
from learner.errors import RollerError

MOST_RECIPIENTS = 10
_WIDTH = 200
_NO_SERVER = "This Roller has no mail server. Its operator names one in ROLLER_EMAIL_URL."


@transaction.atomic
def set_recipients(project: Project, typed: str) -> None:
    """Takes addresses with commas or spaces between them. None turns e-mail off."""
    addresses = list(dict.fromkeys(re.findall(r"[^\s,;]+", typed)))
    if addresses and not settings.EMAIL_HOST:
        raise RollerError(_NO_SERVER)
    if len(addresses) > MOST_RECIPIENTS:
        raise RollerError(f"A project can write to {MOST_RECIPIENTS} addresses. For more, give a mailing list's.")
    for address in addresses:
        try:
            validate_email(address)
        except ValidationError:
            raise RollerError(f"“{address[:80]}” is not an e-mail address.") from None
    project.mail_to = addresses
    project.save(update_fields=["mail_to"])
    if not addresses:
        project.deliveries.filter(by_mail=True).delete()


def send(project: Project, delivery: Delivery) -> None:
    if not settings.EMAIL_HOST:
        raise RollerError(_NO_SERVER)
    report = msgspec.json.decode(delivery.body)["data"]
    about = ", ".join(filter(None, (report["project_name"], report.get("site_name"))))
    news, lines = (
        ("a test", ["Roller can write to you."])
        if delivery.event == "test"
        else (_news(delivery.event, report), _lines(report))
    )
    headers = {"Message-ID": f"<{delivery.message_id}@roller.invalid>", "Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(_short(f"{about}: {news}"), "\n".join(lines), to=project.mail_to, headers=headers).send()
    except (SMTPException, OSError, ValueError) as error:
        raise RollerError(f"The mail server did not take it: {_short(str(error))}") from error


def _news(event: str, report: dict[str, Any]) -> str:
    if event != "run.good":
        return f"run {report['run']} {'failed' if event == 'run.failed' else 'is broken or incomplete'}"
    if condition := report.get("condition"):
        met = condition["met"]
        outcome = "could not be tested" if met is None else f"in {met:,} record{'s' * (met != 1)}"
        return f"“{condition['text']}” {outcome}"
    if not report["compared_with"]:
        return f"{report['records']:,} records"
    return (
        ", ".join(f"{report[kind]:,} {kind}" for kind in ("added", "changed", "removed") if report[kind]) or "no change"
    )


def _lines(report: dict[str, Any]) -> Iterator[str]:
    yield f"Run {report['run']}: {report['error'] or report['summary'] or 'ended'}"
    if report["unconfirmed"]:
        yield "Its rule comes from Roller's guesses, which nobody has confirmed."
    yield from (alarm["message"] for alarm in report["alarms"])
    if settings.PUBLIC_URL:
        yield report["url"]
    changes, left_out = report["changes"], report["changes_left_out"]
    if (condition := report.get("condition")) and condition["met"] is None:
        yield "The rule lacks the condition's slot, or was learnt before that held numbers. Learn again."
    elif condition:
        changes, left_out = condition["records"], condition["met"] - len(condition["records"])
    for change in changes:
        yield f"\n{change['kind'].capitalize()}: {change['page']}"
        before, after = _flat(change["before"] or change["after"]), _flat(change["after"] or change["before"])
        for slot in after | before:
            old, new = (_short(", ".join(side.get(slot, ["(none)"]))) for side in (before, after))
            yield f"  {slot}: {new}" if before.get(slot) == after.get(slot) else f"  {slot}: {old} → {new}"
    if left_out:
        yield f"\nAnd {left_out:,} more, on the run's screen."


def _flat(record: dict[str, list[Any]], prefix: str = "") -> dict[str, list[str]]:
    """A plain record's values as text, by their slots' paths. Unlike a nested record, a price holds no lists."""
    texts: dict[str, list[str]] = {}
    for slot, values in record.items():
        for value in values:
            is_nested = isinstance(value, dict) and all(isinstance(one, list) for one in value.values())
            inner = _flat(value, f"{prefix}{slot}.") if is_nested else {prefix + slot: [as_text(value)]}
            for path, some in inner.items():
                texts.setdefault(path, []).extend(some)
    return texts


def _short(text: str) -> str:
    return Truncator(" ".join(text.split())).chars(_WIDTH)
