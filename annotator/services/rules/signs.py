"""What is known of a rule that has no score, and the next thing to do to get one."""

from collections import Counter
from typing import Literal, NamedTuple

from annotator.models import Page, RuleVersion
from annotator.reporting.cells import doubt
from annotator.services.rules.results import rows_of
from annotator.services.studio.annotations import PageState
from learner.dataset.record import SlotPath

MOST_DOUBTFUL = 1_000
"""Records that are read to count doubtful values."""


class Step(NamedTuple):
    """The next thing to do, and the page to do it on."""

    kind: Literal["finish", "label", "add"]
    page: Page | None = None


def doubtful_values(version: RuleVersion) -> tuple[Counter[SlotPath], bool]:
    """The number of doubtful values by slot, and whether there may be more."""
    rows = list(rows_of(version).filter(doubtful=True)[:MOST_DOUBTFUL])
    counts = Counter(slot for row in rows for slot, value in row.record.walk() if doubt(value))
    return counts, len(rows) == MOST_DOUBTFUL


def step_to_a_score(version: RuleVersion, labelled: list[PageState]) -> Step:
    """Finishing the page with the most labels, or else labelling one on which the rule finds the most records."""
    if begun := [one for one in labelled if one.values and one.state != "complete"]:
        return Step("finish", max(begun, key=lambda one: one.values).page)
    others = version.results.exclude(page__in=[one.page for one in labelled if one.state == "complete"])
    fullest = others.select_related("page").order_by("-record_count", "page_id").first()
    return Step("label", fullest.page) if fullest else Step("add")
