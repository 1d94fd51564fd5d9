"""Guesses for a site's slots that have no label yet: from their names, and from the other sites' labels."""

import threading
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec
from cachetools import LRUCache
from django.db import transaction

from annotator.jobs import time_limits
from annotator.labelling.from_records import SetGuesses
from annotator.labelling.labels import Summary
from annotator.labelling.sampling import sample_of
from annotator.labelling.suggested import FoundValue, found_in
from annotator.models import Annotation, Page, Site
from annotator.schema import Schema
from annotator.services.ontology.files import stored_vocabulary
from annotator.services.ontology.slots import change_slot, ensure_path
from annotator.services.pages.store import KEPT_BYTES, alike_pages, document_of, within_memory
from annotator.services.studio.annotations import annotation_of, edit, labels_of, summaries
from annotator.services.studio.drafts import DraftMonitor
from learner.dataset.annotation import Annotation as PageLabels
from learner.dataset.annotation import Dataset, Example
from learner.dataset.record import Record, SlotPath
from learner.errors import RollerError
from learner.learners.proposing import Guess, Guesser, SlotGuess, guess_labels
from learner.learners.proposing.cells import spread
from learner.progress import Monitor

_PAGES, _SITES, _PAGES_A_SITE = 6, 5, 4
"""The most that a guess reads: pages like the open one, other sites, and labelled pages of each."""
_KEPT_RECORDS = 40
"""Of one page. A rule finds the rest."""
_SECONDS = 6
"""After which the studio does without a guess. The user can label sooner than that."""


class PageGuess(NamedTuple):
    """The records that were guessed on one page, and why each slot was filled as it was."""

    records: tuple[Record, ...] = ()
    slots: tuple[SlotGuess, ...] = ()


_guesses: LRUCache[Hashable, PageGuess] = LRUCache(32)
_lock = threading.Lock()


def own_columns(page: Page) -> PageGuess:
    """The page's columns under names of their own, whatever slots the project has."""
    return _page_guess(page, None)


def unlabelled_slots(page: Page, schema: Schema) -> set[int]:
    """The slots that have no label on the site, and that the user has not passed over on a page like this one."""
    rows = summaries(page.site.pages.filter(annotation__isnull=False))
    alike = alike_pages(page, [one for one, _ in rows])
    passed = {slot for one, summary in rows if one in alike for slot in (*(summary.checked or ()), *summary.doubted)}
    return schema.attributes.keys() - passed - {slot for _, summary in rows for slot in summary.counts}


def guessed_values(page: Page, schema: Schema, slots: set[int]) -> tuple[tuple[FoundValue, ...], dict[int, str]]:
    """The guesses for some slots on a page, and the reason for each slot's. Call it within a turn of the drafts."""
    guess, ids = _page_guess(page, schema), {schema.path(slot): slot for slot in slots}
    told = {ids[one.path]: one for one in guess.slots if one.path in ids}
    found = (one for one in found_in(guess.records, schema.ids) if one.slot in told)
    values = tuple(msgspec.structs.replace(one, confidence=told[one.slot].confidence) for one in found)
    return values, {slot: one.reason for slot, one in told.items()}


def guesser_for(site: Site) -> Guesser:
    """It fills the project's slots, with the help of the other sites' labels, or proposes slots if there are none."""
    schema = Schema(site.project)
    if not schema.attributes:
        return Guesser()
    return Guesser(schema.ontology(), _datasets(_sources(site, schema), schema), _aliases(schema))


@transaction.atomic
def keep_guess(site: Site, guess: Guess, pages: Sequence[Page]) -> None:
    """Adds the slots that are new, and keeps the guessed labels with `pages`, one for each of the examples."""
    known = Schema(site.project).slots
    slots = {one.path: ensure_path(site.project, one.path) for one in guess.slots}
    for one in guess.slots:
        if slots[one.path].pk not in known:
            change_slot(slots[one.path], datatype=one.datatype)
    ids = {path: slot.pk for path, slot in slots.items()}
    for page, example in zip(pages, guess.dataset.examples, strict=True):
        if said := example.annotation:
            found = found_in(spread(said.records, _KEPT_RECORDS), ids)
            are_all = said.complete and len(said.records) <= _KEPT_RECORDS
            change = SetGuesses(frozenset(ids.values()), said.links, are_all)
            edit(page, annotation_of(page).revision, [change], found=found)


def guess_for(site: Site, dataset: Dataset, monitor: Monitor) -> Guess:
    """The guess for all of a site's pages, from which a rule can be learnt before any is labelled."""
    guess = guesser_for(site).guess([one.page for one in dataset.examples], monitor)
    taught = {page: labels.links for page, labels in dataset.labelled if labels.links}

    def with_taught_links(one: Example) -> Example:
        if one.page not in taught:
            return one
        labels = msgspec.structs.replace(one.annotation or PageLabels(complete=False), links=taught[one.page])
        return replace(one, annotation=labels)

    examples = tuple(map(with_taught_links, guess.dataset.examples))
    return replace(guess, dataset=replace(guess.dataset, examples=examples))


def _page_guess(page: Page, schema: Schema | None) -> PageGuess:
    """It is cached: it does not depend on the site's own labels, so no click makes it stale."""
    others = alike_pages(page, list(page.site.pages.exclude(pk=page.pk)[:200]))[: _PAGES - 1]
    sources = _sources(page.site, schema) if schema else []
    ontology, aliases = (schema.ontology(), _aliases(schema)) if schema else (None, {})
    revisions = [(one.pk, one.revision) for some in sources for one in some]
    key = msgspec.msgpack.encode([[one.digest for one in (page, *others)], ontology, list(aliases.items()), revisions])
    with _lock:
        if (known := _guesses.get(key)) is not None:
            return known
    pages = list(within_memory(((one, document_of(one)) for one in (page, *others)), KEPT_BYTES // 4).values())
    sites = _datasets(sources, schema) if schema else []
    try:
        guess = time_limits.run_interruptibly(
            lambda own: guess_labels(pages, ontology, sites, aliases=aliases, monitor=own), DraftMonitor(bool, _SECONDS)
        )
        labels = guess.dataset.examples[0].annotation
        known = PageGuess(labels.records, guess.slots) if labels else PageGuess()
    except RollerError:
        known = PageGuess()
    with _lock:
        _guesses[key] = known
    return known


def _sources(site: Site, schema: Schema) -> list[list[Annotation]]:
    """For some of the other sites, the labels of a few pages that have all their slots among them."""
    by_site: dict[int, list[tuple[Page, Summary]]] = {}
    for page, summary in summaries(site.project.pages.exclude(site=site).filter(annotation__isnull=False)):
        if summary.values(schema):
            by_site.setdefault(page.site_id, []).append((page, summary))
    chosen = [_telling(rows) for rows in list(by_site.values())[:_SITES]]
    return [list(Annotation.objects.filter(page__in=pages).select_related("page")) for pages in chosen]


def _telling(rows: list[tuple[Page, Summary]]) -> list[Page]:
    """First the pages that add most slots, then complete ones."""
    chosen: dict[Page, Summary] = {}
    while len(chosen) < min(len(rows), _PAGES_A_SITE):
        seen = {slot for summary in chosen.values() for slot in summary.counts}
        worth = {
            page: (len(summary.counts.keys() - seen), summary.checked is not None)
            for page, summary in rows
            if page not in chosen
        }
        best = max(worth, key=worth.__getitem__)
        chosen[best] = dict(rows)[best]
    return list(chosen)


def _datasets(sources: Sequence[Sequence[Annotation]], schema: Schema) -> list[Dataset]:
    def example(stored: Annotation) -> Example:
        return Example(document_of(stored.page), sample_of(labels_of(stored)).annotation(schema))

    return [Dataset(tuple(map(example, some)), schema.ontology()) for some in sources]


def _aliases(schema: Schema) -> dict[SlotPath, tuple[str, ...]]:
    """The labels, in any language, that the uploaded ontology gives the slots."""
    stored = stored_vocabulary(schema.project)
    labels = {one.iri: one.labels for kind in stored[1].classes for one in kind.properties} if stored else {}
    return {schema.path(number): labels[slot.iri] for number, slot in schema.attributes.items() if slot.iri in labels}
