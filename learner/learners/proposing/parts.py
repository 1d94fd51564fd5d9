"""Splits a column whose texts have a steady form, such as "24-1123, Alder v. Birch", into columns of their parts."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from learner.learners.proposing.cells import Cell, Column, spread
from learner.learners.proposing.text_kinds import DATE, PRICE, TIME, kind_of, usual_kind

_STEADY = 0.8
"""The share of the texts that must have a form."""
_DEPTH = 3
_LONGEST = 250
"""The usual length from which texts are prose, and stay whole."""
_SEPARATORS = [re.compile(one) for one in (r" ?[|•·] ?", r" [-–—] ", r" / ", r"; ", r": |：")]
_WEAK_SEPARATORS = [re.compile(one) for one in (r", ", r"\. ", r" ")]
"""These also stand within names and sentences, so they part only figures from words."""
_BRACKETS = re.compile(r",? ?[(\[（]([^()\[\]（）]+)[)\]）]")
_CODE = re.compile(r"(?<!\w)[\w-]*\d(?:[\w./:-]*\w)?")
_SUFFIX = re.compile(r"(?<=\d)[._](?=[^\W\d_]+$)")
_WORD_END = re.compile(r"[ :：#]+")
_EDGES = " ,;:|•·–—-/："
_FIGURES = ("date", "price", "number", "code")

_Split = Callable[[Cell], list[Cell] | None]


def parts_of(column: Column, depth: int = _DEPTH) -> list[Column]:
    """The parts by the likeliest split and, as alternatives, those by the other steady splits."""
    sample = spread(column.cells, 30)
    if not depth or sorted(len(cell.text) for cell in sample)[len(sample) // 2] > _LONGEST:
        return []
    found: list[Column] = []
    seen = {tuple(column.texts)}
    splits = sorted(_splits(sample), key=lambda one: not one[1])
    for number, (split, natural) in enumerate(splits):
        pieces = [one for cell in column.cells if (one := split(cell))]
        # What follows a caption is the value itself, and no mere part of it.
        form = column.form if len(pieces[0]) == 1 or column.form == "heading" else "part"
        for cells in zip(*pieces, strict=True):
            part = Column([cell for cell in map(_trimmed, cells) if any(map(str.isalnum, cell.text))], form=form)
            part.distance, part.among = column.distance, column.among
            if 2 * len(part.cells) >= len(pieces) and tuple(part.texts) not in seen:
                seen.add(tuple(part.texts))
                stands_out = number == 0 or usual_kind(part.texts[:30]) in (("date", 1), ("price", 1))
                part.alternative = column.alternative or not (natural and stands_out)
                inner = parts_of(part, depth - (len(pieces[0]) > 1) if number == 0 else min(depth - 1, 1))
                part.parts = inner
                part.alternative |= len(pieces[0]) > 1 and part.is_split and usual_kind(part.texts[:30])[0] != "date"
                new = [one for one in inner if tuple(one.texts) not in seen]
                seen.update(tuple(one.texts) for one in new)
                found += [part, *new]
    return found


def _splits(sample: list[Cell]) -> Iterator[tuple[_Split, bool]]:
    """The splits that fit nearly all the texts, the likeliest first, each with whether a reader would make it."""

    def sides(split: _Split) -> list[list[str]]:
        pieces = [one for one in map(split, sample) if one]
        steady = len(pieces) >= _STEADY * len(sample)
        return [[_trimmed(cell).text for cell in side] for side in zip(*pieces, strict=True)] if steady else []

    kind, share = usual_kind([cell.text for cell in sample])
    if kind in ("price", "number", "address") and share >= _STEADY:
        return
    several = len({cell.text for cell in sample}) > 1
    if kind != "date" and several and (prefix := _common_words([cell.text for cell in sample])):
        yield (lambda cell: [cell.part(len(prefix))] if cell.text.startswith(prefix) else None), True
    for separator in _SEPARATORS:
        for last in (False, True):
            if sides(split := _at_separator(separator, last)):
                yield split, kind != "date"
    if found := sides(_at_brackets):
        yield _at_brackets, kind != "code" or usual_kind(found[0])[0] == "words"
    for pattern in (DATE, PRICE):
        if (found := sides(split := _around(pattern))) and any(map(any, found[::2])):
            yield split, kind != "date" or not any(map(TIME.search, found[2]))
    for separator in _WEAK_SEPARATORS if kind != "date" else ():
        for last in (False, True):
            if (found := sides(split := _at_separator(separator, last))) and all(map(any, found)):
                kinds = [usual_kind(side) for side in found]
                (outer, steady), (inner, _) = kinds[::-1] if last else kinds
                if outer in _FIGURES and steady >= _STEADY:
                    yield split, inner == "words" and several
    if kind == "code" and sides(split := _at_separator(_SUFFIX, last=True)):
        yield split, False
    if kind != "date" and (found := sides(split := _around(_CODE))) and any(found[0]):
        yield split, len(set(found[0])) <= len(sample) // 3 and len(set(found[1])) > len(sample) // 2


def _common_words(texts: list[str]) -> str:
    """The words with which nearly all the texts begin, such as "Docket No. "."""
    starts = Counter(text[: at.end()] for text in texts for at in _WORD_END.finditer(re.split(r"\d", text[:60])[0]))
    prefix = max((start for start, count in starts.items() if count >= _STEADY * len(texts)), key=len, default="")
    rests = [text[len(prefix) :] for text in texts if text.startswith(prefix)]
    is_caption = prefix.rstrip().endswith((":", "：")) or usual_kind(rests)[0] != "words" or prefix.islower()
    return prefix if is_caption and any(map(str.isalpha, prefix)) else ""


def _at_separator(separator: re.Pattern[str], last: bool) -> _Split:
    def split(cell: Cell) -> list[Cell] | None:
        whole = [one.span() for pattern in (DATE, _BRACKETS) for one in pattern.finditer(cell.text)]
        cuts = [one for one in separator.finditer(cell.text) if not any(a < one.start() < b for a, b in whole)]
        if not cuts:
            return None
        # Where full stops part the values, the last full stop is one of them.
        end = -1 if cuts[-last][0] == ". " and cell.text.endswith(".") else None
        return [cell.part(0, cuts[-last].start()), cell.part(cuts[-last].end(), end)]

    return split


def _at_brackets(cell: Cell) -> list[Cell] | None:
    found = [one for one in _BRACKETS.finditer(cell.text) if one.start()]
    # A name may have brackets of its own, so those with figures come first.
    one = next((one for one in found if kind_of(one[1].split()[0] if one[1].strip() else "") in _FIGURES), None)
    one = one or (found[-1] if found else None)
    return [cell.part(0, one.start()), cell.part(*one.span(1)), cell.part(one.end())] if one else None


def _around(pattern: re.Pattern[str]) -> _Split:
    def split(cell: Cell) -> list[Cell] | None:
        found = pattern.search(cell.text)
        return [cell.part(0, found.start()), cell.part(*found.span()), cell.part(found.end())] if found else None

    return split


def _trimmed(cell: Cell) -> Cell:
    """The cell without the separators, or the half of a pair of brackets, that a cut has left at its edges."""
    edges = _EDGES + "(" * (")" not in cell.text) + ")" * ("(" not in cell.text)
    start = len(cell.text) - len(cell.text.removeprefix(". ").lstrip(edges))
    start -= start > 0 and cell.text[start - 1] == "-" and cell.text[start : start + 1].isdigit()
    return cell.part(start, max(len(cell.text.rstrip(edges)), start))
