"""Searching, sorting and counting a rule version's stored records."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet
from django.db.models.fields.json import KeyTransform

from annotator.models import RecordRow, RuleVersion
from annotator.reporting.cells import LOCALE_HINT, folded
from annotator.services.results import rows_of
from learner.dataset.record import SlotPath, Value

MAX_WORDS = 20


class Fill(NamedTuple):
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
    for word in folded(words).split()[:MAX_WORDS]:
        rows = rows.filter(Q(text__contains=word) | Q(result__page__name__icontains=word))
    if doubtful:
        rows = rows.filter(doubtful=True)
    if by is None:
        return rows.order_by("-result__page_id", "position") if descending else rows
    key = KeyTransform(RecordRow.key_of(by), "sort_keys")
    return rows.order_by(
        key.desc(nulls_last=True) if descending else key.asc(nulls_last=True), "result__page_id", "position"
    )


def fill_rates(version: RuleVersion, slots: Iterable[int], labelled_pages: list[int]) -> dict[int, Fill]:
    """How many of the records on the other pages have each slot.

    A slot that only the detail pages have is not missing from the lists, so a template counts for the slots that were
    found in it at all.
    """
    rows, rates = RecordRow.objects.filter(result__version=version), {}
    unlabelled, slots = ~Q(result__page_id__in=labelled_pages), list(slots)
    counts = {"records": Count("id", filter=unlabelled)}
    for slot in slots:
        has = Q(sort_keys__has_key=RecordRow.key_of(slot))
        counts |= {f"anywhere{slot}": Count("id", filter=has), f"filled{slot}": Count("id", filter=has & unlabelled)}
    templates = [dict(one) for one in rows.order_by().values("result__template").annotate(**counts)]
    for slot in slots:
        own = [one for one in templates if one[f"anywhere{slot}"]] or templates
        rates[slot] = Fill(sum(one[f"filled{slot}"] for one in own), sum(one["records"] for one in own))
    return rates


def unsettled_value(version: RuleVersion) -> tuple[SlotPath, Value] | None:
    """A value that did not convert for want of a locale."""
    rows = rows_of(version).filter(doubtful=True, data__contains=LOCALE_HINT)[:20]
    values = (one for row in rows for one in row.record.walk())
    return next(((slot, value) for slot, value in values if LOCALE_HINT in (value.problem or "")), None)
