"""What the user hears about their examples: values that are not on their page, and those that the rule gets wrong."""

from collections import Counter, defaultdict
from collections.abc import Container

from learner.dataset.annotation import Annotation
from learner.dataset.occurrences import occurrences_of
from learner.dataset.page.document import Page
from learner.dataset.page.text import squeezed
from learner.dataset.record import Record, SlotPath, path_name, walk
from learner.progress import Monitor

_NAMED = 3
"""Values that one warning quotes."""


def report_lost(page: Page, lost: list[tuple[SlotPath, str]], monitor: Monitor) -> None:
    for slot, texts in _by_slot(lost).items():
        monitor.warn(f"{page.name}: {path_name(slot)}: not found on the page: {_quoted(texts)}")


def count_mistakes(annotation: Annotation, records: list[Record]) -> int:
    """By the texts alone, which is quick."""
    wanted, found = (
        Counter((slot, squeezed(value.text)) for slot, value in walk(some)) for some in (annotation.records, records)
    )
    missed, unlabelled = (wanted - found).total(), found - wanted
    if annotation.complete:
        return missed + unlabelled.total() or abs(len(records) - len(annotation.records))
    rejected = {(one.slot, squeezed(one.locator.quote)) for one in annotation.rejected}
    return missed + sum(slot in annotation.absent or (slot, text) in rejected for slot, text in unlabelled)


def report_differences(
    page: Page, annotation: Annotation, records: list[Record], left_out: Container[SlotPath], monitor: Monitor
) -> None:
    """A rule reproduces its examples, or the user hears which ones it does not. Of `left_out` they have heard."""
    spare = Counter((slot, squeezed(value.text)) for slot, value in walk(records))
    missed, unknown = [], set()
    for slot, value in walk(annotation.records):
        # A saved page's copy of an image is withheld, and the page's own warning says so.
        if value.text.startswith("cid:") or not (occurrences := occurrences_of(page, value)):
            unknown.add(slot)
            continue
        forms = [(slot, text) for text in (squeezed(value.text), occurrences[0].text)]
        if found := next((form for form in forms if spare[form] > 0), None):
            spare[found] -= 1
        else:
            missed.append((slot, value.text))
    for slot, texts in _by_slot([one for one in missed if one[0] not in left_out]).items():
        monitor.warn(
            f"{page.name}: {path_name(slot)}: the rule misses {_quoted(texts)}; "
            "no condition that the learner can state holds for it and leaves the unlabelled places out"
        )
    if annotation.complete:
        extra = [(slot, value.text) for slot, value in walk(records) if spare[slot, squeezed(value.text)] > 0]
        for slot, texts in _by_slot([one for one in extra if one[0] not in unknown]).items():
            monitor.warn(
                f"{page.name}: {path_name(slot)}: the rule also finds {_quoted(texts)}; "
                "nothing was found that tells this from the labelled values"
            )
        labelled = sum(any(record.walk()) for record in annotation.records)
        if not (missed or extra or unknown) and len(records) != labelled:
            monitor.warn(
                f"{page.name}: the rule groups the values into {len(records)} records, not {len(annotation.records)}; "
                "no boundary was found that parts them as labelled"
            )


def _by_slot(values: list[tuple[SlotPath, str]]) -> dict[SlotPath, list[str]]:
    grouped = defaultdict(list)
    for slot, text in values:
        grouped[slot].append(text)
    return grouped


def _quoted(texts: list[str]) -> str:
    named = ", ".join(repr(text if len(text) <= 60 else text[:59] + "…") for text in texts[:_NAMED])
    return f"{named} and {len(texts) - _NAMED} more" if len(texts) > _NAMED else named
