"""The table of projects."""

from django.db import models

from annotator.models.sites import Site
from learner.learners.factory import DEFAULT


class Project(models.Model):
    """What is wanted from one site or several. The `class_` fields describe its top records."""

    class When(models.TextChoices):
        ALWAYS = "always", "After every run"
        CHANGE = "change", "When a record is added, changed or removed"
        CONDITION = "condition", "When a record comes to meet a condition"

    name = models.CharField(max_length=100)
    learner = models.CharField(max_length=40, default=DEFAULT)
    base_learner = models.CharField(max_length=40, blank=True)
    scorer = models.CharField(max_length=40, blank=True)
    class_name = models.CharField(max_length=200, default="Record")
    class_iri = models.TextField(blank=True)
    namespace = models.TextField(blank=True)
    last_run = models.IntegerField(default=0)
    """The number of its newest run, which may have been deleted since."""
    is_demo = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    webhook_url = models.TextField(blank=True)
    webhook_vouched = models.JSONField(default=list)
    sealed_webhook_secret = models.TextField(blank=True)
    mail_to = models.JSONField(default=list)
    tell_when = models.CharField(max_length=10, choices=When, default=When.ALWAYS)
    """Which good runs the webhook and `mail_to` are told of. They hear of every run that goes wrong."""
    condition = models.TextField(blank=True)
    """A `annotator.services.runs.conditions.Condition` as JSON."""

    @property
    def first_site(self) -> Site:
        """The site that is meant where none is named. Every project has one."""
        return self.sites.earliest("id")
