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
    """A rule for records that share their text nodes. None unless one separator gives each record a line of its own."""
    holders = {scope: _holder(scope) for scope in parents if scope.children}
    sharing = [_share_text_nodes(scope.children) for scope in holders if len(scope.children) > 1]
    tags = {scope.page.outline.tags[node] for scope, node in holders.items()}
    is_single = not sharing and not any(scope.is_complete(path) for scope in holders)
    is_nested = any(record.nested for scope in holders for record in scope.children)
    if not (sharing or is_single) or not all(sharing) or len(tags) > 1 or is_nested:
        return None
    separators = [one for one in _SEPARATORS if sharing or any(_has_like_lines(*pair, one) for pair in holders.items())]
    if not separators:
        return None
    candidates = Candidates(parents, "inside", tags.pop())
    labels = [candidates.mask(scope, node) for scope, node in holders.items()]
    known = sum(candidates.masks[scope] for scope in parents if scope.children or scope.is_complete(path))
    goal = Goal(labels, known & candidates.with_text & ~sum(labels))
    pages = len({scope.page for scope in holders})
    costs = Costs("", pages, len(holders))
    if not (conjunction := search(candidates, goal, costs, lambda literal: literal.feature != "record", HOPELESS)):
        return None
    for separator in separators:
        lines = {scope: list(lines_of(scope.page.outline.nodes[node], separator)) for scope, node in holders.items()}
        samples: dict[str, list[CutExample]] = defaultdict(list)
        matched = [_match(scope, holders[scope], lines[scope], samples) for scope in holders]
        if all(matched):
            taken = {sample.text for some in samples.values() for sample in some}
            complete = (scope for scope in lines if scope.is_complete(path))
            others = [line for scope in complete for _, line in lines[scope] if line not in taken]
            cuts = {slot: learn_cut(some, pages)[0] for slot, some in samples.items()}
            confidence = round((len(taken) + 1) / (len(taken) + 2) * 0.9, 2)
            selector = Selector(candidates.tag, conjunction.conditions())
            return Lines(selector, separator, _marks(taken, others), cuts, confidence)
    return None


def _holder(scope: Scope) -> int:
    outline = scope.page.outline
    nodes = [label.chosen.first for record in scope.children for _, label in record.walk()]
    return outline.meeting(outline.parents[min(nodes)], max(nodes))


def _share_text_nodes(records: list[PinnedRecord]) -> bool:
    """Whether most records share all their text nodes with other records."""
    nodes = [{label.chosen.first for _, label in record.walk() if not label.chosen.attribute} for record in records]
    users = Counter(node for some in nodes for node in some)
    return 2 * sum(bool(some) and all(users[node] > 1 for node in some) for some in nodes) > len(records)


def _has_like_lines(scope: Scope, holder: int, separator: str) -> bool:
    """Whether the scope's only labelled record is one line of a text in which most lines have the same pattern."""
    outline, [record] = scope.page.outline, scope.children
    occurrences = [label.chosen for _, label in record.walk()]
    if len(record.labels) < 2 or any(occurrence.attribute or occurrence.whole for occurrence in occurrences):
        return False
    lines = [line for _, line in lines_of(outline.nodes[holder], separator) if line]
    own = [line for line in lines if all(_spans(line, occurrence.text) for occurrence in occurrences)]
    like = list(filter(Likeness(own).is_distinctive, lines)) if own else []
    return 2 * len(like) > max(len(lines), len(own) + 1)


def _match(scope: Scope, holder: int, lines: list[tuple[int, str]], samples: dict[str, list[CutExample]]) -> bool:
    """Adds each record's line to the samples of its slots, if every record has a line of its own."""
    starts, used = [start for start, _ in lines], set()
    for record in scope.children:
        labels = [label for _, label in record.walk()]
        rarest = min(labels, key=lambda label: len(label.occurrences))
        numbers = (bisect_right(starts, _offset(scope.page, holder, one)) - 1 for one in rarest.occurrences[:_SAMPLE])
        fitting = (at for at in numbers if all(_spans(lines[at][1], label.chosen.text) for label in labels))
        if (at := next((at for at in fitting if at not in used), None)) is None:
            return False
        used.add(at)
        line, data = lines[at][1], tuple(label.value.text for label in labels)
        for slot, some in record.labels.items():
            samples[slot].append(CutExample(line, tuple(_spans(line, label.chosen.text) for label in some), data))
    return True


def _offset(page: ExamplePage, holder: int, occurrence: Occurrence) -> int:
    return len(text_before(page.document, occurrence, holder)) if page.outline.holds(holder, occurrence.first) else 0


def _spans(line: str, text: str) -> tuple[tuple[int, int], ...]:
    offsets = [at for at, character in enumerate(line) if not character.isspace() and character != GAP]
    bare = squeezed(line.replace(GAP, ""))
    starts = (at for at in range(len(bare)) if bare.startswith(text, at))
    return tuple((offsets[at], offsets[at + len(text) - 1] + 1) for at in starts)


def _marks(records: set[str], others: list[str]) -> tuple[Edge, ...]:
    """One to three token patterns that every record's line has, chosen to exclude the other lines."""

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
