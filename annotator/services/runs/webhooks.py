"""Telling how a run ended: the queue of messages, and their posting in the Standard Webhooks format."""

import secrets
from base64 import b64encode
from contextlib import closing
from datetime import datetime, timedelta
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from standardwebhooks import Webhook

from annotator.locking import taking_turns
from annotator.models import Delivery, Job, Project, Run
from annotator.services import network
from annotator.services.encryption import decrypt, encrypt
from annotator.services.runs import mail
from annotator.services.runs.reports import report_of
from learner.errors import RollerError
from learner.utilities.urls import login_in, normalise_url, without_login
from learner.utilities.web.client import HttpClient, Request
from learner.utilities.web.responses import BROKE_OFF, LoadFailure, TooSlow

PAUSES = [timedelta(minutes=minutes) for minutes in (0.25, 1, 5, 30, 120, 360, 960)]
"""Before each further try: eight tries in about a day."""
_ANSWER_SECONDS = 15
_LEASE = timedelta(minutes=2)
_KEPT = 50
_LONGEST = 2000


@transaction.atomic
def set_webhook(project: Project, url: str, *, typed_by: User | None = None) -> str | None:
    """An empty address turns it off. Returns the signing secret if one was made; it is not shown again."""
    if len(url) > _LONGEST or not url.strip().isprintable():
        raise RollerError(f"A webhook's address is one line of at most {_LONGEST:,} characters.")
    url = normalise_url(url) if url.strip() else ""
    if url != without_login(url):
        raise RollerError("Leave the user and password out of the webhook's address: the signature shows who sent it.")
    project.refresh_from_db()
    project.webhook_vouched = network.vouched_for(typed_by, [url]) or [url] * (url in project.webhook_vouched)
    project.webhook_url = url
    if not url:
        project.sealed_webhook_secret = ""
        project.deliveries.filter(by_mail=False).delete()
    project.save(update_fields=["webhook_url", "webhook_vouched", "sealed_webhook_secret"])
    return renew_secret(project) if url and not project.sealed_webhook_secret else None


def renew_secret(project: Project) -> str:
    _require_webhook(project)
    secret = "whsec_" + b64encode(secrets.token_bytes(32)).decode()
    project.sealed_webhook_secret = encrypt(secret.encode())
    project.save(update_fields=["sealed_webhook_secret"])
    return secret


def send_test(project: Project) -> None:
    _require_webhook(project)
    _send_later(project, "test", {})


def send_test_mail(project: Project) -> None:
    if not project.mail_to:
        raise RollerError("Give an e-mail address first.")
    _send_later(project, "test", {}, by_mail=True)


def _require_webhook(project: Project) -> None:
    if not project.webhook_url:
        raise RollerError("Give the webhook's address first.")


def announce_ended_runs() -> None:
    """Not left to the run's own job, which cannot speak of a worker that died.

    A run that is being compared again, as after it was accepted, waits for its new counts.
    """
    recounting = Job.objects.filter(kind="rekey", state__in=Job.ACTIVE).values("site")
    ended = Run.objects.filter(announced=False).exclude(job__state__in=Job.ACTIVE).exclude(site__in=recounting)
    for run in ended.select_related("job", "project", "site", "version").order_by("id"):
        project = run.project
        is_heard = run.state != Job.State.CANCELLED and (project.webhook_url or project.mail_to)
        report = report_of(run) if is_heard else None  # before the transaction, as it may read every record
        with taking_turns(run.project_id), transaction.atomic():
            ours = Run.objects.filter(pk=run.pk, announced=False, job=run.job, outcome=run.outcome)
            if ours.update(announced=True) and report:
                if project.webhook_url:
                    _send_later(project, f"run.{run.state}", report)
                if project.mail_to:
                    _send_later(project, f"run.{run.state}", report, by_mail=True)


def _send_later(project: Project, event: str, data: dict[str, Any], *, by_mail: bool = False) -> None:
    now = timezone.now()
    message = {"type": event, "timestamp": now, "data": {"project": project.pk, "project_name": project.name, **data}}
    project.deliveries.create(
        message_id=f"msg_{secrets.token_hex(16)}",
        event=event,
        body=msgspec.json.encode(message).decode(),
        due=now,
        by_mail=by_mail,
    )
    old = project.deliveries.filter(due=None).values_list("id", flat=True)[_KEPT:]
    project.deliveries.filter(id__in=list(old)).delete()


def claim_due(now: datetime, most: int) -> list[Delivery]:
    """Putting a message off is what claims it, so one whose sender dies comes due again."""
    return [
        one
        for one in Delivery.objects.filter(due__lte=now).order_by("due")[:most]
        if Delivery.objects.filter(pk=one.pk, due=one.due).update(due=now + _LEASE)
    ]


def deliver(delivery: Delivery) -> None:
    project = Project.objects.filter(pk=delivery.project_id).first() or Project()
    try:
        if delivery.by_mail:
            mail.send(project, delivery)
            delivered, answer = True, "The mail server took it."
        else:
            status = _post(project, delivery)
            delivered, answer = 200 <= status < 300, f"The server answered {status}."
    except RollerError as error:
        delivered, answer = False, f"{str(error).removesuffix('.')}."
    due = None if delivered or delivery.attempts >= len(PAUSES) else timezone.now() + PAUSES[delivery.attempts]
    Delivery.objects.filter(pk=delivery.pk).update(
        attempts=F("attempts") + 1, delivered=delivered, answer=answer, due=due
    )


def _post(project: Project, delivery: Delivery) -> int:
    """No redirect is followed, and the answer's body is not read."""
    now, signer = timezone.now(), Webhook(decrypt(project.sealed_webhook_secret, "webhook's secret").decode())
    headers = {
        "content-type": "application/json",
        "user-agent": "Roller",
        "webhook-id": delivery.message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signer.sign(delivery.message_id, now, delivery.body),
    }
    request = Request(headers, delivery.body.encode(), "*/*", max_bytes=0, seconds=_ANSWER_SECONDS)
    with closing(HttpClient(network.guard(project.webhook_vouched))) as client:
        if login := login_in(project.webhook_url):
            client.add_login(login)
        try:
            return client.send(without_login(project.webhook_url), request).status
        except TooSlow:
            raise RollerError(f"No answer came in {_ANSWER_SECONDS} seconds") from None
        except LoadFailure as error:
            raise RollerError("The connection broke off" if error.cause == BROKE_OFF else error.cause) from None
