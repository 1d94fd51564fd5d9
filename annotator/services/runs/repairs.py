"""Repairs: a new rule for a broken run, learnt from values that were known before. It goes live only when asked to."""

import zlib
from collections import Counter
from collections.abc import Iterator

import msgspec
from django.contrib.auth.models import User
from django.db import transaction

from annotator.labelling.edits import Accept, Change, SetLink, SetScroll
from annotator.labelling.suggested import found_in
from annotator.models import Repair, Run
from annotator.schema import Schema
from annotator.services.pages.store import store_page
from annotator.services.rules import versions
from annotator.services.runs.changes import renaming
from annotator.services.runs.lifecycle import quiet_job
from annotator.services.studio import annotations
from learner.dataset import record_diff
from learner.dataset.annotation import Dataset
from learner.dataset.page.document import Page
from learner.dataset.pinning import pinned
from learner.dataset.record import Record
from learner.errors import RollerError
from learner.progress import Monitor
from learner.rules.links import Links
from learner.rules.pagers import ANCHORS, address_of
from learner.rules.rule_set import RuleSet
from learner.utilities.html.snapshot import Snapshot

_EXAMPLES_A_TEMPLATE = 3
_UNSTYLED = "This page was kept by a repair, without its style sheets and images."


class RepairExample(msgspec.Struct, frozen=True):
    """A page as it is now, with the known records that a repair found on it."""

    name: str
    snapshot: Snapshot
    records: tuple[Record, ...]


def repair_of(run: Run) -> Repair | None:
    return Repair.objects.filter(run=run).select_related("job", "version").defer("examples").first()


def changes_of(repair: Repair) -> list[record_diff.RecordChange]:
    return msgspec.json.decode(repair.changes, type=list[record_diff.RecordChange])


@transaction.atomic
def start_repair(run: Run) -> Repair:
    """Queues a repair. It replaces an earlier offer for the run, whose rule stays among the versions."""
    run.site.locked()
    run.refresh_from_db()
    if run.outcome != Run.Outcome.BROKEN:
        raise RollerError(f"Run {run.number} is not broken, so there is nothing to repair.")
    if earlier := repair_of(run):
        if earlier.job.active:
            return earlier
        earlier.delete()
    return Repair.objects.create(run=run, job=quiet_job(run.site, "repair", run.number))


def packed_examples(rules: RuleSet, dataset: Dataset, snapshots: dict[str, Snapshot]) -> bytes:
    examples, taken = [], Counter[str | None]()
    for page, annotation in pinned(dataset).labelled:
        taken[template := rules.extract(page).template] += 1
        if taken[template] <= _EXAMPLES_A_TEMPLATE:
            snapshot = msgspec.structs.replace(snapshots[page.name], warnings=(_UNSTYLED,))
            examples.append(RepairExample(page.name, snapshot, annotation.records))
    return packed(examples)


def packed(examples: list[RepairExample]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(examples))


def examples_of(repair: Repair) -> list[RepairExample]:
    if not repair.examples:
        return []
    return msgspec.msgpack.decode(zlib.decompress(repair.examples), type=list[RepairExample])


def adopt_repair(repair: Repair, author: User | None = None) -> None:
    """Makes the repaired rule live, and stores its examples, or the next Learn would go back to the old site."""
    site, version = repair.run.site, repair.version
    if version is None:
        raise RollerError(f"No repaired rule is on offer for run {repair.run.number}.")
    schema = Schema(site.project)
    renamed = renaming(version.slot_ids, {schema.path(slot): slot for slot in schema.slots})
    with transaction.atomic():
        for example in examples_of(repair):
            if page := store_page(site, example.name, example.snapshot):
                found = found_in([renamed(record) for record in example.records], schema.ids)
                links = _link_edits(version.rule, Page.from_snapshot(example.snapshot, example.name))
                annotations.edit(page, 0, [Accept(frozenset(range(len(found)))), *links], found=found, author=author)
    versions.bring_back(site, [version], Monitor())
    versions.make_live(version)


def _link_edits(rules: RuleSet, page: Page) -> Iterator[Change]:
    extraction = rules.extract(page)
    links = rules.template_of(extraction).links or Links()
    anchors = {address_of(page, node): page.number(node) for node in page.tree.css(ANCHORS)}
    if links.next and (address := links.next_page(page)) and address in anchors:
        yield SetLink("next", (anchors[address],))
    if details := [anchors[one] for one in links.detail_pages(page, extraction.records) if one and one in anchors]:
        yield SetLink("detail", tuple(details[:1]))
    if links.more and (buttons := links.more.find(page)):
        yield SetLink("more", (page.number(buttons[-1]),))
    if links.scroll:
        yield SetScroll(True)
