"""The evidence that a column holds a slot's values, and the weight of each kind."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import log, sqrt
from statistics import fmean

from learner.learners.proposing.captions import Caption, words_of
from learner.learners.proposing.cells import Column
from learner.learners.proposing.descriptions import Description, cosine
from learner.learners.proposing.naming import usual_captions
from learner.learners.proposing.wanted import Wanted

WEIGHTS = {
    "base": -1.1,
    "sites": 0.7,
    "name": 2.8,
    "usual name": 1.0,
    "other datatype": -2.0,
    "caption": 1.5,
    "other caption": -1.3,
    "values": 2.0,
    "words": 2.9,
    "shape": 2.0,
    "datatype": 2.5,
    "price": 1.5,
    "identifier": 2.0,
    "address": 1.5,
    "ending": 0.7,
    "other kind": -0.1,
    "other length": -0.4,
    "other traits": -0.8,
    "other variety": -1.0,
    "constant": -3.4,
    "other count": -1.3,
    "link": 0.7,
    "other link": -2.4,
    "identifier caption": 1.2,
    "first words": 1.7,
    "same cut": 1.5,
    "other cut": -0.8,
    "date heading": 1.1,
    "headline": 3.5,
    "in title": 2.2,
    "gaps": -2.6,
    "alternative": -1.9,
    "joined": -2.3,
    "part": -0.8,
    "unseen": -4.5,
    "heading": -1.8,
    "far heading": -2.8,
    "crowd": -0.5,
    "far": -2.4,
    "margin": -0.7,
    "one of many": -1.6,
    "struck": -2.0,
    "form": 0.9,
    "other size": -2.0,
    "file": 2.0,
    "typed caption": -0.5,
    "other precision": -1.4,
    "titled link": 0.7,
}
"""Log odds for each unit of evidence, rounded from a logistic fit on labelled sites. docs/no-labels.md says which."""

_NUMBER_WORDS = frozenset(
    {"number", "numbers", "num", "no", "nos", "nr", "núm", "número", "numéro", "numero", "nummer"}
)
_CONSONANTS = frozenset("bcdfghjklmnpqrstvwxyz")
_CAPTION_WEIGHTS = {"property": 1.0, "header": 1.0, "label": 1.0, "unit": 0.8, "lead": 1.0, "class": 0.7}


def evidence(wanted: Wanted, column: Column, found: Description, standing: dict[str, float]) -> dict[str, float]:
    """Each kind of evidence in `WEIGHTS`, mostly from 0 to 1."""
    comparisons = [dict(_compared(seen, found)) for seen in wanted.seen]
    # One site that agrees says much, and all of them say more.
    result = {
        name: (fmean(amounts := [one[name] for one in comparisons]) + (min if WEIGHTS[name] < 0 else max)(amounts)) / 2
        for name in comparisons[0]
    }
    # A caption says less if the values are of another kind: "Date" also stands before "newest first".
    trust = 1 - 0.6 * result["other kind"]
    result |= {"name": trust * name_likeness(wanted.names, found.captions), "caption": trust * result["caption"]}
    named = any(caption.source in ("header", "label", "property") for caption in found.captions)
    other = named and max(result["name"], result["caption"]) < 0.2
    usual = name_likeness(wanted.names, usual_captions(column))
    untyped = 1 - result["datatype"] - result["address"]
    result |= {
        "sites": log(len(wanted.seen)),
        "usual name": usual * (untyped + result["price"]),
        "other caption": other * untyped,
        "typed caption": other * result["datatype"],
        "first words": standing["first words"] * result["first words"],
        "date heading": standing["heading"] * result["datatype"],
        "part": (column.form == "part") * (1 - result["datatype"]),
    }
    result = standing | result
    # A column with the right name stands out wherever it is, among any number of like ones, and in any notation.
    doubt = 1 - max(result["name"], result["caption"], 0.5 * usual * untyped)
    return result | {name: doubt * result[name] for name in ("crowd", "far", "margin", "other traits")}


def _compared(seen: Description, found: Description) -> Iterator[tuple[str, float]]:
    captions = (_CAPTION_WEIGHTS[one.source] * name_likeness([one.text], found.captions) for one in seen.captions)
    yield "caption", max(captions, default=0)
    shared = [value for value in seen.values & found.values if len(value) > 3 or not value.isdigit()]
    yield "values", sqrt(len(shared) / min(len(seen.values), len(found.values)))
    yield "words", sqrt(cosine(seen.words, found.words))

    is_address = seen.kind != "text"
    kinds = {kind: min(share, found.kinds.get(kind, 0)) * (not is_address) for kind, share in seen.kinds.items()}
    typed = kinds.get("date", 0) + kinds.get("price", 0)
    varieties = (seen.variety, found.variety) if seen.variety is not None and found.variety is not None else (1, 1)
    yield "address", is_address
    yield "ending", is_address * cosine(seen.endings, found.endings)
    yield "datatype", typed
    yield "price", kinds.get("price", 0)
    yield "other datatype", seen.kinds.get("date", 0) + seen.kinds.get("price", 0) - typed
    identifier = kinds.get("code", 0) * min(varieties) * (_may_identify(seen) and _may_identify(found))
    yield "identifier", identifier
    yield "identifier caption", identifier * _is_called_a_number(found)
    yield "other kind", (not is_address) * (1 - sum(kinds.values()))

    free = 1 - max(typed, is_address)  # sites write a date or a price in any way, and an address at any length
    yield "shape", free * cosine(seen.shapes, found.shapes)
    form = sum(share for one, share in found.forms.items() if one in seen.forms)
    yield "form", free * form
    sizes = (seen.size, found.size) if seen.size is not None and found.size is not None else (0, 0)
    yield "other size", min(abs(sizes[0] - sizes[1]), 4) / 4
    yield "other length", free * max(abs(seen.length - found.length) - 0.7, 0)
    yield "other traits", (not is_address) * sum(abs(share - found.traits[name]) for name, share in seen.traits.items())
    yield "other variety", (1 - typed) * abs(varieties[0] - varieties[1])
    yield "constant", (1 - typed) * (varieties[1] == 0 < varieties[0])
    yield "other count", abs(seen.several - found.several)

    setting = {name: (share, found.setting[name]) for name, share in seen.setting.items()}
    linked = setting.get("link", (0, 0))
    yield "link", kinds.get("words", 0) * min(linked)
    yield "other link", kinds.get("words", 0) * abs(linked[0] - linked[1])
    yield "first words", kinds.get("words", 0) * min(varieties) ** 2
    cuts = setting.get("part", (0, found.setting["part"]))
    yield (
        "other cut",
        max(cuts[1] - cuts[0], 0) * (1 - typed) * (kinds.get("words", 0) + (not identifier) * kinds.get("code", 0)),
    )
    yield "same cut", min(cuts) * (1 - typed) * form
    yield "other precision", typed * max(seen.traits["day"] - found.traits["day"], 0)
    yield "file", min(setting.get("file", (0, 0)))
    yield "headline", min(setting.get("main heading", (0, 0)))
    yield "in title", min(setting.get("title", (0, 0)))


def _may_identify(values: Description) -> bool:
    """Whether the values are long enough for identifiers, or have a caption such as "Lot No."."""
    return values.length > log(5) or _is_called_a_number(values)


def _is_called_a_number(values: Description) -> bool:
    return any(_NUMBER_WORDS.intersection(words_of(one.text)) for one in values.captions)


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
    if first.removesuffix("s") == second.removesuffix("s") or {first, second} <= _NUMBER_WORDS:
        return 1.0
    if {first, second} == {"name", "title"}:
        return 0.7
    short, long = sorted((first, second), key=len)
    letters = iter(long)
    if len(short) > 1 and short[0] == long[0] and short[-1] == long[-1] and _CONSONANTS.issuperset(short):
        return 0.7 * all(letter in letters for letter in short)
    if short.isdigit() or len(short) < (3 if short.isascii() else 2):
        return 0.0
    return (
        0.7 if long.startswith(short[:5]) else 0.4 if short in long and (len(short) > 4 or not short.isascii()) else 0.0
    )
