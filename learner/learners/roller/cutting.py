"""Learns where in a text its values begin and end."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from learner.rules.slots.cut import SPACE, Cut, Edge, first_edge, token_class
from learner.utilities.tokeniser import Token, text_tokeniser

_MAX_EDGES = 3
_CONTEXT = 4
_SAMPLE = 300

Span = tuple[int, int]


class Sample(NamedTuple):
    text: str
    values: tuple[tuple[Span, ...], ...]
    """For each value in the text, the spans at which it stands."""
    data: tuple[str, ...] = ()
    """The labelled values of any slot in it."""


class _Point(NamedTuple):
    """A text, the offset from which an edge is looked for, and the offsets that would be right."""

    text: str
    after: int
    right: frozenset[int]


def learn_cut(samples: Sequence[Sample], pages: int, unlabelled: Sequence[str] = ()) -> tuple[Cut, float]:
    """The cut, which may fail on some samples, and its cost. It should find something in `unlabelled` too."""
    samples = list(dict.fromkeys(samples))[:_SAMPLE]
    separators: Counter[str] = Counter()
    stretches = []
    for sample in samples:
        spans = sample.values[0] if len(sample.values) == 1 else _in_a_row(sample, separators)
        stretches.append((sample.text, spans))
    variety = len({text[slice(*spans[0])] for text, spans in stretches})
    variety = min(variety, pages + 1)
    data = frozenset(
        token.text for one in samples[:30] for text in one.data for token in text_tokeniser().tokenise(text)
    )
    starts, start_cost = _edges(
        [_Point(text, 0, frozenset(start for start, _ in spans)) for text, spans in stretches],
        [spans[0] for _, spans in stretches],
        _Judge(True, variety, data, [_Point(text, 0, frozenset()) for text in unlabelled]),
    )

    def start_in(text: str) -> int | None:
        at = first_edge(starts, text, 0, 0)
        return None if at is None else at + text.startswith(SPACE, at)

    begun = [(text, span) for text, spans in stretches for span in spans if span[0] == start_in(text)]
    others = [_Point(text, at, frozenset()) for text in unlabelled if (at := start_in(text)) is not None]
    ends, end_cost = _edges(
        [_Point(text, start, frozenset([end])) for text, (start, end) in begun],
        [span for _, span in begun],
        _Judge(False, variety, data, others),
    )
    values = [sample.text[slice(*spans[0])] for sample in samples for spans in sample.values]
    usable = [one for one, _ in separators.most_common(4) if one and not any(one in value for value in values)]
    return Cut(starts, ends, tuple(usable)), start_cost + end_cost + 0.2 * len(usable)


def _in_a_row(sample: Sample, separators: Counter[str]) -> tuple[Span, ...]:
    """The stretch from the first value to the last. What stands between values is counted in `separators`."""
    row: list[Span] = []
    for spans in sorted(sample.values):
        row.append(next((span for span in spans if not row or span[0] >= row[-1][1]), spans[0]))
    for (_, end), (start, _) in pairwise(row):
        if len(gap := sample.text[end:start]) <= 8:
            separators[gap] += 1
    return ((row[0][0], max(end for _, end in row)),)


class _Judge(NamedTuple):
    is_start: bool
    variety: int
    """The different values seen. With only one, a word beside it may as well be data."""
    data: frozenset[str]
    """Words that are known to be."""
    unlabelled: list[_Point]

    def answer(self, edge: Edge, point: _Point) -> bool | None:
        at = edge.find(point.text, point.after, 0 if self.is_start else len(point.text))
        if at is None:
            return None
        if self.is_start:
            return at + point.text.startswith(SPACE, at) in point.right
        return at - point.text.endswith(SPACE, 0, at) in point.right

    def silence(self, edge: Edge) -> float:
        return 2 * sum(self.answer(edge, point) is None for point in self.unlabelled) / (len(self.unlabelled) or 1)


def _edges(points: list[_Point], spans: list[Span], judge: _Judge) -> tuple[tuple[Edge, ...], float]:
    """A decision list: each edge is right wherever it is found, and leaves the other texts to the next."""
    edges: list[Edge] = []
    total = 0.0
    left = list(zip(points, spans, strict=True))
    while left and len(edges) < _MAX_EDGES:
        best: tuple[float, Edge, list[bool | None]] | None = None
        inner = [(point, span) for point, span in left if span[0 if judge.is_start else 1] not in (0, len(point.text))]
        seeds = [inner[0], inner[-1]] if len(inner) > 1 else inner
        rests = {point.text[: span[0]] if judge.is_start else point.text[span[1] :] for point, span in inner}
        fixed = len(rests) == 1 and judge.variety > 1
        candidates = {Edge(): 0.0} | {edge: cost for one in seeds for cost, edge in _candidates(*one, judge, fixed)}
        for edge, cost in sorted(candidates.items(), key=lambda item: item[1]):
            if best and cost >= best[0]:
                break
            if inner and edge != Edge() and not any(judge.answer(edge, point) for point, _ in seeds):
                continue
            answers = [judge.answer(edge, point) for point, _ in left]
            wrong = answers.count(False)
            silent = sum(
                answer is None and not judge.answer(Edge(), one[0]) for answer, one in zip(answers, left, strict=True)
            )
            cost += judge.silence(edge) + 0.3 * (None in answers)
            cost += (wrong and 4 + 12 * wrong / len(left)) + (silent and 1 + 3 * silent / len(left))
            if True in answers and (best is None or cost < best[0]):
                best = cost, edge, answers
        if best is None:
            break
        edges.append(best[1])
        total = total + 0.3 if total else best[0]
        left = [one for one, answer in zip(left, best[2], strict=True) if answer is None]
    return (*_guarded(edges, points, judge), *edges), total


def _guarded(edges: list[Edge], points: list[_Point], judge: _Judge) -> list[Edge]:
    """A comma may turn up inside a name. If a number always follows the one that matters, that is tried first."""
    if len(edges) != 1 or edges[0].nth != 1 or judge.variety < 2:
        return []
    left, right = edges[0].left, edges[0].right
    delimiter, other = (left, right) if judge.is_start else (right, left)
    if other or not delimiter or any(len(token) > 1 or token.isalpha() for token in delimiter):
        return []
    guarded = Edge(left, (*right, token_class("number")))
    return [guarded] if all(judge.answer(guarded, point) for point in points) else []


def _candidates(point: _Point, span: Span, judge: _Judge, fixed: bool) -> Iterator[tuple[float, Edge]]:
    """`fixed` if the text beyond the edge is the same in all the samples."""
    text, at = point.text, span[0] if judge.is_start else span[1]
    tokeniser = text_tokeniser()
    before, behind = tokeniser.tokenise(text[point.after : at])[::-1], tokeniser.tokenise(text[at:])
    outside, inside = (before, behind) if judge.is_start else (behind, before)
    inside = inside[: len(tokeniser.tokenise(text[slice(*span)]))]
    spaced = text[at - 1 : at] == SPACE if judge.is_start else text[at : at + 1] == SPACE
    # Free text may hold the delimiter itself, so count from the side that has fewer words.
    from_end = sum(token.text.isalpha() for token in behind) < sum(token.text.isalpha() for token in before)
    from_end = not judge.is_start if fixed else from_end
    for outer_cost, outer in [(0.0, ()), *_outer(outside, spaced, judge)]:
        for inner_cost, inner in [(0.0, ()), *_inner(inside)]:
            if not outer and not inner:
                continue
            cost = max(outer_cost, inner_cost) + 0.25 * bool(outer and inner)
            left, right = (outer[::-1], inner) if judge.is_start else (inner[::-1], outer)
            yield cost + 0.1 * from_end, Edge(left, right)
            yield cost + 0.1 * (not from_end) + 0.2 * (not outer), Edge(left, right, -1)
            if len(outer) + len(inner) <= 3 and not (outer and inner):
                for nth in (2, 3, 4, 5):
                    yield cost + 0.2 * nth, Edge(left, right, nth)
                    yield cost + 0.2 * nth + 0.1, Edge(left, right, -nth)


def _outer(tokens: list[Token], spaced: bool, judge: _Judge) -> Iterator[tuple[float, tuple[str, ...]]]:
    """The template's side of an edge, from the edge outwards."""
    if spaced:
        yield 0.9, (SPACE,)
    for count in range(1, min(len(tokens), _CONTEXT) + 1):
        taken = tokens[:count]
        words = sum(token.text.isalpha() for token in taken)
        numbers = sum(token.text[0].isdigit() for token in taken)
        literal = [token_class("number") if token.text[0].isdigit() else token.text for token in taken]
        if judge.variety > 1:
            cost = 0.3 + (-0.1 if judge.variety > 2 else 0.1) * bool(words) + 0.05 * abs(count - 2)
            cost += 0.1 * max(words - 1, 0)
        else:
            cost = 0.25 + 0.05 * count + 0.3 * words
        cost += 0.2 * numbers + 0.7 * sum(token.text.isalpha() and token.text in judge.data for token in taken)
        yield cost + 0.06, tuple(literal)
        if not words and not numbers:  # " - " parts two things, and "-" may be a hyphen
            beyond = count < len(tokens) and _apart(taken[-1], tokens[count])
            yield cost, (*[SPACE] * spaced, *_with_spaces(taken, literal), *[SPACE] * beyond)
        if words:
            yield 0.7 + 0.1 * count, tuple(general_token(token) for token in taken)


def _inner(tokens: list[Token]) -> Iterator[tuple[float, tuple[str, ...]]]:
    """The value's side of an edge, from the edge inwards. It never quotes a word."""
    for count in sorted({1, 2, 3, len(tokens)} & set(range(1, min(len(tokens), 8) + 1))):
        words = sum(token.text.isalpha() for token in tokens[:count])
        yield 0.5 + 0.04 * count + 0.25 * words, tuple(general_token(token) for token in tokens[:count])
    if tokens and tokens[0].kind == "capitalised":
        yield 0.85, (token_class("capitalised"),)


def general_token(token: Token) -> str:
    top = text_tokeniser().lineage(token.kind)[-1]
    return token.text if token.kind == "symbol" else token_class("currency" if top == "symbol" else top)


def _apart(first: Token, second: Token) -> bool:
    return first.end != second.start and second.end != first.start


def _with_spaces(tokens: list[Token], texts: list[str]) -> Iterator[str]:
    for at, text in enumerate(texts):
        if at and _apart(tokens[at - 1], tokens[at]):
            yield SPACE
        yield text
