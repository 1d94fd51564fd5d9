"""The rules behind suggestions: learnt within the request, from a few well-chosen pages, and never stored.

Their cost does not grow with the project, and they wait for no job. They always come from the default learner,
which is the one that is quick enough.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

import msgspec
from cachetools import LRUCache
from django.db.models import Q
from msgspec.structs import replace

from annotator.jobs import time_limits
from annotator.labelling.labels import Labels, Summary
from annotator.labelling.sampling import thinned
from annotator.labelling.suggested import FoundValue, found_in
from annotator.models import Annotation, Page, PageContent
from annotator.schema import Schema
from annotator.services.pages.store import KEPT_BYTES, document_of
from annotator.services.studio.annotations import labels_of, summaries
from learner.dataset.annotation import Dataset, Example
from learner.dataset.page.document import Page as Document
from learner.dataset.record import walk
from learner.errors import RollerError
from learner.learners.discovery.clustering import ALIKE, likeness
from learner.learners.sampling import memory_of
from learner.learners.training import NothingToLearn, learn_bare
from learner.progress import Monitor
from learner.rules.rule_set import RuleSet

LABELLED = 6
UNLABELLED = 5
"""The most pages of each kind that a draft learns from."""
_CONSIDERED = 200
"""Unlabelled pages among which those like the open page are looked for."""
_LESSON_BYTES = KEPT_BYTES // 3
"""Once a draft's pages take this much memory it gets no more, so that they all stay parsed from click to click."""
_CHECKED = 2
_SEATS = 3
_RULES_KEPT, _FOUND_KEPT = 32, 32


class Dropped(Exception):
    """Nobody waits for this work any more, or more urgent work does."""


class Lesson(NamedTuple):
    """The pages that a draft learns from."""

    labelled: tuple[Page, ...]
    unlabelled: tuple[Page, ...] = ()


class Watch(Monitor):
    """Stops work once `is_stale` says so, which is asked a few times a second."""

    def __init__(self, is_stale: Callable[[], bool]) -> None:
        self._is_stale, self._begun, self._asked = is_stale, time.monotonic(), 0.0
        self._seconds = time_limits.seconds("suggesting")

    def progress(self, fraction: float = 0, message: str = "") -> None:
        if (now := time.monotonic()) - self._asked < 0.03:
            return
        self._asked = now
        if self._is_stale():
            raise Dropped
        if now - self._begun > self._seconds:
            raise RollerError("These pages take too long for suggestions. Label a record or two, and press Learn.")

    def wait(self) -> None:
        """The time that others take does not count."""
        self._begun = time.monotonic()
        self.progress()

    def warn(self, message: str) -> None:
        """Labels are half-made most of the time. Learn reports what is wrong with them."""


class Desk:
    """Where a project's drafts are learnt, one at a time, and the latest are kept."""

    def __init__(self) -> None:
        self._lock, self._seats = threading.Lock(), threading.Semaphore(_SEATS)
        self._rules: LRUCache[bytes, RuleSet | None] = LRUCache(_RULES_KEPT)
        self._found: LRUCache[Hashable, tuple[RuleSet, tuple[FoundValue, ...]]] = LRUCache(_FOUND_KEPT)
        self.awaited: set[Watch] = set()
        """The work for which a user is waiting."""

    @contextmanager
    def turn(self, watch: Watch, *, urgent: bool) -> Iterator[None]:
        """Whoever waits holds one of the server's few threads, which saving needs. So most are told to come back."""
        with ExitStack() as held:
            if not self._seats.acquire(blocking=False):
                raise Dropped
            held.callback(self._seats.release)
            if urgent:
                self.awaited.add(watch)
                held.callback(self.awaited.discard, watch)
            while not self._lock.acquire(timeout=0.05):
                watch.wait()
            held.callback(self._lock.release)
            yield

    def document(self, page: Page) -> Document:
        try:
            return document_of(page)
        except PageContent.DoesNotExist:
            raise Dropped from None  # it was deleted just now

    def found(self, rule: RuleSet, page: Page, schema: Schema) -> tuple[FoundValue, ...]:
        """Most clicks leave the rule as it was."""
        key = page.digest, tuple(schema.attributes)
        if key not in self._found or self._found[key][0] != rule:
            document = self.document(page)
            self._found[key] = rule, found_in(rule.extract(document).located(document).records, schema)
        return self._found[key][1]

    def rule(self, lesson: Lesson, schema: Schema, watch: Watch) -> RuleSet | None:
        """None while no value is labelled."""
        stored = Annotation.objects.in_bulk([page.pk for page in lesson.labelled])
        documents = self._fitting(lesson, stored)
        labels = {page: labels_of(stored[page.pk]) for page in documents if page.pk in stored}
        parts = {page: thinned(whole) for page, whole in labels.items()}
        rule = self._learnt(documents, parts, schema, watch)
        # A part of a complete list does not tell what the user left out of it. If that matters, the whole is read.
        cut = [page for page, whole in labels.items() if parts[page] is not whole and whole.checked is not None]
        for page in cut[:_CHECKED] if rule else ():
            wanted = Counter(schema.path(label.slot) for label in labels[page].labels if label.slot in schema.slots)
            if rule and not Counter(slot for slot, _ in walk(rule.extract(documents[page]).records)) <= wanted:
                return self._learnt(documents, parts | {page: labels[page]}, schema, watch)
        return rule

    def _fitting(self, lesson: Lesson, stored: Container[int]) -> dict[Page, Document]:
        """As many of the pages as there is memory for."""
        documents, size = dict[Page, Document](), 0
        for page in (*(one for one in lesson.labelled if one.pk in stored), *lesson.unlabelled):
            if size > _LESSON_BYTES and (len(documents) > 1 or page in lesson.unlabelled):
                break
            documents[page] = self.document(page)
            size += memory_of(documents[page])
        return documents

    def _learnt(
        self, documents: dict[Page, Document], labels: dict[Page, Labels], schema: Schema, watch: Watch
    ) -> RuleSet | None:
        said = {page: replace(one, links=None) for page, own in labels.items() if (one := own.annotation(schema))}
        pages, ontology = sorted(documents, key=lambda page: page.pk), schema.ontology()
        key = sha256(msgspec.msgpack.encode([ontology, [(page.digest, said.get(page)) for page in pages]])).digest()
        if key not in self._rules:
            dataset = Dataset(tuple(Example(documents[page], said.get(page)) for page in pages), ontology)
            try:
                self._rules[key] = time_limits.watched(lambda monitor: learn_bare(dataset, monitor=monitor), watch)
            except NothingToLearn:
                self._rules[key] = None
        return self._rules[key]


_MAKING = threading.Lock()


def desk_of(project_id: int) -> Desk:
    with _MAKING:
        return _desk(project_id)


@lru_cache(maxsize=8)
def _desk(_project_id: int) -> Desk:
    return Desk()


def lesson_for(page: Page, schema: Schema) -> Lesson:
    """The page itself and those of its template first; among them, those where the user had most to put right."""
    pages = schema.project.pages
    first = list(pages.values_list("pk", flat=True)[:_CONSIDERED])
    rows = summaries(pages.filter(Q(annotation__isnull=False) | Q(pk__in=first)))
    likenesses = likeness(bytes(page.sketch), [bytes(one.sketch) for one, _ in rows])
    alike = {one.pk for (one, _), share in zip(rows, likenesses, strict=True) if share >= ALIKE}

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
    return Lesson(tuple(one for one, _ in chosen), tuple(unlabelled[:UNLABELLED]))
