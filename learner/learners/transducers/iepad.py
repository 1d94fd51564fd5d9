"""IEPAD: patterns from the repeats in a PAT tree (Chang and Lui, WWW 2001).

Markup is encoded as a string of tag names in which any text is one symbol. The Patricia tree of its suffixes gives the
maximal repeats, which are then validated, and multiple string alignment turns near repeats into one pattern with
optional parts. As in the reference architecture, the slots come from the annotations here. So it departs from the paper
in that
- the strings are the separators of one transition, not a whole page;
- a repeat is validated by how regularly it touches the value, in place of the variance and density of its occurrences;
- a pattern is decoded to what its occurrences share, such as a class name or a label.
"""

from collections.abc import Callable, Iterator
from operator import attrgetter

from learner.learners.transducers.context import generalised, generalised_context, symbol
from learner.learners.transducers.evidence import Evidence, spread
from learner.learners.transducers.learner import TransducerLearner
from learner.rules.transducer.condition import Condition
from learner.utilities.patricia import PatriciaTree, maximal_repeats
from learner.utilities.string_alignment import align_all
from learner.utilities.tokeniser import Token

_STRINGS = 40
_REPEATS = 6


class IepadLearner(TransducerLearner):
    """A transducer learner whose conditions are maximal repeats and their alignments."""

    def learn_conditions(self, evidence: Evidence) -> list[Condition]:
        return evidence.cover(_patterns(evidence))


def _patterns(evidence: Evidence) -> Iterator[Condition]:
    yield from _repeated(evidence, symbol, "")
    if evidence.entering:  # an optional part after a value would let it run on
        yield from _aligned(evidence)
    yield from _branching(evidence)
    yield from _repeated(evidence, symbol, "[^<>]")
    yield from _repeated(evidence, attrgetter("text"), "")


def _repeated(evidence: Evidence, encode: Callable[[Token], str], inner: str) -> Iterator[Condition]:
    crossings = evidence.crossings
    sample = spread(crossings, _STRINGS)
    strings = {crossing: tuple(map(encode, crossing.outer)) for crossing in crossings}
    ranks = {}
    for repeat, occurrences in maximal_repeats([strings[crossing] for crossing in sample]).items():
        if touching := sum(offset == 0 for _, offset in occurrences):
            ranks[repeat] = touching, touching / len(occurrences)
    # Of the repeats that touch the same values, the longest holds the others.
    longest = {}
    for repeat in sorted(ranks, key=len):
        longest[tuple(one for one in crossings if strings[one][: len(repeat)] == repeat)] = repeat
    found = sorted(longest.items(), key=lambda one: ranks[one[1]], reverse=True)[:_REPEATS]
    rare = [(tuple(group), strings[group[0]]) for group in evidence.groups(strings.__getitem__)[::-1]]
    for group, repeat in [*found, *rare]:
        evidence.tick()
        outer = generalised_context(group, len(repeat))
        for length in evidence.lengths():
            whole = all(one.whole and len(one.outer) <= min(length, len(outer)) for one in group)
            yield from evidence.conditions(outer[:length], inner, whole=whole)


def _aligned(evidence: Evidence) -> Iterator[Condition]:
    crossings = spread(evidence.crossings, _STRINGS)
    outer, needed = [], []
    for column in align_all([list(map(symbol, crossing.outer)) for crossing in crossings]):
        part = generalised([crossings[row].outer[at] for row, at in column.items()], evidence.tokeniser)
        outer.append(part if len(column) == len(crossings) else f"(?:{part})?")
        if len(column) == len(crossings):
            needed.append(len(outer))
    for length in evidence.lengths() if needed else ():
        yield from evidence.conditions(outer[: needed[min(length, len(needed)) - 1]])
    if all(crossing.whole for crossing in crossings):
        yield from evidence.conditions(outer, whole=True)


def _branching(evidence: Evidence) -> Iterator[Condition]:
    """The tree's own expression, for separators that come in a few unlike forms."""
    for length in evidence.lengths()[:4]:
        tree = PatriciaTree(generalised_context(form, length) for form in evidence.groups_by_context(length, symbol, 8))
        yield from evidence.conditions([tree.regex(str, backwards=evidence.entering)])
