"""One pass over the pages of a finished crawl, each as it was before any joining."""

from collections import Counter, deque
from contextlib import closing

import msgspec

from annotator.models import Run, RunSample
from annotator.services.runs import state_folder
from learner.dataset.annotation import Annotation, LinkLabels
from learner.dataset.record import Extraction, Value
from learner.feeds.checking import Checker
from learner.feeds.crawling.journal import Entry, Journal, Visit
from learner.learners.protocol import Monitor

SAMPLES_A_TEMPLATE = 12
_LINKS_A_SAMPLE = 3
_LAST_PAGES = 3


class Review:
    def __init__(self, run: Run, monitor: Monitor) -> None:
        self._run = run
        self.samples: list[RunSample] = []
        self.dead_ends: list[str] = []
        """Pages that should have led on to others, and do not fit the rule."""
        self._sampled: Counter[str | None] = Counter()
        self._last: deque[str] = deque(maxlen=_LAST_PAGES)
        with closing(Journal(state_folder(run))) as journal:
            # A sitemap, which is read without giving an extraction, also lists pages of other kinds.
            strays = any(entry.visit and entry.visit.extraction is None for entry in journal)
            checker = Checker(run.version.rule, strays=strays)
            for entry in journal:
                monitor.progress(1, "Checking the pages against the rule")
                if entry.visit and (extraction := entry.visit.extraction):
                    checker.add(extraction)
                    self._note(entry, entry.visit, extraction)
        self.alarms = list(checker.verdict().alarms)
        self.last_pages = tuple(self._last)
        """Where the lists ended."""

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
