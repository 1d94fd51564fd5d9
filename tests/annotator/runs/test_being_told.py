"""Reports, e-mail, history and the file of changes, on runs that are written straight into the database."""

import csv
import io
import json
import ssl
import threading
from email import message_from_bytes, policy
from socketserver import StreamRequestHandler, TCPServer

import pytest
import trustme
from django.utils import timezone

from annotator.batches import as_json
from annotator.services.ontology.slots import add_slots, change_slot
from annotator.services.rules.learning import learn_version
from annotator.services.runs import conditions, lifecycle, mail, reports, webhooks
from annotator.services.runs.changes import compare_again
from annotator.services.runs.history import history_of
from annotator.services.runs.sources import set_source
from learner import Monitor
from learner.dataset.record import Record, Value
from learner.errors import RollerError
from roller_site import environment


@pytest.fixture
def price(project, labeller):
    """The id of the price, in a project whose rule has that and a name, which is the key."""
    name, price = add_slots(project, "name, price")
    change_slot(name, key=True)
    change_slot(price, datatype="price")
    page = labeller("<h1>Lamp</h1><b>$5</b>")
    page.click("name", "Lamp")
    page.click("price", "$5")
    learn_version(project.first_site, Monitor())
    set_source(project.first_site, "shop.example")
    return str(price.pk)


@pytest.fixture
def run_with(project, price):
    def run_with(outcome="good", complete=True, **prices):
        run = lifecycle.start_run(project.first_site)
        for position, (name, amount) in enumerate(prices.items()):
            value = Value(f"${amount}", typed={"amount": amount, "currency": "$"})
            record = Record({"name": [Value(name)], "price": [value]})
            run.records.create(position=position, page="http://shop.example/", data=as_json(record))
        run.outcome, run.complete, run.record_count = outcome, complete, len(prices)
        run.save()
        project.jobs.update(state="done")
        compare_again(run, Monitor())
        return project.runs.get(pk=run.pk)

    return run_with


class Postbox(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        while command := self.rfile.readline():
            if self.server.tls and command.upper().startswith(b"EHLO"):
                self.wfile.write(b"250-hello\r\n250-STARTTLS\r\n")
            if command.upper().startswith(b"STARTTLS"):
                self.wfile.write(b"220 go on\r\n")
                try:
                    self.request = self.server.tls.wrap_socket(self.request, server_side=True)
                except OSError:  # the client does not trust the certificate
                    return
                self.setup()
                continue
            if command.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                letter = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.letters.append(message_from_bytes(letter, policy=policy.default))
                self.server.was_encrypted = isinstance(self.request, ssl.SSLSocket)
            is_refused = self.server.is_full and command.upper().startswith(b"RCPT")
            self.wfile.write(b"452 full\r\n" if is_refused else b"250 ok\r\n")
        self.request.close()


@pytest.fixture
def postbox(settings):
    with TCPServer(("127.0.0.1", 0), Postbox) as server:
        server.letters, server.is_full, server.tls = [], False, None
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.server_address
        settings.DEFAULT_FROM_EMAIL = "roller@example.com"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def send_due():
    webhooks.announce_ended_runs()
    for delivery in webhooks.claim_due(timezone.now() + webhooks.PAUSES[0], 10):
        webhooks.deliver(delivery)


def test_a_report_has_old_and_new_values_within_bounds(project, run_with):
    webhooks.set_webhook(project, "https://hooks.example/")
    run_with(lamp=30, rug=9)
    run_with(lamp=25, **{"x" * reports.MOST_BYTES: 1}, **{f"jar{number}": 1 for number in range(60)})
    webhooks.announce_ended_runs()
    report = json.loads(project.deliveries.first().body)["data"]
    first = report["changes"][0]
    assert [first[side]["price"][0]["amount"] for side in ("before", "after")] == [30, 25]
    assert (len(report["changes"]), report["changes_left_out"]) == (49, 14)


@pytest.mark.parametrize(
    ("when", "test", "value", "told"),
    [
        ("always", "", "", [1, 2, 3, 4, 5, 6]),
        ("change", "", "", [1, 3, 4, 5, 6]),
        ("condition", "is below", "20", [4, 6]),
        ("condition", "is above", "29.5", [1, 5, 6]),
        ("condition", "is", "25.0", [3, 6]),
        ("condition", "contains", "$1", [4, 6]),
    ],
)
def test_when_a_project_is_told(project, price, run_with, when, test, value, told):
    conditions.set_when(project, when, price, test, value)
    runs = [run_with(lamp=30), run_with(lamp=30), run_with(lamp=25), run_with(lamp=19), run_with(lamp=19, rug=50)]
    runs.append(run_with("broken", lamp=19, rug=50))
    assert [run.number for run in runs if reports.report_of(run)] == told


def test_a_condition_that_cannot_be_tested_is_refused_or_reported(project, price, run_with):
    (stock,) = add_slots(project, "stock")
    for slot, value, refusal in (
        (stock.pk, "3", "holds no numbers"),
        (price, "$3", "plain number"),
        ("", "3", "needs"),
    ):
        with pytest.raises(RollerError, match=refusal):
            conditions.set_when(project, "condition", str(slot), "is below", value)
    conditions.set_when(project, "condition", str(stock.pk), "is", "none")
    assert reports.report_of(run_with(lamp=1))["condition"] == {"text": "stock is none", "met": None, "records": []}


def test_a_price_that_falls_below_a_limit_is_mailed_once(project, price, run_with, postbox, signed_in):
    setup = f"/projects/{project.pk}/runs/setup/"
    signed_in.post(setup, {"part": "mail", "mail_to": "ann@example.com, bo@example.com"})
    signed_in.post(
        setup, {"part": "when", "when": "condition", "if_slot": price, "if_test": "is below", "if_value": 20}
    )
    run_with(Lämp=30, rug=40)
    run_with(Lämp=19, rug=41)
    postbox.is_full = True
    send_due()
    assert "did not take it" in signed_in.get(setup).text
    postbox.is_full = False
    send_due()
    send_due()
    (letter,) = postbox.letters
    assert (letter["To"], letter["Subject"]) == (
        "ann@example.com, bo@example.com",
        "Shop: “price is below 20” in 1 record",
    )
    assert letter.get_content().splitlines()[-2:] == ["  name: Lämp", "  price: 30 $ → 19 $"]
    signed_in.post(setup, {"part": "mail", "test": ""})
    send_due()
    assert postbox.letters[1]["Subject"] == "Shop: a test"


def test_starttls_is_insisted_on_with_a_trusted_certificate(project, postbox, settings, monkeypatch, tmp_path):
    def answer():
        webhooks.send_test_mail(project)
        send_due()
        return project.deliveries.first().answer

    settings.EMAIL_USE_TLS, authority = True, trustme.CA()
    mail.set_recipients(project, "ann@example.com")
    assert "STARTTLS extension not supported" in answer()
    postbox.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(postbox.tls)
    assert ("certificate verify failed" in answer(), postbox.letters) == (True, [])
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    answer()
    assert (postbox.letters[0]["Subject"], postbox.was_encrypted) == ("Shop: a test", True)


def test_the_api_sets_who_is_told_and_when(project, price, signed_in, settings):
    def patch(**fields):
        return signed_in.patch(address, fields, "application/json")

    address, settings.EMAIL_HOST = f"/api/v1/projects/{project.pk}/notifications", "mail.example"
    condition = {"slot": int(price), "test": "is below", "value": "20"}
    wanted = {"webhook_url": "https://hook.example/a", "mail_to": ["ann@example.com"], "when": "condition"}
    answer = patch(**wanted, condition=condition).json()
    assert answer["webhook_secret"].startswith("whsec_")
    stored = wanted | {"condition": condition, "webhook_secret": None}
    assert patch(**answer).json() == stored
    for bad in ({"condition": condition | {"value": "cheap"}}, {"condition": None}, {"webhook_url": "ftp://a"}):
        assert patch(mail_to=[], **bad).status_code == 400
    assert signed_in.get(address).json() == stored
    assert patch(when="change").json() == stored | {"when": "change", "condition": None}
    assert patch(condition=condition).status_code == 400
    project.memberships.update(role="viewer")
    assert signed_in.get(address).status_code == 403


def test_addresses_need_a_server_and_are_checked(project, settings):
    with pytest.raises(RollerError, match="no mail server"):
        mail.set_recipients(project, "ann@example.com")
    settings.EMAIL_HOST = "mail.example"
    with pytest.raises(RollerError, match="“Bcc:” is not an e-mail address"):
        mail.set_recipients(project, "ann@example.com\nBcc: bo@example.com")


def test_the_mail_server_is_spoken_to_in_tls_unless_it_is_here(monkeypatch):
    def server(url):
        monkeypatch.setenv("ROLLER_EMAIL_URL", url)
        return environment.mail_server()[:6]

    monkeypatch.setenv("ROLLER_EMAIL_FROM", "roller@example.com")
    assert server("smtp://ann:p%40ss@mail.example") == ("mail.example", 587, "ann", "p@ss", True, False)
    assert server("smtps://mail.example") == ("mail.example", 465, "", "", False, True)
    assert server("smtp://localhost:2525") == ("localhost", 2525, "", "", False, False)
    with pytest.raises(RollerError, match="of the form"):
        server("smtp://mail.example:port")


def test_a_history_goes_back_to_the_addition_past_runs_that_say_nothing(project, run_with, signed_in):
    run_with(rug=1)
    run_with(rug=2, lamp=30)
    run_with(rug=3, lamp=30)
    run_with("broken", rug=3, lamp=999)
    run_with(complete=False, rug=3)
    run = run_with(rug=3, lamp=19)
    row = run.records.get(position=1)
    seen = [(one.run, one.kind, one.record.values["price"][0].text) for one in history_of(run, row.record, row.page)]
    assert seen == [(6, "changed", "$19"), (3, "", "$30"), (2, "added", "$30")]
    address = f"/projects/{project.pk}/runs/6/"
    for shown, query in (("records", "record=1"), ("changed", f"change={run.changes.get().pk}")):
        assert f"history?{query}" in signed_in.get(address, {"show": shown}, follow=True).text
        assert "price over time, between 19 $ and 30 $" in signed_in.get(f"{address}history?{query}").text


def test_the_changes_are_a_table(project, run_with, signed_in):
    run_with(lamp=30, rug=9)
    run_with(lamp=25, jar=1)
    address = f"/api/v1/projects/{project.pk}/runs/%d/changes.csv"
    rows = csv.DictReader(io.StringIO(signed_in.get(address % 2).getvalue().decode("utf-8-sig")))
    assert [(row["change"], row["before.price"], row["after.price"]) for row in rows] == [
        ("changed", "30", "25"),
        ("added", "", "1"),
        ("removed", "9", ""),
    ]
    assert signed_in.get(address % 1).status_code == 400
