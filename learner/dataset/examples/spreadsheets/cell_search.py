"""Finds the text on the page that each cell of a column stands for.

Text is searched for as it is. A number or a date may have several spellings on the page, so the column votes for the
one in the same context as its other values. If that leaves two, the cell gives no label.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from learner.dataset.examples.spreadsheets.columns import SlotColumn
from learner.dataset.examples.spreadsheets.typed_cells import Spelling, Spellings, has_currency, meanings
from learner.dataset.occurrences import cut_through, locator_of, occurrences_of
from learner.dataset.page.document import Page
from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.page.text import BLOCKS, squeezed
from learner.dataset.record import Value
from learner.utilities.characters import shortened
from learner.utilities.tables.sheet import Cell

_OCCURRENCES = 200
_DISTINCTIVE = 5
"""The length from which a number is not on a page by chance."""
_DISTINCTIVE_WORD = 8
_PROOF = 3
_BETWEEN_VALUES = re.compile(r"[;|]|,\s")
_KEPT_AS_TEXT = re.compile(r"""'(.+)|="(.+)\"""")
_LINK_TITLE = re.compile(r"url|link|href|site|image|photo|picture", re.IGNORECASE)


@dataclass(eq=False)
class SearchedCell:
    """A cell with its page, and the result of the search: the page's texts for it, or the problems."""

    row: int
    cell: Cell
    page: Page
    texts: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class _Part(NamedTuple):
    """One value of a cell."""

    searched: SearchedCell
    cell: Cell
    verbatim: str | None
    """The text, if it is on the page and is no number or date."""
    spellings: dict[Spelling, tuple[Hashable, ...]]
    """The possible spellings, each with its contexts, the widest first."""


class CellFinder:
    """Searches pages for the cells of columns, and remembers each page's spellings."""

    def __init__(self) -> None:
        self._spellings: dict[Page, Spellings] = {}
        self._contexts: dict[tuple[Page, Hashable], dict[Spelling, tuple[Hashable, ...]]] = {}

    def find(self, column: SlotColumn, cells: Sequence[SearchedCell], *, exported: bool) -> None:
        """Fills in the cells' texts and problems."""
        parts = [part for searched in cells for part in self._parts(column, searched, exported)]
        votes = Counter(key for part in parts for key in {key for keys in part.spellings.values() for key in keys})
        proven = _proven(parts)
        intact = all(_is_intact(part) for part in parts if part.spellings)
        chosen = [_chosen(part, votes, proven, intact) for part in parts]
        pairs = [(part.cell, one) for part, some in zip(parts, chosen, strict=True) for one in some[:1]]
        converted = any(cell.typed is not None or cell.text != one.text for cell, one in pairs)
        datatype = column.slot.datatype if column.slot else "text"
        priced = column.priced or datatype == "price"
        widened = priced or (converted and datatype == "text" and not exported)
        voters = sum(bool(part.spellings) for part in parts)
        for part, some in zip(parts, chosen, strict=True):
            searched, quoted = part.searched, f"“{shortened(' '.join(part.cell.text.split()))}”"
            if part.verbatim:
                searched.texts.append(part.verbatim)
            elif not some:
                searched.problems.append(part.cell.fault or f"{quoted} is not on {searched.page.name}")
            elif len(some) > 1:
                options = " or ".join(f"“{one.text}”" for one in some[:3])
                advice = "give it as text, as the page has it"
                searched.problems.append(f"{quoted} could be {options} on {searched.page.name}; {advice}")
            elif len(some[0].text) < _DISTINCTIVE and voters > 2 and votes[part.spellings[some[0]][0]] == 1:
                searched.problems.append(
                    f"{quoted} is on {searched.page.name}, but not where the column's other values are"
                )
            elif widened or has_currency(part.cell.text):
                searched.texts.append(some[0].with_currency(in_words=priced))
            else:
                searched.texts.append(some[0].text)

    def _parts(self, column: SlotColumn, searched: SearchedCell, exported: bool) -> list[_Part]:
        cell = searched.cell
        lines = [line.strip() for line in cell.text.splitlines() if line.strip()]
        if len(lines) > 1 and (exported or not _is_one_value(column, searched)):
            return [self._part(column, searched, Cell(line)) for line in lines]
        whole = self._part(column, searched, cell)
        if not (whole.verbatim or whole.spellings or (column.slot and column.slot.many is False)):
            pieces = [one.strip() for one in _BETWEEN_VALUES.split(cell.text) if one.strip()]
            parts = [self._part(column, searched, Cell(piece)) for piece in pieces[:_OCCURRENCES]]
            if len(parts) > 1 and all(part.verbatim for part in parts):
                return parts
        return [whole]

    def _part(self, column: SlotColumn, searched: SearchedCell, cell: Cell) -> _Part:
        page, meant = searched.page, meanings(cell)
        spellings: dict[Spelling, tuple[Hashable, ...]] = {}
        for meaning in meant:
            if (page, meaning) not in self._contexts:
                found = self._spellings.setdefault(page, Spellings(page)).of(meaning)
                self._contexts[page, meaning] = {one: _contexts(outline_of(page), one) for one in found[:_OCCURRENCES]}
            spellings |= self._contexts[page, meaning]
        as_typed = cell.typed is None and _is_as_typed(cell.text)
        literal = as_typed or not meant or (not spellings and _may_span_nodes(page, cell))
        verbatim = next(filter(None, (_as_on(page, text) for text in _texts(column, cell) if literal)), None)
        return _Part(searched, cell, verbatim, {} if verbatim else spellings)


def _texts(column: SlotColumn, cell: Cell) -> list[str]:
    kept = _KEPT_AS_TEXT.fullmatch(cell.text)
    texts = [" ".join(cell.text.split()), kept and (kept[1] or kept[2])]
    wants_link = _LINK_TITLE.search(column.title) or (column.slot and column.slot.datatype == "url")
    return list(filter(None, [cell.link, *texts] if wants_link else texts))


def _is_as_typed(text: str) -> bool:
    """Whether a word, a currency or a plus sign shows that a spreadsheet program has not changed the text."""
    return text.lower() not in ("true", "false") and (has_currency(text) or bool(re.search(r"[^\W\d_]{3}|^\+", text)))


def _may_span_nodes(page: Page, cell: Cell) -> bool:
    """Whether the cell's text runs over several nodes of the page, as in 9<sup>.50</sup>, or fills one."""
    occurrences = occurrences_of(page, Value(cell.text))[:_OCCURRENCES]
    return any(one.first != one.last or (one.whole and not one.attribute) for one in occurrences)


def _as_on(page: Page, text: str) -> str | None:
    """The text in the page's own case and quotes. "$9.5" is not in "$9.50", nor "ok" in "book"."""
    allowed = (None, "word") if len(text) >= _DISTINCTIVE_WORD else (None,)
    for occurrence in occurrences_of(page, Value(text))[:_OCCURRENCES]:
        if cut_through(page, occurrence) in allowed:
            return text if occurrence.link or occurrence.text == squeezed(text) else locator_of(page, occurrence).quote
    return None


def _is_one_value(column: SlotColumn, searched: SearchedCell) -> bool:
    """A cell's lines are several values, unless the slot takes only one, or they are a sentence that was wrapped."""
    if column.slot and column.slot.many is not None:
        return not column.slot.many
    occurrences = (
        occurrences_of(searched.page, Value(searched.cell.text)) if any(map(str.isalpha, searched.cell.text)) else []
    )
    return any(occurrence.first == occurrence.last for occurrence in occurrences)


def _contexts(outline: Outline, spelling: Spelling) -> tuple[Hashable, ...]:
    """A spelling's contexts: its block, that with its column, its own markup, and that with the signs beside it."""
    block = holder = spelling.node if spelling.attribute else outline.parents[spelling.node]
    while block > 0 and outline.tags[block] not in BLOCKS:
        block = outline.parents[block]
    column = outline.ranks[block] if outline.tags[block] == "td" else None
    markup = outline.paths[spelling.node], spelling.attribute, column, outline.nodes[holder].attributes.get("class")
    beside = re.sub(r"\d", "0", squeezed(spelling.before)[-2:] + "#" + squeezed(spelling.after)[:2])
    rough = outline.paths[block], spelling.attribute
    return rough, (rough, column), markup, (markup, beside)


def _is_intact(part: _Part) -> bool:
    return part.cell.typed is None and any(one.text == part.cell.text for one in part.spellings)


def _proven(parts: list[_Part]) -> dict[Hashable, int]:
    """The contexts that hold several different values of the column, which is no chance, each with its precedence."""
    texts: dict[Hashable, set[str]] = defaultdict(set)
    for part in parts:
        for keys in part.spellings.values():
            texts[keys[-1]].add(part.cell.text)
    return {key: -order for order, key in enumerate(texts) if len(texts[key]) >= _PROOF}


def _chosen(part: _Part, votes: Counter[Hashable], proven: dict[Hashable, int], intact: bool) -> list[Spelling]:
    """The best spellings, one of each text. Visible text beats an attribute, unless that equals the cell's text."""
    outline, typed = outline_of(part.searched.page), part.cell.text if part.cell.typed is None else None

    def worth(one: Spelling) -> tuple[bool, int]:
        seen = not one.attribute and outline.veils[one.node] < 0
        as_typed = one.text == typed and len(one.text) >= _DISTINCTIVE
        return seen or as_typed, 2 * sum(votes[key] for key in part.spellings[one]) + 3 * as_typed

    worths = {one: worth(one) for one in part.spellings}
    best = max(worths.values(), default=None)
    tied = [one for one in worths if worths[one] == best]
    # In two contexts, the page has one value twice. In one, they are two records' values, and only exact text decides.
    options = {(one.text, part.spellings[one][-1]) for one in tied}
    contexts = {context for _, context in options}
    if tied and contexts <= proven.keys() and (intact or len(contexts) == len(options)):
        return [max(tied, key=lambda one: (one.text == part.cell.text, proven[part.spellings[one][-1]]))]
    return list({one.text: one for one in tied}.values())
