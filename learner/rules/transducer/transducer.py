"""A transducer: a state for each slot, and transitions whose conditions are regular expressions.

As in SoftMealy, a slot's state has two halves. In the first the text is the slot's value, until one of `leave` holds.
In the second text is skipped, until the condition of a transition holds; the one that holds earliest is taken.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from learner.dataset.page.document import Page
from learner.dataset.record import Record, SlotPath, path_name
from learner.dataset.text_view import Shown, TextView
from learner.rules.columns import ColumnCheck, without_misplaced
from learner.rules.rule import Clause, Explanation
from learner.rules.transducer.assembly import Assembly
from learner.rules.transducer.condition import Condition, Scanner

MAX_STATES = 300
MAX_NESTING = 16
MAX_TRANSITIONS = 100_000
MAX_ALTERNATIVES = 50
MAX_CONDITIONS = 10_000
_MAX_INSTRUCTIONS = 5_000_000
_CONTINUATIONS = bytes(range(0x80, 0xC0))
_TAG = re.compile(rb"</?+([^@ <>][^ <>]*+)")


class State(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The state for one slot: how its values begin and end, and how they are read."""

    slot: SlotPath
    leave: tuple[Condition, ...] = ()
    enter: tuple[Condition, ...] = ()
    """The conditions that mark a value of the slot anywhere on the page."""
    attribute: str | None = None
    link: bool = False
    """Whether the value is resolved against the page's address."""
    tags: tuple[str, ...] = ()
    """The tags that may lie within a value. Meeting another means that its end was missed, and it is dropped."""
    many: bool = False
    shared: bool = False
    """Whether a record without a value has that of the record before, as under a heading."""
    confidence: float = 0.5


class Transition(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A move from one state to the next, with the conditions under which it is taken."""

    source: int | None
    """A state's number, or None for the start of the page."""
    target: int | None
    """None ends the run."""
    keeps: int = 0
    """How many of the open records stay open, from the outermost. At 0 a new record of the page begins."""
    conditions: tuple[Condition, ...] = ()
    """Any one will do. With none, the target's `enter` is used."""


class Transducer(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, dict=True):
    """A rule that reads a page's text view from start to end, and takes a value in each state that it enters."""

    kind: ClassVar[str] = "transducer"
    needs_browser: ClassVar[bool] = False

    states: tuple[State, ...]
    transitions: tuple[Transition, ...]
    shown: tuple[Shown, ...] = ()
    """The attributes that its text view shows."""
    columns: tuple[ColumnCheck, ...] = ()

    def __post_init__(self) -> None:
        if max(len(self.states), len(self.shown)) > MAX_STATES:
            raise ValueError(f"a transducer may have at most {MAX_STATES} states and shown attributes")
        for state in self.states:
            if not 1 <= len(state.slot) <= MAX_NESTING or not 0 <= state.confidence <= 1:
                raise ValueError(f"a state needs a slot 1 to {MAX_NESTING} names deep and a confidence from 0 to 1")
        for transition in self.transitions:
            ends = (transition.source, transition.target)
            if any(end is not None and not 0 <= end < len(self.states) for end in ends):
                raise ValueError(f"there is no state for the transition {transition.source} to {transition.target}")
            if not 0 <= transition.keeps <= MAX_NESTING:
                raise ValueError(f"a transition cannot keep {transition.keeps} records open")
        self._check_conditions()

    def _check_conditions(self) -> None:
        choices = [transition.conditions for transition in self.transitions]
        choices += [conditions for state in self.states for conditions in (state.enter, state.leave)]
        conditions = dict.fromkeys(condition for alternatives in choices for condition in alternatives)
        for count, most, what in (
            (len(self.transitions), MAX_TRANSITIONS, "transitions"),
            (max(map(len, choices), default=0), MAX_ALTERNATIVES, "alternative conditions in one place"),
            (len(conditions), MAX_CONDITIONS, "conditions"),
        ):
            if count > most:
                raise ValueError(f"a transducer may have at most {most} {what}")
        instructions = 0
        for condition in conditions:
            condition.check()
            instructions += condition.expression.programsize
            if instructions > _MAX_INSTRUCTIONS:
                raise ValueError("the transducer's regular expressions are too large in all")

    @cached_property
    def _exits(self) -> dict[int | None, dict[Condition, Transition]]:
        exits: dict[int | None, dict[Condition, Transition]] = {}
        for transition in self.transitions:
            usual = () if transition.target is None else self.states[transition.target].enter
            for condition in transition.conditions or usual:
                exits.setdefault(transition.source, {}).setdefault(condition, transition)
        return exits

    def extract(self, page: Page) -> list[Record]:
        view = TextView(page, self.shown)
        assembly = Assembly({state.slot for state in self.states if state.shared})
        for transition, state, span in self._run(view.text.encode(errors="replace"), page.name):
            assembly.keep(transition.keeps)
            if span and (value := view.value(*span, state.attribute)):
                text = page.resolve(value.text) if state.link else value.text
                value = replace(value, text=text, confidence=state.confidence, rule=self._role(transition))
                assembly.add(state.slot, value, many=state.many)
        return without_misplaced(assembly.records(), self.columns, page)

    def _run(self, text: bytes, name: str) -> Iterator[tuple[Transition, State, tuple[int, int] | None]]:
        """Each transition taken, with its target and the value's span in code points."""
        scanner, source, at = Scanner(text, name), None, 0
        counted = characters = 0
        stalled = -1
        while at <= len(text):
            exits = self._exits.get(source, {})
            start, condition = _earliest(scanner, exits, at)
            if condition is None or (source := (transition := exits[condition]).target) is None:
                return
            state = self.states[source]
            end, found = _earliest(scanner, state.leave, start)
            tags = _TAG.finditer(text, start, end)
            stray = next((tag for tag in tags if tag[1].decode(errors="replace") not in state.tags), None)
            if found is None or stray:
                yield transition, state, None
                end = stray.start() if stray else len(text) + 1
            else:
                first = characters + _length(text[counted:start])
                counted, characters = end, first + _length(text[start:end])
                yield transition, state, (first, characters)
            # Steps that read nothing, as over an empty cell, must not go round for ever.
            at, stalled = end + (end == stalled), end

    def _role(self, transition: Transition) -> str:
        source = transition.source
        origin = "at the start" if source is None else f"after {path_name(self.states[source].slot)}"
        return origin if transition.conditions else f"{origin}, by its usual marks"

    def explain(self) -> list[Explanation]:
        explanations = []
        for number, state in enumerate(self.states):
            arrivals = [transition for transition in self.transitions if transition.target == number]
            clauses = [
                Clause(self._role(one), _opening(one, state), tuple(map(str, one.conditions)))
                for one in arrivals
                if one.conditions
            ]
            if any(not one.conditions for one in arrivals):
                clauses.append(Clause("by its usual marks", "a value begins", tuple(map(str, state.enter))))
            clauses.append(Clause("end", "the value ends", tuple(map(str, state.leave))))
            explanations.append(Explanation(state.slot, tuple(clauses)))
        stops = [
            Clause(self._role(one), "the records end", tuple(map(str, one.conditions)))
            for one in self.transitions
            if one.target is None
        ]
        return [*explanations, *([Explanation((), tuple(stops))] if stops else [])]


def _opening(transition: Transition, state: State) -> str:
    if transition.keeps >= len(state.slot):
        return "a value begins"
    return f"a new {path_name(state.slot[: transition.keeps]) or 'record'} begins with a value"


def _earliest(scanner: Scanner, conditions: Iterable[Condition], start: int) -> tuple[int, Condition | None]:
    best, winner = 1 << 60, None
    for condition in conditions:
        point = scanner.point(condition, start)
        if point is not None and point < best:
            best, winner = point, condition
    return best, winner


def _length(text: bytes) -> int:
    """The length in code points, also of bytes that begin or end in the middle of one."""
    return len(text.translate(None, _CONTINUATIONS))
