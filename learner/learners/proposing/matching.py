"""Matches a table's columns to slots, all at once, and leaves a slot empty rather than guess."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import exp
from typing import NamedTuple

from learner.learners.proposing.captions import Captions
from learner.learners.proposing.cells import Column
from learner.learners.proposing.descriptions import Description, describe
from learner.learners.proposing.evidence import WEIGHTS, evidence, name_likeness
from learner.learners.proposing.naming import datatype_fits, usual_captions
from learner.learners.proposing.standing import standings
from learner.learners.proposing.tables import Table
from learner.learners.proposing.wanted import Wanted

SURE = 0.62
"""The lead over its rivals below which a slot is left empty."""
_NO_COLUMN = 0.0
"""The log odds that the page does not have a slot."""
_RIVALS = 30
_HOPELESS = -6.0
_REASONS = {
    "values": "some of its values are known",
    "words": "its values have the same words as the known ones",
    "shape": "its values have the form of the known ones",
    "usual name": "its markup or its values suit the slot's name",
    "datatype": "its values are of the same datatype as the known ones",
    "ending": "it links to the same kind of file as the known values",
    "headline": "it is the page's main heading, as in the examples",
    "in title": "it also stands in the page's title, as in the examples",
}


class Candidate(NamedTuple):
    """A column, with what is known of it before any slot is tried."""

    column: Column
    found: Description
    standing: dict[str, float]


@dataclass(eq=False)
class Match:
    """A column that may hold a slot's values."""

    wanted: Wanted
    column: Column
    found: Description
    evidence: dict[str, float]
    """The log odds that each kind of evidence gives."""
    confidence: float = 0.0

    @cached_property
    def score(self) -> float:
        return sum(self.evidence.values())

    @property
    def reason(self) -> str:
        names = [*self.wanted.names, *(one.text for seen in self.wanted.seen for one in seen.captions)]
        caption = max(self.found.captions, key=lambda one: name_likeness(names, [one]), default=None)
        phrases = _REASONS | dict.fromkeys(
            ("name", "caption"), f"its {caption.source} is “{caption.text}”" if caption else ""
        )
        strong = sorted(
            (name for name in phrases if self.evidence.get(name, 0) >= 1), key=lambda name: -self.evidence[name]
        )
        return (
            "; ".join(list(dict.fromkeys(filter(None, map(phrases.get, strong))))[:3]) or "no other place fits as well"
        )


def match(candidates: Sequence[Candidate], slots: Sequence[Wanted]) -> list[Match]:
    """The sure matches, in the order of the slots."""
    chosen = _assigned(candidates, slots)
    for wanted in [one for one in slots if all(other.wanted is not one for other in chosen)]:
        whole = next(
            filter(None, (_from_pieces(wanted, seen, candidates) for seen in wanted.seen if seen.pieces)), None
        )
        if whole and not any(_is_same(whole, other) for other in chosen):
            chosen.append(whole)
    return sorted(chosen, key=lambda one: slots.index(one.wanted))


def _from_pieces(wanted: Wanted, seen: Description, candidates: Sequence[Candidate]) -> Match | None:
    """A match for values that one site writes as one text, such as "27 by 36", and the other as several."""
    ranked = [_ranked(replace(wanted, seen=[one]), candidates) for one in seen.pieces]
    pieces: list[Match] = []
    for options in ranked:
        pieces += _free(options, pieces)[:1]
    # The pieces are taken together, so they are no rivals of one another.
    contests = [[piece, *_free(options, pieces)] for piece, options in zip(pieces, ranked, strict=False)]
    if len(pieces) < len(ranked) or not all(map(_is_sure, contests)):
        return None
    weakest = min((replace(one[0], confidence=_confidence(one)) for one in contests), key=lambda one: one.confidence)
    around = [one.column for one in candidates if all(piece.column in one.column.parts for piece in pieces)]
    if around:
        return replace(weakest, wanted=wanted, column=around[0])
    cells = sorted((cell for one in pieces for cell in one.column.cells), key=lambda cell: (cell.row, cell.first))
    holds_several = wanted.slot.many is not False and len(wanted.path) == 1
    return replace(weakest, wanted=wanted, column=Column(cells)) if holds_several else None


def _assigned(candidates: Sequence[Candidate], slots: Sequence[Wanted]) -> list[Match]:
    """Gives slots their columns, the surest first. A column that one slot has taken is no rival for the others."""
    ranked = {wanted: _ranked(wanted, candidates) for wanted in slots}
    options, chosen = dict(ranked), list[Match]()
    while sure := [some[0] for some in options.values() if _is_sure(some)]:
        best = max(sure, key=lambda one: one.score)
        # Two slots that want one column equally leave it to neither.
        if all(best.score - one.score > 0.3 for one in sure if one is not best and one.column is best.column):
            chosen.append(best)
        del options[best.wanted]
        options = {slot: _free(some, [best]) for slot, some in options.items()}
    for best in chosen:
        best.confidence = _confidence([best, *_free(ranked[best.wanted][:40], chosen)])
    return chosen


def _free(options: list[Match], taken: list[Match]) -> list[Match]:
    return [one for one in options if not any(_is_same(one, other) for other in taken)]


def _is_sure(options: list[Match]) -> bool:
    """Whether the first option is better than no column, and well ahead of the others."""
    return bool(options) and options[0].score >= _NO_COLUMN and _lead(options) >= SURE


def _confidence(options: list[Match]) -> float:
    return _lead(options) / (1 + exp(_NO_COLUMN - options[0].score))


def _is_same(first: Match, second: Match) -> bool:
    return first.column.overlaps(second.column) or first.column.repeats(second.column)


def _lead(options: list[Match]) -> float:
    """The best option's share of the odds. Copies of a column, and other readings of its text, count as one."""
    distinct = options[:1]
    for one in options[1:_RIVALS]:
        if one.score > options[0].score - 5 and not any(_is_same(one, other) for other in distinct):
            distinct.append(one)
    return 1 / sum(exp(one.score - options[0].score) for one in distinct)


def described(table: Table) -> list[Candidate]:
    captions = Captions()
    return [
        Candidate(one, describe(list(one.by_row.values()), one.kind, captions), standing)
        for one, standing in standings(table).items()
    ]


def eligible(wanted: Wanted, candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """The candidates that the slot could hold."""
    for one in candidates:
        # Nothing here tells which nested record has which of several values.
        most = 0 if len(wanted.path) > 1 else 0.3 if wanted.slot.many is False else 1
        if one.found.several <= most and (not wanted.seen or any(seen.kind == one.found.kind for seen in wanted.seen)):
            yield one


def _ranked(wanted: Wanted, candidates: Sequence[Candidate]) -> list[Match]:
    matches = []
    for column, found, standing in eligible(wanted, candidates):
        if wanted.seen:
            amounts = evidence(wanted, column, found, standing)
            matches.append(Match(wanted, column, found, {name: WEIGHTS[name] * amounts[name] for name in amounts}))
        else:
            matches.append(Match(wanted, column, found, _by_name(wanted, column, found, standing["gaps"])))
    return sorted((one for one in matches if one.score > _HOPELESS), key=lambda one: -one.score)


def _by_name(wanted: Wanted, column: Column, found: Description, gaps: float) -> dict[str, float]:
    """The evidence for a slot that no site has shown: only its names and its datatype."""
    datatype, fits = wanted.slot.datatype, datatype_fits(wanted.slot.datatype, column)
    usual = name_likeness(wanted.names, usual_captions(column))
    own = name_likeness(wanted.names, found.captions) if column.kind == "text" or datatype == "url" or usual else 0
    return {
        "base": -4.5 if column.variety or len(column.by_row) < 3 else -6.5,
        "name": 8 * own,
        "usual name": usual * (5 + 2 * found.setting["main heading"] + 2 * found.setting["title"]),
        "datatype": -9 if fits is False else 0 if not fits else 5 if datatype in ("price", "date", "datetime") else 1,
        "gaps": -2 * gaps,
        "reading": -1.5 * column.alternative - (column.form in ("unseen", "part")) - 5 * column.is_struck,
    }
