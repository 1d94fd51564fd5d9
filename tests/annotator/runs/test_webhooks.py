import json
import re
from datetime import timedelta
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from annotator.services.runs import checks, lifecycle, webhooks
from tests.loopback import LoopbackSite

DOCS = Path(__file__).parents[3] / "docs" / "runs.md"


class Receiver(LoopbackSite):
    def __init__(self):
        super().__init__()
        self.messages = messages = []

        class Receiving(self.RequestHandlerClass):
            def do_POST(self):
                messages.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
                self.do_GET()

        self.RequestHandlerClass = Receiving
        self.hook = self.serve("/hook")


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


def send_due(later=timedelta()):
    webhooks.announce_ended_runs()
    for delivery in webhooks.claim_due(timezone.now() + later, 10):
        webhooks.deliver(delivery)


def documented_check():
    names = {}
    exec(re.search(r"```python\n(.*?)```", DOCS.read_text(), re.DOTALL)[1], names)
    return names["is_from_roller"]


def test_a_breakage_is_sent_once_and_passes_the_documented_check(project, site, run_now, receiver, user, monkeypatch):
    secret = webhooks.set_webhook(project, receiver.hook, typed_by=user)
    site.edit(lambda html: html.partition("<dt>Maker")[0] + html.partition("wright</dd>")[2], "/item/")
    run_now()
    send_due()
    send_due(timedelta(days=1))
    ((headers, body),) = receiver.messages
    message = json.loads(body)
    alarm = next(one for one in message["data"]["alarms"] if one["slot"] == "maker")
    assert (message["type"], alarm["pages"][0]) == ("run.broken", f"{site.url}/item/0")

    check = documented_check()
    assert check(secret, headers, body)
    assert not check(secret, headers, body.replace(b"broken", b"good"))
    assert not check(webhooks.renew_secret(project), headers, body)
    monkeypatch.setattr("time.time", lambda: int(headers["webhook-timestamp"]) + 600)
    assert not check(secret, headers, body)


def test_a_run_whose_worker_died_is_announced(project, slots, receiver, user):
    webhooks.set_webhook(project, receiver.hook, typed_by=user)
    lifecycle.start_run(project.first_site)
    send_due()
    project.jobs.update(state="failed", message="Its worker stopped twice.")
    send_due()
    (message,) = (json.loads(body) for _, body in receiver.messages)
    assert (message["type"], message["data"]["error"]) == ("run.failed", "Its worker stopped twice.")


def test_a_message_is_tried_again_under_one_id_until_it_is_taken(project, receiver, user):
    webhooks.set_webhook(project, receiver.serve("/hook", status=503), typed_by=user)
    webhooks.send_test(project)
    send_due()
    send_due()
    assert len(receiver.messages) == 1
    receiver.serve("/hook")
    send_due(webhooks.PAUSES[0])
    assert project.deliveries.get().delivered
    assert [headers["webhook-id"] for headers, _ in receiver.messages] == [project.deliveries.get().message_id] * 2


def test_a_redirect_is_not_followed_and_tries_come_to_an_end(project, receiver, user):
    webhooks.set_webhook(project, receiver.redirect("/moved", receiver.hook), typed_by=user)
    webhooks.send_test(project)
    for _ in range(10):
        send_due(timedelta(days=1))
    assert receiver.requests == ["/moved"] * 8
    assert (project.deliveries.get().delivered, project.deliveries.get().due) == (False, None)


def test_a_claimed_message_waits_for_its_sender_but_not_for_ever(project, receiver, user):
    webhooks.set_webhook(project, receiver.hook, typed_by=user)
    webhooks.send_test(project)
    now = timezone.now()
    assert [len(webhooks.claim_due(now + timedelta(minutes=later), 9)) for later in (0, 1, 3)] == [1, 0, 1]


@pytest.mark.parametrize("shared", [False, True])
def test_the_guard_holds_for_webhooks(project, receiver, user, settings, shared):
    webhooks.set_webhook(project, receiver.hook, typed_by=user if shared else User.objects.create_user("bob"))
    settings.SHARED = shared
    webhooks.send_test(project)
    send_due()
    assert "private address" in project.deliveries.get().answer
    assert receiver.connections == 0


def test_the_secret_is_shown_once_and_the_address_to_editors_only(project, signed_in):
    setup = f"/projects/{project.pk}/runs/setup/"
    assert "whsec_" in signed_in.post(setup, {"part": "webhook", "webhook_url": "hooks.example/t0ken"}).text
    again = signed_in.get(setup).text
    assert ("whsec_" in again, "t0ken" in again) == (False, True)
    project.memberships.update(role="viewer")
    assert "t0ken" not in signed_in.get(setup).text


def test_an_accepted_run_is_announced_with_the_counts_of_its_screen(project, run_now, receiver, user, work):
    run_now()
    run = run_now()
    run.records.filter(position__lt=3).delete()
    send_due()
    webhooks.set_webhook(project, receiver.hook, typed_by=user)
    project.runs.filter(pk=run.pk).update(outcome="broken")
    checks.accept_run(run)
    send_due()
    work()
    send_due()
    run.refresh_from_db()
    assert [json.loads(body)["data"]["removed"] for _, body in receiver.messages] == [run.removed] == [3]
