from django.db import models

from learner.learners.factory import DEFAULT


class Project(models.Model):
    """A site, what is wanted from it, and what has been learnt. The `class_` fields describe its top records."""

    name = models.CharField(max_length=100)
    learner = models.CharField(max_length=40, default=DEFAULT)
    class_name = models.CharField(max_length=200, default="Record")
    class_iri = models.TextField(blank=True)
    namespace = models.TextField(blank=True)
    live_rule = models.ForeignKey("RuleVersion", models.SET_NULL, null=True, related_name="+")
    is_demo = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)
