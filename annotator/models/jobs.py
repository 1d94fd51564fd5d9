"""The table of background jobs."""

from django.db import models


class Job(models.Model):
    """A piece of background work, with the progress, cancel flag and heartbeat that the task queue lacks."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    project = models.ForeignKey("Project", models.CASCADE, related_name="jobs")
    site = models.ForeignKey("Site", models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=20)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True)
    """What it is doing or, once it has ended, what came of it."""
    problems = models.JSONField(default=list)
    cancel_requested = models.BooleanField(default=False)
    worker = models.CharField(max_length=32, blank=True)
    """The name of the worker that took it last."""
    heartbeat = models.DateTimeField(null=True)
    attempts = models.IntegerField(default=0)
    dismissed = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)
    ended = models.DateTimeField(null=True)

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE
