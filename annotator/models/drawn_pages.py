"""The table of the pages that a run draws at random, for a person to check."""

from functools import cached_property

import msgspec
from django.db import models

from learner.dataset.record import Record


class DrawnPage(models.Model):
    """One page of a run's random sample, with what it gave before any joining, and what a person said of that."""

    class Kind(models.TextChoices):
        """By the link that led to it, so a page that does not fit has a kind too."""

        LIST = "list"
        DETAIL = "detail"

    class Answer(models.TextChoices):
        YES = "yes"
        NO = "no"
        SKIP = "skip"

    run = models.ForeignKey("Run", models.CASCADE, related_name="drawn", db_index=False)
    position = models.IntegerField()
    """From 1, in the order in which the pages are to be checked."""
    kind = models.CharField(max_length=10, choices=Kind)
    is_part = models.BooleanField(default=False)
    """Whether it has only more of a detail page's record."""
    url = models.TextField()
    way = models.TextField(blank=True)
    """For a page that `url` alone does not lead to: where to find it, in words."""
    failure = models.TextField(blank=True)
    """Why the run could not read it."""
    gave = models.TextField()
    """The run's records, as JSON."""

    ready = models.BooleanField(default=False)
    """Whether it can be checked: it has been loaded again, or cannot be."""
    page = models.ForeignKey("Page", models.SET_NULL, null=True, related_name="+")
    gives = models.TextField(blank=True)
    """The records that the run's rule finds on `page`, with locators. Empty if no usable copy was loaded."""
    uncopied_because = models.TextField(blank=True)

    answer = models.CharField(max_length=10, choices=Answer, blank=True)
    wrong = models.JSONField(default=list)
    """The numbers of the wrong values, counted through `records`."""
    missed = models.JSONField(default=list)
    """[slot id, values that are on the page and were not extracted] pairs."""
    revision = models.IntegerField(default=0)
    """Goes up with each answer."""
    label_revision = models.IntegerField(default=0)
    """The revision at which an answer left the page's labels. Later ones are the user's own."""

    class Meta:
        ordering = ("position",)
        constraints = (models.UniqueConstraint(fields=["run", "position"], name="page_drawn_once"),)

    @cached_property
    def run_records(self) -> list[Record]:
        return msgspec.json.decode(self.gave, type=list[Record])

    @cached_property
    def records(self) -> list[Record]:
        """The records that are shown and judged: those of the copy, if there is one."""
        return msgspec.json.decode(self.gives, type=list[Record]) if self.gives else self.run_records
