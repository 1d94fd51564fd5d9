"""Counts the records and values that a rule finds, to make its norms and to compare later batches with them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from learner.dataset.record import Extraction, Record, SlotPath
from learner.rules.norms import Norms, SlotNorm
from learner.rules.rule_set import RuleSet
from learner.rules.slots.slot_rule import UNLIKE

_DISTINCT = 50
_WORD = re.compile(r"[^\W\d_]")
_DIGIT = re.compile(r"\d")
_MONEY = re.compile(r"[$£€¥₹₽₩]")
_LINK = re.compile(r"https?://\S+|\S*/\S*[a-z]\S*\.[a-z]{2,4}(?:\?\S*)?|\.{0,2}/\S+")


def shape_of(text: str) -> str:
    """The kind of a text, such as money or a link. Kinds are coarse, so that a few pages show most of a slot's."""
    if "/" in text and len(text) < 2000 and " " not in text and _LINK.fullmatch(text):
        return "link"
    if len(text) > 40:
        return "long text"
    if not _DIGIT.search(text):
        return "words" if _WORD.search(text) else "signs"
    if _MONEY.search(text):
        return "money"
    if text.endswith("%") and not _WORD.search(text):
        return "percentage"
    return "words and digits" if _WORD.search(text) else "number"


class _SlotCounts:
    def __init__(self) -> None:
        self.filled = self.spare = self.length = 0
        self.confidence = 0.0
        self.shapes: Counter[str] = Counter()
        self.texts: set[str] = set()

    def norm(self, slot: SlotPath) -> SlotNorm:
        values, shapes = self.shapes.total(), dict(self.shapes.most_common())
        confidence, length = round(self.confidence / values, 2), round(self.length / values, 1)
        return SlotNorm(slot, self.filled, values, self.spare, len(self.texts), confidence, length, shapes)


class Census:
    """Running counts of the records and values of pages, in constant memory."""

    def __init__(self) -> None:
        self._sizes: Counter[int] = Counter()
        self._slots: dict[SlotPath, _SlotCounts] = defaultdict(_SlotCounts)

    def add(self, records: Sequence[Record]) -> None:
        self._sizes[len(records)] += 1
        for record in records:
            filled = set()
            for slot, value in record.walk():
                counts = self._slots[slot]
                counts.filled += slot not in filled
                filled.add(slot)
                counts.spare += value.rule == "spare"
                counts.length += len(value.text)
                counts.confidence += 1 if value.confidence is None else value.confidence
                converts = value.problem in (None, UNLIKE)
                counts.shapes[shape_of(value.text) if converts else "unconvertible text"] += 1
                if len(counts.texts) < _DISTINCT:
                    counts.texts.add(value.text)

    def norms(self) -> Norms:
        sizes = {size: count for size, count in self._sizes.items() if size}
        slots = tuple(counts.norm(slot) for slot, counts in self._slots.items())
        records = sum(size * count for size, count in sizes.items())
        return Norms(sum(sizes.values()), self._sizes[0], records, min(sizes, default=0), max(sizes, default=0), slots)


def with_norms(rules: RuleSet, extractions: Iterable[Extraction]) -> RuleSet:
    """The rule with norms counted from these pages. A template with no page among them keeps the norms it has."""
    counted: dict[str, Census] = defaultdict(Census)
    for extraction in extractions:
        if extraction.fits and not extraction.error:
            counted[rules.template_of(extraction).name].add(extraction.records)
    templates = (
        replace(one, norms=counted[one.name].norms()) if one.name in counted else one for one in rules.templates
    )
    return replace(rules, templates=tuple(templates))
