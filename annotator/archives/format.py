"""The entries of a project archive, which docs/archives.md describes.

Sites, slots, pages and resources are numbered from 1 in the order in which they stand, and rules and runs go by the
numbers that the screens show. Nothing that follows from the rest, such as a digest, is taken from an archive.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from annotator.labelling.labels import Labels, Rejected
from annotator.models.runs import PAGE_ADDRESS
from annotator.models.sites import MAX_SITES
from annotator.services.pages.store import MAX_NAME
from annotator.services.runs.checks import AcceptedNorms
from annotator.services.runs.repairs import RepairExample
from learner.dataset.annotation import Annotation
from learner.dataset.browsing.steps import Steps
from learner.dataset.ontology import Datatype
from learner.dataset.owl import Vocabulary
from learner.dataset.record import Record, SlotPath
from learner.dataset.record_diff import RecordChange
from learner.feeds.checking import Alarm
from learner.feeds.crawling import Ending
from learner.utilities.html.snapshot import Rendering
from learner.validation.cross_validation import Validation
from learner.validation.learning_curve import Point

FORMAT = "roller-project"
VERSION = 2
SUFFIX = ".roller.zip"
MAX_SLOTS = 20_000
MAX_PAGE_RECORDS = 250_000

# Room is left to count on from the largest in a 32-bit column.
Count = Annotated[int, Meta(ge=0, le=2_000_000_000)]
Number = Annotated[int, Meta(ge=1, le=2_000_000_000)]
Moment = Annotated[datetime, Meta(tz=True)]
Name = Annotated[str, Meta(min_length=1, max_length=200)]


class Entry(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A line of one of an archive's files, or a part of such a line."""


class SlotEntry(Entry, frozen=True):
    """A slot. Its `parent` is the number of the slot that it is nested in."""

    name: Name
    position: Count
    colour: Count
    parent: Number | None = None
    iri: str = ""
    datatype: Datatype = "text"
    range: str = ""
    many: bool | None = None
    key: bool = False
    class_name: Annotated[str, Meta(max_length=200)] = ""
    class_iri: str = ""
    deleted: bool = False


class OntologyFileEntry(Entry, frozen=True):
    """The name and the classes of the uploaded OWL file."""

    name: str
    vocabulary: Vocabulary


class SourceEntry(Entry, frozen=True):
    """The source of runs. `schedule` and the `had_` fields only let an import say what to set again."""

    urls: list[str]
    sitemap: bool
    max_pages: Number
    delay: float
    obey_robots: bool
    key: list[Count]
    keep_runs: Number
    last_run: Count
    time_zone: str
    schedule: Annotated[str, Meta(max_length=200)] = ""
    language: str = ""
    had_headers: bool = False
    had_webhook: bool = False
    had_secrets: bool = False


class SiteEntry(Entry, frozen=True):
    """A site, without its secrets."""

    name: Annotated[str, Meta(max_length=100)] = ""
    locale: Annotated[str, Meta(max_length=20)] = ""
    live_rule: Number | None = None
    source: SourceEntry | None = None
    steps: Steps = Steps()
    inputs: list[dict[str, str]] = []


class ProjectEntry(Entry, frozen=True):
    """The project's settings, slots and sites. Version 1 had one site, with its three fields in here."""

    name: str
    created: Moment
    learner: str
    class_name: Name
    slots: Annotated[list[SlotEntry], Meta(max_length=MAX_SLOTS)]
    base_learner: Annotated[str, Meta(max_length=40)] = ""
    scorer: Annotated[str, Meta(max_length=40)] = ""
    locale: Annotated[str, Meta(max_length=20)] = ""
    class_iri: str = ""
    namespace: str = ""
    live_rule: Number | None = None
    ontology_file: OntologyFileEntry | None = None
    source: SourceEntry | None = None
    sites: Annotated[list[SiteEntry], Meta(max_length=MAX_SITES)] = []

    @property
    def all_sites(self) -> list[SiteEntry]:
        return self.sites or [SiteEntry("", self.locale, self.live_rule, self.source)]


class ResourceEntry(Entry, frozen=True):
    """A style sheet, image or font."""

    content_type: Annotated[str, Meta(max_length=1000)]
    body: bytes


class PageEntry(Entry, frozen=True):
    """A stored page. Its `name` has room for the number that tells namesakes apart."""

    name: Annotated[str, Meta(max_length=MAX_NAME + 20)]
    created: Moment
    html: str
    url: str | None = None
    rendered: bool = False
    rendering: Rendering | None = None
    warnings: tuple[str, ...] = ()
    site: Number = 1


class PageResourcesEntry(Entry, frozen=True):
    """The resources of one page, by their addresses."""

    page: Number
    resources: dict[str, Number]


class PageLabelsEntry(Entry, frozen=True):
    """A page's labels, and their place in its history."""

    page: Number
    labels: Labels
    revision: Count
    step: Count
    last_step: Count


class StepEntry(Entry, frozen=True):
    """A page's labels after one change, for undoing and redoing."""

    page: Number
    step: Number
    labels: Labels


class RuleEntry(Entry, frozen=True):
    """A rule version. It is `current` if the slots, labels and learner are still those it was learnt from."""

    number: Number
    learner: Annotated[str, Meta(max_length=130)]
    file: str
    slots: list[tuple[SlotPath, Number]]
    current: bool
    labelled_pages: Count
    created: Moment
    used: Moment
    scores: Validation | None = None
    unscored_because: str = ""
    curve: tuple[Point, ...] = ()
    warnings: tuple[str, ...] = ()
    site: Number = 1
    guessed: bool = False


class ResultEntry(Entry, frozen=True):
    """The records that one rule version found on one page."""

    rule: Number
    page: Number
    fits: bool
    records: Annotated[list[Record], Meta(max_length=MAX_PAGE_RECORDS)]
    template: str | None = None


class JobEntry(Entry, frozen=True):
    """The outcome of the job behind a run or a repair."""

    state: Literal["done", "failed", "cancelled"]
    message: str
    problems: list[str]
    created: Moment
    ended: Moment | None


class RunCounts(Entry, frozen=True):
    """A run's counts of pages, records and changes."""

    pages_read: Count
    pages_failed: Count
    pages_waiting: Count
    record_count: Count
    added: Count
    changed: Count
    removed: Count
    unseen: Count
    without_key: Count
    sharing_key: Count


class RunEntry(Entry, frozen=True):
    """A run, without its records."""

    number: Number
    rule: Number
    created: Moment
    work: JobEntry
    scheduled: bool
    urls: Annotated[list[str], Meta(min_length=1)]
    sitemap: bool
    max_pages: Number
    outcome: Literal["good", "broken", ""]
    complete: bool
    tally: RunCounts
    filled: list[tuple[Number, Count]]
    key: list[Count]
    compared_with: Number | None = None
    alarms: tuple[Alarm, ...] = ()
    standard: AcceptedNorms | None = None
    steps: Steps = Steps()
    inputs: list[dict[str, str]] = []
    ending: Ending | None = None
    lacks_only_details: bool = False


class RunRecordEntry(Entry, frozen=True):
    """A record that a run found."""

    run: Number
    position: Count
    page: str
    url: str
    record: Record
    detail: str = ""
    partial: bool = False
    fetched: Moment | None = None


class RunFailureEntry(Entry, frozen=True):
    """A page that failed in a run, or did not fit its rule."""

    run: Number
    page: str
    error: str = ""


class RunChangeEntry(Entry, frozen=True):
    """A record that a run found added, changed, removed or unseen."""

    run: Number
    kind: Literal["added", "changed", "removed", "unseen"]
    page: str
    detail: str = ""
    before: Record | None = None
    after: Record | None = None


class RunSampleEntry(Entry, frozen=True):
    """The records of one page of a run, kept for repairs."""

    run: Number
    page: str
    annotation: Annotation


class RepairEntry(Entry, frozen=True):
    """A repaired rule that is on offer for a broken run."""

    run: Number
    work: JobEntry
    rule: Number | None
    pages: Count
    changes: list[RecordChange]
    examples: list[RepairExample]


E = TypeVar("E", bound=Entry)
Entries = Iterator[tuple[type[Entry], Iterable[Entry]]]

FILES: dict[type[Entry], str] = {
    ProjectEntry: "project.jsonl",
    ResourceEntry: "resources.jsonl",
    PageEntry: "pages.jsonl",
    PageResourcesEntry: "page-resources.jsonl",
    PageLabelsEntry: "labels.jsonl",
    StepEntry: "label-history.jsonl",
    RuleEntry: "rules.jsonl",
    ResultEntry: "results.jsonl",
    RunEntry: "runs.jsonl",
    RunRecordEntry: "run-records.jsonl",
    RunFailureEntry: "run-failures.jsonl",
    RunChangeEntry: "run-changes.jsonl",
    RunSampleEntry: "run-samples.jsonl",
    RepairEntry: "repairs.jsonl",
}


def renumbered_labels(labels: Labels, slots: dict[int, int]) -> Labels:
    """The labels with slots numbered as `slots` says. `checked` came from a browser, and may name no slot."""
    return replace(
        labels,
        labels=tuple(replace(one, slot=slots[one.slot]) for one in labels.labels),
        guessed=tuple(replace(one, slot=slots[one.slot]) for one in labels.guessed),
        all_guessed=tuple(slots[one] for one in labels.all_guessed),
        rejected=tuple(Rejected(slots[one.slot], one.locator) for one in labels.rejected),
        absent=tuple(slots[one] for one in labels.absent),
        checked=None if labels.checked is None else tuple(slots[one] for one in labels.checked if one in slots),
    )


def renumbered_key(key: Iterable[int], slots: dict[int, int]) -> list[int]:
    return [one if one == PAGE_ADDRESS else slots[one] for one in key]
