"""The counting of a rule version's stored records."""

from collections import Counter, defaultdict
from collections.abc import Container
from typing import NamedTuple

from annotator.models import RuleVersion
from annotator.reporting.cells import LOCALE_HINT
from annotator.services.rules.results import rows_of
from learner.dataset.record import SlotPath, Value


class Fill(NamedTuple):
    """How many of the records have a value for a slot."""

    filled: int
    records: int

    @property
    def rate(self) -> float | None:
        return self.filled / self.records if self.records else None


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
