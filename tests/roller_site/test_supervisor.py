import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from annotator.jobs import queue
from annotator.models import Job
from annotator.services.projects import create_project
from roller_site import supervisor


@pytest.fixture
def workers(monkeypatch):
    started = []

    class Worker:
        def __init__(self, queue):
            self.queue, self.name, self.alive = queue, str(len(started)), True
            self.cause_of_death = "Its worker crashed"
            started.append(self)

        def stop(self):
            self.alive = False

    monkeypatch.setattr(supervisor, "Worker", Worker)
    monkeypatch.setattr(supervisor, "SILENT_CHECKS", 3)
    return started


@pytest.mark.parametrize("fate", ["dies", "falls silent"])
def test_a_job_is_taken_up_only_once_its_worker_has_ended(db, workers, fate):
    watching, user = supervisor.Supervisor(["loading"], 2), User.objects.create_user("ann")
    for worker in workers:
        job = queue.start(create_project(user, "Shop"), "load")
        Job.objects.filter(pk=job.pk).update(state="running", attempts=1, worker=worker.name, heartbeat=timezone.now())
    workers[0].alive = fate != "dies"
    for _ in range(5):
        Job.objects.filter(worker="1").update(heartbeat=timezone.now())
        watching.check()
    assert list(Job.objects.order_by("id").values_list("state", flat=True)) == ["queued", "running"]
    assert [worker.alive for worker in workers] == [False, True, True]
