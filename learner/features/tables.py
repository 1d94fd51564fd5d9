"""Finds the column and the header of a table's cell, allowing for cells that span rows and columns."""

from collections.abc import Callable

from msgspec import Struct
from selectolax.lexbor import LexborNode

from learner.dataset.page.text import reader_text
from learner.features.reading import Reading
from learner.utilities.html.tree_walks import sideways, upwards

_CELLS = ("td", "th")
_MAX_SPAN = 100


class TableCell(Struct, frozen=True, gc=False):
    """The columns that a cell covers, and the titles above them."""

    titles: tuple[str, ...] = ()
    """Its column's title, and then the same after the title of the group of columns that it is in."""
    columns: range = range(0)
    marked: bool = False
    """Whether the titles are marked as such, and not merely the table's first row."""
    lower_titles: tuple[str, ...] = ()


_NO_CELL = TableCell()


def column(node: LexborNode, reading: Reading) -> tuple[str, ...]:
    return table_cell(node, reading).titles


def column_test(title: str) -> Callable[[LexborNode, Reading], bool]:
    title = title.lower()
    return lambda node, reading: (
        title in (reading.memos["column"].get(node.mem_id) or table_cell(node, reading)).lower_titles
    )


def table_cell(node: LexborNode, reading: Reading) -> TableCell:
    memo = reading.memos["column"]
    cell: TableCell | None = memo.get(node.mem_id)
    if cell is None:
        row = node.parent
        if node.tag not in _CELLS or row is None or row.parent is None or row.parent.parent is None:
            return _NO_CELL
        memo.update(_cells(row.parent.parent))
        cell = memo.setdefault(node.mem_id, _NO_CELL)
    return cell


def table_column(node: LexborNode) -> tuple[int, int] | None:
    """The `mem_id` of the table around the node, and how many columns lie to the left of its cell."""
    cell = next((one for one in upwards(node) if one.tag in _CELLS), None)
    table = next((one for one in upwards(cell) if one.tag == "table"), None)
    if cell is None or table is None:
        return None
    earlier = (one for one in sideways(cell, forward=False) if one.tag in _CELLS)
    return table.mem_id, sum(span_count(one.attributes.get("colspan")) for one in earlier)


def _cells(table: LexborNode) -> dict[int, TableCell]:
    """All cells by `mem_id`. Rows of `th` head the rows below; without any, the first row of several cells does."""
    found: dict[int, TableCell] = {}
    by_column: dict[int, TableCell] = {}
    spanning_rows = {cell.parent.mem_id for cell in table.css("[colspan], [rowspan]") if cell.parent}
    busy_until: dict[int, int] = {}
    merged: list[tuple[int, range]] = []
    starts: set[int] = set()
    heading = grouping = False
    spanned_until = 0
    rows = [(section.tag == "thead", row) for section in table.iter() for row in section.iter() if row.tag == "tr"]
    for number, (in_head, row) in enumerate(rows):
        cells = [cell for cell in row.iter() if cell.tag in _CELLS]
        spans = _spans(cells, number, busy_until) if row.mem_id in spanning_rows or number < spanned_until else None
        spanned_until = max(busy_until.values(), default=0) if spans else spanned_until
        marked = len(cells) > 1 and (in_head or (cells[-1].tag == "th" and all(cell.tag == "th" for cell in cells)))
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
                    by_column[place] = TableCell(titles, range(place, place + 1), marked, tuple(map(str.lower, titles)))
            continue
        heading = grouping = False
        places = [span.start for span in spans] if spans else range(len(cells))
        starts.update(places)
        for cell, place in zip(cells, places, strict=True):
            found[cell.mem_id] = by_column.get(place) or TableCell((), range(place, place + 1))
        for cell, span in zip(cells, spans, strict=True) if spans else ():
            if any(by_column.get(other, _NO_CELL).titles != found[cell.mem_id].titles for other in span[1:]):
                merged.append((cell.mem_id, span))
    # A cell over columns that other rows fill one by one, such as "not measured", is in none of them.
    found.update({key: TableCell((), span) for key, span in merged if not starts.isdisjoint(span[1:])})
    return found


def _is_bold(cells: list[LexborNode]) -> bool:
    filled = [(text, cell.css_first("b, strong")) for cell in cells if (text := reader_text(cell))]
    return bool(filled) and all(bold and reader_text(bold) == text for text, bold in filled)


def _spans(cells: list[LexborNode], row: int, busy_until: dict[int, int]) -> list[range]:
    spans, place = [], 0
    for cell in cells:
        while busy_until.get(place, 0) > row:
            place += 1
        attributes = cell.attributes
        span = range(
            place, place + (min(span_count(attributes["colspan"]), _MAX_SPAN) if "colspan" in attributes else 1)
        )
        if "rowspan" in attributes:
            busy_until.update(dict.fromkeys(span, row + span_count(attributes["rowspan"])))
        spans.append(span)
        place = span.stop
    return spans


def span_count(text: str | None) -> int:
    """The number of columns or rows that a `colspan` or `rowspan` attribute gives."""
    digits = (text or "").strip()[:6]
    return max(int(digits), 1) if digits.isdecimal() else 1
