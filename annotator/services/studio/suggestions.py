"""The studio's offers on a page: the draft rule's values, guesses for new slots, proposed columns, and links."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from msgspec.structs import replace

from annotator.labelling.edits import Accept, Change
from annotator.labelling.from_records import SetGuesses
from annotator.labelling.places import lineage, tree_index_of
from annotator.labelling.suggested import FoundValue, with_guesses
from annotator.models import Annotation, Page, Slot
from annotator.schema import Schema
from annotator.services.ontology.slots import add_slots, change_slot
from annotator.services.pages.store import document_of
from annotator.services.studio import annotations, guesses, nested_pages
from annotator.services.studio.drafts import DraftMonitor, draft_learner_of, training_pages_for
from annotator.services.studio.kept_guesses import KeptGuesses
from learner.dataset.annotation import LinkLabels
from learner.dataset.page.locator import Locator
from learner.dataset.page.text import is_hidden
from learner.dataset.record import Record, walk
from learner.errors import RollerError
from learner.learners.link_proposals import propose_links
from learner.learners.proposing import SlotGuess
from learner.rules.rule_set import Part
from learner.rules.totals import rows_of_grid

_DIALOGS = "dialog[open], [aria-modal=true]"


class Offer(NamedTuple):
    """The values that are suggested on a page."""

    values: tuple[FoundValue, ...]
    reasons: dict[int, str]
    """For each slot whose values are guesses, why they were taken."""


class ProposedColumn(NamedTuple):
    """A slot that a page could have, with its places in each record."""

    guess: SlotGuess
    cells: list[dict[Locator, int]]
    """Each place has the number of its nested record, if the slot is of one."""


def monitor_until_edited(annotation: Annotation) -> DraftMonitor:
    """A monitor that drops the work on a page once its labels have changed."""
    return DraftMonitor(Annotation.objects.filter(page_id=annotation.page_id, revision__gt=annotation.revision).exists)


def find_values(page: Page, schema: Schema, monitor: DraftMonitor) -> Offer:
    """What the draft rule, learnt anew if need be, finds on the page, and guesses. It may raise `drafts.Dropped`."""
    drafts = draft_learner_of(page.project_id)
    with drafts.turn(monitor, urgent=True):
        rule = drafts.rule(training := training_pages_for(page, schema), schema, monitor)
        dialog, is_rest = _dialog_of_details(page), nested_pages.leading_to(page, schema) is not None
        wanted = {slot for slot in schema.attributes if len(schema.chains[slot]) > 1 or not is_rest}
        is_nested = is_rest or annotations.summary_of(annotations.annotation_of(page)).has_only_nested(schema)
        part: Part | None = "dialog" if dialog else "nested" if is_nested else None
        found = tuple(one for one in drafts.found(rule, page, schema, part) if one.slot in wanted) if rule else ()
        reasons = dict.fromkeys(training.guesses.unconfirmed_like(page), "from the first look at the site")
        if slots := wanted & guesses.unlabelled_slots(page, schema) - training.guesses.slots:
            guessed, told = guesses.guessed_values(page, schema, slots)
            found, reasons = with_guesses(found, guessed, schema, drafts.document(page)), reasons | told
        return Offer(tuple(one for one in found if one.node in dialog) if dialog else found, reasons)


def keep_shown_guesses(page: Page) -> None:
    """Keeps the guesses that the studio shows on a page for slots which have none kept, so that a rule has them too."""
    schema, annotation = Schema(page.project), annotations.annotation_of(page)
    if new := guesses.unlabelled_slots(page, schema) - KeptGuesses(page.site, schema).slots:
        found, reasons = find_values(page, schema, monitor_until_edited(annotation))
        if new & reasons.keys():
            slots = frozenset(reasons) | annotations.summary_of(annotation).guessed
            annotations.edit(page, annotation.revision, [SetGuesses(slots, are_all=True)], found=found)


def _dialog_of_details(page: Page) -> range | None:
    """The elements of the page's open dialog, on a site whose records open one. The list behind it is not wanted."""
    document = draft_learner_of(page.project_id).document(page)
    dialogs = [one for one in document.tree.css(_DIALOGS) if not any(map(is_hidden, lineage(one)))]
    stored = Annotation.objects.filter(page__site=page.site, labels__contains='"detail":') if dialogs else ()
    links = {one.pk: annotations.labels_of(one).links.detail for one in stored}
    by_click = any(isinstance(one, Locator) and not one.attribute for some in links.values() for one in some)
    if not by_click or links.get(page.pk):
        return None
    start = document.number(dialogs[-1])
    return range(start, tree_index_of(document).ends[start])


def proposed_columns(page: Page) -> list[ProposedColumn]:
    """The columns of the page's main list or, if it is about one thing, what varies between it and pages like it."""
    with draft_learner_of(page.project_id).turn(DraftMonitor(bool), urgent=False):
        is_part = _dialog_of_details(page) or nested_pages.leading_to(page, Schema(page.project))
        guess = guesses.PageGuess() if is_part else guesses.own_columns(page)

    def places(record: Record, slot: SlotGuess) -> dict[Locator, int]:
        owners = record.nested.get(slot.path[0], [record])
        values = ((value, at) for at, owner in enumerate(owners) for value in owner.values.get(slot.path[-1], ()))
        return {value.locator: at for value, at in values if value.locator}

    columns = (ProposedColumn(slot, [places(record, slot) for record in guess.records]) for slot in guess.slots)
    return [column for column in columns if any(column.cells)]


def adopt_columns(
    page: Page, revision: int, names: Mapping[int, str], author: User | None = None, further: Sequence[Change] = ()
) -> list[Slot]:
    """Labels the proposed columns that have names, by their numbers, and adds the slots that are new."""
    columns = proposed_columns(page)
    if not names or not all(0 <= number < len(columns) for number in names):
        raise RollerError("Keep at least one of the proposed columns.")
    with transaction.atomic():
        if annotations.annotation_of(page).revision != revision:
            raise annotations.Conflict("This page has been labelled meanwhile. Reload it to see its labels.")
        slots = [
            (_slot_for(page, name, columns[number].guess), columns[number].cells) for number, name in names.items()
        ]
        chains, numbers, found = Schema(page.project).chains, count(1), []
        for row in range(len(columns[0].cells)):
            records: dict[tuple[int, int] | None, int] = {}
            for slot, cells in slots:
                for at, nested in cells[row].items():
                    owners = ((one.parent_id, nested) if one.parent_id else None for one in chains[slot.pk])
                    chain = tuple(records.setdefault(owner, next(numbers)) for owner in owners)
                    found.append(FoundValue(slot.pk, at.node, at.attribute, at.span, chain, 1))
        accept = Accept(frozenset(range(len(found))), as_shown=True)
        annotations.edit(page, revision, [accept, *further], found=tuple(found), author=author)
    return [slot for slot, _ in slots]


def _slot_for(page: Page, name: str, guess: SlotGuess) -> Slot:
    """A slot that is new gets the column's datatype."""
    known = Schema(page.project).slots
    slot, *others = add_slots(page.project, name)
    if others:
        raise RollerError(f"“{name}” is several names. Give each column one.")
    if slot.pk not in known:
        change_slot(slot, datatype=guess.datatype)
    return slot


def proposed_links(page: Page, schema: Schema, monitor: DraftMonitor) -> LinkLabels:
    """The page's likely links for a crawl. Its records tell the links to their own pages from other links."""
    drafts, document = draft_learner_of(page.project_id), document_of(page)
    with drafts.turn(monitor, urgent=True):
        rule = drafts.rule(training_pages_for(page, schema), schema, monitor)
        records = rule.extract(document).located(document).records if rule else guesses.own_columns(page).records
    first = next((value.locator for _, value in walk(records) if value.locator), None)
    announced = rows_of_grid(document.elements[first.node]) if first else None
    links = propose_links(document, records)
    return replace(links, scroll=(announced or 0) > len(records) and not links.next)
