"""Guesses that are kept with a site's pages, and stand in for labels until the user has said otherwise.

Rules are learnt from them and suggestions made, but they are not labels: they are never scored, and they need no
removing. One label or rejection that disagrees ends a slot's guesses on all the pages of that kind.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from annotator.labelling.labels import Labels, Summary
from annotator.labelling.records import with_guessed_labels
from annotator.models import Page, Site
from annotator.schema import Schema
from annotator.services.pages.store import alike_pages, document_of
from annotator.services.studio.annotations import summaries
from learner.dataset.annotation import Annotation


class KeptGuesses:
    """Which of a site's guesses stand, as its labels are now."""

    def __init__(self, site: Site, schema: Schema) -> None:
        self.schema = schema
        self._pages: dict[int, Page] = {}
        self._standing: dict[int, frozenset[int]] = {}
        self._overruled: dict[int, set[int]] = {}
        self.unconfirmed: dict[Page, frozenset[int]] = {}
        """The pages, in order, that have guesses for slots which nobody has labelled on a page of their kind."""
        guessed = summaries(site.pages.filter(annotation__summary__contains='"guessed":'))
        said = dict(summaries(site.pages.filter(annotation__isnull=False))) if guessed else {}
        judged = [page for page, summary in said.items() if summary.counts or summary.doubted]
        for page, own in guessed:
            others = (said[one] for one in alike_pages(page, judged) if one != page)
            overruled = {slot for one in others if self._same_kind(own, one) for slot in (*one.counts, *one.doubted)}
            if slots := own.guessed.intersection(schema.attributes) - overruled:
                self._pages[page.pk], self._standing[page.pk] = page, slots
                self._overruled[page.pk] = overruled.union(own.counts.keys() - own.guessed)
                if slots := slots.difference(own.counts):
                    self.unconfirmed[page] = slots

    @property
    def slots(self) -> frozenset[int]:
        return frozenset[int]().union(*self._standing.values())

    def unconfirmed_like(self, page: Page) -> frozenset[int]:
        """The slots whose values on a page rest on guesses alone."""
        return frozenset[int]().union(*(self.unconfirmed[one] for one in alike_pages(page, list(self.unconfirmed))))

    def added_to(self, labels: Labels, page_id: int) -> Labels:
        """A page's labels, with the guesses that stand among them."""
        if page_id not in self._standing:
            return labels
        return with_guessed_labels(labels, self._standing[page_id], self.schema, document_of(self._pages[page_id]))

    def annotation(self, merged: Labels, page_id: int) -> Annotation | None:
        """Such labels as the learner takes them. Where guesses are all of a slot's values, a rule must find no more."""
        summary = merged.summary()
        if page_id not in self._standing or summary.records != summary.guessed_records:
            return merged.annotation(self.schema)
        ended = self._overruled[page_id] | summary.doubted - self._standing[page_id]
        return merged.annotation(self.schema, (self.schema.attributes.keys() & merged.all_guessed) - ended)

    def counted_in(self, rows: Iterable[tuple[Page, Summary]]) -> list[tuple[Page, Summary]]:
        """The summaries, in which a slot with guesses counts as labelled."""
        return [
            (page, replace(summary, counts=dict.fromkeys(self._standing.get(page.pk, ()), 1) | summary.counts))
            for page, summary in rows
        ]

    def _same_kind(self, one: Summary, other: Summary) -> bool:
        """Markup does not tell a list from one with a dialog open, nor a record's page from its nested records'."""
        if any(a.guessed_records == 1 and b.most_records > 1 for a, b in ((one, other), (other, one))):
            return False
        return one.has_only_nested(self.schema) == other.has_only_nested(self.schema)
