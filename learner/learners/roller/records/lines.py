"""Learns records that are parts of one text."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from learner.dataset.occurrences import Occurrence, text_before
from learner.dataset.page.text import squeezed
from learner.dataset.pinning import PinnedRecord
from learner.dataset.record import SlotPath
from learner.learners.roller.conditions.beam_search import Goal, search
from learner.learners.roller.conditions.candidates import Candidates
from learner.learners.roller.conditions.costs import Costs
from learner.learners.roller.likeness import Likeness
from learner.learners.roller.scopes import ExamplePage, Scope
from learner.learners.roller.tiers import HOPELESS
from learner.learners.roller.values.cutting import CutExample, general_token, learn_cut
from learner.rules.slots.cut import Edge
from learner.rules.slots.lines import GAP, Lines, lines_of
from learner.rules.slots.selector import Selector
from learner.utilities.tokeniser import text_tokeniser

_SEPARATORS = ("\n", ";", "|", "•", "·", ",", " / ")
_SAMPLE = 60


def learn_lines(parents: Sequence[Scope], path: SlotPath) -> Lines | None:
    """None unless the records share their text nodes, and one separator gives each a part of its own."""
    holders = {scope: _holder(scope) for scope in parents if scope.children}
    crowded = [_crowded(scope.children) for scope in holders if len(scope.children) > 1]
    tags = {scope.page.outline.tags[node] for scope, node in holders.items()}
    is_begun = not crowded and not any(scope.is_complete(path) for scope in holders)
    is_nested = any(record.nested for scope in holders for record in scope.children)
    if not (crowded or is_begun) or not all(crowded) or len(tags) > 1 or is_nested:
        return None
    separators = [one for one in _SEPARATORS if crowded or any(_has_like_lines(*pair, one) for pair in holders.items())]
    if not separators:
        return None
    table = Candidates(parents, "inside", tags.pop())
    labels = [table.mask(scope, node) for scope, node in holders.items()]
    known = sum(table.masks[scope] for scope in parents if scope.children or scope.is_complete(path))
    goal = Goal(labels, known & table.with_text & ~sum(labels))
    pages = len({scope.page for scope in holders})
    found = search(table, goal, Costs("", pages, len(holders)), lambda literal: literal.feature != "record", HOPELESS)
    for separator in separators if found else ():
        lines = {scope: list(lines_of(scope.page.outline.nodes[node], separator)) for scope, node in holders.items()}
        samples: dict[str, list[CutExample]] = defaultdict(list)
        matched = [_match(scope, holders[scope], lines[scope], samples) for scope in holders]
        if found and all(matched):
            taken = {sample.text for some in samples.values() for sample in some}
            others = [
                line for scope in lines if scope.is_complete(path) for _, line in lines[scope] if line not in taken
            ]
            cuts = {slot: learn_cut(some, pages)[0] for slot, some in samples.items()}
            confidence = round((len(taken) + 1) / (len(taken) + 2) * 0.9, 2)
            return Lines(Selector(table.tag, found.conditions()), separator, _marks(taken, others), cuts, confidence)
    return None


def _holder(scope: Scope) -> int:
    outline = scope.page.outline
    nodes = [label.chosen.first for record in scope.children for _, label in record.walk()]
    return outline.meeting(outline.parents[min(nodes)], max(nodes))


def _crowded(records: list[PinnedRecord]) -> bool:
    """Whether most records have no text node that is theirs alone."""
    places = [{label.chosen[:2] for _, label in record.walk() if not label.chosen.attribute} for record in records]
    users = Counter(node for some in places for node in {node for node, _ in some})
    return 2 * sum(bool(some) and all(users[node] > 1 for node, _ in some) for some in places) > len(records)


def _has_like_lines(scope: Scope, holder: int, separator: str) -> bool:
    """Whether a lone record of several slots is one part of a text node, of which most parts have its pattern."""
    outline, [record] = scope.page.outline, scope.children
    places = [label.chosen for _, label in record.walk()]
    if len(record.labels) < 2 or any(place.attribute or place.whole for place in places):
        return False
    lines = [line for _, line in lines_of(outline.nodes[holder], separator) if line]
    own = [line for line in lines if all(_spans(line, place.text) for place in places)]
    like = list(filter(Likeness(own).is_telling, lines)) if own else []
    return 2 * len(like) > max(len(lines), len(own) + 1)


def _match(scope: Scope, holder: int, lines: list[tuple[int, str]], samples: dict[str, list[CutExample]]) -> bool:
    """Adds each record's line to the samples of its slots, if every record has a line of its own."""
    starts, used = [start for start, _ in lines], set()
    for record in scope.children:
        labels = [label for _, label in record.walk()]
        rarest = min(labels, key=lambda label: len(label.places))
        homes = (bisect_right(starts, _offset(scope.page, holder, place)) - 1 for place in rarest.places[:_SAMPLE])
        fitting = (at for at in homes if all(_spans(lines[at][1], label.chosen.text) for label in labels))
        if (at := next((at for at in fitting if at not in used), None)) is None:
            return False
        used.add(at)
        line, data = lines[at][1], tuple(label.value.text for label in labels)
        for slot, some in record.labels.items():
            samples[slot].append(CutExample(line, tuple(_spans(line, label.chosen.text) for label in some), data))
    return True


def _offset(page: ExamplePage, holder: int, place: Occurrence) -> int:
    return len(text_before(page.document, place, holder)) if page.outline.holds(holder, place.first) else 0


def _spans(line: str, text: str) -> tuple[tuple[int, int], ...]:
    offsets = [at for at, character in enumerate(line) if not character.isspace() and character != GAP]
    bare = squeezed(line.replace(GAP, ""))
    starts = (at for at in range(len(bare)) if bare.startswith(text, at))
    return tuple((offsets[at], offsets[at + len(text) - 1] + 1) for at in starts)


def _marks(records: set[str], others: list[str]) -> tuple[Edge, ...]:
    """Pairs of tokens that every record's line has: those that best leave out the other lines, and one in any case."""

    def pairs(line: str) -> set[tuple[str, ...]]:
        tokens = [general_token(token) for token in text_tokeniser().tokenise(line)]
        return {*pairwise(tokens), *((token,) for token in tokens)}

    shared = sorted(set.intersection(*map(pairs, records)), key=lambda pair: (pair.count("<word>"), -len(pair), pair))
    left, marks = [pairs(line) for line in others if line], list[Edge]()
    while shared and len(marks) < 3 and (left or not marks):
        best = min(shared, key=lambda pair: sum(pair in line for line in left))
        marks.append(Edge(best))
        shared.remove(best)
        left = [line for line in left if best in line]
    return tuple(marks)
