"""The table of a project's sites."""

from datetime import datetime

from django.db import models

from learner.errors import RollerError
from learner.learners.protocol import Options

MAX_SITES = 200
PAPER_LEARNER = "roller-paper"


class Site(models.Model):
    """A site that fills a project's slots: its rule, how it is signed in to, and where and when its runs start."""

    project = models.ForeignKey("Project", models.CASCADE, related_name="sites")
    name = models.CharField(max_length=100, blank=True)
    """A project's only site needs none."""
    locale = models.CharField(max_length=20, blank=True)
    live_rule = models.ForeignKey("RuleVersion", models.SET_NULL, null=True, related_name="+")

    urls = models.JSONField(default=list)
    vouched = models.JSONField(default=list)
    """Those that may be private: see `annotator.services.network`."""
    sitemap = models.BooleanField(default=False)
    max_pages = models.IntegerField(default=1000)
    delay = models.FloatField(default=1)
    obey_robots = models.BooleanField(default=True)
    language = models.CharField(max_length=40, blank=True)
    """In which the site's pages are asked for, such as "de". Empty for the default."""
    steps = models.TextField(default="{}")
    """`learner.dataset.browsing.steps.Steps` as JSON."""
    inputs = models.TextField(default="[]")
    """The rows of the inputs as JSON, each an object of its columns."""

    sealed_headers = models.TextField(blank=True)
    """Encrypted, and never to be shown. So are the secrets and the session."""
    headers_origin = models.TextField(blank=True)
    """The scheme, host and port that they were given for."""
    sealed_secrets = models.TextField(blank=True)
    sealed_session = models.TextField(blank=True)
    sign_in_hosts = models.JSONField(default=list)
    """Other hosts on which the secrets may be typed."""
    secrets_origin = models.TextField(blank=True)
    """The scheme, host and port that the secrets, the session and the sign-in hosts were given for."""

    key = models.JSONField(default=list)
    """Ids of the slots that tell one record from another. Without any, the whole record does."""
    keep_runs = models.IntegerField(default=30)
    schedule = models.CharField(max_length=200, blank=True)
    """A cron expression."""
    time_zone = models.CharField(max_length=64, default="UTC")
    next_run = models.DateTimeField(null=True, db_index=True)

    class Meta:
        ordering = ("id",)
        constraints = (models.UniqueConstraint(fields=["project", "name"], name="site_named_once"),)

    @property
    def address(self) -> str:
        """What stands after "projects/" in the addresses of its screens."""
        return f"{self.project_id}/sites/{self.pk}" if self.name else str(self.project_id)

    @property
    def options(self) -> Options:
        """The learner's options. The base learner and the scorer count only for the learner that has them."""
        project = self.project
        if project.learner != PAPER_LEARNER:
            return Options(locale=self.locale or None)
        return Options(project.base_learner or None, project.scorer or None, self.locale or None)

    @property
    def lacks_to_run(self) -> str:
        """What it needs before a run can start, in words. Empty if nothing."""
        return " and ".join(["a rule"] * (not self.live_rule_id) + ["a source"] * (not self.urls))

    @property
    def coming_run(self) -> datetime | None:
        """When its schedule will next start a run, if that can start."""
        return None if self.lacks_to_run else self.next_run

    def locked(self) -> "Site":
        """The site as it is now, within a transaction. Whoever changes it or starts or ends its runs takes this."""
        if site := self.project.sites.select_for_update(no_key=True).filter(pk=self.pk).first():
            return site
        raise RollerError("The site has been deleted.")
