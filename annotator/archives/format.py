"""What a project archive holds. docs/archives.md describes it.

Slots, pages and resources are numbered from 1 in the order in which they stand, and rules and runs go by the numbers
that the screens show. Nothing that can be worked out from the rest, such as a digest, is taken from an archive.
"""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from annotator.labelling.labels import Labels
from annotator.services.pages.store import MAX_NAME
from annotator.services.runs.checks import Standard
from annotator.services.runs.repairs import RepairExample
from learner.dataset.annotation import Annotation
from learner.dataset.ontology import Datatype
from learner.dataset.owl import Vocabulary
from learner.dataset.record import Record, SlotPath
from learner.dataset.record_diff import RecordChange
from learner.feeds.checking import Alarm
from learner.utilities.html.snapshot import Rendering
from learner.validation.cross_validation import Validation
from learner.validation.learning_curve import Point

FORMAT = "roller-project"
VERSION = 1
SUFFIX = ".roller.zip"
MAX_SLOTS = 20_000
MAX_PAGE_RECORDS = 250_000

# Room is left to count on from the largest in a 32-bit column.
Count = Annotated[int, Meta(ge=0, le=2_000_000_000)]
Number = Annotated[int, Meta(ge=1, le=2_000_000_000)]
Moment = Annotated[datetime, Meta(tz=True)]
Name = Annotated[str, Meta(min_length=1, max_length=200)]


class Entry(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class SlotEntry(Entry, frozen=True):
    name: Name
    position: Count
    colour: Count
    parent: Number | None = None
    iri: str = ""
    datatype: Datatype = "text"
    range: str = ""
    many: bool | None = None
    class_name: Annotated[str, Meta(max_length=200)] = ""
    class_iri: str = ""
    deleted: bool = False


class OntologyFileEntry(Entry, frozen=True):
    name: str
    vocabulary: Vocabulary


class SourceEntry(Entry, frozen=True):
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
    """These three only let an import say what there is to set again."""


class ProjectEntry(Entry, frozen=True):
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


class ResourceEntry(Entry, frozen=True):
    content_type: Annotated[str, Meta(max_length=1000)]
    body: bytes


class PageEntry(Entry, frozen=True):
    name: Annotated[str, Meta(max_length=MAX_NAME + 20)]
    """With room for the number that tells namesakes apart."""
    created: Moment
    html: str
    url: str | None = None
    rendered: bool = False
    rendering: Rendering | None = None
    warnings: tuple[str, ...] = ()


class PageResourcesEntry(Entry, frozen=True):
    page: Number
    resources: dict[str, Number]


class PageLabelsEntry(Entry, frozen=True):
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
    number: Number
    learner: Annotated[str, Meta(max_length=130)]
    file: str
    slots: list[tuple[SlotPath, Number]]
    current: bool
    """Whether the slots, the labels and the learner are still those that it was learnt from."""
    labelled_pages: Count
    created: Moment
    used: Moment
    scores: Validation | None = None
    unscored_because: str = ""
    curve: tuple[Point, ...] = ()
    warnings: tuple[str, ...] = ()


class ResultEntry(Entry, frozen=True):
    rule: Number
    page: Number
    fits: bool
    records: Annotated[list[Record], Meta(max_length=MAX_PAGE_RECORDS)]
    template: str | None = None


class Work(Entry, frozen=True):
    """How the background work behind a run or a repair ended."""

    state: Literal["done", "failed", "cancelled"]
    message: str
    problems: list[str]
    created: Moment
    ended: Moment | None


class RunCounts(Entry, frozen=True):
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
    number: Number
    rule: Number
    created: Moment
    work: Work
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
    standard: Standard | None = None


class RunRecordEntry(Entry, frozen=True):
    run: Number
    position: Count
    page: str
    url: str
    record: Record
    detail: str = ""
    partial: bool = False


class RunFailureEntry(Entry, frozen=True):
    run: Number
    page: str
    error: str = ""


class RunChangeEntry(Entry, frozen=True):
    run: Number
    kind: Literal["added", "changed", "removed", "unseen"]
    page: str
    detail: str = ""
    before: Record | None = None
    after: Record | None = None


class RunSampleEntry(Entry, frozen=True):
    run: Number
    page: str
    annotation: Annotation


class RepairEntry(Entry, frozen=True):
    run: Number
    work: Work
    rule: Number | None
    pages: Count
    changes: list[RecordChange]
    examples: list[RepairExample]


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
