"""One pass over the pages of a finished crawl, each as it was before any joining."""

from collections import Counter, deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import msgspec

from annotator.models import Run, RunSample
from annotator.services.runs import state_folder
from learner.dataset.annotation import Annotation, LinkLabels
from learner.dataset.record import Extraction, Value
from learner.feeds.checking import Checker
from learner.feeds.crawling.journal import Entry, Journal, Visit
from learner.learners.protocol import Monitor
from learner.rules.census import with_norms
from learner.rules.norms import Norms

SAMPLES_A_TEMPLATE = 12
_LINKS_A_SAMPLE = 3
_LAST_PAGES = 3


class Standard(msgspec.Struct, frozen=True):
    norms: dict[str, Norms | None] = {}
    """By template."""
    strays: bool = False


class Review:
    def __init__(self, run: Run, baseline: Run | None, monitor: Monitor) -> None:
        self._run = run
        self.samples: list[RunSample] = []
        self.dead_ends: list[str] = []
        """Pages that should have led on to others, and do not fit the rule."""
        self._sampled: Counter[str | None] = Counter()
        self._last: deque[str] = deque(maxlen=_LAST_PAGES)
        # Without this, a site that differs from its few example pages would have to be accepted after every run.
        self.standard = baseline.standard if baseline and baseline.version_id == run.version_id else ""
        usual, rules = msgspec.json.decode(self.standard or "{}", type=Standard), run.version.rule
        templates = tuple(replace(one, norms=usual.norms.get(one.name, one.norms)) for one in rules.templates)
        with closing(Journal(state_folder(run))) as journal:
            # A sitemap, which is read without giving an extraction, also lists pages of other kinds.
            strays = usual.strays or any(entry.visit and entry.visit.extraction is None for entry in journal)
            checker = Checker(replace(rules, templates=templates), strays=strays)
            seen = with_norms(replace(rules, templates=templates), checker.watching(self._pages(journal, monitor)))
        self.alarms = list(checker.verdict().alarms)
        if self.alarms:  # it counts only if this run is accepted
            strays = usual.strays or any(alarm.kind == "misfit" for alarm in self.alarms)
            own = Standard({one.name: one.norms for one in seen.templates}, strays)
            self.standard = msgspec.json.encode(own).decode()
        self.last_pages = tuple(self._last)
        """Where the lists ended."""

    def _pages(self, journal: Journal, monitor: Monitor) -> Iterator[Extraction]:
        for entry in journal:
            monitor.progress(1, "Checking the pages against the rule")
            if entry.visit and (extraction := entry.visit.extraction):
                self._note(entry, entry.visit, extraction)
                yield extraction

    def _note(self, entry: Entry, visit: Visit, extraction: Extraction) -> None:
        if entry.role == "next" or entry.id <= len(self._run.urls):
            self._last.append(entry.url)
            if not extraction.fits:
                self.dead_ends.append(entry.url)
        if (extraction.records or any(visit.details)) and self._sampled[extraction.template] < SAMPLES_A_TEMPLATE:
            self._sampled[extraction.template] += 1
            annotation = msgspec.json.encode(self._annotation(visit, extraction)).decode()
            self.samples.append(RunSample(run=self._run, page=entry.url, annotation=annotation))

    def _annotation(self, visit: Visit, extraction: Extraction) -> Annotation:
        records = tuple(record.mapped(lambda _, value: Value(value.text)) for record in extraction.records)
        taught = self._run.version.rule.template_of(extraction).links
        if taught is None:
            return Annotation(records)
        details = tuple(filter(None, visit.details))[:_LINKS_A_SAMPLE]
        return Annotation(records, links=LinkLabels(visit.next if taught.next else None, details))
