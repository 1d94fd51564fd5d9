"""A large project takes minutes to delete, and the rest of Roller goes on meanwhile."""

import io

import pytest
from django.db import OperationalError
from django.utils import timezone

from annotator.archives.exporting import export_project
from annotator.jobs import queue
from annotator.jobs.monitor import Cancelled, JobMonitor
from annotator.models import Job, Project
from annotator.services import projects
from annotator.services.projects import hidden_project, remove_abandoned
from annotator.services.runs import webhooks
from learner.errors import RollerError


@pytest.fixture
def half_deleted(project, monkeypatch):
    """Deletes the project, and calls `meanwhile` once it is out of sight."""

    def delete(meanwhile):
        def interrupted(_):
            monkeypatch.undo()
            meanwhile()

        monkeypatch.setattr(projects, "forget_crawls", interrupted)
        projects.delete_project(project)
        assert not Project.objects.exists()

    return delete


def test_its_jobs_and_its_webhook_stop_at_once(project, half_deleted):
    running = project.jobs.create(site=project.first_site, kind="run", state="running")
    queue.start(project.first_site, "learn")
    webhooks.set_webhook(project, "https://hooks.example/roller")
    webhooks.send_test(project)

    def all_is_quiet():
        with pytest.raises(Cancelled):
            JobMonitor(running).progress(0.5, "Crawling")
        assert not Job.objects.filter(state__in=Job.ACTIVE).exists()
        assert not webhooks.claim_due(timezone.now(), 1)

    half_deleted(all_is_quiet)


def test_an_import_does_not_take_it_for_abandoned(project, half_deleted):
    def an_import_passes():
        with hidden_project():
            pass
        assert Project.objects.get() == project

    half_deleted(an_import_passes)


def test_what_is_left_of_it_is_not_exported(project, half_deleted):
    def export():
        with pytest.raises(RollerError, match="“Shop” has been deleted"):
            export_project(project, io.BytesIO())

    half_deleted(export)


def test_a_deletion_that_runs_out_of_room_stands_and_is_finished_later(project, monkeypatch):
    def no_room(*_):
        raise OperationalError("database or disk is full")

    monkeypatch.setattr(projects, "forget_crawls", no_room)
    with pytest.raises(OperationalError):
        projects.delete_project(project)
    remove_abandoned()  # as at a start, which must not fail for it
    assert not Project.objects.get().memberships.exists()
    monkeypatch.undo()
    remove_abandoned()
    assert not Project.objects.exists()
