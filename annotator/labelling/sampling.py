"""A sample of a long list's labels, from which a draft rule learns what it would from them all."""

from collections import Counter
from collections.abc import Hashable

from msgspec.structs import replace

from annotator.labelling.labels import Label, Labels, by_record

LONG = 500
"""Records on a page."""
_FIRST, _TAUGHT, _OF_A_FORM, _MOST = 50, 100, 3, 400


def sample_of(labels: Labels) -> Labels:
    """A sample of the records: the first, those corrected last, and a few of each form. It is never complete."""
    records = by_record(labels.labels, 0)
    if len(records) <= LONG:
        return labels
    own = sorted((label for label in labels.labels if not label.accepted), key=lambda label: -label.id)
    kept = set(list(dict.fromkeys(label.records[0] for label in own))[:_TAUGHT])
    seen: Counter[Hashable] = Counter()
    for rank, number in enumerate(sorted(records, key=lambda number: records[number][0].position)):
        form = frozenset(map(_form, records[number]))
        seen[form] += 1
        if rank < _FIRST or (seen[form] <= _OF_A_FORM and len(kept) < _MOST):
            kept.add(number)
    part = tuple(label for label in labels.labels if label.records[0] in kept)
    unused = set(labels.checked or ()) - {label.slot for label in labels.labels}
    return replace(labels, labels=part, checked=None, absent=tuple(sorted({*labels.absent, *unused})))


def _form(label: Label) -> Hashable:
    at = label.locator
    return label.slot, at.attribute, at.span is None, at.xpath.count("/"), at.xpath[at.xpath.rfind("/") :]
