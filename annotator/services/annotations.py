"""Saving a page's labels, with their history, so that no change is lost or made twice."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from django.db import transaction
from django.db.models import F, QuerySet

from annotator.labelling.edits import Change, Context
from annotator.labelling.labels import Labels, State, Summary
from annotator.labelling.suggested import Found
from annotator.models import Annotation, Page, Project
from annotator.schema import Schema
from annotator.services.pages import document_of
from learner.errors import RollerError

HISTORY = 100
"""How many changes to a page can be undone."""


class Conflict(RollerError):
    """The edit was made on a revision that is no longer the latest."""


class Travel(msgspec.Struct, frozen=True, tag_field="type", tag=True):
    """Undo (-1) or redo (1)."""

    by: int


class PageState(NamedTuple):
    page: Page
    state: State
    values: int


def annotation_of(page: Page) -> Annotation:
    """For a page that was never labelled, an empty one that is not saved."""
    return Annotation.objects.filter(page=page).first() or Annotation(page=page)


def labels_of(annotation: Annotation) -> Labels:
    return msgspec.json.decode(annotation.labels, type=Labels)


def summaries(pages: QuerySet[Page]) -> list[tuple[Page, Summary]]:
    rows = pages.annotate(summary=F("annotation__summary"))
    return [(page, msgspec.json.decode(page.summary or "{}", type=Summary)) for page in rows]


def page_states(pages: QuerySet[Page], schema: Schema) -> list[PageState]:
    return [PageState(page, summary.state(schema), summary.values(schema)) for page, summary in summaries(pages)]


def label_counts(project: Project) -> Counter[int]:
    """By slot id."""
    counts: Counter[int] = Counter()
    for summary in Annotation.objects.filter(page__project=project).values_list("summary", flat=True):
        counts.update(msgspec.json.decode(summary, type=Summary).counts)
    return counts


@transaction.atomic
def edit(
    page: Page, revision: int, changes: Iterable[Change] | Travel, edit_id: str = "", found: tuple[Found, ...] = ()
) -> Annotation:
    """Makes the changes as one step of the history, all or none. An `edit_id` that was just used does nothing."""
    annotation, _ = Annotation.objects.select_for_update().get_or_create(page=page)
    if edit_id and annotation.last_edit == edit_id:
        return annotation
    if annotation.revision != revision:
        raise Conflict("This page was changed in another tab, so your last change was not made. It is now up to date.")
    if isinstance(changes, Travel):
        labels = _travel(annotation, changes.by)
    else:
        labels, context = labels_of(annotation), Context(Schema(page.project), document_of(page), found)
        for change in changes:
            labels = change.apply(labels, context)
        _add_step(annotation, labels)
    annotation.labels = msgspec.json.encode(labels).decode()
    annotation.summary = msgspec.json.encode(labels.summary()).decode()
    annotation.revision, annotation.last_edit = revision + 1, edit_id
    annotation.save()
    return annotation


def can_undo(annotation: Annotation) -> bool:
    return annotation.step > max(annotation.last_step - HISTORY, 0)


def can_redo(annotation: Annotation) -> bool:
    return annotation.step < annotation.last_step


def _add_step(annotation: Annotation, labels: Labels) -> None:
    annotation.step = annotation.last_step = annotation.step + 1
    annotation.steps.exclude(number__range=(annotation.step - HISTORY, annotation.step - 1)).delete()
    annotation.steps.create(number=annotation.step, labels=msgspec.json.encode(labels).decode())


def _travel(annotation: Annotation, by: int) -> Labels:
    step = annotation.steps.filter(number=annotation.step + by).first()
    if step is None and (annotation.step + by != 0 or not can_undo(annotation)):
        raise RollerError(f"There is nothing to {'undo' if by < 0 else 'redo'}.")
    annotation.step += by
    return msgspec.json.decode(step.labels, type=Labels) if step else Labels()
