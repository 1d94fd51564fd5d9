"""Learns one slot's rule within the records of a level."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Literal as OneOf

from msgspec.structs import replace

from learner.dataset.ontology import Slot
from learner.dataset.page.asides import CENTS, Aside, aside_around
from learner.dataset.page.text import TEXT, squeezed
from learner.dataset.pinning import PinnedLabel, within
from learner.dataset.record import SlotPath
from learner.learners.roller.conditions.candidates import Candidates
from learner.learners.roller.scopes import Apart, Scope
from learner.learners.roller.values.readers import Target, readers_of
from learner.learners.roller.values.slot_search import SlotSearch
from learner.learners.roller.values.spares import learn_spares
from learner.progress import Monitor
from learner.rules.slots.assembly import APART, Placement
from learner.rules.slots.slot_rule import SlotRule
from learner.rules.slots.value_form import ValueForm


class SlotLearner:
    """Learns the slots of one level. They share their candidates, and so every feature that has been computed."""

    def __init__(self, scopes: Sequence[Scope], apart: Apart) -> None:
        self._scopes, self._apart = scopes, apart
        self._pages = {scope.page: Scope.of_page(scope.page, scope.record) for scope in reversed(scopes)}
        for scope in scopes:
            self._pages[scope.page].record = self._pages[scope.page].record or scope.record
        self._candidates = cache(partial(_candidates, scopes, list(self._pages.values())))

    def learn(self, slot: Slot, path: SlotPath, monitor: Monitor) -> SlotRule | None:
        labels = {scope: scope.record.labels.get(slot.name, []) for scope in self._scopes if scope.record}
        given = [[label for label in some if not label.guessed] for some in labels.values()]
        if not any(given):
            return None
        finished = (scope for scope in labels if scope.record and scope.record.labels and scope.is_complete(path))
        usual, count = all(labels[scope] for scope in finished), _count(slot, given)
        placement, targets = self._targets(slot.name, labels)
        if all(target.label.guessed for target in targets):
            return None
        scopes = list(self._pages.values()) if placement in APART else self._scopes
        several = count.startswith("many") or placement in APART
        candidates = partial(self._candidates, placement)
        search = SlotSearch(path, scopes, targets, placement, candidates, usual, several, monitor)
        attempts = search.ways(readers_of(targets, placement), lambda _: True)
        if not attempts:
            return None
        reached = {scope for attempt in attempts for scope in attempt.reached}
        search.usual &= all(scope.is_complete(path) or scope in reached for scope in scopes)
        first = tuple(attempt.way for attempt in attempts)
        return SlotRule(slot.name, first, learn_spares(search, attempts), count, search.usual, _value_form(targets))

    def _targets(self, slot: str, labels: dict[Scope, list[PinnedLabel]]) -> tuple[Placement, list[Target]]:
        if slot in self._apart:
            every = [(scope.page, label) for scope, some in labels.items() for label in some]
            given = {(page, label.chosen.first) for page, label in every if not label.guessed}
            kept = ((page, one) for page, one in every if not one.guessed or (page, one.chosen.first) not in given)
            distinct = {(page, label.chosen): label for page, label in kept}
            return self._apart[slot], [Target(self._pages[page], label) for (page, _), label in distinct.items()]
        targets = [Target(scope, label) for scope, some in labels.items() for label in some]
        placement = placement_of([(target.scope, target.label.chosen.first) for target in targets])
        return placement, [one for one in targets if within(one.label.occurrences, one.scope.spans[placement])]


def _candidates(records: Sequence[Scope], pages: Sequence[Scope], placement: Placement, tag: str) -> Candidates:
    return Candidates(pages if placement in APART else records, placement, tag)


def placement_of(nodes: list[tuple[Scope, int]]) -> Placement:
    """The narrowest placement that holds the most of the nodes."""
    placements: tuple[Placement, ...] = ("inside", "after", "before")
    return max(placements, key=lambda placement: sum(node in scope.spans[placement] for scope, node in nodes))


def _count(slot: Slot, labels: list[list[PinnedLabel]]) -> OneOf["one", "repeating", "many", "many, equal ones too"]:
    if any(len({label.value.text for label in some}) < len(some) for some in labels):
        return "many, equal ones too"
    if slot.many or any(len(some) > 1 for some in labels):
        return "many"
    return "repeating" if slot.many is None else "one"


def _value_form(targets: Sequence[Target]) -> ValueForm:
    texts = {one.label.value.text for one in targets if not one.label.guessed or one.label.chosen.whole}
    given = [target for target in targets if not target.label.guessed and not target.label.chosen.attribute]
    form = ValueForm.of(texts)
    return replace(
        form,
        kind=form.kind if len(texts) > 1 else "any",  # one film may be called "1984"
        asides=tuple(sorted({kind for target in given for kind in _asides_in(target)})),
        decimal_mark=next(filter(None, map(_decimal_mark, given)), ""),
    )


def _asides_in(target: Target) -> set[Aside]:
    """The kinds of aside, such as struck-out text, that the label includes."""
    outline, occurrence = target.scope.page.outline, target.label.chosen
    holder = outline.nodes[outline.up(outline.meeting(occurrence.first, occurrence.last), 2)]
    texts = (outline.nodes[node] for node in range(occurrence.first, occurrence.last + 1) if outline.tags[node] == TEXT)
    kinds = {kind for text in texts if (kind := aside_around(text, holder))}
    return kinds - {"reading"} if len(squeezed(target.label.value.text)) < len(occurrence.text) else kinds


def _decimal_mark(target: Target) -> str:
    """The decimal mark that the label has and the page lacks, where the page raises the cents."""
    text = squeezed(target.label.value.text)
    mark = CENTS.search(text)
    return mark[0] if mark and CENTS.sub("", text) == target.label.chosen.text else ""
