"""The table of projects."""

from django.db import models

from annotator.models.sites import Site
from learner.learners.factory import DEFAULT


class Project(models.Model):
    """What is wanted from one site or several. The `class_` fields describe its top records."""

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

    @property
    def first_site(self) -> Site:
        """The site that is meant where none is named. Every project has one."""
        return self.sites.earliest("id")
