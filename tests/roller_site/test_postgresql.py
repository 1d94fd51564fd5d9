"""What only shows where transactions overlap. `make test-postgres` runs these."""

import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from zlib import crc32

import psutil
import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.urls import reverse

from annotator.jobs import queue
from annotator.models import Job, Membership
from annotator.services.pages import loading
from annotator.services.projects import create_project
from tests.loopback import LoopbackSite
from tests.running_app import ROLLER, RunningApp, eventually

pytestmark = [
    pytest.mark.skipif(connection.vendor != "postgresql", reason="needs make test-postgres"),
    pytest.mark.django_db(transaction=True),
]


@pytest.fixture
def ann():
    return User.objects.create_superuser("ann")


@pytest.fixture
def own_database(monkeypatch):
    """Servers that the test starts use the test's database."""
    url = os.environ["TEST_DATABASE_URL"].rpartition("/")[0] + "/" + connection.settings_dict["NAME"]
    monkeypatch.setenv("DATABASE_URL", url)


def at_once(act, arguments):
    start = threading.Barrier(len(arguments))

    def when_all_are_ready(argument):
        start.wait(60)
        try:
            return act(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as threads:
        return list(threads.map(when_all_are_ready, arguments))


def browser_of(user):
    client = Client()
    client.force_login(user)
    return client


def test_requests_at_once_make_each_slot_once(ann):
    project, names = create_project(ann, "Shop"), [f"slot {number}" for number in range(20)]
    browsers = [browser_of(ann) for _ in range(4)]
    at_once(
        lambda one: one.post(f"/api/v1/projects/{project.pk}/slots", {"paths": names}, "application/json"), browsers
    )
    assert [slot.name for slot in project.slots.all()] == names


def test_two_owners_who_leave_at_once_leave_an_owner(ann):
    bo = User.objects.create_user("bo")
    for _ in range(10):
        project = create_project(ann, "Shop")
        project.memberships.create(user=bo, role="owner")
        address = reverse("leave-project", args=[project.pk])
        at_once(lambda browser, address=address: browser.post(address), [browser_of(ann), browser_of(bo)])
    assert Membership.objects.count() == 10


def test_text_that_postgresql_cannot_hold_is_marked(ann):
    project = create_project(ann, "Shop")
    project.jobs.create(site=project.first_site, kind="load", message="a\0b", problems=["c\0d\ud800", "\\u0000"])
    assert project.jobs.filter(message__contains="\0").get().problems == ["c\ufffdd\ufffd", "\\u0000"]


class HeldSite(LoopbackSite):
    """Answers nobody until it is released."""

    def __init__(self):
        self.released, self.waiting = threading.Event(), []
        super().__init__()

    def finish_request(self, request, address):
        self.waiting.append(address)
        self.released.wait(120)
        super().finish_request(request, address)


def lock_holders():
    with connection.cursor() as cursor:
        cursor.execute("SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted")
        return [pid for (pid,) in cursor.fetchall()]


def test_a_lost_lock_is_taken_again_and_a_server_that_cannot_have_it_stops(tmp_path, own_database):
    with RunningApp(tmp_path) as app, connection.cursor() as cursor:
        (first,) = lock_holders()
        cursor.execute("SELECT pg_terminate_backend(%s)", [first])  # as a restart of PostgreSQL does
        (second,) = eventually(lambda: set(lock_holders()) - {first})
        cursor.execute("SELECT pg_terminate_backend(%s), pg_advisory_lock(%s)", [second, crc32(b"roller serve")])
        assert app.process.wait(60) == 1
        cursor.execute("SELECT pg_advisory_unlock_all()")


def test_workers_share_the_jobs_and_only_a_dead_ones_is_taken_up(ann, tmp_path, own_database):
    with HeldSite() as site, RunningApp(tmp_path / "data", "--workers", "2") as app:
        second = [ROLLER, "serve", "--port", "0", "--no-open", "--data", tmp_path / "other"]
        assert (
            "already using this database" in subprocess.run(second, capture_output=True, text=True, timeout=120).stderr
        )

        shop, library = create_project(ann, "Shop"), create_project(ann, "Library")
        doomed, behind, spared = (
            loading.load_urls(project.first_site, site.serve(f"/{number}", f"<p>{number}"), render=False, typed_by=ann)
            for number, project in enumerate([shop, shop, library])
        )
        for job in (doomed, behind, spared) * 3:
            queue.run_job.using(queue_name="loading").enqueue(job.pk)
        eventually(lambda: len(site.waiting) == 2)
        workers = dict(Job.objects.filter(state="running").values_list("id", "worker"))
        assert workers.keys() == {doomed.pk, spared.pk}

        children = psutil.Process(app.process.pid).children()
        next(one for one in children if one.environ()["ROLLER_WORKER"] == workers[doomed.pk]).kill()
        eventually(lambda: len(site.waiting) == 3)
        site.released.set()
        eventually(lambda: not Job.objects.filter(state__in=Job.ACTIVE).exists())
    ended = list(Job.objects.order_by("id").values_list("state", "attempts"))
    assert ended == [("done", 2), ("done", 1), ("done", 1)]
    assert [page.short_name for page in shop.pages.all()] == ["/0", "/1"]
