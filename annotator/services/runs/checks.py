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
from annotator.services.runs.lifecycle import last_good_run, state_folder
from annotator.services.runs.sample.drawing import Draw, texts_only
from learner.dataset.annotation import Annotation, LinkLabels
from learner.dataset.record import Extraction, path_name
from learner.errors import RollerError
from learner.feeds.checking import Alarm, Checker
from learner.feeds.crawling.journal import CrawlJournal, PageFindings, QueuedPage
from learner.progress import Monitor
from learner.rules.census import with_norms
from learner.rules.norms import Norms
from learner.rules.rule_set import RuleSet

SAMPLES_A_TEMPLATE = 12
_LINKS_A_SAMPLE = 3
_PAGES_NAMED = 3
_ENOUGH_RECORDS = 10
_SHRUNK = 0.5


class AcceptedNorms(msgspec.Struct, frozen=True):
    """The norms, by template, of a run that a user accepted. `strays` allows pages that fit no template."""

    norms: dict[str, Norms | None] = {}
    strays: bool = False


def _standard(run: Run, baseline: Run | None) -> str:
    """Without this, a site that differs from its few example pages would have to be accepted after every run."""
    return baseline.standard if baseline and baseline.version_id == run.version_id else ""


def rule_for(run: Run, baseline: Run | None) -> RuleSet:
    """The run's rule, with the norms of the run that a user last accepted."""
    usual, rules = msgspec.json.decode(_standard(run, baseline) or "{}", type=AcceptedNorms), run.version.rule
    templates = tuple(replace(one, norms=usual.norms.get(one.name, one.norms)) for one in rules.templates)
    return replace(rules, templates=templates)


class Review:
    """The check of a finished crawl's pages against the rule, which also takes samples for a repair and a check."""

    def __init__(self, run: Run, baseline: Run | None, monitor: Monitor) -> None:
        self._run = run
        self.samples: list[RunSample] = []
        self.draw = Draw(run)
        self._has_dead_end = False
        """Whether a page that should have led on to others failed or does not fit."""
        self._sampled: Counter[str | None] = Counter()
        self._last: deque[str] = deque(maxlen=_PAGES_NAMED)
        self.standard = _standard(run, baseline)
        usual, rules = msgspec.json.decode(self.standard or "{}", type=AcceptedNorms), rule_for(run, baseline)
        with closing(CrawlJournal(state_folder(run))) as journal:
            # A sitemap, which is read without giving an extraction, also lists pages of other kinds.
            self._has_sitemap = any(entry.visit and entry.visit.extraction is None for entry in journal)
            checker = Checker(rules, strays=usual.strays or self._has_sitemap)
            seen = with_norms(rules, checker.watching(self._pages(journal, monitor)))
        self.alarms = list(checker.verdict().alarms)
        if self.alarms or not run.complete:  # it counts only if this run is accepted
            strays = usual.strays or any(alarm.kind == "misfit" for alarm in self.alarms)
            own = AcceptedNorms({one.name: one.norms for one in seen.templates}, strays)
            self.standard = as_json(own)
        self.last_pages = tuple(self._last)
        """Where the lists ended."""

    @property
    def lacks_only_details(self) -> bool:
        kinds = {one.kind for one in self._run.ended.shortfalls} if self._run.ended else set()
        return (
            bool(kinds)
            and kinds <= {"unread", "misfit", "details"}
            and not (self._has_dead_end or self._run.is_cut_off)
        )

    def _pages(self, journal: CrawlJournal, monitor: Monitor) -> Iterator[Extraction]:
        for entry in journal:
            monitor.progress(1, "Checking the pages against the rule")
            if entry.visit and (extraction := entry.visit.extraction):
                self._note(entry, entry.visit, extraction)
                self.draw.take(entry, entry.visit)
                yield from (page.gave for page in entry.visit.to_check())

    def _note(self, entry: QueuedPage, visit: PageFindings, extraction: Extraction) -> None:
        if entry.role in ("start", "list", "next"):
            self._last.append(entry.url)
        is_from_sitemap = entry.role == "start" and self._has_sitemap and entry.url not in self._run.urls
        if entry.role not in ("detail", "part") and not is_from_sitemap:
            self._has_dead_end |= any(page.gave.error or not page.gave.fits for page in visit.to_check())
        if (extraction.records or any(visit.details)) and self._sampled[extraction.template] < SAMPLES_A_TEMPLATE:
            self._sampled[extraction.template] += 1
            page = entry.url if entry.row is None else extraction.url or entry.url  # where the steps led
            annotation = as_json(self._annotation(visit, extraction))
            self.samples.append(RunSample(run=self._run, page=page, annotation=annotation))

    def _annotation(self, visit: PageFindings, extraction: Extraction) -> Annotation:
        records = tuple(texts_only(extraction.records))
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
    if _start(run) != _start(baseline) or run.max_pages < baseline.max_pages:
        return
    if run.record_count < _SHRUNK * baseline.record_count:
        message = f"records: {run.record_count:,} in all, where run {baseline.number} had {baseline.record_count:,}."
        yield Alarm("records", message, last_pages)
        return
    before, now = dict(baseline.filled), dict(run.filled)
    for path, slot in run.version.slot_ids.items():
        usual, filled = before.get(slot, 0) / baseline.record_count, now.get(slot, 0)
        if usual >= _SHRUNK and filled < _SHRUNK * usual * run.record_count:
            words = f"in {filled:,} of {run.record_count:,} records, and in {usual:.0%} in run {baseline.number}"
            yield Alarm("missing", f"{path_name(path)}: {words}.", last_pages, path)


def _start(run: Run) -> tuple[object, ...]:
    return run.urls, run.sitemap, run.steps, run.inputs


def has_only_accepted_gaps(run: Run, baseline: Run | None) -> bool:
    """Whether all that the run lacks is what the current data lacks too, for the very same causes."""
    if run.ended is None or baseline is None or _start(run) != _start(baseline):
        return False
    if run.is_cut_off and not (baseline.is_cut_off and run.max_pages >= baseline.max_pages):
        return False
    return set(run.ended.shortfalls) <= set(baseline.ended.shortfalls if baseline.ended else ())


def why_not_accept(run: Run) -> str | None:
    if (
        run.outcome != Run.Outcome.BROKEN
        or not run.record_count
        or run.site.runs.filter(number__gt=run.number).exists()
    ):
        return "only the newest run can, if it is broken or incomplete and has records"
    if run.is_cut_off and (good := last_good_run(run.site)) and not good.is_cut_off:
        return f"the page limit cut it off, and run {good.number} got to the end"
    return None


@transaction.atomic
def accept_run(run: Run) -> None:
    """Makes a broken run's records the current data, for a site that has really changed or has pages that are gone."""
    run.site.locked()
    run.refresh_from_db()
    if cause := why_not_accept(run):
        raise RollerError(f"Run {run.number} cannot be accepted: {cause}.")
    run.outcome, run.announced = Run.Outcome.GOOD, False
    run.save(update_fields=["outcome", "announced"])
    queue.start(run.site, "rekey", run=run.number)  # what it did not see now counts as removed
