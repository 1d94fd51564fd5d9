"""benchmarks/full_disk.py fills a real disk. Here SQLite's own refusal stands in for one."""

import errno
import sqlite3
from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.urls import reverse

from annotator import disk
from annotator.jobs import queue
from annotator.models import Job
from annotator.services.pages import loading
from annotator.services.studio import annotations


def run_out_of_room(*_):
    with closing(sqlite3.connect(":memory:")) as small:
        try:
            small.executescript("PRAGMA max_page_count = 1; CREATE TABLE one (two)")
        except sqlite3.Error as error:
            raise OperationalError(*error.args) from error


@contextmanager
def full_disk():
    def refuse_writes(execute, sql, *more):
        return run_out_of_room() if sql.startswith(("INSERT", "UPDATE", "DELETE")) else execute(sql, *more)

    with connection.execute_wrapper(refuse_writes), pytest.MonkeyPatch.context() as patch:
        patch.setattr(disk, "MIN_FREE_BYTES", float("inf"))
        yield


def test_a_label_is_refused_with_the_cause_and_its_page_still_opens(signed_in, project, labeller):
    page = labeller("<p>Kettle").page
    signed_in.raise_request_exception = False
    edit = {"id": "1", "revision": 0, "changes": [{"type": "SetScroll", "scroll": True}]}

    def save():
        return signed_in.post(reverse("save-labels", args=[project.pk, page.pk]), edit, "application/json")

    with full_disk():
        refusal = save()
        assert "disk is full" in signed_in.get(reverse("label", args=[project.pk, page.pk])).text
    assert (refusal.status_code, refusal.json()) == (507, {"detail": disk.FULL})
    assert annotations.annotation_of(page).revision == 0
    assert save().json()["revision"] == 1


def test_a_job_fails_with_the_cause_and_that_is_stored_once_there_is_room(demo, work, monkeypatch):
    room = ExitStack()

    def fill_the_disk(*_):
        room.enter_context(full_disk())
        run_out_of_room()

    monkeypatch.setattr("annotator.tasks.rules.learn_version", fill_the_disk)
    monkeypatch.setattr(queue, "time", SimpleNamespace(sleep=lambda _: room.close()))
    queue.start(demo.first_site, "learn")
    job = work()
    assert (job.state, job.message) == ("failed", disk.FULL)


def test_half_an_upload_is_not_kept(project, settings, tmp_path):
    class Endless(SimpleUploadedFile):
        def chunks(self):
            yield b"<p>B"
            raise OSError(errno.ENOSPC, "No space left on device")

    settings.UPLOADS_FOLDER = tmp_path / "halves"
    with pytest.raises(OSError, match="No space"):
        loading.load_files(project.first_site, [SimpleUploadedFile("a.html", b"<p>A"), Endless("b.html", b"")])
    assert (Job.objects.count(), list(settings.UPLOADS_FOLDER.iterdir())) == (0, [])
