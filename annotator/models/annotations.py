"""The tables of a page's labels and of their history."""

from django.db import models


class Annotation(models.Model):
    """A page's labels as they stand."""

    page = models.OneToOneField("Page", models.CASCADE, primary_key=True, related_name="annotation")
    labels = models.TextField(default="{}")
    """`annotator.labelling.labels.Labels` as JSON."""
    summary = models.TextField(default="{}")
    """Their `Summary`, so that lists of pages need not read them."""
    revision = models.IntegerField(default=0)
    """Goes up with every change, undoing included. An edit names the revision that it was made on."""
    last_edit = models.CharField(max_length=64, blank=True)
    """The id of the edit that made this revision, so that sending it again does no harm."""
    step = models.IntegerField(default=0)
    last_step = models.IntegerField(default=0)
    """Where in the history the labels stand, and how far they can be redone."""


class AnnotationStep(models.Model):
    """A page's labels after one change, for undoing and redoing."""

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="steps")
    number = models.IntegerField()
    labels = models.TextField()
    author = models.ForeignKey("auth.User", models.SET_NULL, null=True, related_name="+")
    """Who made the change. Nobody else can undo or redo it."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=["annotation", "number"], name="step_stored_once"),)
