"""The tables of comparisons of learners."""

from django.contrib.auth.models import User
from django.db import models


class Comparison(models.Model):
    """One user's comparison of learners in a project. It names other projects, so no other member sees it."""

    project = models.ForeignKey("Project", models.CASCADE, related_name="comparisons")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    plan = models.TextField(blank=True)
    """What was last asked for: a `annotator.services.rules.comparing.Plan` as JSON."""
    total = models.IntegerField(default=0)
    """The runs that the plan takes, once its job has worked that out."""
    basis = models.CharField(max_length=64, blank=True)
    """A digest of the slots and labels that its runs were made on."""
    problems = models.JSONField(default=list)
    started = models.DateTimeField(null=True)
    search = models.TextField(blank=True)
    """The search that was last drawn: a `annotator.services.rules.comparing.Trace` as JSON."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=["project", "user"], name="one_comparison_each"),)


class ComparisonRun(models.Model):
    """The result of one learner on one split of a project's pages."""

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="runs")
    key = models.CharField(max_length=64)
    data = models.TextField()
    """The laboratory's `Run` as JSON."""
    current = models.BooleanField(default=True)
    """False for a run of an earlier plan, which is kept in case a later one needs it."""
