"""The common part of all transducer learners. A technique only adds how it learns the conditions of one transition.

Three things are added to the reference architecture's skeleton, for every technique:
- A slot's usual marks are learnt from all the transitions into it. Where they single its values out on the whole page,
  the slot may be entered from any state, so that a missing value does not cost the rest of the page.
- If what follows the last record looks like one more, a delimiter ends the run, as in Kushmerick's HLRT wrappers.
- Each slot's column is noted, so that a value which the run takes from another column is withheld.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace as changed

from msgspec.structs import replace

from learner.dataset.annotation import Dataset
from learner.errors import RollerError
from learner.learners.columns import learn_columns
from learner.learners.protocol import Options
from learner.learners.transducers.context import Crossing, literal
from learner.learners.transducers.evidence import Evidence, lead_of, spread
from learner.learners.transducers.skeleton import Gap, Skeleton, Stretch, create_skeleton
from learner.progress import Monitor, Stage
from learner.rules.transducer.condition import Condition
from learner.rules.transducer.transducer import MAX_NESTING, MAX_STATES, State, Transducer, Transition
from learner.utilities.tokeniser import Tokeniser, markup_tokeniser

_SAMPLE = 120
"""The most crossings of a transition that are learnt from."""


class TransducerLearner(ABC):
    """The base class of the transducer learners. A subclass implements `learn_conditions`."""

    def __init__(self, options: Options | None = None) -> None:
        if options and (options.base_learner or options.scorer):
            raise RollerError("a transducer learner has no base learner or scorer to choose; roller-paper has")

    def tokeniser(self) -> Tokeniser:
        """The token classes. They must cover every character, and keep a tag in one token."""
        return markup_tokeniser()

    @abstractmethod
    def learn_conditions(self, evidence: Evidence) -> list[Condition]:
        """Conditions of which one holds at each crossing, and none earlier or at a rival."""

    def learn(self, dataset: Dataset, monitor: Monitor) -> Transducer:
        transducer = self.complete(create_skeleton(dataset, Stage(monitor, 0, 0.2)), Stage(monitor, 0.2, 1))
        return replace(transducer, columns=learn_columns(dataset))

    def complete(self, skeleton: Skeleton, monitor: Monitor | None = None) -> Transducer:
        """The skeleton with its conditions."""
        if len(skeleton.states) > MAX_STATES or any(len(state.slot) > MAX_NESTING for state in skeleton.states):
            raise RollerError(f"a transducer can have at most {MAX_STATES} slots, nested at most {MAX_NESTING} deep")
        return _Completion(skeleton, self, monitor or Monitor()).transducer()


class _Completion:
    def __init__(self, skeleton: Skeleton, learner: TransducerLearner, monitor: Monitor) -> None:
        self._skeleton, self._technique, self._monitor = skeleton, learner.learn_conditions, monitor
        self._tokeniser = tokeniser = learner.tokeniser()
        self._done = 0
        self._complete = any(gap.certain and gap.transition.target is None for gap in skeleton.gaps)
        gaps: dict[Transition, list[Gap]] = {transition: [] for transition in skeleton.transitions}
        for gap in skeleton.gaps:
            gaps[gap.transition].append(gap)
        self._crossings = {
            transition: [Crossing(gap.stretch, gap.stretch, tokeniser, gap.certain) for gap in spread(its, _SAMPLE)]
            for transition, its in gaps.items()
        }

    def transducer(self) -> Transducer:
        numbers = range(len(self._skeleton.states))
        states = [self._state(number) for number in numbers]
        transitions = []
        for source in (None, *numbers):
            self._done += 1
            transitions += [*self._seen(source), *self._shortcuts(source, states)]
        return Transducer(tuple(states), tuple(transitions), self._skeleton.shown)

    def _tick(self) -> None:
        self._monitor.progress(self._done / (2 * len(self._skeleton.states) + 1), "Learning the transitions")

    def _evidence(self, target: int, crossings: list[Crossing], rivals: list[Crossing], *, anchored: bool) -> Evidence:
        """The evidence for entering a state. An `anchored` transition within a record never meets a rejected value."""
        within = anchored and all(crossing.certain for crossing in crossings)
        rejected = [] if within else self._skeleton.rejected.get(self._skeleton.states[target].slot, [])
        rivals = [rival for rival in rivals if rival.certain]
        rivals += [Crossing(stretch, stretch, self._tokeniser, certain=False) for stretch in rejected]
        thorough = self._complete or within
        return Evidence(spread(crossings, _SAMPLE), rivals, self._tokeniser, self._tick, anchored, thorough)

    def _state(self, number: int) -> State:
        self._done += 1
        values = spread(self._skeleton.values[number], _SAMPLE)
        edges = [Crossing(value, after, self._tokeniser) for value, after in values]
        ends = Evidence(edges, [], self._tokeniser, self._tick)
        leave = self._technique(ends)
        into = [one for transition, its in self._crossings.items() if transition.target == number for one in its]
        others = (its for transition, its in self._crossings.items() if transition.target != number)
        starts = self._evidence(number, into, [one for its in others for one in spread(its, 20)], anchored=False)
        enter = [condition for condition in self._technique(starts) if not starts.trial(condition).wrong]
        # Laplace's estimate, with a slot whose values cannot be told anywhere on the page half as sure.
        support = max(len(values) - ends.mistakes(leave), 0) + max(len(values) - starts.mistakes(enter), 0)
        confidence = round((support + 1) / (2 * len(values) + 2), 3)
        return replace(self._skeleton.states[number], leave=tuple(leave), enter=tuple(enter), confidence=confidence)

    def _from(self, source: int | None) -> dict[Transition, list[Crossing]]:
        return {transition: its for transition, its in self._crossings.items() if transition.source == source}

    def _seen(self, source: int | None) -> list[Transition]:
        exits = self._from(source)
        transitions, mistakes = self._learnt(exits)
        end = Transition(source, None)
        if mistakes and end in exits and (stop := self._stop(exits, end)):
            cut = [changed(tail, passed=_up_to(stop, tail)) for tail in exits[end]]
            with_stop, fewer = self._learnt(exits | {end: cut})
            if fewer < mistakes:
                return [*with_stop, replace(end, conditions=(stop,))]
        return transitions

    def _learnt(self, exits: dict[Transition, list[Crossing]]) -> tuple[list[Transition], int]:
        transitions, mistakes = [], 0
        for transition, crossings in exits.items():
            if transition.target is not None:
                rivals = [rival for other, its in exits.items() if other != transition for rival in its]
                evidence = self._evidence(transition.target, crossings, rivals, anchored=True)
                if conditions := self._technique(evidence):
                    transitions.append(replace(transition, conditions=tuple(conditions)))
                mistakes += evidence.mistakes(conditions)
        return transitions, mistakes

    def _stop(self, exits: dict[Transition, list[Crossing]], end: Transition) -> Condition | None:
        """The earliest token or two that follow the last record on every page, and never lie between records."""
        tails = [tail for tail in exits[end] if tail.certain]
        others = [crossing for transition, its in exits.items() if transition != end for crossing in its]
        if not tails:
            return None
        after = tails[0].passed
        tokens = Crossing(Stretch(after.text, after.start, after.start), after, self._tokeniser).outer
        for at in range(len(tokens)):
            self._tick()
            for length in (1, 2):
                stop = Condition("", literal("".join(token.text for token in tokens[at : at + length])))
                if all(lead_of(stop, one) > 0 for one in tails) and all(lead_of(stop, one) < 0 for one in others):
                    return stop
        return None

    def _shortcuts(self, source: int | None, states: list[State]) -> Iterator[Transition]:
        exits = self._from(source)
        for target, state in enumerate(states):
            seen = [transition for transition in exits if transition.target == target]
            shortcut = seen[0] if seen else self._skeleton.shortcut(source, target)
            # Without a complete page nothing shows that the marks are rare, so only a record may begin by them.
            if shortcut and state.enter and (self._complete or seen or target == 0):
                self._tick()
                others = [one for transition, its in exits.items() if transition != shortcut for one in its]
                if all(lead_of(mark, one) < 0 for mark in state.enter for one in spread(others, 30) if one.certain):
                    yield shortcut


def _up_to(stop: Condition, tail: Crossing) -> Stretch:
    text, point = tail.sample
    read = text[: point - max(lead_of(stop, tail), 0)].decode(errors="ignore")
    return tail.passed._replace(end=tail.passed.start + len(read))
