"""Detects breakage: compares a batch of pages with a rule's norms. docs/breakage.md lists the alarms.

Norms may rest on three pages, so a change must be both large and unlikely by chance. The records of one page are alike,
so a page counts as three trials at most.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import comb
from typing import Literal

from msgspec import Struct

from learner.dataset.record import Extraction, SlotPath, path_name
from learner.rules.census import Census
from learner.rules.norms import Norms, SlotNorm
from learner.rules.rule_set import RuleSet

Kind = Literal["unread", "misfit", "records", "missing", "surplus", "shape", "spare", "doubt", "constant", "link"]

_SAMPLES = 3
_BAD_PAGES = 0.25
_CHANGE = 0.25
_CHANCE = 0.02
_TRIALS_A_PAGE = 3
_MOST_TRIALS = 300
_FEW_EXAMPLES = 5
_FREE_TEXT = {"words", "words and digits", "long text"}


class Alarm(Struct, frozen=True):
    """A sign that a rule is broken. Its message names the slot, what was found and what is normal."""

    kind: Kind
    message: str
    pages: tuple[str, ...]
    slot: SlotPath = ()
    template: str | None = None


class Verdict(Struct, frozen=True):
    """The result of a check: the number of pages, and the alarms."""

    pages: int
    alarms: tuple[Alarm, ...]

    @property
    def broken(self) -> bool:
        return bool(self.alarms)


class Checker:
    """Collects each page's own extraction, before any joining, and gives the verdict so far at any time."""

    def __init__(self, rules: RuleSet, *, strays: bool = False) -> None:
        """`strays` says that pages of other kinds are to be expected, as from a sitemap."""
        self._rules, self._strays = rules, strays
        self._pages = self._unread = self._misfits = self._lost_links = 0
        self._counted: dict[str, Census] = defaultdict(Census)
        self._samples: dict[tuple[str | None, SlotPath, Kind], list[str]] = defaultdict(list)

    def add(self, extraction: Extraction) -> None:
        self._pages += 1
        if extraction.error or not extraction.fits:
            self._unread += bool(extraction.error)
            self._misfits += not extraction.error
            self._sample((None, (), "unread" if extraction.error else "misfit"), extraction.page)
            return
        if extraction.unreached and extraction.unreached.kind == "next":
            self._lost_links += 1
            self._sample((None, (), "link"), extraction.page)
        template = self._rules.template_of(extraction)
        self._counted[template.name].add(extraction.records)
        if template.norms:
            alone = Census()
            alone.add(extraction.records)
            for slot, kind, _ in _changes(template.norms, alone.norms(), sure=False):
                self._sample((template.name, slot, kind), extraction.page)
            self._sample((template.name, (), "constant"), extraction.page)

    def watching(self, extractions: Iterable[Extraction]) -> Iterator[Extraction]:
        for extraction in extractions:
            self.add(extraction)
            yield extraction

    def verdict(self) -> Verdict:
        alarms = list(self._page_alarms())
        for template in self._rules.templates:
            if template.norms and (name := template.name) in self._counted:
                grows = bool(template.links and (template.links.scroll or template.links.more))
                for slot, kind, words in _changes(template.norms, self._counted[name].norms(), sure=True, grows=grows):
                    pages = self._samples.get((name, slot, kind)) or self._samples[name, (), "constant"]
                    where = f" on {template.name} pages" if len(self._rules.templates) > 1 else ""
                    message = f"{path_name(slot) or 'records'}{where}: {words}."
                    alarms.append(Alarm(kind, message, tuple(pages), slot, template.name))
        return Verdict(self._pages, tuple(alarms))

    def _page_alarms(self) -> Iterator[Alarm]:
        read = self._pages - self._unread
        if self._unread >= _BAD_PAGES * self._pages:
            message = f"{self._unread} of {self._pages} pages could not be read."
            yield Alarm(
                "unread", message if self._pages else "There is no page.", tuple(self._samples[None, (), "unread"])
            )
        if self._misfits and self._misfits >= (read if self._strays else _BAD_PAGES * read):
            slots = ", ".join(slot.name for slot in self._rules.ontology.root.slots)
            message = f"{self._misfits} of {read} pages do not fit the rule, and give no {slots}."
            yield Alarm("misfit", message, tuple(self._samples[None, (), "misfit"]))

        if self._lost_links:
            message = (
                f"next page: its link is not found on {self._lost_links} of {read} pages, though their pagers go on."
            )
            yield Alarm("link", message, tuple(self._samples[None, (), "link"]))

    def _sample(self, key: tuple[str | None, SlotPath, Kind], page: str) -> None:
        if len(self._samples[key]) < _SAMPLES:
            self._samples[key].append(page)


def check(rules: RuleSet, extractions: Iterable[Extraction], *, strays: bool = False) -> Verdict:
    checker = Checker(rules, strays=strays)
    for extraction in extractions:
        checker.add(extraction)
    return checker.verdict()


class _Comparison:
    def __init__(self, normal: Norms, now: Norms, sure: bool) -> None:
        self._normal, self._now, self.sure = normal, now, sure

    def rose(self, before: int, of_before: int, now: int, of_now: int) -> bool:
        """Whether a share has grown much, and by more than chance."""
        if not (of_before and of_now) or now / of_now - before / of_before < _CHANGE:
            return False
        if not self.sure or (not before and now == of_now and self._now.pages > 2):
            return True
        old = min(of_before, _TRIALS_A_PAGE * (self._normal.pages + self._normal.empty), _MOST_TRIALS)
        new = min(of_now, _TRIALS_A_PAGE * (self._now.pages + self._now.empty), _MOST_TRIALS)
        # However few the examples, what they never showed is not normal for most of a batch.
        if not before and new >= 5 and now / of_now > (0.6 if new >= 20 else 0.7):
            return True
        return _fisher(round(before / of_before * old), old, round(now / of_now * new), new) < _CHANCE


def _changes(normal: Norms, now: Norms, *, sure: bool, grows: bool = False) -> Iterator[tuple[SlotPath, Kind, str]]:
    """The changes from the norms, in words. Without `sure`, also those that may be chance, to choose sample pages."""
    if not normal.records:
        return
    compare, pages = _Comparison(normal, now, sure), now.pages + now.empty
    unheard_of = not normal.empty and now.empty > 1 and 3 * now.empty >= pages
    if unheard_of or not now.pages or compare.rose(normal.empty, normal.pages + normal.empty, now.empty, pages):
        yield (), "records", f"none on {now.empty} of {pages} pages"
    if not now.pages:
        return
    each = now.records / now.pages
    is_steady = normal.fewest > 0.7 * normal.most
    if is_steady and not grows and (not sure or now.pages > 2) and not normal.fewest / 2 <= each <= 3 * normal.most:
        yield (), "records", f"{each:.1f} a page, normally {normal.records / normal.pages:.1f}"
    found = {one.slot: one for one in now.slots}
    for usual in normal.slots:
        one = found.get(usual.slot)
        filled = one.filled if one else 0
        is_always = usual.filled == normal.records
        gone = not filled and 2 * usual.filled > normal.records and (now.records if is_always else now.pages) >= 5
        # A few examples that all had a slot do not show that it is not optional, so a fall counts only in enough
        # records: 20, or 10 if at most a quarter of them still have the slot.
        enough = 10 if 4 * filled <= now.records else 20
        may_be_optional = compare.sure and filled and normal.records < _FEW_EXAMPLES and now.records < enough
        rarer = compare.rose(normal.records - usual.filled, normal.records, now.records - filled, now.records)
        if gone or (rarer and not may_be_optional):
            words = f"in {filled} of {now.records} records, normally in {usual.filled / normal.records:.0%}"
            yield usual.slot, "missing", words
        if one:
            yield from ((usual.slot, kind, words) for kind, words in _value_changes(usual, one, compare, now.pages))


def _value_changes(usual: SlotNorm, now: SlotNorm, compare: _Comparison, pages: int) -> Iterator[tuple[Kind, str]]:
    odd = {shape: count for shape, count in now.shapes.items() if usual.shapes.get(shape, 0) <= 0.02 * usual.values}
    # A few examples of free text need not have shown a digit, or a long value.
    if _FREE_TEXT & usual.shapes.keys() and sum(odd.values()) < now.values:
        odd = {shape: count for shape, count in odd.items() if shape not in _FREE_TEXT}
    leeway = 3 if usual.values >= 20 else 6
    rare, new = sum(usual.shapes.get(shape, 0) for shape in odd), sum(odd.values())
    several = not compare.sure or min(pages, now.filled) > 2
    if compare.rose(rare, usual.values, new, now.values):
        commonest, normally = max(odd, key=odd.__getitem__), next(iter(usual.shapes), "none")
        yield "shape", f"{new} of {now.values} values are of a new shape, {commonest}; normally {normally}"
    elif several and not usual.length / leeway <= now.length <= leeway * usual.length + 3:
        yield "shape", f"values have {now.length:.0f} characters, normally {usual.length:.0f}"
    if compare.rose(usual.spare, usual.values, now.spare, now.values):
        share = usual.spare / usual.values
        yield "spare", f"the spare rule found {now.spare} of {now.values} values, normally {share:.0%}"
    elif several and usual.confidence > 0 and now.confidence < 0.75 * usual.confidence:
        figures = f"confidence {now.confidence:.2f}, normally {usual.confidence:.2f}"
        yield "doubt", f"values stand in unusual places ({figures})"
    if several and now.values / now.filled > 1.5 and usual.values == usual.filled:
        yield "surplus", f"{now.values / now.filled:.1f} values a record, normally one"
    if now.distinct == 1 and min(pages, now.filled) > 2 and usual.distinct >= max(3, min(usual.values / 2, 20)):
        yield "constant", f"all {now.values} values are the same, and normally they differ"


def _fisher(before: int, of_before: int, now: int, of_now: int) -> float:
    """Fisher's exact test: the chance that the new sample has at least `now` of the cases."""

    cases = before + now
    tables = sum(comb(of_now, new) * comb(of_before, cases - new) for new in range(now, min(cases, of_now) + 1))
    return tables / comb(of_before + of_now, cases)
