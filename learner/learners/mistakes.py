"""Warnings about the examples: values that are not on their page, and values that the rule gets wrong."""

from collections import Counter
from collections.abc import Container, Iterable

from learner.dataset.annotation import Annotation
from learner.dataset.occurrences import occurrences_of
from learner.dataset.page.document import Page
from learner.dataset.page.text import squeezed
from learner.dataset.record import Record, SlotPath, path_name, walk
from learner.progress import Monitor
from learner.utilities.characters import shortened

_NAMED = 3
"""Values that one warning quotes."""


def report_lost(page: Page, lost: list[tuple[SlotPath, str]], monitor: Monitor) -> None:
    _warn(page, lost, "not found on the page: {}", monitor)


def counted_texts(records: Iterable[Record]) -> Counter[tuple[SlotPath, str]]:
    return Counter((slot, squeezed(value.text)) for slot, value in walk(records))


def count_mistakes(annotation: Annotation, records: list[Record]) -> int:
    """The number of missed and wrong values, judged by their texts alone, which is quick."""
    wanted, found = counted_texts(annotation.records), counted_texts(records)
    missed, unlabelled = (wanted - found).total(), found - wanted
    if annotation.complete:
        return missed + unlabelled.total() or abs(len(records) - len(annotation.records))
    rejected = {(one.slot, squeezed(one.locator.quote)) for one in annotation.rejected}
    closed = {*annotation.whole, *annotation.absent}
    return missed + sum(slot in closed or (slot, text) in rejected for slot, text in unlabelled)


def report_differences(
    page: Page, annotation: Annotation, records: list[Record], left_out: Container[SlotPath], monitor: Monitor
) -> None:
    """Warns of each slot in which the rule's records differ from the labels, except those `left_out` by the learner."""
    unmatched = counted_texts(records)
    missed, unknown = [], set()
    for slot, value in walk(annotation.records):
        # A saved page's copy of an image is withheld, and the page's own warning says so.
        if value.text.startswith("cid:") or not (occurrences := occurrences_of(page, value)):
            unknown.add(slot)
            continue
        forms = [(slot, text) for text in (squeezed(value.text), occurrences[0].text)]
        if found := next((form for form in forms if unmatched[form] > 0), None):
            unmatched[found] -= 1
        else:
            missed.append((slot, value.text))
    cause = "no condition that the learner can state holds for it and leaves the unlabelled places out"
    _warn(page, [one for one in missed if one[0] not in left_out], "the rule misses {}; " + cause, monitor)
    if annotation.complete:
        extra = [(slot, value.text) for slot, value in walk(records) if unmatched[slot, squeezed(value.text)] > 0]
        cause = "nothing was found that tells this from the labelled values"
        _warn(page, [one for one in extra if one[0] not in unknown], "the rule also finds {}; " + cause, monitor)
        labelled = sum(any(record.walk()) for record in annotation.records)
        if not (missed or extra or unknown) and len(records) != labelled:
            monitor.warn(
                f"{page.name}: the rule groups the values into {len(records)} records, not {len(annotation.records)}; "
                "no boundary was found that parts them as labelled"
            )


def _warn(page: Page, values: list[tuple[SlotPath, str]], message: str, monitor: Monitor) -> None:
    """One warning for each slot, with some of its values in place of the message's "{}"."""
    for slot in dict.fromkeys(slot for slot, _ in values):
        texts = [text for own, text in values if own == slot]
        monitor.warn(f"{page.name}: {path_name(slot)}: {message.format(_quoted(texts))}")


def _quoted(texts: list[str]) -> str:
    named = ", ".join(repr(shortened(text)) for text in texts[:_NAMED])
    return f"{named} and {len(texts) - _NAMED} more" if len(texts) > _NAMED else named
