"""Learns a cut: the edges at which values begin and end within a longer text, and the separators between them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from learner.learners.roller.likeness import Likeness
from learner.learners.roller.tiers import (
    DETOUR,
    HOPELESS,
    LABEL,
    MISTAKE,
    NAME,
    RISK,
    STRUCTURE,
    SUSPECT,
    TIE,
)
from learner.learners.roller.values.text_lists import SEPARATOR, Span, list_separators, whole_list
from learner.rules.slots.cut import SPACE, Cut, Edge, first_edge, token_class
from learner.rules.slots.value_form import pattern_of
from learner.utilities.tokeniser import Token, text_tokeniser

_MAX_EDGES = 3
_CONTEXT = 4
_SAMPLE = 300
_UNLABELLED = 20
_LIKE = 0.6
"""The likeness from which a part of an unlabelled text may pass for a value."""
_NOISE = 0.08
"""A difference in likeness that says nothing."""


class CutExample(NamedTuple):
    """A text that holds labelled values."""

    text: str
    values: tuple[tuple[Span, ...], ...]
    """For each value in the text, the spans at which it stands."""
    data: tuple[str, ...] = ()
    """The labelled values of any slot in it."""
    is_partial: bool = False
    """Whether the text may have more values than those labelled."""


class _EdgeExample(NamedTuple):
    """A text, the offset from which an edge is searched for, and the offsets at which it would be right."""

    text: str
    after: int
    right: frozenset[int]


def learn_cut(samples: Sequence[CutExample], pages: int, unlabelled: Sequence[str] = ()) -> tuple[Cut, float]:
    """The best cut, which may fail on some samples, and its cost. It should also fit the `unlabelled` texts."""
    samples = list(dict.fromkeys(samples))[:_SAMPLE]
    separators: Counter[str] = Counter()
    stretches = [(one.text, one.values[0] if len(one.values) == 1 else _in_a_row(one, separators)) for one in samples]
    values = [sample.text[slice(*spans[0])] for sample in samples for spans in sample.values]
    partial = [(one.text, spans[0]) for one, (_, spans) in zip(samples, stretches, strict=True) if one.is_partial]
    separators.update(list_separators(partial, values, list(unlabelled), is_list=bool(separators)))
    usable = [one for one, _ in separators.most_common(4) if one and not any(one in value for value in values)]
    if partial and usable:
        usable = [one for one in usable if SEPARATOR.fullmatch(one) or not any(map(str.isalnum, one))]
        stretches = [
            (text, (whole_list(text, spans[0], usable, values),) if sample.is_partial else spans)
            for sample, (text, spans) in zip(samples, stretches, strict=True)
        ]
    variety = min(len({text[slice(*spans[0])] for text, spans in stretches}), pages + 1)
    labelled = (text for one in samples[:30] for text in one.data)
    data = frozenset(token.text for text in labelled for token in text_tokeniser().tokenise(text))
    unlabelled = list({pattern_of(text) + _signs(text): text for text in unlabelled}.values())[:_UNLABELLED]
    points = [_EdgeExample(text, 0, frozenset(start for start, _ in spans)) for text, spans in stretches]
    others = [_EdgeExample(text, 0, frozenset()) for text in unlabelled]
    starts, start_cost = _edges(points, [spans[0] for _, spans in stretches], _EdgeJudge(True, variety, data, others))

    def start_in(text: str) -> int | None:
        at = first_edge(starts, text, 0, 0)
        return None if at is None else at + text.startswith(SPACE, at)

    started = [(text, span) for text, spans in stretches for span in spans if span[0] == start_in(text)]
    points = [_EdgeExample(text, start, frozenset([end])) for text, (start, end) in started]
    others = [_EdgeExample(text, at, frozenset()) for text in unlabelled if (at := start_in(text)) is not None]
    ends, end_cost = _edges(points, [span for _, span in started], _EdgeJudge(False, variety, data, others))
    return Cut(starts, ends, tuple(usable)), start_cost + end_cost + DETOUR * len(usable)


def _signs(text: str) -> str:
    return "".join(sign for sign in text if not sign.isalnum() and sign not in " .")


def _in_a_row(sample: CutExample, separators: Counter[str]) -> tuple[Span, ...]:
    """The stretch from the first value to the last. What stands between values is counted in `separators`."""
    row: list[Span] = []
    for spans in sorted(sample.values):
        row.append(next((span for span in spans if not row or span[0] >= row[-1][1]), spans[0]))
    for (_, end), (start, _) in pairwise(row):
        if len(gap := sample.text[end:start]) <= 8:
            separators[gap] += 1
    return ((row[0][0], max(end for _, end in row)),)


class _EdgeJudge(NamedTuple):
    """Tests candidate edges for the start of a value, or for its end."""

    is_start: bool
    variety: int
    """How many different values were seen. With only one, a word beside it may be data too."""
    data: frozenset[str]
    """The words of labelled values."""
    unlabelled: list[_EdgeExample]

    def answer(self, edge: Edge, point: _EdgeExample) -> bool | None:
        at = edge.find(point.text, point.after, 0 if self.is_start else len(point.text))
        if at is None:
            return None
        if self.is_start:
            return at + point.text.startswith(SPACE, at) in point.right
        return at - point.text.endswith(SPACE, 0, at) in point.right

    def sides(self, edge: Edge, point: _EdgeExample) -> tuple[str, str] | None:
        """The text on the value's side of the edge, and that on the other."""
        at = edge.find(point.text, point.after, 0 if self.is_start else len(point.text))
        if at is None:
            return None
        before, behind = point.text[point.after : at].strip(), point.text[at:].strip()
        return (behind, before) if self.is_start else (before, behind)


class _UnlabelledTrial:
    """Tests edges on the unlabelled texts. A good edge splits them into sides like those of the labelled texts."""

    def __init__(self, judge: _EdgeJudge, points: list[_EdgeExample], spans: list[Span]) -> None:
        self._judge = judge
        edges = zip(points, (span[0 if judge.is_start else 1] for span in spans), strict=True)
        pairs = [(one.text[one.after : at].strip(), one.text[at:].strip()) for one, at in edges]
        before, behind = (Likeness(side) for side in zip(*pairs, strict=True))
        self._inside, self._outside = (behind, before) if judge.is_start else (before, behind)
        self._uncut = [self._uncut_likeness(point) for point in judge.unlabelled]

    def _uncut_likeness(self, point: _EdgeExample) -> float:
        """The likeness of an uncut text to the values. For a start it needs their pattern: any words would pass."""
        text = point.text[point.after :]
        sure = self._inside.is_distinctive(text) if self._judge.is_start else self._inside.form.admits(text)
        return likeness if sure and (likeness := self._inside(text)) >= _LIKE else 0

    def likenesses(self, edge: Edge) -> list[float]:
        """An edge's score on each text. The template's side counts double, and no match scores in the middle."""
        found = (self._judge.sides(edge, point) for point in self._judge.unlabelled)
        return [
            (self._inside(sides[0]) + 2 * self._outside(sides[1])) / 3 if sides and sides[0] else max(uncut, _LIKE)
            for sides, uncut in zip(found, self._uncut, strict=True)
        ]

    def costs(self, edges: list[Edge]) -> list[float]:
        """For each edge, by how much it does worse than the best does on each text."""
        scores = [self.likenesses(edge) for edge in edges]
        best = [max(column) for column in zip(*scores, strict=True)]
        regrets = [sum(top - own for top, own in zip(best, row, strict=True) if top - own > _NOISE) for row in scores]
        return [RISK * min(2 * regret, 1) + SUSPECT * regret / (len(best) or 1) for regret in regrets]

    def fallback(self, edges: list[Edge], others: list[Edge]) -> list[Edge]:
        """A last edge for the texts that have none of `edges`, if one gives a plausible value in them all."""
        judge = self._judge
        left = [at for at, point in enumerate(judge.unlabelled) if not any(judge.sides(edge, point) for edge in edges)]
        if left and all(self._uncut[at] for at in left):
            return [Edge()]
        for edge in others if left else ():
            sides = [judge.sides(edge, judge.unlabelled[at]) for at in left]
            if any(sides) and all(self._inside.is_distinctive(one[0]) for one in sides if one):
                return [edge]
        return [Edge()] if 2 * sum(bool(self._uncut[at]) for at in left) > len(left) else []


def _edges(points: list[_EdgeExample], spans: list[Span], judge: _EdgeJudge) -> tuple[tuple[Edge, ...], float]:
    """A decision list: each edge is right wherever it is found, and leaves the other texts to the next."""
    edges: list[Edge] = []
    total, fitting = 0.0, list[Edge]()
    trial = _UnlabelledTrial(judge, points, spans) if judge.unlabelled and points else None
    left = list(zip(points, spans, strict=True))
    while left and len(edges) < _MAX_EDGES:
        if not (options := _options(left, judge, slack=RISK + SUSPECT if trial else 0)):
            break
        costs = trial.costs([option.edge for option in options]) if trial else [0.0] * len(options)
        cost, best = min(((one.cost + more, one) for one, more in zip(options, costs, strict=True)), key=itemgetter(0))
        edges.append(best.edge)
        fitting = fitting or [option.edge for option in options if False not in option.answers]
        total = total + DETOUR if total else cost
        left = [one for one, answer in zip(left, best.answers, strict=True) if answer is None]
    fallback = trial.fallback(edges, fitting) if trial and edges else []
    return (*_guarded(edges, points, judge), *edges, *fallback), total


class _Option(NamedTuple):
    cost: float
    edge: Edge
    answers: list[bool | None]


def _options(labelled: list[tuple[_EdgeExample, Span]], judge: _EdgeJudge, slack: float) -> list[_Option]:
    """The edges that are right on some of the texts and cost no more than `slack` above the best, cheapest first."""
    inner = [(point, span) for point, span in labelled if span[0 if judge.is_start else 1] not in (0, len(point.text))]
    seeds = [inner[0], inner[-1]] if len(inner) > 1 else inner
    rests = {point.text[: span[0]] if judge.is_start else point.text[span[1] :] for point, span in inner}
    fixed = len(rests) == 1 and judge.variety > 1
    candidates = {Edge(): 0.0} | {edge: cost for one in seeds for cost, edge in _candidates(*one, judge, fixed)}
    options, bound = [], HOPELESS
    for edge, cost in sorted(candidates.items(), key=itemgetter(1)):
        if cost >= bound:
            break
        if inner and edge != Edge() and not any(judge.answer(edge, point) for point, _ in seeds):
            continue
        answers = [judge.answer(edge, point) for point, _ in labelled]
        wrong = answers.count(False)
        unanswered = (point for one, (point, _) in zip(answers, labelled, strict=True) if one is None)
        silent = sum(not judge.answer(Edge(), point) for point in unanswered)
        cost += DETOUR * (None in answers) + (wrong and MISTAKE * (1 + 2 * wrong / len(labelled)))
        cost += silent and RISK + SUSPECT * silent / len(labelled)
        if True in answers and cost < bound:
            options.append(_Option(cost, edge, answers))
            bound = min(bound, cost + slack)
    return sorted((one for one in options if one.cost <= bound), key=itemgetter(0))


def _guarded(edges: list[Edge], points: list[_EdgeExample], judge: _EdgeJudge) -> list[Edge]:
    """A stricter edge to try first: a comma may occur inside a name, but the right one may always precede a number."""
    if len(edges) != 1 or edges[0].nth != 1 or judge.variety < 2:
        return []
    left, right = edges[0].left, edges[0].right
    delimiter, other = (left, right) if judge.is_start else (right, left)
    if other or not delimiter or any(len(token) > 1 or token.isalpha() for token in delimiter):
        return []
    guarded = Edge(left, (*right, token_class("number")))
    return [guarded] if all(judge.answer(guarded, point) for point in points) else []


def _candidates(point: _EdgeExample, span: Span, judge: _EdgeJudge, fixed: bool) -> Iterator[tuple[float, Edge]]:
    """The possible edges at one end of a span, with costs. `fixed` if all samples have the same text beyond it."""
    text, at = point.text, span[0] if judge.is_start else span[1]
    tokeniser = text_tokeniser()
    before, behind = tokeniser.tokenise(text[point.after : at])[::-1], tokeniser.tokenise(text[at:])
    outside, inside = (before, behind) if judge.is_start else (behind, before)
    inside = inside[: len(tokeniser.tokenise(text[slice(*span)]))]
    spaced = text[at - 1 : at] == SPACE if judge.is_start else text[at : at + 1] == SPACE
    # Free text may hold the delimiter itself, so count from the side that has fewer words.
    words_before, words_behind = (sum(token.text.isalpha() for token in side) for side in (before, behind))
    from_end = not judge.is_start if fixed else words_behind < words_before
    against = 2 * DETOUR if min(words_before, words_behind) == 0 < abs(words_before - words_behind) - 1 else TIE
    forward, backward = against * from_end, against * (not from_end)
    for outer_cost, outer in [(0.0, ()), *_outer(outside, spaced, judge)]:
        for inner_cost, inner in [(0.0, ()), *_inner(inside)]:
            if not outer and not inner:
                continue
            cost = max(outer_cost, inner_cost) + DETOUR * bool(outer and inner)
            left, right = (outer[::-1], inner) if judge.is_start else (inner[::-1], outer)
            yield cost + forward, Edge(left, right)
            yield cost + backward + DETOUR * (not outer), Edge(left, right, -1)
            if len(outer) + len(inner) <= 3 and not (outer and inner):
                for nth in (2, 3, 4, 5):
                    yield cost + forward + DETOUR * (nth - 1) + TIE, Edge(left, right, nth)
                    yield cost + backward + DETOUR * (nth - 1) + 2 * TIE, Edge(left, right, -nth)


def _outer(tokens: list[Token], spaced: bool, judge: _EdgeJudge) -> Iterator[tuple[float, tuple[str, ...]]]:
    """The template's side of an edge, from the edge outwards."""
    if spaced:
        yield STRUCTURE, (SPACE,)
    for count in range(1, min(len(tokens), _CONTEXT) + 1):
        taken = tokens[:count]
        words = sum(token.text.isalpha() for token in taken)
        numbers = sum(token.text[0].isdigit() for token in taken)
        literal = [token_class("number") if token.text[0].isdigit() else token.text for token in taken]
        if judge.variety > 1:  # a word that stands beside three different values is the template's
            for_words = max(words - 1, 0) + (-1 if judge.variety > 2 else 1) * bool(words)
            cost = LABEL + TIE * (abs(count - 2) - 1 + for_words)
        else:
            cost = DETOUR + TIE * count + DETOUR * words
        cost += DETOUR * numbers + RISK * sum(token.text.isalpha() and token.text in judge.data for token in taken)
        yield cost + TIE, tuple(literal)
        if not words and not numbers:  # " - " parts two things, and "-" may be a hyphen
            beyond = count < len(tokens) and _apart(taken[-1], tokens[count])
            yield cost, (*[SPACE] * spaced, *_with_spaces(taken, literal), *[SPACE] * beyond)
        if words:
            yield RISK + TIE * count, tuple(general_token(token) for token in taken)


def _inner(tokens: list[Token]) -> Iterator[tuple[float, tuple[str, ...]]]:
    """The value's side of an edge, from the edge inwards. It never quotes a word."""
    for count in sorted({1, 2, 3, len(tokens)} & set(range(1, min(len(tokens), 8) + 1))):
        words = sum(token.text.isalpha() for token in tokens[:count])
        yield NAME + TIE / 2 * (count - 1) + DETOUR * words, tuple(general_token(token) for token in tokens[:count])
    if tokens and tokens[0].kind == "capitalised":
        yield STRUCTURE, (token_class("capitalised"),)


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
