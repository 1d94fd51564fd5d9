"""The rules behind suggestions: learnt within the request, from a few well-chosen pages, and never stored.

Their cost does not grow with the project, and they wait for no job. They always come from the default learner,
which is the one that is quick enough.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

import msgspec
from django.db.models import Q

from annotator.labelling.labels import Summary
from annotator.models import Annotation, Page
from annotator.schema import Schema
from annotator.services.annotations import labels_of, summaries
from annotator.services.pages import documents
from learner.dataset.annotation import Dataset, Example
from learner.dataset.clustering import ALIKE, likeness
from learner.dataset.page import Page as Document
from learner.errors import RollerError
from learner.learners.protocol import Monitor
from learner.learners.training import NothingToLearn, learn
from learner.rules.rule_set import RuleSet

LABELLED = 6
UNLABELLED = 5
"""The most pages of each kind that a draft learns from."""
SECONDS = 30
_CONSIDERED = 200
"""Unlabelled pages among which those like the open page are looked for."""
_PAGES_KEPT, _HTML_KEPT, _RULES_KEPT = 64, 12_000_000, 8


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

    def progress(self, fraction: float = 0, message: str = "") -> None:
        if (now := time.monotonic()) - self._asked < 0.03:
            return
        self._asked = now
        if self._is_stale():
            raise Dropped
        if now - self._begun > SECONDS:
            raise RollerError("These pages take too long for suggestions. Label a record or two, and press Learn.")

    def warn(self, message: str) -> None:
        """Labels are half-made most of the time. Learn reports what is wrong with them."""


class Desk:
    """A project's parsed pages, on which the learner keeps its per-page work, and its latest drafts."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pages: OrderedDict[tuple[str, str], Document] = OrderedDict()
        self._rules: OrderedDict[Hashable, RuleSet | None] = OrderedDict()
        self.awaited: set[Watch] = set()
        """The work for which a user is waiting."""

    @contextmanager
    def turn(self, watch: Watch, *, urgent: bool) -> Iterator[None]:
        """One at a time works at a desk."""
        try:
            if urgent:
                self.awaited.add(watch)
            while not self._lock.acquire(timeout=0.05):
                watch.progress()
            try:
                yield
            finally:
                self._lock.release()
        finally:
            self.awaited.discard(watch)

    def document(self, page: Page) -> Document:
        key = page.digest, page.name
        if key not in self._pages:
            for _, document in documents(Page.objects.filter(pk=page.pk)):
                self._pages[key] = document
            if key not in self._pages:
                raise Dropped  # it was deleted just now
        self._pages.move_to_end(key)
        while len(self._pages) > LABELLED + UNLABELLED + 1 and (
            len(self._pages) > _PAGES_KEPT or sum(len(one.html) for one in self._pages.values()) > _HTML_KEPT
        ):
            self._pages.popitem(last=False)
        return self._pages[key]

    def rule(self, lesson: Lesson, schema: Schema, watch: Watch) -> RuleSet | None:
        """None while no value is labelled."""
        stored = Annotation.objects.in_bulk([page.pk for page in lesson.labelled])
        said = {pk: one for pk, row in stored.items() if (one := labels_of(row).annotation(schema))}
        said = {pk: msgspec.structs.replace(one, links=None) for pk, one in said.items()}
        pages, ontology = sorted((*lesson.labelled, *lesson.unlabelled), key=lambda page: page.pk), schema.ontology()
        key = msgspec.msgpack.encode([ontology, [(page.digest, said.get(page.pk)) for page in pages]])
        if key not in self._rules:
            examples = tuple(Example(self.document(page), said.get(page.pk)) for page in pages) if said else ()
            try:
                self._rules[key] = learn(Dataset(examples, ontology), monitor=watch)
            except NothingToLearn:
                self._rules[key] = None
            if len(self._rules) > _RULES_KEPT:
                self._rules.popitem(last=False)
        self._rules.move_to_end(key)
        return self._rules[key]


_MAKING = threading.Lock()


def desk_of(project_id: int) -> Desk:
    with _MAKING:
        return _desk(project_id)


@lru_cache(maxsize=4)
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
    unlabelled = [one for one, summary in rows if one.pk in alike and summary.state(schema) == "unlabelled"]
    return Lesson(tuple(one for one, _ in chosen), tuple(unlabelled[:UNLABELLED]))
