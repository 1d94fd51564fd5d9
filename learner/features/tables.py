"""The header above a table's cell, through cells that span rows and columns."""

from typing import NamedTuple

from selectolax.lexbor import LexborNode

from learner.dataset.page.text import reader_text
from learner.features.reading import Reading

_CELLS = ("td", "th")
_MAX_SPAN = 100


class _Cell(NamedTuple):
    titles: tuple[str, ...] = ()
    """Its column's title, and then the same after the title of the group of columns that it is in."""
    columns: range = range(0)
    marked: bool = False
    """Whether the titles are marked as such, and not merely the table's first row."""


def column(node: LexborNode, reading: Reading) -> tuple[str, ...]:
    return _cell(node, reading).titles


def has_header(cell: LexborNode, reading: Reading) -> bool:
    return _cell(cell, reading).marked


def columns_of(cell: LexborNode, reading: Reading) -> range:
    return _cell(cell, reading).columns


def _cell(node: LexborNode, reading: Reading) -> _Cell:
    memo = reading.memos["column"]
    cell: _Cell | None = memo.get(node.mem_id)
    if cell is None:
        row = node.parent
        if node.tag not in _CELLS or row is None or row.parent is None or row.parent.parent is None:
            return _Cell()
        memo.update(_cells(row.parent.parent))
        cell = memo.setdefault(node.mem_id, _Cell())
    return cell


def table_column(node: LexborNode) -> tuple[int, int] | None:
    """The `mem_id` of the table around the node, and how many columns lie to the left of its cell."""
    cell: LexborNode | None = node
    while cell is not None and cell.tag not in _CELLS:
        cell = cell.parent
    table, place = cell, 0
    while table is not None and table.tag != "table":
        table = table.parent
    while cell is not None and (cell := cell.prev) is not None:
        place += _count(cell.attributes.get("colspan")) if cell.tag in _CELLS else 0
    return (table.mem_id, place) if table else None


def _cells(table: LexborNode) -> dict[int, _Cell]:
    """Rows of `th` head the rows below them. A table without any is headed by its first row of several cells."""
    found: dict[int, _Cell] = {}
    by_column: dict[int, _Cell] = {}
    spanning = table.css_first("[colspan], [rowspan]") is not None
    busy_until: dict[int, int] = {}
    merged: list[tuple[int, range]] = []
    starts: set[int] = set()
    heading = grouping = False
    rows = [(section.tag == "thead", row) for section in table.iter() for row in section.iter() if row.tag == "tr"]
    for number, (in_head, row) in enumerate(rows):
        cells = [cell for cell in row.iter() if cell.tag in _CELLS]
        spans = _spans(cells, number, busy_until) if spanning else None
        marked = len(cells) > 1 and (in_head or all(cell.tag == "th" for cell in cells))
        if len(cells) > 1 and (marked or not by_column or (grouping and _is_bold(cells))):
            above = by_column if heading or grouping else {}
            heading = in_head or cells[-1].tag == "th"
            marked, by_column = marked or heading or _is_bold(cells), dict(above)
            grouping = marked and any(len(span) > 1 for span in spans or ())
            for at, cell in enumerate(cells):
                found[cell.mem_id] = _Cell((), spans[at] if spans else range(at, at + 1))
                text = (reader_text(cell) or cell.attrs.get("title") or "")[:60]
                for place in spans[at] if spans else (at,):
                    groups = above[place].titles[:1] if place in above else ()
                    titles = (text, *(f"{group} {text}" for group in groups)) if text else ()
                    by_column[place] = _Cell(titles, range(place, place + 1), marked)
            continue
        heading = grouping = False
        for at, cell in enumerate(cells):
            place = spans[at].start if spans else at
            found[cell.mem_id] = by_column.get(place) or _Cell((), range(place, place + 1))
            if spans:
                starts.add(place)
                if any(by_column.get(other, _Cell()).titles != found[cell.mem_id].titles for other in spans[at][1:]):
                    merged.append((cell.mem_id, spans[at]))
    # A cell over columns that other rows fill one by one, such as "not measured", is in none of them.
    return found | {key: _Cell((), span) for key, span in merged if not starts.isdisjoint(span[1:])}


def _is_bold(cells: list[LexborNode]) -> bool:
    texts = [(reader_text(cell), cell.css_first("b, strong")) for cell in cells]
    return any(text for text, _ in texts) and all(
        not text or (bold and reader_text(bold) == text) for text, bold in texts
    )


def _spans(cells: list[LexborNode], row: int, busy_until: dict[int, int]) -> list[range]:
    spans, place = [], 0
    for cell in cells:
        while busy_until.get(place, 0) > row:
            place += 1
        attributes = cell.attributes
        span = range(place, place + (min(_count(attributes["colspan"]), _MAX_SPAN) if "colspan" in attributes else 1))
        if "rowspan" in attributes:
            busy_until.update(dict.fromkeys(span, row + _count(attributes["rowspan"])))
        spans.append(span)
        place = span.stop
    return spans


def _count(text: str | None) -> int:
    digits = (text or "").strip()[:6]
    return max(int(digits), 1) if digits.isdecimal() else 1
