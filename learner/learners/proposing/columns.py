"""Finds the columns of some rows: the records of a list, or whole pages of one template."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import TEXT, attribute_text, reader_text
from learner.features.tables import span_count
from learner.learners.proposing.cells import Cell, Column, Kind, Row, shown_nodes
from learner.learners.proposing.parts import parts_of
from learner.learners.proposing.row_items import LAZY_SOURCES, Key, cell_of_row, items_of
from learner.learners.proposing.text_kinds import DATE, kind_of, usual_kind

_MOST_RANKS = 8
_MOST_VALUES = 30
"""The usual number of values in a row from which they are a list of their own, and no slot's values."""
_HEADINGS = 12
"""How many texts before a row are tried as its headings."""
_KINDS: dict[str, Kind] = {"href": "link", "src": "image", **dict.fromkeys(LAZY_SOURCES, "image")}

_LOOSER_KEYS: tuple[Callable[[Key], Hashable], ...] = (
    lambda key: (key.what, key.label, key.cell, key.near),
    lambda key: (key.what, key.label, key.cell, key.tags),
    lambda key: (key.what, key.cell, key.tags, key.marks) if key.what != "content" else key,
    lambda key: (key.what, key.label) if key.label else (key.what, key.cell) if isinstance(key.cell, tuple) else key,
)
"""Keys that agree in one of these ways, and never occur in the same row, are variants of one place."""


def find_columns(rows: Sequence[Row], *, hidden: bool = False) -> list[Column]:
    """All the readings of the rows as columns, in the page's order. They may overlap.

    With `hidden`, those of what the rows have folded away. They are all alternatives.
    """
    groups: dict[Key, list[Cell]] = defaultdict(list)
    for key, cell in items_of(rows, hidden=hidden):
        groups[key] += [cell, *_spanned(cell, rows)] if key.cell else [cell]
    for number, looser in enumerate(_LOOSER_KEYS):
        groups = _merged(groups, looser, across_labels=number == 2)
    # A reduced price stands where the usual one does, but in other markup.
    prices = {
        key for key, cells in groups.items() if key.block and usual_kind([one.text for one in cells])[0] == "price"
    }
    groups = _merged(
        groups, lambda key: (key.label, key.cell, key.block) if key in prices else key, across_labels=False
    )
    is_page = rows[0].tops == (0,)
    least = 1 if len(rows) < 3 else max(2, len(rows) // 10)
    columns: dict[Hashable, Column] = {}
    for key, cells in sorted(groups.items(), key=lambda group: group[0].what != "text"):
        cells.sort(key=lambda cell: (cell.row, cell.first))
        for column in _readings(key, cells, len(rows), is_page=is_page):
            if len(column.by_row) >= least:
                same = columns.setdefault(tuple((c.row, c.first, c.text, c.attribute) for c in column.cells), column)
                same.alternative &= column.alternative or column.form == "joined"
    found = [*columns.values(), *(_headings(rows) if not is_page and not hidden else ())]
    for column in found:
        column.alternative |= hidden
        if column.kind == "text" and 2 * len(column.by_row) >= len(rows) and len(column.cells) < 2 * len(rows):
            column.parts = parts_of(column) if column.variety or column.form == "heading" else []
    return sorted(found, key=lambda column: _position(column, rows))


def _spanned(cell: Cell, rows: Sequence[Row]) -> Iterator[Cell]:
    """The same value for each later row that its table cell reaches down into."""
    outline, top = outline_of(cell.page), rows[cell.row].tops[0]
    around = cell_of_row(outline, cell.first, rows[cell.row])
    if around is None or not outline.holds(top, around):
        return
    span = span_count(outline.nodes[around].attributes.get("rowspan"))
    for number in range(cell.row + 1, min(cell.row + span, len(rows))):
        later = rows[number]
        is_beside = later.page is cell.page and outline.parents[later.tops[0]] == outline.parents[top]
        if is_beside and outline.ranks[later.tops[0]] < outline.ranks[top] + span:
            yield cell._replace(row=number)


def _position(column: Column, rows: Sequence[Row]) -> float:
    offsets = sorted(cells[0].first - rows[row].tops[0] for row, cells in column.by_row.items())
    return offsets[len(offsets) // 2]


def _merged(
    groups: dict[Key, list[Cell]], looser: Callable[[Key], Hashable], *, across_labels: bool
) -> dict[Key, list[Cell]]:
    merged: dict[Key, list[Cell]] = {}
    alike: dict[Hashable, list[tuple[Key, set[int]]]] = defaultdict(list)
    for key, cells in sorted(groups.items(), key=lambda group: -len(group[1])):
        rows, others = {cell.row for cell in cells}, alike[looser(key)]
        for other, taken in others[:20]:
            # Two labels name two things, but a word that was taken for a label may be missing in some rows.
            fits = not (across_labels and key.label and other.label) and _is_struck(key) == _is_struck(other)
            if fits and taken.isdisjoint(rows) and _are_alike(cells, merged[other]):
                merged[other] += cells
                taken |= rows
                break
        else:
            merged[key] = list(cells)
            others.append((key, rows))
    return merged


def _is_struck(key: Key) -> bool:
    return isinstance(key.near, tuple) and any(isinstance(one, tuple) and one[2] for one in key.near)


def _are_alike(cells: list[Cell], others: list[Cell]) -> bool:
    def kinds(some: list[Cell]) -> set[str]:
        return {"code" if kind == "number" else kind for kind in (kind_of(cell.text) for cell in some[:20])}

    return bool(cells[0].attribute) or not kinds(cells).isdisjoint(kinds(others))


def _readings(key: Key, cells: list[Cell], rows: int, *, is_page: bool) -> Iterator[Column]:
    """The cells as one column and, if a row may have several, as a column for the first of each row, and so on."""
    kind = _KINDS.get(key.what, "text")
    if kind == "image" and outline_of(cells[0].page).tags[cells[0].first] != "img":
        kind = "link"
    whole = Column(cells, kind, alternative=key.what == "labelled")
    if key.what in ("line", "cell"):
        whole.form = "joined"
    if key.what == "cell" and whole.joins > 0.5:  # a name may be broken over two lines
        is_short = sum(cell.last - cell.first for cell in cells) <= 3 * len(cells)
        whole.alternative = not is_short or usual_kind(whole.texts)[0] != "words"
    if kind == "text" and cells[0].attribute:
        whole.form = "unseen"
    counts = Counter(map(len, whole.by_row.values()))
    usual, frequency = counts.most_common(1)[0]
    if max(counts) == 1:
        yield whole
        return
    ranked = [
        Column([some[rank] for some in whole.by_row.values() if rank < len(some)], kind, whole.form, whole.alternative)
        for rank in range(min(max(counts), _MOST_RANKS))
    ]
    one_kind = bool(cells[0].attribute) or usual_kind(ranked[0].texts)[0] == usual_kind(ranked[1].texts)[0]
    steady = rows > 1 and frequency >= 0.8 * len(whole.by_row) and 1 < usual <= _MOST_RANKS
    steady &= not (is_page and _is_enumeration(whole))
    several = one_kind and not steady and (whole.form != "joined" or bool(key.label))
    for column in ranked:
        column.alternative |= several
        column.among = usual
    whole.alternative |= not several
    if usual < _MOST_VALUES:
        yield whole
    yield from ranked


def _is_enumeration(column: Column) -> bool:
    """Whether a row's values are like things even if all rows have as many: links, or parts of like blocks."""
    if (block := column.block) is None:
        return False
    is_record = bool(attribute_text(block, "class")) and block.tag != "tr" and len(block.css("*")) > 2
    return (block.tag == "a" or is_record) and usual_kind(column.texts)[0] in ("words", "date")


def _headings(rows: Sequence[Row]) -> Iterator[Column]:
    """Texts that stand before rows and hold for all that follow, up to the next such text."""
    groups: dict[Hashable, list[Cell]] = defaultdict(list)
    current: dict[Hashable, Cell] = {}
    start = 0
    for number, row in enumerate(rows):
        if number and row.page is not rows[number - 1].page:
            current, start = {}, 0
        before = _texts_before(row, start)
        dates = [key for key, cell in before.items() if DATE.search(cell.text)]
        if len(dates) == 1 and dates[0] not in current and number:  # a new date ends the last, however it is set
            ended = [key for key, cell in current.items() if DATE.search(cell.text)]
            before |= dict.fromkeys(ended, before[dates[0]])
        current |= before
        for key, cell in current.items():
            groups[key].append(cell._replace(row=number))
        start = outline_of(row.page).ends[row.tops[-1]]
    for cells in groups.values():
        if len(cells) >= 0.9 * len(rows):
            outline, top = outline_of(cells[0].page), rows[cells[0].row].tops[0]
            between = (
                outline.tags[cells[0].first + 1 : top].count(TEXT) if len({one.first for one in cells}) == 1 else 0
            )
            yield Column(cells, form="heading", distance=between / (between + 4))


def _texts_before(row: Row, start: int) -> dict[Hashable, Cell]:
    """The last few short texts between a node and the row, by their places in the markup."""
    outline, shown = outline_of(row.page), shown_nodes(row.page)
    gap = [node for node in range(start, row.tops[0]) if outline.tags[node] == TEXT and shown[node]]
    gap = [node for node in gap if outline.tags[outline.parents[node]] != "option"]
    ranks: Counter[Hashable] = Counter()
    found: dict[Hashable, Cell] = {}
    for node in reversed(gap[-3 * _HEADINGS :]):
        text, parent = reader_text(outline.nodes[node]), outline.nodes[outline.parents[node]]
        place = (outline.paths[node], parent.attrs.get("class"), kind_of(text) == "date")
        ranks[place] += 1
        if any(map(str.isalnum, text)) and len(text) < 150 and ranks[place] <= 2 and len(ranks) <= _HEADINGS:
            found[place, ranks[place]] = Cell(0, row.page, node, node, text)
    return found
