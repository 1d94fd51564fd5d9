"""Finds the column and the header of a table's cell, allowing for cells that span rows and columns."""

from typing import NamedTuple

from selectolax.lexbor import LexborNode

from learner.dataset.page.text import reader_text
from learner.features.reading import Reading
from learner.utilities.html.tree_walks import sideways, upwards

_CELLS = ("td", "th")
_MAX_SPAN = 100


class TableCell(NamedTuple):
    """The columns that a cell covers, and the titles above them."""

    titles: tuple[str, ...] = ()
    """Its column's title, and then the same after the title of the group of columns that it is in."""
    columns: range = range(0)
    marked: bool = False
    """Whether the titles are marked as such, and not merely the table's first row."""


def column(node: LexborNode, reading: Reading) -> tuple[str, ...]:
    return table_cell(node, reading).titles


def table_cell(node: LexborNode, reading: Reading) -> TableCell:
    memo = reading.memos["column"]
    cell: TableCell | None = memo.get(node.mem_id)
    if cell is None:
        row = node.parent
        if node.tag not in _CELLS or row is None or row.parent is None or row.parent.parent is None:
            return TableCell()
        memo.update(_cells(row.parent.parent))
        cell = memo.setdefault(node.mem_id, TableCell())
    return cell


def table_column(node: LexborNode) -> tuple[int, int] | None:
    """The `mem_id` of the table around the node, and how many columns lie to the left of its cell."""
    cell = next((one for one in upwards(node) if one.tag in _CELLS), None)
    table = next((one for one in upwards(cell) if one.tag == "table"), None)
    if cell is None or table is None:
        return None
    earlier = (one for one in sideways(cell, forward=False) if one.tag in _CELLS)
    return table.mem_id, sum(_count(one.attributes.get("colspan")) for one in earlier)


def _cells(table: LexborNode) -> dict[int, TableCell]:
    """All cells by `mem_id`. Rows of `th` head the rows below; without any, the first row of several cells does."""
    found: dict[int, TableCell] = {}
    by_column: dict[int, TableCell] = {}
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
                found[cell.mem_id] = TableCell((), spans[at] if spans else range(at, at + 1))
                text = (reader_text(cell) or cell.attrs.get("title") or "")[:60]
                for place in spans[at] if spans else (at,):
                    groups = above[place].titles[:1] if place in above else ()
                    titles = (text, *(f"{group} {text}" for group in groups)) if text else ()
                    by_column[place] = TableCell(titles, range(place, place + 1), marked)
            continue
        heading = grouping = False
        for at, cell in enumerate(cells):
            place = spans[at].start if spans else at
            found[cell.mem_id] = by_column.get(place) or TableCell((), range(place, place + 1))
            if spans:
                starts.add(place)
                if any(
                    by_column.get(other, TableCell()).titles != found[cell.mem_id].titles for other in spans[at][1:]
                ):
                    merged.append((cell.mem_id, spans[at]))
    # A cell over columns that other rows fill one by one, such as "not measured", is in none of them.
    return found | {key: TableCell((), span) for key, span in merged if not starts.isdisjoint(span[1:])}


def _is_bold(cells: list[LexborNode]) -> bool:
    filled = [(text, cell.css_first("b, strong")) for cell in cells if (text := reader_text(cell))]
    return bool(filled) and all(bold and reader_text(bold) == text for text, bold in filled)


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
