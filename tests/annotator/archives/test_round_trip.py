import io
import json
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from annotator.archives import format, transfer
from annotator.jobs import queue
from annotator.models import Delivery, Job, Page, Resource
from annotator.services import site_secrets
from annotator.services.accounts.tokens import create_api_token
from annotator.services.ontology import slots
from annotator.services.pages.store import store_page
from annotator.services.rules import results
from annotator.services.rules.learning import learn_version
from annotator.services.runs import lifecycle, repairs, schedules, sources, webhooks
from annotator.services.studio import annotations
from benchmarks import shop
from learner import Monitor
from learner.utilities.html import snapshot
from learner.utilities.html.snapshot import Snapshot
from tests.archive_files import EARLIER, GOODS, changed, exported, files_of, imported, zipped
from tests.project_view import view_of


@pytest.fixture
def goods(user):
    return imported(user)


@pytest.mark.parametrize("version", range(1, format.VERSION + 1))
def test_an_archive_of_each_format_version_opens(signed_in, user, project, version):
    slots.add_slots(project, "so, that, ids, differ")
    folder = EARLIER / f"archive-{version}"
    goods = imported(user, (folder / "goods.roller.zip").read_bytes())
    assert view_of(signed_in, goods.pk) == json.loads((folder / "project.json").read_bytes())


def test_an_import_of_version_1_gives_the_site_that_the_migration_does(user):
    """`GOODS` was exported from the migrated data folder. An import switches off what would start or sign in."""

    def site_in(archive):
        (site,) = json.loads(files_of(archive)["project.jsonl"])["sites"]
        return site | site.pop("source")

    first = imported(user, (EARLIER / "archive-1" / "goods.roller.zip").read_bytes())
    migrated = site_in(GOODS.read_bytes())
    assert all(migrated.pop(name) for name in ("schedule", "had_headers", "had_webhook"))
    assert site_in(exported(first)) == migrated


def test_a_copy_has_the_same_archive_and_learns_the_same_rule(project, labeller, user):
    for name, price in (("Pot", "$3"), ("Rake", "$14")):
        page = labeller(f"<h1>{name}</h1><p>Offer<li><b>{price}</b>", f"{name}.html")
        page.click("name", name)
        page.click("offer.price", price)
        page.complete()
    original = learn_version(project.first_site, Monitor())
    copy = imported(user, archive := exported(project))
    assert copy.name == "Shop (2)"
    copy.name = project.name
    copy.save()
    assert files_of(exported(copy)) == files_of(archive)
    again = learn_version(copy.first_site, Monitor())
    assert (bytes(again.body), again.scores) == (bytes(original.body), original.scores)


def test_a_rule_is_out_of_date_after_import_only_if_it_was_before(signed_in, goods, user):
    def stale(project):
        return signed_in.get(reverse("results", args=[project.pk])).context["stale"]

    assert not stale(goods)
    slots.add_slots(goods, "weight")
    assert stale(imported(user, exported(goods)))


def test_undoing_restoring_and_repairing_go_on_where_they_were(goods):
    page = goods.pages.get(name__endswith="/item/4")

    def travel(by):
        revision = annotations.annotation_of(page).revision
        labels = annotations.labels_of(annotations.edit(page, revision, annotations.HistoryMove(by)))
        names = dict(goods.slots.values_list("id", "name"))
        return sorted(names[one.slot] for one in labels.labels), [names[one] for one in labels.absent]

    assert travel(1) == (["author", "colour", "name"], ["maker"])
    slots.restore_slot(goods.slots.get(name="colour"))
    assert [travel(-1), travel(-1)] == [(["author", "colour", "name"], []), (["name"], [])]
    pages = goods.pages.count()
    repairs.adopt_repair(repairs.repair_of(goods.runs.get(number=3)))
    goods.refresh_from_db()
    assert (goods.first_site.live_rule.number, goods.pages.count() > pages) == (3, True)
    assert lifecycle.start_run(goods.first_site).number == 5


def test_no_secret_is_exported(goods, user):
    sources.set_source(goods.first_site, "https://ann:SECRET@shop.example/", headers="Cookie: id=SECRET")
    site_secrets.set_sign_in_hosts(goods.first_site, "https://shop.example/", ["SECRET.example"])
    site_secrets.set_secrets(goods.first_site, "https://shop.example/", {"password": "SECRET"})
    site_secrets.save_session(goods.first_site, "https://shop.example/", "SECRET")
    signing = webhooks.set_webhook(goods, "https://hooks.example/SECRET")
    webhooks.send_test(goods)
    goods.memberships.create(user=User.objects.create_user("SECRET"), role="viewer")
    for login in ("ann:SECRET@", ""):
        url = f"https://{login}shop.example/"
        look = {url + "a.css": snapshot.Resource("text/css", b"p {}")}
        store_page(goods.first_site, url, Snapshot("<link rel=stylesheet href=a.css><p>Members", url, resources=look))
    source, archive = goods.first_site, exported(goods)
    everything = b"".join(files_of(archive).values()).decode()
    sealed = (source.sealed_headers, source.sealed_secrets, source.sealed_session, goods.sealed_webhook_secret)
    for secret in ("SECRET", "secret.example", signing, *sealed):
        assert secret not in everything
    pages = imported(user, archive).pages.filter(url="https://shop.example/")
    assert [(one.name, one.resources.get().url) for one in pages] == [
        ("https://shop.example/", "https://shop.example/a.css"),
        ("https://shop.example/ (2)", "https://shop.example/a.css"),
    ]


def test_an_import_trusts_no_host_and_starts_nothing(goods, user):
    sources.set_source(goods.first_site, "http://127.0.0.1:9/", typed_by=user)
    schedules.set_schedule(goods.first_site, "* * * * *")
    webhooks.set_webhook(goods, "http://127.0.0.1:9/hook", typed_by=user)
    assert lifecycle.start_run(goods.first_site).vouched
    archive = exported(goods)
    goods.delete()
    copy = imported(user, archive)
    schedules.start_due_runs(timezone.now() + timedelta(days=400))
    webhooks.set_webhook(copy, "https://hooks.example/")
    webhooks.announce_ended_runs()
    assert (copy.first_site.vouched, copy.first_site.schedule, copy.runs.first().state) == ([], "", "cancelled")
    assert not any(run.vouched for run in copy.runs.all())
    assert not Job.objects.filter(state__in=Job.ACTIVE).exists()
    assert not Delivery.objects.exists()


def test_content_is_stored_under_its_own_digest_and_project(goods, user):
    before = list(Resource.objects.values_list("digest", "body"))
    files = changed("resources.jsonl", lambda entries: entries[0].update(body="b3RoZXI="))
    other = imported(user, zipped(changed("pages.jsonl", lambda entries: entries[0].update(html="<p>Other"), files)))
    assert list(goods.resources.values_list("digest", "body")) == before
    assert other.resources.order_by("id").first().digest not in dict(before)
    assert Page.objects.filter(digest=other.pages.first().digest).count() == 1


def test_pages_that_had_no_records_yet_get_them(goods, user, work):
    count = results.rows_of(goods.first_site.live_rule).count()
    store_page(goods.first_site, "late.html", Snapshot(shop.detail_page(8)))
    copy = imported(user, exported(goods))
    assert (work().state, results.rows_of(copy.first_site.live_rule).count()) == ("done", count + 1)


def test_queries_do_not_grow_with_the_pages(goods, user):
    def queries():
        with CaptureQueriesContext(connection) as made:
            imported(user, exported(goods))
        return len(made)

    few = queries()
    for number in range(40):
        store_page(goods.first_site, f"{number}.html", Snapshot(f"<p>{number}"))
    queue.run_job.call(queue.start(goods.first_site, "extract-again", numbers=[2]).pk)
    assert goods.first_site.live_rule.results.count() == goods.pages.count()
    assert queries() <= few + 2


def test_on_the_screens(signed_in, client):
    screen = signed_in.post(reverse("import-project"), {"archive": GOODS.open("rb")}, follow=True)
    assert "Imported “Goods”" in screen.text
    assert "“30 6 * * 1” in Europe/Paris, is off" in screen.text
    response = signed_in.get(reverse("export-project", args=[screen.context["project"].pk]))
    assert response["Content-Disposition"] == 'attachment; filename="goods.roller.zip"'
    assert files_of(response.getvalue())["pages.jsonl"] == files_of()["pages.jsonl"]
    assert "Choose one project archive" in signed_in.post(reverse("import-project"), follow=True).text


def test_in_the_api(client, user, monkeypatch):
    def send(body, **options):
        headers = {"Authorization": f"Bearer {create_api_token(user, 'Tests', **options)}"}
        return client.post("/api/v1/projects/import", {"archive": io.BytesIO(body)}, headers=headers), headers

    made, headers = send(GOODS.read_bytes())
    assert (made.status_code, made.json()["live_rule"], len(made.json()["notes"])) == (201, 2, 3)
    archive = client.get(f"/api/v1/projects/{made.json()['id']}/archive", headers=headers).getvalue()
    assert send(archive)[0].json()["name"] == "Goods (2)"
    assert send(archive, read_only=True)[0].status_code == 403
    assert "cut short" in send(archive[:-50])[0].json()["detail"]
    with transfer.TRANSFERS, transfer.TRANSFERS:
        assert send(archive)[0].status_code == 429
