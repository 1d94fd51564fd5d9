"""RIPPER (Cohen, "Fast effective rule induction", 1995), with the choices of Weka's JRip.

For each slot but the commonest, rules are grown and pruned until the description length is 64 bits past its least.
Two passes then set a replacement and a revision against each rule, cover what is left, and drop rules that cost more
bits than they save. Unlike Weka's, the folds are dealt once and take turns to prune, which lets their histograms be
reused, and a numeric bound lies halfway between two values. As in FOIL, a node with several vectors is covered
once any of them is, which is how the rule will be run.
"""

from math import log2

import numpy as np

from learner.features.paper.text_stream import Flags
from learner.learners.paper.base_learners.growing import Conditions, Splitter, WeightedSample, grow, prefixes
from learner.learners.paper.table import NULL, Table
from learner.rules.paper.decision_list import DecisionList, Line

SURPLUS_BITS = 64
OPTIMISATIONS = 2


def jrip(table: Table) -> DecisionList:
    whole, splitter = WeightedSample(table, table.copies), Splitter(table)
    weights = np.bincount(table.labels, table.copies, len(table.slots))
    *slots, default = sorted(range(len(weights)), key=lambda slot: (weights[slot], slot == NULL))
    possible = int((table.bins.sizes * (1 + table.bins.numeric)).sum()) * len(table.bindings)
    rest, lines = np.ones(len(table), bool), []
    for slot in slots:
        positive = rest & (table.labels == slot)
        if positive.any():
            for rule in _OneSlot(whole, splitter, rest, positive, possible).rules():
                lines.append(Line(slot=table.slots[slot], conditions=rule))
                rest = rest & ~table.settles(rule)
    return DecisionList((*lines, Line(slot=table.slots[default])))


def _subset_bits(size: float, chosen: float, chance: float) -> float:
    """The bits that name `chosen` of `size` things, each of which is expected with that chance."""
    return -(chosen * log2(chance) if chance > 0 else 0) - ((size - chosen) * log2(1 - chance) if chance < 1 else 0)


class _OneSlot:
    def __init__(self, whole: WeightedSample, splitter: Splitter, among: Flags, positive: Flags, possible: int) -> None:
        self._table, self._whole, self._splitter = whole.table, whole, splitter
        self._among, self._positive, self._possible = among, positive, possible
        self._total, self._positives = whole.weight(among), whole.weight(positive)

    def rules(self) -> list[Conditions]:
        rules = self._covering([])
        for _ in range(OPTIMISATIONS):
            for position in range(len(rules)):
                rules[position] = self._best_variant(rules, position)
            rules = self._reduced(self._covering(rules))
        return rules

    def _covered(self, rules: list[Conditions]) -> Flags:
        covered = np.zeros(len(self._table), bool)
        for rule in rules:
            covered |= self._table.settles(rule)
        return covered & self._among

    def _covering(self, rules: list[Conditions]) -> list[Conditions]:
        """The building stage: more rules, for the positive vectors that these leave."""
        rest, least = self._among & ~self._covered(rules), self._bits(rules)
        while (rest & self._positive).any():
            growing, pruning = self._splitter.split()
            rule = grow(growing, rest, self._positive)
            worth = [(hits + 1) / (total + 2) for hits, total in prefixes(pruning, rest, self._positive, rule)]
            base = (pruning.weight(rest & self._positive) + 1) / (pruning.weight(rest) + 2)
            rule = _pruned(rule, worth, base)
            met, bits = rest & self._table.settles(rule), self._bits([*rules, rule])
            least = min(least, bits)
            if bits > least + SURPLUS_BITS or 2 * self._whole.weight(met & self._positive) <= self._whole.weight(met):
                break
            rules, rest = [*rules, rule], rest & ~met
        return rules

    def _best_variant(self, rules: list[Conditions], position: int) -> Conditions:
        before, old, after = rules[:position], rules[position], rules[position + 1 :]
        rest = self._among & ~self._covered(before)
        if not (rest & self._table.settles(old)).any():
            return old
        growing, pruning = self._splitter.split()
        judged = rest & ~self._covered(after)
        base = 2 * pruning.weight(judged & self._positive) - pruning.weight(judged)
        variants = [old]
        for start in (old, ()):
            rule = grow(growing, rest, self._positive, start)
            # Hits less misses ranks the prefixes as the whole rule set's accuracy does.
            worth = [2 * hits - total for hits, total in prefixes(pruning, judged, self._positive, rule)]
            variants.append(_pruned(rule, worth, base))
        return min(dict.fromkeys(variants), key=lambda rule: self._least_bits([*before, rule, *after], position + 1))

    def _least_bits(self, rules: list[Conditions], fixed: int) -> float:
        """The description length once the later rules that no longer pay are gone."""
        return self._bits(self._reduced(rules, fixed))

    def _reduced(self, rules: list[Conditions], fixed: int = 0) -> list[Conditions]:
        if fixed >= len(rules):
            return rules
        # A vector is lost with a rule if no other covers it, so one count serves for all the rules.
        rows = [np.flatnonzero(self._table.settles(rule) & self._among) for rule in rules]
        times, copies = np.zeros(len(self._table), np.int32), self._whole.copies
        for one in rows:
            times[one] += 1
        cover, hits = self._whole.weight(times > 0), self._whole.weight((times > 0) & self._positive)
        kept = list(rules)
        for position in range(len(rules) - 1, fixed - 1, -1):
            lost = rows[position][times[rows[position]] == 1]
            without = cover - copies[lost].sum(), hits - copies[lost[self._positive[lost]]].sum()
            if self._exception_bits(*without) <= self._exception_bits(cover, hits) + self._rule_bits(rules[position]):
                times[rows[position]] -= 1
                cover, hits = without
                del kept[position]
        return kept

    def _bits(self, rules: list[Conditions]) -> float:
        covered = self._covered(rules)
        exceptions = self._exception_bits(self._whole.weight(covered), self._whole.weight(covered & self._positive))
        return sum(map(self._rule_bits, rules)) + exceptions

    def _rule_bits(self, rule: Conditions) -> float:
        """A rule's description length, halved as by Cohen because features repeat one another."""
        if not (size := len(rule)):
            return 0
        length = log2(size) + (2 * log2(log2(size)) if size > 1 else 0)
        return (length + _subset_bits(self._possible, size, size / self._possible)) / 2

    def _exception_bits(self, cover: float, hits: float) -> float:
        """Quinlan's coding of the false positives and negatives ("MDL and categorical theories (continued)", 1995)."""
        share = self._positives / self._total
        sides = [(cover, cover - hits, share), (self._total - cover, self._positives - hits, 1 - share)]
        (large, its_errors, its_share), (small, other_errors, _) = sides if 2 * cover > self._total else sides[::-1]
        bits = log2(self._total + 1) + _subset_bits(large, its_errors, its_share * (its_errors + other_errors) / large)
        return bits + (_subset_bits(small, other_errors, other_errors / small) if small else 0)


def _pruned(rule: Conditions, worth: list[float], base: float) -> Conditions:
    """The shortest of the best prefixes, if it is better than having no condition."""
    return rule[: worth.index(max(worth)) + 1] if worth and max(worth) > base else rule
