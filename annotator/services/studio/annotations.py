"""The saving of a page's labels, with their history, so that no change is lost or made twice."""

import zlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet

from annotator.batches import as_json
from annotator.labelling.edits import Change, Context
from annotator.labelling.labels import Labels, State, Summary
from annotator.labelling.suggested import FoundValue
from annotator.models import Annotation, Page, Project
from annotator.schema import Schema
from annotator.services.pages.store import document_of
from learner.dataset.record import path_name
from learner.errors import RollerError

HISTORY, LEAST_HISTORY, HISTORY_BYTES = 100, 10, 50_000_000
"""How many changes to a page can be undone. Each step holds all its labels, so a very long list keeps fewer."""

_OVERTAKEN = (
    "This page was changed in another tab or by someone else, so your last change was not made. It is now up to date."
)


class Conflict(RollerError):
    """The refusal of an edit that was made on a revision which is no longer the latest."""


class HistoryMove(msgspec.Struct, frozen=True, tag_field="type", tag=True):
    """An undo (-1) or a redo (1)."""

    by: int


class PageState(NamedTuple):
    """A page, how far it is labelled, and its number of labels."""

    page: Page
    state: State
    values: int


def annotation_of(page: Page) -> Annotation:
    """The row of the page's labels, or an empty one that is not saved."""
    return Annotation.objects.filter(page=page).first() or Annotation(page=page)


def labels_of(annotation: Annotation) -> Labels:
    return msgspec.json.decode(annotation.labels, type=Labels)


def summary_of(annotation: Annotation) -> Summary:
    return msgspec.json.decode(annotation.summary, type=Summary)


def summaries(pages: QuerySet[Page]) -> list[tuple[Page, Summary]]:
    rows = pages.annotate(summary=F("annotation__summary"))
    return [(page, msgspec.json.decode(page.summary or "{}", type=Summary)) for page in rows]


def page_states(pages: QuerySet[Page], schema: Schema) -> list[PageState]:
    return [PageState(page, summary.state(schema), summary.values(schema)) for page, summary in summaries(pages)]


def label_counts(project: Project) -> Counter[int]:
    """The project's numbers of labels, by slot id."""
    counts: Counter[int] = Counter()
    for summary in Annotation.objects.filter(page__project=project).values_list("summary", flat=True):
        counts.update(msgspec.json.decode(summary, type=Summary).counts)
    return counts


def edit(
    page: Page,
    revision: int,
    changes: Sequence[Change] | HistoryMove,
    edit_id: str = "",
    found: tuple[FoundValue, ...] = (),
    author: User | None = None,
) -> Annotation:
    """Makes the changes as one step of the history, all or none. An `edit_id` that was just used does nothing.

    Changes to an outdated revision are made only if they name places and take back nothing that stands.
    """

    def outcome(annotation: Annotation) -> tuple[str, str] | None:
        if edit_id and annotation.last_edit == edit_id:
            return None
        outdated = annotation.revision != revision
        if outdated and (isinstance(changes, HistoryMove) or not all(change.names_places for change in changes)):
            raise Conflict(_OVERTAKEN)
        if isinstance(changes, HistoryMove):
            labels = _labels_after_move(annotation, changes.by, author)
            _check_hidden_stay(labels, labels_of(annotation), Schema(page.project))
            return _columns(labels)
        labels = before = labels_of(annotation)
        context = Context(Schema(page.project), document_of(page), found)
        for change in changes:
            labels = change.apply(labels, context)
        if outdated and not labels.keeps(before):
            raise Conflict(_OVERTAKEN)
        return _columns(labels)

    # A long list takes a second or two, for which nobody else should have to wait.
    seen = annotation_of(page)
    made = outcome(seen)
    with transaction.atomic():
        if not Page.objects.filter(pk=page.pk).exists():
            raise RollerError(f"{page.name} has been deleted.")
        annotation, _ = Annotation.objects.select_for_update().get_or_create(page=page)
        if annotation.revision != seen.revision:
            made = outcome(annotation)
        if made is None:
            return annotation
        if isinstance(changes, HistoryMove):
            annotation.step += changes.by
        else:
            _add_step(annotation, made[0], author)
        annotation.labels, annotation.summary = made
        annotation.revision, annotation.last_edit = annotation.revision + 1, edit_id
        annotation.save()
    return annotation


def _columns(labels: Labels) -> tuple[str, str]:
    return as_json(labels), as_json(labels.summary())


def step_name(annotation: Annotation) -> str:
    """A name for the step at which the labels stand. Its number will not do: after an undo, the next edit reuses it."""
    return f"{annotation.step}-{zlib.crc32(annotation.labels.encode()):x}"


def can_undo(annotation: Annotation) -> bool:
    if annotation.step <= max(annotation.last_step - HISTORY, 0):
        return False
    return annotation.step == 1 or annotation.steps.filter(number=annotation.step - 1).exists()


def can_redo(annotation: Annotation) -> bool:
    return annotation.step < annotation.last_step


def _add_step(annotation: Annotation, labels: str, author: User | None) -> None:
    annotation.step = annotation.last_step = annotation.step + 1
    kept = min(HISTORY, max(HISTORY_BYTES // len(labels), LEAST_HISTORY))
    annotation.steps.exclude(number__range=(annotation.step - kept, annotation.step - 1)).delete()
    annotation.steps.create(number=annotation.step, labels=labels, author=author)


def _check_hidden_stay(labels: Labels, before: Labels, schema: Schema) -> None:
    """Refuses an undo or a redo that would remove labels which the user cannot see."""
    places = {(label.slot, label.locator) for label in labels.hidden(schema)}
    for label in before.hidden(schema):
        if (label.slot, label.locator) not in places:
            name = path_name(schema.with_deleted.path(label.slot))
            raise RollerError(f"That would remove labels of the deleted slot “{name}”. Restore the slot first.")


def _labels_after_move(annotation: Annotation, by: int, author: User | None) -> Labels:
    verb = "undo" if by < 0 else "redo"
    if by not in (-1, 1) or not (can_undo if by < 0 else can_redo)(annotation):
        raise RollerError(f"There is nothing to {verb}.")
    crossed = annotation.steps.filter(number=annotation.step + max(by, 0), author__isnull=False).exclude(author=author)
    if author and (name := crossed.values_list("author__username", flat=True).first()):
        raise RollerError(f"That change is {name}’s, and only they can {verb} it. You can still correct its labels.")
    if annotation.step + by == 0:
        return Labels()
    if (step := annotation.steps.filter(number=annotation.step + by).first()) is None:  # dropped by an edit just now
        raise Conflict(_OVERTAKEN)
    return msgspec.json.decode(step.labels, type=Labels)
