"""The paper's Figures 2 and 3: the context grows by one neighbour at a time, while that gives a better rule."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

from msgspec import Struct

from learner.features.paper.catalogue import relation
from learner.features.paper.vectors import Context, Link, TooManyVectors
from learner.learners.paper.base_learners import BaseLearner
from learner.learners.paper.heartbeat import with_pulse
from learner.learners.paper.scoring import RuleScorer, evaluated, score
from learner.learners.paper.table import Table
from learner.rules.paper.classifier import MAX_LINKS, Model

PERFECT = 1.0
MAX_VECTORS = 600_000
"""A context that gives the examples more vectors than this is not tried."""
MAX_WORK = 4_000_000
"""The search ends once it has learnt from this many vectors, each counted once for every variable.

A limit on time would make the rule depend on the machine.
"""


class Candidate(Struct, frozen=True):
    """A link by which the context could grow, and its score: None if it gave too many vectors to be tried."""

    link: Link
    score: float | None


class Step(Struct, frozen=True):
    """One call of findExpansion. The last step of a search takes nothing; if the rule is perfect it tries nothing."""

    context: Context
    score: float
    candidates: tuple[Candidate, ...]
    taken: Link | None


Observer = Callable[[Step], None]
_OBSERVER: ContextVar[Observer] = ContextVar("observer", default=lambda _: None)


@contextmanager
def observing(observer: Observer) -> Iterator[None]:
    """Calls `observer` with each step of the searches in this thread. Each search begins with an empty context."""
    token = _OBSERVER.set(observer)
    try:
        yield
    finally:
        _OBSERVER.reset(token)


class Configuration(NamedTuple):
    """The paper's (C, B, TS, r) with its score. The table holds the context and the binding."""

    table: Table
    rule: Model
    score: float


@dataclass
class Search:
    """The search for the best context, with a base learner, a scorer and the relations that it may follow."""

    base_learner: BaseLearner
    scorer: RuleScorer
    relations: list[str]
    announce: Callable[[Context], None]
    work: int = 0

    def roller(self, table: Table) -> Configuration:
        """Figure 2."""
        current = self._learn(table)
        while (expansion := self.find_expansion(current)) is not current:
            current = expansion
        return current

    def find_expansion(self, current: Configuration) -> Configuration:
        """Figure 3."""
        best, context, candidates = current, current.table.context, []
        for source, name in product(range(len(context) + 1), self.relations):
            if best.score == PERFECT or len(context) == MAX_LINKS or self.work > MAX_WORK:
                break
            link = Link(name, source)
            if redundant(link, context):
                continue
            try:
                expanded = self._learn(current.table.expanded(link, MAX_VECTORS))
            except TooManyVectors:
                candidates.append(Candidate(link, None))
                continue
            candidates.append(Candidate(link, expanded.score))
            if expanded.score > best.score:
                best = expanded
        taken = None if best is current else best.table.context[-1]
        _OBSERVER.get()(Step(context, current.score, tuple(candidates), taken))
        return best

    def _learn(self, table: Table) -> Configuration:
        self.announce(table.context)
        self.work += len(table) * len(table.bindings)
        rule, confusions = with_pulse(partial(evaluated, self.base_learner(table), table), table.pulse)
        return Configuration(table, rule, score(self.scorer, confusions))


def redundant(link: Link, context: Context) -> bool:
    """Whether the context has the link already, or the link only leads back the way that its source came."""
    return link in context or (link.source > 0 and relation(context[link.source - 1].relation).inverse == link.relation)
