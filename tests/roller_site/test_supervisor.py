from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from annotator.jobs import queue
from annotator.models import Job
from annotator.services.projects import create_project, delete_project
from roller_site import supervisor


@pytest.fixture
def workers(monkeypatch):
    started = []

    class Worker:
        def __init__(self, queue):
            self.queue, self.name, self.alive = queue, str(len(started)), True
            self.cause_of_death = "Its worker crashed"
            self.wakings = 0
            started.append(self)

        def wake(self):
            self.wakings += 1

        def stop(self):
            self.alive = False

    monkeypatch.setattr(supervisor, "Worker", Worker)
    monkeypatch.setattr(supervisor, "SILENT_CHECKS", 3)
    return started


@pytest.mark.parametrize("fate", ["dies", "falls silent"])
def test_a_job_is_taken_up_only_once_its_worker_has_ended(db, workers, fate):
    watching, user = supervisor.Supervisor(["loading"], 2), User.objects.create_user("ann")
    for worker in workers:
        job = queue.start(create_project(user, "Shop").first_site, "load")
        Job.objects.filter(pk=job.pk).update(state="running", attempts=1, worker=worker.name, heartbeat=timezone.now())
    workers[0].alive = fate != "dies"
    for _ in range(5):
        Job.objects.filter(worker="1").update(heartbeat=timezone.now())
        watching.check()
    assert list(Job.objects.order_by("id").values_list("state", flat=True)) == ["queued", "running"]
    assert [worker.alive for worker in workers] == [False, True, True]
    assert workers[2].wakings == 1


def test_a_new_job_wakes_the_workers_of_its_queue_once(db, workers):
    watching, user = supervisor.Supervisor(["loading", "learning"], 2), User.objects.create_user("ann")
    for jobs in (1, 2):
        queue.start(create_project(user, "Shop").first_site, "learn")
        for _ in range(3):
            watching.wake_workers()
        assert [worker.wakings for worker in workers] == [1, 1, 1 + jobs, 1 + jobs]  # the first is at the start


def test_each_waiting_project_gets_a_crawler_up_to_a_bound_and_idle_ones_end(db, workers, monkeypatch):
    def alive_after_checks():
        for _ in range(4):
            watching.wake_workers()
            watching.check()
        return [worker.name for worker in workers if worker.alive and worker.queue == "crawling"]

    monkeypatch.setattr(supervisor, "MOST_WORKERS", {"crawling": 3})
    monkeypatch.setattr(supervisor, "SILENT_CHECKS", 100)
    watching, user = supervisor.Supervisor(["crawling", "learning"]), User.objects.create_user("ann")
    slow = running("run", workers[0])
    queue.start(slow.get().site, "run")
    assert alive_after_checks() == ["0"]  # a site's own runs take turns

    others = [queue.start(create_project(user, "Shop").first_site, "run") for _ in range(3)]
    assert alive_after_checks() == ["0", "2", "3"]
    assert (workers[2].wakings, workers[3].wakings) == (1, 1)

    Job.objects.update(state="done")
    Job.objects.filter(pk=others[0].pk).update(state="running", worker="3")
    assert alive_after_checks() == ["3"]
    assert Job.objects.get(pk=others[0].pk).state == "running"


def running(kind, worker, **row):
    job = queue.start(create_project(User.objects.create_user(kind), "Shop").first_site, kind)
    Job.objects.filter(pk=job.pk).update(**{"state": "running", "attempts": 1, "worker": worker.name, **row})
    return Job.objects.filter(pk=job.pk)


@pytest.fixture
def check_at(monkeypatch):
    def check_at(watching, seconds):
        monkeypatch.setattr(supervisor, "time", SimpleNamespace(monotonic=lambda: seconds))
        watching.check()

    return check_at


def test_learning_ends_at_its_limit_however_silent_it_is(db, workers, check_at, monkeypatch):
    monkeypatch.setenv("ROLLER_LEARNING_SECONDS", "120")
    watching = supervisor.Supervisor(["learning"])
    job = running("learn", workers[0])
    for seconds in range(0, 121, 20):
        check_at(watching, seconds)
    assert job.get().state == "running"
    check_at(watching, 121)
    assert job.get().state == "failed"
    assert "limit of 2 minutes" in job.get().message
    assert [worker.alive for worker in workers] == [False, True]


def test_a_cancelled_job_that_does_not_stop_loses_its_worker(db, workers, check_at):
    watching = supervisor.Supervisor(["learning"])
    job = running("learn", workers[0])
    check_at(watching, 0)
    queue.cancel(job.get())
    check_at(watching, 100)
    assert job.get().state == "running"
    check_at(watching, 101 + supervisor.CANCEL_SECONDS)
    assert (job.get().state, workers[0].alive) == ("cancelled", False)


def test_a_job_that_ends_its_worker_twice_fails_with_the_cause(db, workers):
    watching = supervisor.Supervisor(["learning"])
    job, workers[0].alive = running("learn", workers[0], attempts=2), False
    watching.check()
    assert (job.get().state, job.get().message) == ("failed", "Its worker crashed. It was tried 2 times.")


def test_a_job_loses_its_worker_with_its_project_but_not_by_ending(db, workers):
    watching = supervisor.Supervisor(["learning", "loading"])
    doomed, ending = running("learn", workers[0]), running("load", workers[1])
    watching.check()
    delete_project(doomed.get().project)
    ending.update(state="done")
    watching.check()
    assert [worker.alive for worker in workers] == [False, True, True]
