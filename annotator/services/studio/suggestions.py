"""The studio's offers on a page: the draft rule's values, the columns of a fresh list, and its links."""

from collections.abc import Mapping
from itertools import count
from weakref import WeakKeyDictionary

from cachetools import cached
from django.contrib.auth.models import User
from django.db import transaction

from annotator.labelling.edits import Accept
from annotator.labelling.suggested import FoundValue
from annotator.models import Annotation, Page, Slot
from annotator.schema import Schema
from annotator.services.ontology.slots import add_slots
from annotator.services.pages.store import document_of
from annotator.services.studio import annotations
from annotator.services.studio.drafts import DraftMonitor, draft_learner_of, training_pages_for
from learner.dataset.annotation import LinkLabels
from learner.dataset.page.document import Page as Document
from learner.dataset.page.text import reader_text
from learner.errors import RollerError
from learner.learners.discovery.lists import Proposal, propose_records
from learner.learners.link_proposals import propose_links

_LIST_SHARE = 0.15
"""How much of a page's text a list has to hold to be proposed. Most pages have some small list."""


def monitor_until_edited(annotation: Annotation) -> DraftMonitor:
    """A monitor that drops the work on a page once its labels have changed."""
    return DraftMonitor(Annotation.objects.filter(page_id=annotation.page_id, revision__gt=annotation.revision).exists)


def find_values(page: Page, schema: Schema, monitor: DraftMonitor) -> tuple[FoundValue, ...]:
    """The values that the draft rule, learnt anew if need be, finds on the page. It may raise `drafts.Dropped`."""
    drafts = draft_learner_of(page.project_id)
    with drafts.turn(monitor, urgent=True):
        rule = drafts.rule(training_pages_for(page, schema), schema, monitor)
        return drafts.found(rule, page, schema) if rule else ()


def proposed_list(page: Page) -> Proposal | None:
    """The page's main list, if it has one. It is cached, as it is asked for to be shown and again to be adopted."""
    return _main_list(document_of(page))


@cached(WeakKeyDictionary(), key=lambda document: document)
def _main_list(document: Document) -> Proposal | None:
    for proposal in propose_records(document, 1):
        size = sum(
            len(cell.quote)
            for column in proposal.columns
            if column.kind == "text"
            for cells in column.cells
            for cell in cells
        )
        size = max(size, sum(len(reader_text(document.elements[node])) for nodes in proposal.records for node in nodes))
        if len(proposal.records) > 2 and size >= _LIST_SHARE * len(reader_text(document.tree.body or document.root)):
            return proposal
    return None


def adopt_columns(page: Page, revision: int, names: Mapping[int, str], author: User | None = None) -> list[Slot]:
    """Labels the proposed columns that have names, by their numbers, and adds the slots that are new."""
    proposal = proposed_list(page)
    if not names or proposal is None or not all(0 <= number < len(proposal.columns) for number in names):
        raise RollerError("Keep at least one of the proposed columns.")
    return _adopt(page, revision, proposal, names, author)


@transaction.atomic
def _adopt(page: Page, revision: int, proposal: Proposal, names: Mapping[int, str], author: User | None) -> list[Slot]:
    if annotations.annotation_of(page).revision != revision:
        raise annotations.Conflict("This page has been labelled meanwhile. Reload it to see its labels.")
    slots = {}
    for number, name in names.items():
        slots[number], *others = add_slots(page.project, name)
        if others:
            raise RollerError(f"“{name}” is several names. Give each column one.")
    chains, numbers = Schema(page.project).chains, count(1)
    found = []
    for row in range(len(proposal.records)):
        records: dict[int | None, int] = {}
        for number, slot in slots.items():
            chain = tuple(records.setdefault(one.parent_id, next(numbers)) for one in chains[slot.pk])
            found += [
                FoundValue(slot.pk, at.node, at.attribute, at.span, chain, 1)
                for at in proposal.columns[number].cells[row]
            ]
    accept = Accept(frozenset(range(len(found))), as_shown=True)
    annotations.edit(page, revision, [accept], found=tuple(found), author=author)
    return list(slots.values())


def proposed_links(page: Page, schema: Schema, monitor: DraftMonitor) -> LinkLabels:
    """The page's likely links for a crawl. Its records tell the links to their own pages from other links."""
    drafts = draft_learner_of(page.project_id)
    with drafts.turn(monitor, urgent=True):
        rule, document = drafts.rule(training_pages_for(page, schema), schema, monitor), drafts.document(page)
        return propose_links(document, rule.extract(document).records if rule else ())
