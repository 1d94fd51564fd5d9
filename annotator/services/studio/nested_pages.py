"""Pages of nested records, such as all of a book's reviews, to which the detail link of a record's own page leads."""

from annotator.labelling.from_records import SetGuesses
from annotator.labelling.labels import Summary
from annotator.labelling.suggested import found_in
from annotator.models import Annotation, Page
from annotator.schema import Schema
from annotator.services.pages.store import document_of
from annotator.services.studio.annotations import annotation_of, edit, labels_of, summaries
from learner.dataset.annotation import Annotation as PageLabels
from learner.dataset.annotation import Dataset, Example
from learner.dataset.page.locator import Locator
from learner.dataset.pinning import pinned
from learner.dataset.record import Record, Value


def leading_to(page: Page, schema: Schema) -> Annotation | None:
    """The labels of the record's own page, if this is a page of its nested records."""
    if all(len(schema.chains[slot]) == 1 for slot in schema.attributes):
        return None
    rows = dict(summaries(page.site.pages.filter(annotation__isnull=False)))
    if any(len(schema.chains.get(slot, ())) == 1 for slot in rows.get(page, Summary()).counts):
        return None
    singles = [one for one, summary in rows.items() if summary.most_records == 1 and summary.has_hints]
    for stored in Annotation.objects.filter(page__in=singles, labels__contains='"detail":').select_related("page"):
        addresses = (one.quote for one in labels_of(stored).links.detail if isinstance(one, Locator) and one.attribute)
        if page.url in map(document_of(stored.page).resolve, addresses):
            return stored
    return None


def guess_nested_records(page: Page) -> None:
    """On a new page of nested records, keeps as guesses those that are labelled on the record's own page too."""
    schema = Schema(page.project)
    leading = leading_to(page, schema)
    said = leading and labels_of(leading).annotation(schema)
    if not said or not said.records or annotation_of(page).revision:
        return
    texts = Record({}, said.records[0].nested).mapped(lambda _, value: Value(value.text))
    dataset = Dataset((Example(document_of(page), PageLabels((texts,), complete=False)),), schema.ontology())
    if found := found_in([one for _, labels in pinned(dataset).labelled for one in labels.records], schema.ids):
        edit(page, 0, [SetGuesses(frozenset(one.slot for one in found))], found=found)
