"""The table of projects."""

from django.db import models

from learner.learners.factory import DEFAULT
from learner.learners.protocol import Options

PAPER_LEARNER = "roller-paper"


class Project(models.Model):
    """A site, what is wanted from it, and what has been learnt. The `class_` fields describe its top records."""

    name = models.CharField(max_length=100)
    learner = models.CharField(max_length=40, default=DEFAULT)
    base_learner = models.CharField(max_length=40, blank=True)
    scorer = models.CharField(max_length=40, blank=True)
    locale = models.CharField(max_length=20, blank=True)
    class_name = models.CharField(max_length=200, default="Record")
    class_iri = models.TextField(blank=True)
    namespace = models.TextField(blank=True)
    live_rule = models.ForeignKey("RuleVersion", models.SET_NULL, null=True, related_name="+")
    is_demo = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    @property
    def options(self) -> Options:
        """The learner's options. The base learner and the scorer count only for the learner that has them."""
        if self.learner != PAPER_LEARNER:
            return Options(locale=self.locale or None)
        return Options(self.base_learner or None, self.scorer or None, self.locale or None)
