"""The evidence for one transition in the examples, and the trial of a condition against it."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeVar

from learner.learners.transducers.context import LONGEST, Crossing, is_tag
from learner.rules.transducer.condition import Condition
from learner.utilities.tokeniser import Token, Tokeniser

T = TypeVar("T")

_ALTERNATIVES = 6
_CANDIDATES = 400
_NOISE = 0.1
"""The mistakes for each success that are blamed on wrong labels. A wrong value is worse than a missing one."""
_TAGS = re.compile(rb"(?><[^>]*+>)++")
_LENGTHS = (4, 5, 6, 8, 10, 13, 16, 20, 26, 34, 48, 64, LONGEST)


class Trial(NamedTuple):
    """A condition's result: the crossings at which it holds, and how often it holds too early or at a rival."""

    right: frozenset[Crossing]
    wrong: int


@dataclass
class Evidence:
    """The positive and negative examples of one transition, from which a technique learns its conditions."""

    crossings: list[Crossing]
    """The points at which the transition is taken."""
    rivals: list[Crossing]
    """The points at which another transition is taken from the same state, or the user has rejected a value."""
    tokeniser: Tokeniser
    tick: Callable[[], None]
    """Reports progress to the monitor."""
    anchored: bool = True
    """Whether all the crossings start from one state, so that a condition may count on what came last."""
    thorough: bool = True
    """False if the labels are incomplete, so that unknown values may lie where the condition is searched for."""

    @property
    def entering(self) -> bool:
        """Whether a value begins at the crossings. Otherwise one ends."""
        return self.crossings[0].entering

    def lengths(self) -> list[int]:
        """How many tokens of context to try, the most promising first.

        A token or two that happen to suffice on the examples would match by chance on other pages. The end of a value
        needs less, being sought only from its start.
        """
        if self.entering:
            first = 0 if self.thorough else 3
            return [*_LENGTHS[first:], *reversed(_LENGTHS[:first]), 3, 2, 1]
        outer = self.crossings[0].outer[:3]
        least = next((at for at, token in enumerate(outer, 1) if is_tag(token)), 3)
        return [*range(least, 9), *range(least - 1, 0, -1)]

    def groups(self, key: Callable[[Crossing], Hashable], most: int = 4) -> list[list[Crossing]]:
        """The largest groups of crossings that have one key."""
        groups: dict[Hashable, list[Crossing]] = {}
        for crossing in self.crossings:
            groups.setdefault(key(crossing), []).append(crossing)
        return sorted(groups.values(), key=len, reverse=True)[:most]

    def groups_by_context(self, length: int, encode: Callable[[Token], str], most: int = 4) -> list[list[Crossing]]:
        """The largest groups of crossings whose nearest tokens are equal once encoded."""
        return self.groups(lambda crossing: tuple(map(encode, crossing.outer[:length])), most)

    def conditions(self, outer: Sequence[str], inner: str = "", *, whole: bool = False) -> Iterator[Condition]:
        """The conditions that expressions for the separator's tokens, nearest first, and for the value's edge make.

        If they are the `whole` separator, there is also the condition that skips nothing.
        """
        if not self.entering:
            if any(outer):
                yield Condition(inner, "".join(outer))
            return
        yield Condition("".join(reversed(outer)), inner)
        if whole and self.anchored:
            yield Condition("".join(reversed(outer)), inner, adjacent=True)

    def trial(self, condition: Condition) -> Trial:
        self.tick()
        right, wrong = [], 0
        for crossing in self.crossings:
            lead = lead_of(condition, crossing)
            if lead == 0:
                right.append(crossing)
            wrong += lead > 0
        if right:
            wrong += sum(lead_of(condition, rival) >= 0 for rival in self.rivals)
        return Trial(frozenset(right), wrong)

    def best(self, candidates: Iterable[Condition]) -> list[Condition]:
        """The first candidate that makes no mistake, or else the one that does best, if any is seldom wrong."""
        return self.cover(candidates, 1)

    def cover(self, candidates: Iterable[Condition], most: int = _ALTERNATIVES) -> list[Condition]:
        """Alternatives that between them account for the crossings. Among equals the earlier candidate wins."""
        trials: dict[Condition, Trial] = {}
        for candidate in islice(candidates, _CANDIDATES):
            if candidate not in trials and not candidate.too_large:
                trial = trials[candidate] = self.trial(candidate)
                if len(trial.right) == len(self.crossings) and not trial.wrong:
                    return [candidate]
        trials = {candidate: trial for candidate, trial in trials.items() if trial.wrong <= _NOISE * len(trial.right)}
        chosen: list[Condition] = []
        left = set(self.crossings)
        while len(chosen) < most:
            gains = {candidate: len(left & trial.right) - 2 * trial.wrong for candidate, trial in trials.items()}
            if max(gains.values(), default=0) <= 0:
                break
            chosen.append(max(gains, key=gains.__getitem__))
            left -= trials[chosen[-1]].right
        return chosen

    def mistakes(self, conditions: Sequence[Condition]) -> int:
        trials = [self.trial(condition) for condition in conditions]
        return len(set(self.crossings).difference(*(one.right for one in trials))) + sum(one.wrong for one in trials)


def lead_of(condition: Condition, crossing: Crossing) -> int:
    """By how many bytes the condition first holds before the crossing: 0 if at it, negative if later or never."""
    text, point = crossing.sample
    found = condition.find(text)
    # An earlier match may be an unlabelled record, unless no text lies between it and this value.
    while found and found[1] < point and not crossing.certain and not _TAGS.fullmatch(text, found[1], point):
        found = None if condition.adjacent else condition.find(text, found[0] + 1)
    return point - found[1] if found else -1


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most `most` of the items, evenly spaced."""
    return list(items) if len(items) <= most else [items[at * len(items) // most] for at in range(most)]
