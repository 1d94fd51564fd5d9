"""A run's sample as it stands: what each page comes to, and each slot's precision and recall on the site."""

from collections import Counter
from functools import cached_property
from typing import Literal, NamedTuple

from annotator.models import Annotation, DrawnPage, Run
from annotator.schema import Schema
from annotator.services.runs.changes import renaming
from annotator.services.runs.sample.drawing import texts_only
from annotator.services.studio.annotations import labels_of, summary_of
from learner.dataset.annotation import Annotation as Labelled
from learner.dataset.page.document import Page
from learner.dataset.record import Record, SlotPath, Value, walk
from learner.validation.cross_validation import score
from learner.validation.measures import Counts
from learner.validation.site_sample import Estimate, SlotEstimate, estimate, slot_estimate

State = Literal["waiting", "right", "wrong", "unsettled"]
"""A page is unsettled if it was skipped, or was said to have mistakes that nobody has named yet."""


class Checked(NamedTuple):
    """A drawn page that is ready to be checked, and what it comes to."""

    drawn: DrawnPage
    state: State
    counts: dict[SlotPath, Counts] | None = None
    by_labels: bool = False
    """Whether its copy is marked complete, so that its labels decide, whatever the answer."""

    @property
    def has_changed(self) -> bool:
        """Whether its copy gives other records than the run got."""
        return bool(self.drawn.gives) and texts_only(self.drawn.records) != self.drawn.run_records


class Figures(NamedTuple):
    """The estimates for one kind of page."""

    kind: str
    pages: int
    unsettled: int
    changed: int
    among: int
    """The run's pages of that kind, less those that its rule learnt from."""
    slots: dict[SlotPath, SlotEstimate]
    flawless: Estimate
    """The share of the pages that have no mistake."""


class SampleCheck:
    """The pages of a run's sample that are ready, in their order. Slots are named as in the run's rule."""

    def __init__(self, run: Run) -> None:
        self.run, self._schema, ids = run, Schema(run.project), run.version.slot_ids
        self._ids = {path: slot for path, slot in ids.items() if slot in self._schema.slots}
        self.slots = [path for path, slot in self._ids.items() if slot in self._schema.attributes]
        ready = list(run.drawn.filter(ready=True))
        labels = Annotation.objects.in_bulk([one.page_id for one in ready if one.page_id and one.gives])
        pages = [self._checked(one, labels.get(one.page_id) if one.gives else None) for one in ready]
        # A page that is left out for a later one has been skipped, whether or not the user said so.
        last = max((one.position for one in ready if one.answer), default=0)
        self.pages = [
            one._replace(state="unsettled") if one.state == "waiting" and one.drawn.position < last else one
            for one in pages
        ]

    @property
    def waiting(self) -> list[Checked]:
        return [one for one in self.pages if one.state == "waiting"]

    @cached_property
    def figures(self) -> list[Figures]:
        """From the pages up to the first that is waiting, as only an unbroken start of the draw is a random sample."""
        counted = self.pages[: self.waiting[0].drawn.position - 1] if self.waiting else self.pages
        kinds = {kind: [one for one in counted if one.drawn.kind == kind] for kind in DrawnPage.Kind.values}
        return [self._figures(kind, pages) for kind, pages in kinds.items() if pages]

    def _figures(self, kind: str, pages: list[Checked]) -> Figures:
        among = (self.run.drawn_from or {})[kind]
        is_all = len(pages) == among
        settled = [one.counts for one in pages if one.counts is not None]
        unsettled = [Counter(slot for slot, _ in walk(one.drawn.records)) for one in pages if one.counts is None]
        slots = {
            slot: slot_estimate([one[slot] for one in settled], [one[slot] for one in unsettled], is_all=is_all)
            for slot in self.slots
        }
        rights = [(int(one.state == "right"), 1) for one in pages if one.counts is not None]
        flawless = estimate(rights, [1] * len(unsettled), is_all=is_all)
        assert flawless
        changed = sum(one.has_changed for one in pages)
        valued = {slot: one for slot, one in slots.items() if any(one)}
        return Figures(kind, len(pages), len(unsettled), changed, among, valued, flawless)

    def _checked(self, drawn: DrawnPage, annotation: Annotation | None) -> Checked:
        checked = summary_of(annotation).checked if annotation else None
        by_labels = checked is not None and checked >= {self._ids[slot] for slot in self.slots}
        if annotation and by_labels:
            counts, is_right = self._against_labels(drawn.records, annotation)
        elif (is_right := drawn.answer == DrawnPage.Answer.YES) or drawn.wrong or drawn.missed:
            counts = self._as_answered(drawn)
        else:
            return Checked(drawn, "unsettled" if drawn.answer else "waiting")
        if drawn.records and not drawn.run_records:  # the run lost the page, so it missed all that the rule finds now
            counts, is_right = {slot: Counts(missed=one.right + one.missed) for slot, one in counts.items()}, False
        return Checked(drawn, "right" if is_right else "wrong", counts, by_labels)

    def _as_answered(self, drawn: DrawnPage) -> dict[SlotPath, Counts]:
        wrong, missed = set(drawn.wrong), dict(drawn.missed)
        values = Counter((slot, number in wrong) for number, (slot, _) in enumerate(walk(drawn.records)))
        return {
            slot: Counts(values[slot, False], values[slot, True], missed.get(self._ids[slot], 0)) for slot in self.slots
        }

    def _against_labels(self, records: list[Record], annotation: Annotation) -> tuple[dict[SlotPath, Counts], bool]:
        schema, said = self._schema, labels_of(annotation).annotation(self._schema)
        labelled = map(
            renaming({schema.path(slot): slot for slot in schema.slots}, self._ids), said.records if said else ()
        )
        # A label has a link as the page writes it, which a rule may have made absolute.
        written = (one.mapped(lambda _, at: Value(at.locator.quote) if at.locator else at) for one in records)
        extracted = map(renaming(self.run.version.slot_ids, self._ids), written)
        scores = score([(Page(""), Labelled(tuple(labelled)), list(extracted))], self.slots)
        return {one.slot: one.counts for one in scores.slots}, not (scores.records.wrong or scores.records.missed)
