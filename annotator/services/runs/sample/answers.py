"""The asking for pages to check, and the taking of a person's answers. The mistakes that they name become labels."""

from collections.abc import Collection, Mapping
from itertools import count

from django.contrib.auth.models import User
from django.db import transaction

from annotator.labelling.edits import Change, Context
from annotator.labelling.from_records import SetAnnotation
from annotator.labelling.labels import Labels
from annotator.models import DrawnPage, Job, Run
from annotator.schema import Schema
from annotator.services.runs.lifecycle import quiet_job
from annotator.services.runs.sample.figures import SampleCheck
from annotator.services.studio import annotations
from learner.dataset.annotation import Annotation, Rejection
from learner.dataset.record import SlotPath, Value, pruned, walk
from learner.errors import RollerError

AT_A_TIME = 5
MOST_MISSED = 1_000_000


class _StartAfresh(Change, frozen=True):
    """The removal of all that an earlier answer put on the page."""

    def apply(self, labels: Labels, context: Context) -> Labels:
        return Labels()


def loading_job(run: Run) -> Job | None:
    """The last job that was to load pages of the run's sample."""
    return run.site.jobs.filter(kind="check", arguments__run=run.number).order_by("id").last()


@transaction.atomic
def ask_for_pages(run: Run) -> Job:
    """Has the next few pages loaded, unless that is under way."""
    run.site.locked()
    if (job := loading_job(run)) and job.active:
        return job
    if SampleCheck(run).waiting:
        raise RollerError("Answer for the pages that are waiting first.")
    if not run.drawn.filter(ready=False).exists():
        raise RollerError(f"Run {run.number} has no further page to check.")
    rule = run.version.rule
    return quiet_job(run.site, "check", run.number, render=rule.rendered or rule.needs_browser)


@transaction.atomic
def give_answer(
    drawn: DrawnPage,
    answer: str,
    revision: int,
    author: User,
    wrong: Collection[int] = (),
    missed: Mapping[int, int] | None = None,
) -> None:
    """Stores an answer that was given on that revision. `missed` is by slot id. Giving the same again does nothing."""
    drawn.run.site.locked()
    drawn.refresh_from_db()
    said = answer, sorted(set(wrong)), sorted([slot, number] for slot, number in (missed or {}).items() if number)
    _check(drawn, *said)
    if said == (drawn.answer, drawn.wrong, drawn.missed):
        return
    if revision != drawn.revision:
        raise annotations.Conflict(
            f"Page {drawn.position} was answered in another tab or by someone else, so this answer was not taken."
        )
    drawn.answer, drawn.wrong, drawn.missed = said
    drawn.revision += 1
    _label(drawn, author)
    drawn.save()


def _check(drawn: DrawnPage, answer: str, wrong: list[int], missed: list[list[int]]) -> None:
    if not drawn.ready:
        raise RollerError(f"Page {drawn.position} has not been loaded yet.")
    if answer not in DrawnPage.Answer.values or ((wrong or missed) and answer != DrawnPage.Answer.NO):
        raise RollerError("The answer is yes, no or skip, and only a no has wrong or missed values.")
    values, version = sum(1 for _ in walk(drawn.records)), drawn.run.version
    if not all(0 <= number < values for number in wrong):
        raise RollerError(f"The page has {values:,} values, which are numbered from 0.")
    slots = {version.slot_ids[path] for path, _ in version.rule.ontology.root.attributes()}
    if not all(slot in slots and 0 < number <= MOST_MISSED for slot, number in missed):
        raise RollerError(f"Missed values are counted for the rule's slots, from 0 to {MOST_MISSED:,}.")


def _label(drawn: DrawnPage, author: User) -> None:
    """Labels the right values of a page with mistakes, and rejects the wrong ones. The user's own labels are left."""
    if drawn.page is None or not drawn.gives:
        return
    revision = annotations.annotation_of(drawn.page).revision
    has_mistakes = bool(drawn.wrong or drawn.missed)
    if revision != drawn.label_revision or not (revision or has_mistakes):
        return
    changes: list[Change] = [_StartAfresh(), *([_mistakes_as_labels(drawn)] if has_mistakes else [])]
    drawn.label_revision = annotations.edit(drawn.page, revision, changes, author=author).revision


def _mistakes_as_labels(drawn: DrawnPage) -> SetAnnotation:
    schema, numbers, wrong, rejected = Schema(drawn.run.project), count(), set(drawn.wrong), []
    ids = {path: slot for path, slot in drawn.run.version.slot_ids.items() if slot in schema.attributes}

    def judged(slot: SlotPath, value: Value) -> Value:
        if (is_wrong := next(numbers) in wrong) and value.locator:
            rejected.append(Rejection(slot, value.locator))
        return Value(value.text) if is_wrong or slot not in ids else value

    right = pruned([record.mapped(judged) for record in drawn.records], lambda value: value.locator is not None)
    return SetAnnotation(Annotation(tuple(right), complete=False, rejected=tuple(dict.fromkeys(rejected))), ids)
