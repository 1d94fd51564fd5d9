"""The tables of runs, of what they found, and of their repairs and webhook messages."""

from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from django.db import models

from annotator.models.jobs import Job
from learner.dataset.record import Record, SlotPath

if TYPE_CHECKING:
    from learner.feeds.crawling import Ending

PAGE_ADDRESS = 0
"""In a key, in place of a slot's id: the address of the record's own page."""


class Run(models.Model):
    """One crawl with one rule version. Query with `select_related("job")`: the job has its progress."""

    class Outcome(models.TextChoices):
        GOOD = "good"
        BROKEN = "broken"

    project = models.ForeignKey("Project", models.CASCADE, related_name="runs")
    site = models.ForeignKey("Site", models.CASCADE, related_name="runs")
    number = models.IntegerField()
    job = models.OneToOneField(Job, models.RESTRICT, related_name="+")
    version = models.ForeignKey("RuleVersion", models.RESTRICT, related_name="runs")
    scheduled = models.BooleanField(default=False)
    urls = models.JSONField()
    vouched = models.JSONField(default=list)
    sitemap = models.BooleanField()
    max_pages = models.IntegerField()
    steps = models.TextField(default="{}")
    inputs = models.TextField(default="[]")
    """The site's steps on the start page and its inputs, as they were when the run started."""
    without_browser = models.JSONField(default=list)
    """The rule's templates that this run reads by downloads alone, as a rehearsal showed that it can."""
    created = models.DateTimeField(auto_now_add=True)

    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)
    """Empty until the crawl has ended and been checked."""
    complete = models.BooleanField(default=False)
    """Whether the crawler has reason to think that it has everything."""
    lacks_only_details = models.BooleanField(default=False)
    """Whether it read every list to its end although some records' own pages failed."""
    ending = models.TextField(blank=True)
    """Why the crawl ended: a `learner.feeds.crawling.Ending` as JSON."""
    picture = models.BinaryField(default=b"")
    """A PNG of the page on which a step failed."""
    paused = models.BooleanField(default=False)
    """Whether its job failed for a cause that may pass, such as a site that is down."""
    needs_sign_in = models.BooleanField(default=False)
    """Whether it paused until a person signs in."""
    pages_read = models.IntegerField(default=0)
    pages_failed = models.IntegerField(default=0)
    pages_waiting = models.IntegerField(default=0)
    record_count = models.IntegerField(default=0)
    filled = models.JSONField(default=list)
    """[slot id, records that have a value for it] pairs."""
    alarms = models.JSONField(default=list)
    """`learner.feeds.checking.Alarm`s as plain values. A good run has some only if a user accepted it."""
    standard = models.TextField(blank=True)
    """What later runs of its rule are held against in place of the rule's norms, once a user has accepted a run."""
    drawn_from = models.JSONField(null=True)
    """By kind, the number of pages that its `DrawnPage`s were drawn from. None if it has made no draw."""
    announced = models.BooleanField(default=False, db_index=True)

    compared_with = models.IntegerField(null=True)
    """The number of the last good run before it, which may have been pruned since."""
    key = models.JSONField(default=list)
    added = models.IntegerField(default=0)
    changed = models.IntegerField(default=0)
    removed = models.IntegerField(default=0)
    unseen = models.IntegerField(default=0)
    without_key = models.IntegerField(default=0)
    sharing_key = models.IntegerField(default=0)

    class Meta:
        ordering = ("-number",)
        constraints = (models.UniqueConstraint(fields=["project", "number"], name="run_numbered_once"),)

    @property
    def state(self) -> str:
        """queued, running, good, broken, failed or cancelled."""
        return self.outcome or self.job.state

    @property
    def state_in_words(self) -> str:
        if self.outcome == Run.Outcome.BROKEN:
            return "Broken" if self.alarms else "Incomplete"
        if self.outcome:
            return "Good" if self.complete else "Good, with gaps"
        if self.paused:
            return "Paused"
        return "Waiting" if self.state == Job.State.QUEUED else self.state.capitalize()

    @cached_property
    def ended(self) -> "Ending | None":
        """None until the crawl has ended, and for a run of Roller 0.1."""
        from learner.feeds.crawling import Ending  # which most workers never need

        return msgspec.json.decode(self.ending, type=Ending) if self.ending else None

    @property
    def shows_removals(self) -> bool:
        """Whether a record that it lacks is gone, unless that record's own page failed."""
        return self.outcome == Run.Outcome.GOOD and (self.complete or self.lacks_only_details)

    @property
    def is_cut_off(self) -> bool:
        """Whether the page limit stopped it."""
        return self.ended.limit is not None if self.ended else bool(self.outcome and self.pages_waiting)

    @cached_property
    def input_columns(self) -> list[str]:
        """The columns that its records have besides the rule's slots."""
        first = next(iter(msgspec.json.decode(self.inputs, type=list[dict[str, str]])), {})
        return [name for name in first if not self.version.rule.ontology.root.slot(name)]

    @property
    def column_ids(self) -> dict[SlotPath, int | str]:
        """The rule's `slot_ids`, and each column of the inputs under its name."""
        return {**self.version.slot_ids, **{(name,): name for name in self.input_columns}}

    @property
    def active(self) -> bool:
        return not self.outcome and self.job.active


class RunRecord(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="records", db_index=False)
    position = models.IntegerField()
    page = models.TextField()
    """The address that was asked for; `url` is where that led."""
    url = models.TextField()
    detail = models.TextField(blank=True)
    """The record's own page, if it links to one."""
    partial = models.BooleanField(default=False)
    """That page gave nothing, so the record has only the values of its list."""
    fetched = models.DateTimeField(null=True)
    data = models.TextField()

    class Meta:
        ordering = ("position",)
        constraints = (models.UniqueConstraint(fields=["run", "position"], name="record_stored_once"),)

    @cached_property
    def record(self) -> Record:
        return msgspec.json.decode(self.data, type=Record)


class FailedPage(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="failures")
    page = models.TextField()
    error = models.TextField(blank=True)
    """Empty where the page was read but does not fit the rule."""

    class Meta:
        ordering = ("id",)


class RunChange(models.Model):
    """It holds both records, under the slot names of its own run, so that it outlives the earlier run."""

    class Kind(models.TextChoices):
        ADDED = "added"
        CHANGED = "changed"
        REMOVED = "removed"
        UNSEEN = "unseen"
        """Known before, and this run cannot tell what became of it. The next run is held against it again."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="changes", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    page = models.TextField()
    detail = models.TextField(blank=True)
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)

    class Meta:
        ordering = ("id",)
        indexes = (models.Index(fields=["run", "kind", "id"], name="changes_by_kind"),)

    @cached_property
    def old(self) -> Record | None:
        return msgspec.json.decode(self.before, type=Record) if self.before else None

    @cached_property
    def new(self) -> Record | None:
        return msgspec.json.decode(self.after, type=Record) if self.after else None


class RunSample(models.Model):
    """What a page gave before any joining. A repair looks for these values on the page as it is then."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="samples")
    page = models.TextField()
    annotation = models.TextField()

    class Meta:
        ordering = ("id",)


class Repair(models.Model):
    """The offer of a new rule for a broken run."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="repair")
    job = models.OneToOneField(Job, models.RESTRICT, related_name="+")
    version = models.ForeignKey("RuleVersion", models.SET_NULL, null=True, related_name="+")
    pages = models.IntegerField(default=0)
    changes = models.TextField(default="[]")
    """`RecordChange`s as JSON: from the old rule's records to the new one's, on those pages."""
    examples = models.BinaryField(default=b"")
    """A few of them with their known values, which join the project if the rule goes live."""


class Delivery(models.Model):
    """A message to the project's webhook or, `by_mail`, to its e-mail addresses."""

    project = models.ForeignKey("Project", models.CASCADE, related_name="deliveries")
    message_id = models.CharField(max_length=40)
    by_mail = models.BooleanField(default=False)
    event = models.CharField(max_length=20)
    body = models.TextField()
    attempts = models.IntegerField(default=0)
    due = models.DateTimeField(null=True, db_index=True)
    """When to try next. None once it has arrived or been given up."""
    delivered = models.BooleanField(default=False)
    answer = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-id",)
