"""The searching, sorting and counting of a rule version's stored records."""

from collections import Counter, defaultdict
from collections.abc import Container
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.db.models.fields.json import KeyTransform

from annotator.models import RecordRow, RuleVersion
from annotator.reporting.cells import LOCALE_HINT, folded
from annotator.services.rules.results import rows_of
from learner.dataset.record import SlotPath, Value

MAX_WORDS, MAX_LETTERS = 20, 2_000


class Fill(NamedTuple):
    """How many of the records have a value for a slot."""

    filled: int
    records: int

    @property
    def rate(self) -> float | None:
        return self.filled / self.records if self.records else None


def find_rows(
    version: RuleVersion, words: str = "", *, doubtful: bool = False, by: int | None = None, descending: bool = False
) -> QuerySet[RecordRow]:
    """The records that have all the words, by the first value of the slot `by`. Those without one come last."""
    rows = rows_of(version)
    wanted = folded(words)[:MAX_LETTERS].split()[:MAX_WORDS]
    beyond_ascii = version.site.pages.filter(name__regex="[^ -~]").values_list("id", "name") if wanted else ()
    names = {page: folded(name) for page, name in beyond_ascii}  # which a database cannot fold
    for word in wanted:
        pages = [page for page, name in names.items() if word in name]
        rows = rows.filter(Q(text__contains=word) | Q(result__page__name__icontains=word) | Q(result__page__in=pages))
    if doubtful:
        rows = rows.filter(doubtful=True)
    if by is None:
        return rows.order_by("-result__page_id", "position") if descending else rows
    key = KeyTransform(RecordRow.key_of(by), "sort_keys")
    return rows.order_by(
        key.desc(nulls_last=True) if descending else key.asc(nulls_last=True), "result__page_id", "position"
    )


def coverage(version: RuleVersion, labelled_pages: Container[int]) -> tuple[int, int, dict[int, Fill]]:
    """The number of unlabelled pages, how many of them gave no record, and how well each slot id is filled on them.

    A slot that only the detail pages have is not missing from the lists, so a template counts for the slots that were
    found in it at all.
    """
    records, filled, templates_with, pages, empty = Counter[str](), Counter[str](), defaultdict(set), 0, 0
    for page, template, count, own in version.results.values_list("page_id", "template", "record_count", "filled"):
        for slot in own:
            templates_with[slot].add(template)
        if page not in labelled_pages:
            records[template] += count
            filled.update(own)
            pages, empty = pages + 1, empty + (not count)
    fills = {
        slot: Fill(filled[str(slot)], sum(records[template] for template in templates_with[str(slot)] or records))
        for slot in version.slot_ids.values()
    }
    return pages, empty, fills


def unsettled_value(version: RuleVersion) -> tuple[SlotPath, Value] | None:
    """A value that did not convert for want of a locale."""
    rows = rows_of(version).filter(doubtful=True, data__contains=LOCALE_HINT)[:20]
    values = (one for row in rows for one in row.record.walk())
    return next(((slot, value) for slot, value in values if LOCALE_HINT in (value.problem or "")), None)
