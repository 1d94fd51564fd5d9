"""The tables of rule versions and of the records that they found on stored pages."""

from functools import cached_property

import msgspec
from django.db import models
from django.utils import timezone

from annotator.models.pages import Page
from learner.dataset.record import Record, SlotPath
from learner.rules.rule_file import decode_rule
from learner.rules.rule_set import RuleSet
from learner.validation.cross_validation import Validation


class RuleVersion(models.Model):
    """A rule that was learnt for a site, with its scores. Its number counts through the project."""

    project = models.ForeignKey("Project", models.CASCADE, related_name="rule_versions")
    site = models.ForeignKey("Site", models.CASCADE, related_name="rule_versions")
    number = models.IntegerField()
    learner = models.CharField(max_length=130)
    """With its base learner and scorer, as the laboratory names a variant."""
    body = models.BinaryField()
    """The rule file."""
    slots = models.JSONField()
    """[path, slot id] pairs. The rule keeps the names that slots had when it was learnt."""
    basis = models.CharField(max_length=64)
    """A digest of the slots, labels and learner, which tells when they have changed since."""
    labelled_pages = models.IntegerField()
    learnt_from = models.JSONField(null=True)
    """The addresses of those pages. None for a rule that was imported, or learnt by Roller 0.1."""
    guessed = models.BooleanField(default=False)
    """Whether some of its slots were learnt from Roller's guesses alone, which nobody had confirmed."""
    scores = models.TextField(blank=True)
    """A `Validation` as JSON, or nothing where there were too few pages."""
    unscored_because = models.TextField(blank=True)
    agreement = models.TextField(default="[]")
    """Where it has no scores, its slots' `Agreement`s as JSON."""
    curve = models.TextField(default="[]")
    """The points of its learning curve, as JSON."""
    warnings = models.JSONField(default=list)
    created = models.DateTimeField(auto_now_add=True)
    used = models.DateTimeField(default=timezone.now)
    """When it was last made live or run again, which decides how long its records are kept."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=["project", "number"], name="version_numbered_once"),)

    def pending_pages(self) -> models.QuerySet[Page]:
        """The site's pages for which this version has no stored result."""
        return Page.objects.filter(site_id=self.site_id).exclude(results__version=self)

    @cached_property
    def rule(self) -> RuleSet:
        return decode_rule(bytes(self.body))

    @cached_property
    def validation(self) -> Validation | None:
        return msgspec.json.decode(self.scores, type=Validation) if self.scores else None

    @cached_property
    def slot_ids(self) -> dict[SlotPath, int]:
        return {tuple(path): slot for path, slot in self.slots}


class PageResult(models.Model):
    """The outcome of one rule version on one page. Its records are `RecordRow`s."""

    version = models.ForeignKey(RuleVersion, models.CASCADE, related_name="results")
    page = models.ForeignKey("Page", models.CASCADE, related_name="results")
    fits = models.BooleanField()
    template = models.TextField(blank=True)
    record_count = models.IntegerField()
    filled = models.JSONField(default=dict)
    """By slot id, the number of records that have a value for it."""
    digest = models.CharField(max_length=64)
    """Of the records' values, whatever their order and their slots' names."""
    links = models.JSONField(null=True)
    """The key of the detail page that each record links to. None until the records are first joined."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=["version", "page"], name="page_extracted_once"),)


class RecordRow(models.Model):
    """One extracted record, with a locator on every value."""

    result = models.ForeignKey(PageResult, models.CASCADE, related_name="rows")
    position = models.IntegerField()
    data = models.TextField()
    doubtful = models.BooleanField()

    class Meta:
        ordering = ("position",)

    @cached_property
    def record(self) -> Record:
        return msgspec.json.decode(self.data, type=Record)
