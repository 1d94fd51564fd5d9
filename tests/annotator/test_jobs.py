import io
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse
from django_tasks_db.models import DBTaskResult

from annotator.jobs import monitor, queue, recovery, uploads
from annotator.models import Job
from annotator.services import sites
from annotator.services.pages import loading
from annotator.services.pages.store import delete_page, document_of, store_page
from annotator.services.rules import learning
from learner.utilities.html.snapshot import Snapshot
from tests.loopback import RED_SQUARE, LoopbackSite


def zipped(**pages):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, html in pages.items():
            archive.writestr(f"{name}.html", html)
    return stream.getvalue()


def upload(project, files):
    return loading.load_files(project.first_site, [SimpleUploadedFile(name, body) for name, body in files])


def test_bad_files_are_named_and_the_rest_go_on(project, work):
    files = [("a.html", b"<p>A"), ("b.pdf", b"%PDF-1.4"), ("c.html", b""), ("d.zip", zipped(e="<p>E", f="<p>A"))]
    upload(project, [*files, ("a.html", b"<p>Another A")])
    job = work()
    assert job.message == "Added 3 pages. 1 was in the project already. 2 could not be loaded."
    assert job.problems == ["b.pdf is a PDF, not a web page.", "c.html is empty."]
    assert [page.name for page in project.pages.all()] == ["a.html", "d.zip/e.html", "a.html (2)"]
    assert not uploads.folder_of(job).exists()


def test_a_job_that_ends_while_a_screen_is_drawn_still_refreshes_it(signed_in, project, work, monkeypatch):
    upload(project, [("a.html", b"<p>A")])
    monkeypatch.setattr("annotator.views.pages.find_chromium", work)  # asked after the pages have been listed
    screen = signed_in.get(reverse("pages", args=[project.pk])).text
    assert "Added 1 page" in screen
    assert "Next: label" not in screen
    [poll] = re.findall(r'id="jobs".*? hx-get="(.*?)"', screen)
    assert signed_in.get(poll).headers["HX-Trigger"] == "job-ended"


def test_an_upload_whose_files_are_gone_says_so(project, work):
    uploads.discard(upload(project, [("a.html", b"<p>A")]))
    assert "Upload them again" in work().message


def test_without_chromium_pages_are_downloaded_and_the_app_says_so(signed_in, project, work, monkeypatch, user):
    monkeypatch.setenv("ROLLER_CHROMIUM", "no-such-browser")
    with LoopbackSite() as site:
        site.serve("/red.svg", RED_SQUARE, "image/svg+xml")
        urls = [site.serve(f"/{name}", f"<p>{name}<img src=red.svg>") for name in ("one", "two")]
        loading.load_urls(project.first_site, "\n".join([site.url + "/gone", *urls]), render=True, typed_by=user)
        job = work()
    assert "/gone" in job.problems[0]
    assert "404" in job.problems[0]
    assert "Chromium was not found" in job.problems[1]
    assert "without running their scripts" in signed_in.get(reverse("pages", args=[project.pk])).text
    for page in project.pages.all():
        assert project.resources.count() == 1
        delete_page(page)
    assert project.resources.count() == 0


def test_a_redirect_leads_to_no_private_address_that_was_not_typed(project, work, user):
    with LoopbackSite() as typed, LoopbackSite() as other:
        loading.load_urls(
            project.first_site, typed.redirect("/", other.serve("/", "<p>Private")), render=False, typed_by=user
        )
        assert (work().state, other.connections, project.pages.count()) == ("failed", 0, 0)


def test_loading_and_learning_wait_in_different_queues(demo):
    upload(demo, [("a.html", b"<p>A")])
    assert queue.start(demo.first_site, "learn") == queue.start(demo.first_site, "learn")
    assert sorted(DBTaskResult.objects.values_list("queue_name", flat=True)) == ["learning", "loading"]


def test_a_page_added_later_gets_its_records(demo, work):
    queue.start(demo.first_site, "learn")
    work()
    html = document_of(demo.pages.first()).html.replace("Morning Ferry", "Evening Train")
    upload(demo, [("new.html", html.encode())])
    work()
    assert demo.pages.last().results.get().rows.first().record.plain()["name"] == ["Evening Train"]


def test_a_waiting_job_is_cancelled_at_once(demo):
    job = queue.start(demo.first_site, "learn")
    queue.cancel(job)
    queue.run_job.call(job.pk)
    assert (Job.objects.get().state, demo.rule_versions.count()) == ("cancelled", 0)


def test_a_job_cancelled_half_way_writes_nothing(demo, work, monkeypatch):
    job, score = queue.start(demo.first_site, "learn"), learning.cross_validate

    def cancel_then_score(*arguments, **options):
        assert Job.objects.get().progress > 0
        queue.cancel(job)
        return score(*arguments, **options)

    monkeypatch.setattr(monitor, "REPORT_SECONDS", 0)
    monkeypatch.setattr(learning, "cross_validate", cancel_then_score)
    assert (work().state, demo.rule_versions.count()) == ("cancelled", 0)


def test_a_crash_ends_the_job_with_a_message(demo, work, monkeypatch):
    monkeypatch.setattr("annotator.tasks.rules.learn_version", lambda *_: 1 / 0)
    queue.start(demo.first_site, "learn")
    job = work()
    assert job.state == "failed"
    assert "ZeroDivisionError" in job.message


@pytest.mark.parametrize(
    ("row", "blameless", "state"),
    [
        ({"attempts": 1}, False, "done"),
        ({"attempts": 2}, False, "failed"),
        ({"attempts": 2}, True, "done"),
        ({"attempts": 1, "cancel_requested": True}, False, "cancelled"),
    ],
)
def test_a_dead_workers_job_is_taken_up(project, work, row, blameless, state):
    upload(project, [("a.html", b"<p>A")])
    Job.objects.update(state="running", **row)
    recovery.recover("learning")
    assert Job.objects.get().state == "running"
    recovery.recover("loading", blameless=blameless)
    assert work().state == state


@pytest.mark.parametrize("attempts", [0, 1])
def test_a_job_that_is_taken_up_stores_no_page_twice(project, work, user, attempts):
    with LoopbackSite() as site:
        urls = [site.serve(f"/{name}", f"<p>{name} at noon") for name in ("one", "two")]
        loading.load_urls(project.first_site, "\n".join(urls), render=False, typed_by=user)
        store_page(project.first_site, urls[0], Snapshot("<p>one in the morning", urls[0]))
        Job.objects.update(attempts=attempts)
        assert work().message == "Added 2 pages."
    assert [page.name for page in project.pages.all()] == urls


def test_the_pages_of_a_job_that_was_given_up_get_their_records(demo, work):
    queue.start(demo.first_site, "learn")
    work()
    job = upload(demo, [("a.html", b"<p>A")])
    page = store_page(demo.first_site, "new.html", Snapshot(document_of(demo.pages.first()).html))
    Job.objects.filter(pk=job.pk).update(state="running", attempts=2)
    recovery.recover("loading")
    assert work().state == "done"
    assert page.results.get().record_count


def test_files_that_no_job_waits_for_are_removed_at_the_start(project):
    waiting, ended = (upload(project, [("a.html", b"<p>A")]) for _ in range(2))
    Job.objects.filter(pk=ended.pk).update(state="done")
    with uploads.received([SimpleUploadedFile("b.html", b"<p>B")]) as left_by_a_kill:
        recovery.tidy()
        assert not left_by_a_kill.exists()
    assert [uploads.folder_of(job).exists() for job in (waiting, ended)] == [True, False]


def test_nobody_waits_for_the_database_while_an_upload_is_copied(project):
    depths = []

    class Watched(SimpleUploadedFile):
        def chunks(self):
            depths.append(len(connection.atomic_blocks))
            return super().chunks()

    job = loading.load_files(project.first_site, [Watched("a.html", b"<p>A")])
    assert depths == [len(connection.atomic_blocks)]
    assert (uploads.folder_of(job) / "0").read_bytes() == b"<p>A"


def test_a_slow_site_holds_up_no_other_up_to_a_projects_share(project, monkeypatch):
    def states():
        for job in jobs:
            queue.run_job.call(job.pk)
        return [job.state for job in project.jobs.order_by("id")]

    monkeypatch.setattr(queue, "SITES_AT_ONCE", 2)
    first, second, third = project.first_site, sites.add_site(project, "B"), sites.add_site(project, "C")
    jobs = [queue.start(site, "catch-up", number=at) for at, site in enumerate((first, first, second, third))]
    project.jobs.filter(pk__in=[jobs[0].pk, jobs[2].pk]).update(state="running")
    assert (queue.demand("learning"), states()) == (2, ["running", "queued", "running", "queued"])
    monkeypatch.setattr(queue, "enqueue", (woken := []).append)
    queue.end(jobs[2], project.jobs.filter(pk=jobs[2].pk), Job.State.DONE, "")
    assert (woken, states()) == ([jobs[3]], ["running", "queued", "done", "done"])
