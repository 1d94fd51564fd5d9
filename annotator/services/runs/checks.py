"""The check of a run: its pages against the rule's norms, and its records against the last good run's."""

from collections import Counter, deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import msgspec
from django.db import transaction

from annotator.batches import as_json
from annotator.jobs import queue
from annotator.models import Run, RunSample
from annotator.services.runs.lifecycle import state_folder
from learner.dataset.annotation import Annotation, LinkLabels
from learner.dataset.record import Extraction, Value, path_name
from learner.errors import RollerError
from learner.feeds.checking import Alarm, Checker
from learner.feeds.crawling.journal import CrawlJournal, PageFindings, QueuedPage
from learner.progress import Monitor
from learner.rules.census import with_norms
from learner.rules.norms import Norms

SAMPLES_A_TEMPLATE = 12
_LINKS_A_SAMPLE = 3
_PAGES_NAMED = 3
_ENOUGH_RECORDS = 10
_SHRUNK = 0.5
_SHRUNK_BY_FAILURE = 0.9


class AcceptedNorms(msgspec.Struct, frozen=True):
    """The norms, by template, of a run that a user accepted. `strays` allows pages that fit no template."""

    norms: dict[str, Norms | None] = {}
    strays: bool = False


class Review:
    """The check of a finished crawl's pages against the rule, which also takes samples for a repair."""

    def __init__(self, run: Run, baseline: Run | None, monitor: Monitor) -> None:
        self._run = run
        self.samples: list[RunSample] = []
        self.dead_ends: list[str] = []
        """Pages that should have led on to others, and do not fit the rule."""
        self._sampled: Counter[str | None] = Counter()
        self._last: deque[str] = deque(maxlen=_PAGES_NAMED)
        # Without this, a site that differs from its few example pages would have to be accepted after every run.
        self.standard = baseline.standard if baseline and baseline.version_id == run.version_id else ""
        usual, rules = msgspec.json.decode(self.standard or "{}", type=AcceptedNorms), run.version.rule
        templates = tuple(replace(one, norms=usual.norms.get(one.name, one.norms)) for one in rules.templates)
        with closing(CrawlJournal(state_folder(run))) as journal:
            # A sitemap, which is read without giving an extraction, also lists pages of other kinds.
            strays = usual.strays or any(entry.visit and entry.visit.extraction is None for entry in journal)
            checker = Checker(replace(rules, templates=templates), strays=strays)
            seen = with_norms(replace(rules, templates=templates), checker.watching(self._pages(journal, monitor)))
        self.alarms = list(checker.verdict().alarms)
        if self.alarms:  # it counts only if this run is accepted
            strays = usual.strays or any(alarm.kind == "misfit" for alarm in self.alarms)
            own = AcceptedNorms({one.name: one.norms for one in seen.templates}, strays)
            self.standard = as_json(own)
        self.last_pages = tuple(self._last)
        """Where the lists ended."""

    def _pages(self, journal: CrawlJournal, monitor: Monitor) -> Iterator[Extraction]:
        for entry in journal:
            monitor.progress(1, "Checking the pages against the rule")
            if entry.visit and (extraction := entry.visit.extraction):
                self._note(entry, entry.visit, extraction)
                yield from (page.gave for page in entry.visit.to_check())

    def _note(self, entry: QueuedPage, visit: PageFindings, extraction: Extraction) -> None:
        if entry.role == "next" or entry.id <= len(self._run.urls):
            self._last.append(entry.url)
            if not extraction.fits:
                self.dead_ends.append(entry.url)
        if (extraction.records or any(visit.details)) and self._sampled[extraction.template] < SAMPLES_A_TEMPLATE:
            self._sampled[extraction.template] += 1
            annotation = as_json(self._annotation(visit, extraction))
            self.samples.append(RunSample(run=self._run, page=entry.url, annotation=annotation))

    def _annotation(self, visit: PageFindings, extraction: Extraction) -> Annotation:
        records = tuple(record.mapped(lambda _, value: Value(value.text)) for record in extraction.records)
        taught = self._run.version.rule.template_of(extraction).links
        if taught is None:
            return Annotation(records)
        details = tuple(filter(None, visit.details))[:_LINKS_A_SAMPLE]
        return Annotation(records, links=LinkLabels(visit.next if taught.next else None, details))


def alarms_of(run: Run) -> list[Alarm]:
    return msgspec.convert(run.alarms, list[Alarm])


def losses(run: Run, baseline: Run | None, last_pages: tuple[str, ...]) -> Iterator[Alarm]:
    """Alarms for records or slots that the run lost, as when a link broke and the pages still reached look right."""
    if baseline is None or baseline.record_count < _ENOUGH_RECORDS:
        return
    if (run.urls, run.sitemap) != (baseline.urls, baseline.sitemap) or run.max_pages < baseline.max_pages:
        return
    lost_the_way = baseline.complete and not run.complete and not run.pages_waiting
    if run.record_count < (_SHRUNK_BY_FAILURE if lost_the_way else _SHRUNK) * baseline.record_count:
        message = f"records: {run.record_count:,} in all, where run {baseline.number} had {baseline.record_count:,}."
        failed = tuple(run.failures.values_list("page", flat=True)[:_PAGES_NAMED])
        yield Alarm("records", message, failed if lost_the_way and failed else last_pages)
        return
    before, now = dict(baseline.filled), dict(run.filled)
    for path, slot in run.version.slot_ids.items():
        usual, filled = before.get(slot, 0) / baseline.record_count, now.get(slot, 0)
        if usual >= _SHRUNK and filled < _SHRUNK * usual * run.record_count:
            words = f"in {filled:,} of {run.record_count:,} records, and in {usual:.0%} in run {baseline.number}"
            yield Alarm("missing", f"{path_name(path)}: {words}.", last_pages, path)


def can_accept(run: Run) -> bool:
    superseded = run.site.runs.filter(number__gt=run.number).exists()
    return run.outcome == Run.Outcome.BROKEN and run.record_count > 0 and not superseded


@transaction.atomic
def accept_run(run: Run) -> None:
    """Makes a broken run's records the current data, for a site that has really changed its content."""
    run.site.locked()
    run.refresh_from_db()
    if not can_accept(run):
        raise RollerError(f"Run {run.number} cannot be accepted: only the newest run can, if broken and not empty.")
    run.outcome, run.announced = Run.Outcome.GOOD, False
    run.save(update_fields=["outcome", "announced"])
    queue.start(run.site, "rekey", run=run.number)  # what it did not see now counts as removed
