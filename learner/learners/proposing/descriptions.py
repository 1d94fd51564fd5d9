"""Describes a column, or a slot's labelled values, in terms that hold from one site to another."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from math import log, sqrt
from statistics import fmean

from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import reader_text
from learner.learners.proposing.captions import Caption, Captions
from learner.learners.proposing.cells import Cell, Kind, spread, title_of
from learner.learners.proposing.text_kinds import DATE, kind_of

_SAMPLE = 24
_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")
_FIGURES = re.compile(r"\d+(?:[.,' ]\d{3}(?!\d))*")
_FILE = re.compile(
    r"(?i)\.(?!html?|aspx?|php|jsp|cfm|cgi|com|org|gov|net)[a-z]\w{2,3}(?:$|[?#&])|download|file|document|\bpdf\b"
)
_ENDING = re.compile(r"\.([A-Za-z]\w{1,3})(?:$|[?#])")
_TRAITS = {
    "figures": re.compile(r"\d\d"),
    "day": DATE,
    "day alone": re.compile(f"^(?:{DATE.pattern})$"),
    "leading figure": re.compile(r"^\S*\d\S* .*[^\W\d]{3}"),
    "brackets": re.compile(r"[(\[].*\d|\)$"),
    "separator": re.compile(r" [|•·/–—-] |^[^\w$£€¥\"“'(]|: "),
}
_Vector = Mapping[str, float]


@dataclass(frozen=True)
class Description:
    """What some values look like and, where their pages are at hand, how those present them."""

    kind: Kind
    values: frozenset[str]
    kinds: _Vector
    """The share of each `TextKind`."""
    shapes: _Vector
    """Short runs of character classes, as a vector of length 1."""
    forms: _Vector
    """The share of the values that have each whole run of character classes."""
    words: _Vector
    size: float | None
    """For numbers and prices, the mean logarithm of their amounts."""
    endings: _Vector
    """The endings of file names."""
    length: float
    """The mean logarithm."""
    traits: _Vector
    """The share of the values that have each of `_TRAITS`."""
    variety: float | None
    """The share of different values, if there are enough rows to tell."""
    several: float
    """The share of rows with more than one value."""
    captions: Sequence[Caption] = ()
    pieces: Sequence["Description"] = ()
    """For labelled values that each have the same few figures, as a range or a size has, a description of each."""
    setting: _Vector = field(default_factory=dict)
    """The share of the values that are in a link, the main heading or the title, begin a text, or link to a file."""


def describe_texts(rows: Sequence[Sequence[str]], kind: Kind) -> Description:
    """From each row's values."""
    sample = [text[:200] for row in spread(rows, _SAMPLE) for text in row[:4]]
    tokens = [_TOKEN.findall(text)[:24] for text in dict.fromkeys(sample)]
    kinds = Counter("code" if (name := kind_of(text)) == "number" else name for text in sample)
    forms = Counter(map(_form, tokens))
    amounts = [_FIGURES.search(text) for text in sample if kind_of(text) in ("number", "price", "measure")]
    sizes = [log(1 + int(re.sub(r"\D", "", one[0])[:15])) for one in amounts if one]
    return Description(
        kind,
        frozenset(text.casefold() for row in rows for text in row),
        {name: count / len(sample) for name, count in kinds.items()},
        _unit_vector(run for some in tokens for run in _shape_runs(some)),
        {form: count / len(tokens) for form, count in forms.items()},
        _unit_vector(word for some in tokens for word in {one.casefold() for one in some if one.isalpha()}),
        fmean(sizes) if 2 * len(sizes) > len(sample) else None,
        _unit_vector(ending.lower() for row in spread(rows, _SAMPLE) for ending in _ENDING.findall(row[0])[-1:]),
        fmean(log(len(text) + 2) for text in sample),
        {name: fmean(bool(trait.search(text)) for text in sample) for name, trait in _TRAITS.items()},
        (len(set(map(tuple, rows))) - 1) / (len(rows) - 1) if len(rows) > 1 else None,
        fmean(len(set(row)) > 1 for row in rows),
    )


def describe(rows: Sequence[Sequence[Cell]], kind: Kind, captions: Captions) -> Description:
    """From each row's cells."""
    firsts = [row[0] for row in rows]
    settings = [_setting(cell) for cell in spread(firsts, 6)]
    return replace(
        describe_texts([[cell.text for cell in row] for row in rows], kind),
        captions=captions.of(firsts),
        setting={name: fmean(one[name] for one in settings) for name in settings[0]},
    )


def cosine(first: _Vector, second: _Vector) -> float:
    return sum(weight * second[key] for key, weight in first.items() if key in second)


def _unit_vector(items: Iterable[str]) -> dict[str, float]:
    counts = Counter(items)
    size = sqrt(sum(count * count for count in counts.values()))
    return {item: count / size for item, count in counts.items()}


def _shape_runs(tokens: list[str]) -> set[str]:
    shapes = ["^", *map(_shape, tokens), "$"]
    return {
        *shapes[1:-1],
        *(" ".join(shapes[at : at + size]) for size in (2, 3) for at in range(len(shapes) - size + 1)),
    }


def _form(tokens: list[str]) -> str:
    return " ".join(shape for shape, _ in groupby(map(_shape, tokens)))


def _shape(token: str) -> str:
    if token.isdigit():
        return "9" * (len(token) if len(token) > 2 else 1)
    if not token.isalpha():
        return token
    return "a" if token.islower() else "A" if len(token) == 1 else "Aa"


def links_to_file(cell: Cell) -> bool:
    anchor = outline_of(cell.page).nodes[cell.first]
    return cell.attribute == "href" and bool(_FILE.search(cell.text) or _FILE.search(reader_text(anchor)))


def _setting(cell: Cell) -> dict[str, float]:
    outline = outline_of(cell.page)
    tags = {outline.tags[outline.up(cell.first, steps)] for steps in range(5)}
    whole = "" if cell.attribute else reader_text(outline.nodes[cell.first])
    return {
        "link": "a" in tags and not cell.attribute,
        "file": links_to_file(cell),
        "part": len(whole.strip(" :")) > len(cell.before + cell.text) + 1,
        "main heading": "h1" in tags,
        "title": share_of_title(cell),
    }


def share_of_title(cell: Cell) -> float:
    """How much of the page's title the value is. What a page is about mostly comes first there."""
    title, text = title_of(cell.page), cell.text[:30].casefold()
    at = title.find(text) if len(text) > 3 else -1
    return 0 if at < 0 else min(len(text) / 12, 1) * (1 if at < 20 else 0.5)
