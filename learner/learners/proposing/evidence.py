"""The evidence that a column holds a slot's values, and the weight of each kind."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import sqrt
from statistics import fmean

from learner.learners.proposing.captions import Caption, words_of
from learner.learners.proposing.cells import Column
from learner.learners.proposing.descriptions import Description, cosine
from learner.learners.proposing.wanted import Wanted

WEIGHTS = {
    "base": -1.0,
    "name": 4.0,
    "caption": 2.5,
    "other caption": -0.5,
    "values": 0.3,
    "words": 2.5,
    "shape": 3.0,
    "datatype": 3.5,
    "address": 3.5,
    "ending": 1.5,
    "other kind": -1.0,
    "other length": -0.3,
    "other digits": -0.1,
    "other variety": -2.5,
    "other count": -1.5,
    "other setting": -1.0,
    "headline": 1.5,
    "in title": 1.5,
    "gaps": -3.5,
    "alternative": -2.5,
    "part": -1.5,
    "unseen": -4.0,
    "heading": -3.0,
    "late": -0.1,
    "extra": -0.2,
}
"""Log odds for each unit of evidence."""

_CAPTION_WEIGHTS = {"property": 1.0, "header": 1.0, "label": 1.0, "unit": 0.8, "class": 0.7}


def evidence(wanted: Wanted, column: Column, found: Description, rows: int, place: float) -> dict[str, float]:
    """Each kind of evidence in `WEIGHTS`, mostly from 0 to 1. `place` is how far down its row the column stands."""
    comparisons = [dict(_compared(seen, found)) for seen in wanted.seen]
    # One site that agrees says much, and all of them say more.
    result = {
        name: (fmean(amounts := [one[name] for one in comparisons]) + (min if WEIGHTS[name] < 0 else max)(amounts)) / 2
        for name in comparisons[0]
    }
    result["name"] = name_likeness(wanted.names, found.captions)
    named = any(caption.source in ("header", "label", "property") for caption in found.captions)
    return result | {
        "base": 1,
        "other caption": named and max(result["name"], result["caption"]) < 0.2,
        "gaps": 1 - len(column.by_row) / rows,
        "alternative": column.alternative,
        "part": column.form == "part",
        "unseen": column.form == "unseen",
        "heading": column.form == "heading",
        "late": place,
        "extra": column.is_split,
    }


def _compared(seen: Description, found: Description) -> Iterator[tuple[str, float]]:
    yield (
        "caption",
        max(
            (_CAPTION_WEIGHTS[one.source] * name_likeness([one.text], found.captions) for one in seen.captions),
            default=0,
        ),
    )
    shared = [value for value in seen.values & found.values if len(value) > 3 or not value.isdigit()]
    yield "values", sqrt(len(shared) / min(len(seen.values), len(found.values)))
    yield "words", sqrt(cosine(seen.words, found.words))
    is_address = seen.kind != "text"
    typed = sum(min(seen.kinds.get(kind, 0), found.kinds.get(kind, 0)) for kind in ("date", "price"))
    yield "address", is_address
    yield "ending", is_address * cosine(seen.endings, found.endings)
    yield "datatype", typed
    # Sites write a date or a price in any way, and an address at any length.
    free = 1 - max(typed, is_address)
    yield "shape", free * cosine(seen.shapes, found.shapes)
    same_kind = sum(min(share, found.kinds.get(kind, 0)) for kind, share in seen.kinds.items())
    yield "other kind", (not is_address) * (1 - same_kind)
    yield "other length", free * abs(seen.length - found.length)
    yield "other digits", free * abs(seen.digits - found.digits)
    yield "other variety", 0 if seen.variety is None or found.variety is None else abs(seen.variety - found.variety)
    yield "other count", abs(seen.several - found.several)
    setting = {name: (share, found.setting[name]) for name, share in seen.setting.items()}
    yield "other setting", sum(abs(ours - theirs) for ours, theirs in setting.values())
    yield "headline", min(setting.get("main heading", (0, 0)))
    yield "in title", min(setting.get("title", (0, 0)))


def name_likeness(names: Iterable[str], captions: Iterable[Caption]) -> float:
    """How well the best of the captions says one of the names, from 0 to 1."""
    return max(
        (_CAPTION_WEIGHTS[one.source] * _likeness(name, one.text) for one in captions for name in names), default=0
    )


@lru_cache(maxsize=16384)
def _likeness(first: str, second: str) -> float:
    ours, theirs = words_of(first), words_of(second)
    if not ours or not theirs or "".join(ours) == "".join(theirs):
        return float(bool(ours and theirs) or first == second)
    table = [[_word_likeness(one, other) for other in theirs] for one in ours]
    return sqrt(fmean(map(max, table)) * fmean(map(max, zip(*table, strict=True))))


def _word_likeness(first: str, second: str) -> float:
    """Words are alike if they have one stem, or one abbreviates the other or is part of it."""
    if first.removesuffix("s") == second.removesuffix("s"):
        return 1.0
    short, long = sorted((first, second), key=len)
    if short.isdigit() or len(short) < (3 if short.isascii() else 2):
        return 0.0
    return 0.7 if long.startswith(short[:5]) or (len(short) != 3 and short in long) else 0.0
