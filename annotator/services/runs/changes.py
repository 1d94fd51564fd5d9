"""The records that a run added, changed and removed since the last good one.

Records are matched by slot id, so that renaming a slot changes nothing, and of those that stay the same only
digests are held in memory.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

import msgspec
from django.db import transaction

from annotator.batches import ROWS, Packed, as_json, each, insert
from annotator.jobs import queue
from annotator.models import Run, RunChange, RunRecord, Site
from annotator.models.runs import PAGE_ADDRESS
from annotator.schema import Schema
from annotator.services.runs.lifecycle import active_run, runs_of
from learner.dataset.record import Record, SlotPath
from learner.dataset.record_diff import fingerprint
from learner.errors import RollerError
from learner.feeds.crawling.journal import key_of
from learner.progress import Monitor

Kind = RunChange.Kind
COUNTS = ("compared_with", "key", "added", "changed", "removed", "unseen", "without_key", "sharing_key")


class _Entry(NamedTuple):
    row: int
    carried: bool
    """Whether `row` is the id of an unseen change, and not of a record."""
    page: str
    detail: str
    partial: bool
    key: bytes | None
    content: bytes

    @property
    def home(self) -> str:
        return self.detail or self.page


class _Row(NamedTuple):
    """The columns of a `RunChange`."""

    run_id: int
    kind: str
    page: str
    detail: str
    before: str
    after: str


class Finding(NamedTuple):
    """One difference between two runs: its kind, and the record before and after."""

    kind: Kind
    old: _Entry | None
    new: _Entry | None


@transaction.atomic
def set_key(site: Site, slot_ids: Sequence[int]) -> None:
    """Sets the slots, or `PAGE_ADDRESS`, that tell records apart. A job then compares the newest run again."""
    key = sorted(set(slot_ids))
    if strange := set(key) - {PAGE_ADDRESS, *Schema(site.project).attributes}:
        raise RollerError(f"There is no slot number {min(strange)} with values in this project.")
    if key != site.locked().key:
        site.key = key
        site.save(update_fields=["key"])
        if (newest := site.runs.exclude(outcome="").first()) and not active_run(site):
            queue.start(site, "rekey", run=newest.number)


def baseline_of(run: Run) -> Run | None:
    return runs_of(run.site).filter(outcome=Run.Outcome.GOOD, number__lt=run.number).first()


def renaming(old: Mapping[SlotPath, Hashable], new: Mapping[SlotPath, Hashable]) -> Callable[[Record], Record]:
    """A function that gives a record another version's slot names, and leaves out the slots that it lacks."""
    names = {slot: path[-1] for path, slot in new.items()}
    successors = {path: names[slot] for path, slot in old.items() if slot in names}

    def renamed(record: Record, prefix: SlotPath = ()) -> Record:
        values = {name: some for slot, some in record.values.items() if (name := successors.get((*prefix, slot)))}
        nested = {
            name: [renamed(one, (*prefix, slot)) for one in some]
            for slot, some in record.nested.items()
            if (name := successors.get((*prefix, slot)))
        }
        return Record(values, nested)

    return renamed


class RunComparison:
    """A run's differences from its baseline. Making it reads both, which takes a while; only `store` writes."""

    def __init__(self, run: Run, baseline: Run | None, monitor: Monitor, *, trusted: bool) -> None:
        """A run that is not `trusted`, being broken or cut off, shows no record to be gone."""
        self._run, self._baseline, self._monitor = run, baseline, monitor
        self._key = Site.objects.values_list("key", flat=True).get(pk=run.site_id)
        self._key = self._key or sorted(slot.pk for slot in Schema(run.project).key(None))
        paths = {slot: path for path, slot in run.version.slot_ids.items()}
        self._paths = [paths[slot] for slot in self._key if slot in paths]
        self._renamed = renaming((baseline or run).column_ids, run.column_ids)
        self._new = [self._entry(row, row.record) for row in each(run.records.all())]
        findings = list(self._compare(baseline, trusted)) if baseline else []
        self._kinds = Counter(finding.kind for finding in findings)
        self._rows = [
            Packed(list(self._changes(findings[at : at + ROWS])), list[_Row]) for at in range(0, len(findings), ROWS)
        ]

    def _entry(self, row: RunRecord | RunChange, record: Record) -> _Entry:
        self._monitor.progress(1, "Comparing with the last good run")
        page, detail = key_of(row.page), row.detail and key_of(row.detail)
        values = list(record.walk())
        parts: list[object] = [
            [value.text if value.typed is None else value.typed for slot, value in values if slot == path]
            for path in self._paths
        ]
        if PAGE_ADDRESS in self._key:
            parts.append(detail or page)
        inputs = [record.values.get(name) for name in self._run.input_columns]  # two searches may find one thing
        key = _digest(msgspec.json.encode([parts, inputs])) if any(parts) else None
        partial = isinstance(row, RunRecord) and row.partial
        return _Entry(row.pk, isinstance(row, RunChange), page, detail, partial, key, _digest(fingerprint(record)))

    def _known(self, baseline: Run) -> list[_Entry]:
        carried = [
            self._entry(row, self._renamed(row.old or Record()))
            for row in each(baseline.changes.filter(kind=Kind.UNSEEN))
        ]
        whole = {one.detail for one in carried}
        own = (self._entry(row, self._renamed(row.record)) for row in each(baseline.records.all()))
        return carried + [one for one in own if not (one.partial and one.detail in whole)]

    def _compare(self, baseline: Run, trusted: bool) -> Iterator[Finding]:
        old = self._known(baseline)
        # A record whose own page failed has lost no values: what was known of it stands.
        unreached = {one.detail for one in self._new if one.partial} & {one.detail for one in old if not one.partial}
        yield from (Finding(Kind.UNSEEN, one, None) for one in old if one.detail in unreached)
        old, new = ([one for one in side if one.detail not in unreached] for side in (old, self._new))
        old, new, _ = _paired(old, new, lambda one: (one.key, one.content), only_if_alone=False)
        old, new, at_home = _paired(old, new, lambda one: one.key and (one.key, one.home), only_if_alone=True)
        old, new, moved = _paired(old, new, lambda one: one.key, only_if_alone=True)
        yield from (Finding(Kind.CHANGED, before, after) for before, after in at_home + moved)
        yield from (Finding(Kind.ADDED, None, one) for one in new)
        failed = {key_of(page) for page in self._run.failures.values_list("page", flat=True)}
        for one in old:
            gone = trusted and one.page not in failed and one.detail not in failed
            yield Finding(Kind.REMOVED if gone else Kind.UNSEEN, one, None)

    def store(self) -> None:
        """Writes the changes within the caller's transaction, and sets the run's `COUNTS` without saving it."""
        run, kinds = self._run, self._kinds
        run.changes.all().delete()
        for rows in self._rows:
            insert(RunChange, _Row._fields, rows.unpacked())
        run.compared_with, run.key = self._baseline.number if self._baseline else None, self._key
        run.added, run.changed, run.removed, run.unseen = (kinds[kind] for kind in Kind)
        keys = Counter(one.key for one in self._new if one.key or not one.partial)
        keyless = keys.pop(None, 0)
        run.without_key = keyless if self._key else 0
        run.sharing_key = sum(count for count in keys.values() if count > 1)

    def _changes(self, findings: list[Finding]) -> Iterator[_Row]:
        self._monitor.progress(1, "Comparing with the last good run")
        entries = [one for finding in findings for one in (finding.old, finding.new) if one]
        records = RunRecord.objects.in_bulk([one.row for one in entries if not one.carried])
        carried = RunChange.objects.in_bulk([one.row for one in entries if one.carried])
        if len(records) + len(carried) < len(entries):
            raise _deleted_meanwhile(self._run)
        for kind, old, new in findings:
            page = detail = before = after = ""
            if old:
                row = carried[old.row] if old.carried else records[old.row]
                record = row.old or Record() if isinstance(row, RunChange) else row.record
                page, detail, before = row.page, row.detail, as_json(self._renamed(record))
            if new:
                now = records[new.row]
                page, detail, after = now.page, now.detail, now.data
            yield _Row(self._run.pk, kind.value, page, detail, before, after)


def _deleted_meanwhile(run: Run) -> RollerError:
    return RollerError(f"Run {run.number}, or the one before it, was deleted while they were compared.")


def _paired(
    old: list[_Entry], new: list[_Entry], by: Callable[[_Entry], Hashable], *, only_if_alone: bool
) -> tuple[list[_Entry], list[_Entry], list[tuple[_Entry, _Entry]]]:
    """What is left of each side, and the pairs. Among several with one key, any pairing would be a guess."""
    groups: dict[Hashable, tuple[list[_Entry], list[_Entry]]] = defaultdict(lambda: ([], []))
    for side, entries in enumerate((old, new)):
        for one in entries:
            groups[by(one)][side].append(one)
    pairs: list[tuple[_Entry, _Entry]] = []
    for mark, (before, after) in groups.items():
        if mark is not None and (not only_if_alone or len(before) == len(after) == 1):
            pairs += zip(before, after, strict=False)
    taken = {one for pair in pairs for one in pair}
    return [one for one in old if one not in taken], [one for one in new if one not in taken], pairs


def _digest(content: bytes) -> bytes:
    return blake2b(content, digest_size=16).digest()


def compare_again(run: Run, monitor: Monitor) -> None:
    baseline = baseline_of(run)
    if run.compared_with and (baseline is None or baseline.number != run.compared_with):
        raise RollerError(f"Run {run.compared_with} has been deleted, so run {run.number} cannot be compared again.")
    comparison = RunComparison(run, baseline, monitor, trusted=run.shows_removals)
    with transaction.atomic():
        run.site.locked()
        numbers = set(run.site.runs.values_list("number", flat=True))
        if not {run.number, (baseline or run).number} <= numbers:
            raise _deleted_meanwhile(run)
        if any(
            one.active or one.outcome == Run.Outcome.GOOD for one in runs_of(run.site).filter(number__gt=run.number)
        ):
            raise RollerError(
                f"A newer run builds on run {run.number}, which stays as it is. The key counts from now on."
            )
        comparison.store()
        run.save(update_fields=COUNTS)
