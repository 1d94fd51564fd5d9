"""Draft rules, which give the studio's suggestions: learnt within the request, from a few pages, and never stored.

Their cost does not grow with the project, and they wait for no job. They always come from the default learner,
which is the one that is quick enough.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from math import inf
from typing import NamedTuple

import msgspec
from cachetools import LRUCache, cached
from django.db.models import Q
from msgspec.structs import replace

from annotator.jobs import time_limits
from annotator.labelling.labels import Labels, Summary
from annotator.labelling.sampling import sample_of
from annotator.labelling.suggested import FoundValue, found_in
from annotator.models import Annotation, Page, PageContent
from annotator.schema import Schema
from annotator.services.pages.store import KEPT_BYTES, alike_pages, document_of, within_memory
from annotator.services.studio.annotations import labels_of, summaries
from annotator.services.studio.kept_guesses import KeptGuesses
from learner.dataset.annotation import Dataset, Example, LinkLabels
from learner.dataset.page.document import Page as Document
from learner.dataset.record import walk
from learner.errors import RollerError
from learner.learners.training import NothingToLearn, learn_bare
from learner.progress import Monitor
from learner.rules.rule_set import Part, RuleSet

LABELLED = 6
UNLABELLED = 5
"""The most pages of each kind that a draft learns from."""
_CONSIDERED = 200
"""Unlabelled pages among which those like the open page are looked for."""
_MAX_BYTES = KEPT_BYTES // 2
"""Memory for a draft's pages, such that they all stay parsed from click to click."""
_CHECKED = 2
_MAX_REQUESTS = 3
_RULES_KEPT, _FOUND_KEPT = 32, 32


class Dropped(Exception):
    """The signal that ends work on a draft, as nobody waits for it any more or more urgent work does."""


class TrainingPages(NamedTuple):
    """The pages that a draft learns from. Those with guesses count as labelled."""

    guesses: KeptGuesses
    labelled: tuple[Page, ...]
    unlabelled: tuple[Page, ...] = ()


class DraftMonitor(Monitor):
    """A monitor that stops work at the time limit, or once `is_stale` says so."""

    def __init__(self, is_stale: Callable[[], bool], seconds: float = inf) -> None:
        self._is_stale, self._begun, self._asked = is_stale, time.monotonic(), 0.0
        self._seconds = min(seconds, time_limits.seconds("suggesting"))

    def progress(self, fraction: float = 0, message: str = "") -> None:
        if (now := time.monotonic()) - self._asked < 0.03:
            return
        self._asked = now
        if self._is_stale():
            raise Dropped
        if now - self._begun > self._seconds:
            raise RollerError("These pages take too long for suggestions. Label a record or two, and press Learn.")

    def wait(self) -> None:
        """Reports while waiting for a turn, which does not count towards the time limit."""
        self._begun = time.monotonic()
        self.progress()

    def warn(self, message: str) -> None:
        """Drops the warning, as labels are half-made most of the time. Learn reports what is wrong with them."""


class DraftLearner:
    """The learner of one project's drafts. It learns one at a time, and caches the latest."""

    def __init__(self) -> None:
        self._lock, self._requests = threading.Lock(), threading.Semaphore(_MAX_REQUESTS)
        self._rules: LRUCache[bytes, RuleSet | None] = LRUCache(_RULES_KEPT)
        self._found: LRUCache[Hashable, tuple[RuleSet, tuple[FoundValue, ...]]] = LRUCache(_FOUND_KEPT)
        self.awaited: set[DraftMonitor] = set()
        """The work for which a user is waiting."""

    @contextmanager
    def turn(self, monitor: DraftMonitor, *, urgent: bool) -> Iterator[None]:
        """Waits for the turn to learn. Waiting holds a server thread, so past a few requests it raises `Dropped`."""
        with ExitStack() as held:
            if not self._requests.acquire(blocking=False):
                raise Dropped
            held.callback(self._requests.release)
            if urgent:
                self.awaited.add(monitor)
                held.callback(self.awaited.discard, monitor)
            while not self._lock.acquire(timeout=0.05):
                monitor.wait()
            held.callback(self._lock.release)
            yield

    def document(self, page: Page) -> Document:
        try:
            return document_of(page)
        except PageContent.DoesNotExist:
            raise Dropped from None  # it was deleted just now

    def found(self, rule: RuleSet, page: Page, schema: Schema, part: Part | None = None) -> tuple[FoundValue, ...]:
        """The values that the rule finds on the page. They are cached, as most clicks leave the rule as it was."""
        key = page.digest, tuple(schema.attributes), part
        if key not in self._found or self._found[key][0] != rule:
            document = self.document(page)
            self._found[key] = rule, found_in(rule.extract(document, part).located(document).records, schema.ids)
        return self._found[key][1]

    def rule(self, training: TrainingPages, schema: Schema, monitor: DraftMonitor) -> RuleSet | None:
        """The draft rule from these pages, or None while no value is labelled."""
        stored = Annotation.objects.in_bulk([page.pk for page in training.labelled])
        labelled = [page for page in training.labelled if page.pk in stored]
        parsed = ((page, self.document(page)) for page in (*labelled, *training.unlabelled))
        documents = within_memory(parsed, _MAX_BYTES, least=min(len(labelled), 2))
        labels = {
            one: training.guesses.added_to(labels_of(stored[one.pk]), one.pk) for one in documents if one.pk in stored
        }
        parts = {page: sample_of(whole) for page, whole in labels.items()}
        rule = self._learnt(documents, parts, training.guesses, monitor)
        # A part of a complete list does not tell what the user left out of it. If that matters, the whole is read.
        cut = [page for page, whole in labels.items() if parts[page] is not whole and whole.checked is not None]
        for page in cut[:_CHECKED] if rule else ():
            wanted = Counter(schema.path(label.slot) for label in labels[page].labels if label.slot in schema.slots)
            if rule and not Counter(slot for slot, _ in walk(rule.extract(documents[page]).records)) <= wanted:
                return self._learnt(documents, parts | {page: labels[page]}, training.guesses, monitor)
        return rule

    def _learnt(
        self, documents: dict[Page, Document], labels: dict[Page, Labels], guesses: KeptGuesses, monitor: DraftMonitor
    ) -> RuleSet | None:
        # Of the links, only a detail link matters here: it tells a dialog or a page of nested records from other pages.
        labels = {page: replace(own, links=LinkLabels(detail=own.links.detail[:1])) for page, own in labels.items()}
        said = {page: one for page, own in labels.items() if (one := guesses.annotation(own, page.pk))}
        pages, ontology = sorted(documents, key=lambda page: page.pk), guesses.schema.ontology()
        key = sha256(msgspec.msgpack.encode([ontology, [(page.digest, said.get(page)) for page in pages]])).digest()
        if key not in self._rules:
            dataset = Dataset(tuple(Example(documents[page], said.get(page)) for page in pages), ontology)
            try:
                self._rules[key] = time_limits.run_interruptibly(lambda own: learn_bare(dataset, monitor=own), monitor)
            except NothingToLearn:
                self._rules[key] = None
        return self._rules[key]


@cached(LRUCache(8), lock=threading.Lock())
def draft_learner_of(_project_id: int) -> DraftLearner:
    return DraftLearner()


def training_pages_for(page: Page, schema: Schema) -> TrainingPages:
    """The pages for this page's draft: itself, then those of its template where the user corrected most."""
    pages, guesses = page.site.pages, KeptGuesses(page.site, schema)
    first = list(pages.values_list("pk", flat=True)[:_CONSIDERED])
    rows = guesses.counted_in(summaries(pages.filter(Q(annotation__isnull=False) | Q(pk__in=first))))
    alike = {one.pk for one in alike_pages(page, [one for one, _ in rows])}

    def worth(row: tuple[Page, Summary]) -> tuple[bool, bool, int]:
        return row[0].pk == page.pk, row[0].pk in alike, row[1].taught

    labelled = sorted((row for row in rows if row[1].state(schema) != "unlabelled"), key=worth, reverse=True)
    if any(one.pk in alike - {page.pk} and summary.values(schema) for one, summary in labelled):
        labelled = [row for row in labelled if row[0].pk in alike]
    chosen = labelled[:LABELLED]
    if not any(summary.values(schema) for _, summary in chosen):
        chosen[LABELLED - 1 :] = [row for row in labelled if row[1].values(schema)][:1]
    chosen[1:] = sorted(chosen[1:], key=lambda row: not row[1].values(schema))  # of large pages only two may fit
    unlabelled = [one for one, summary in rows if one.pk in alike and summary.state(schema) == "unlabelled"]
    return TrainingPages(guesses, tuple(one for one, _ in chosen), tuple(unlabelled[:UNLABELLED]))
