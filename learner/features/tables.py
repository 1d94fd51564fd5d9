"""The header above a table's cell, through cells that span rows and columns."""

from selectolax.lexbor import LexborNode

from learner.dataset.text import reader_text
from learner.features.reading import Reading

_CELLS = ("td", "th")
_MAX_SPAN = 100


def column(node: LexborNode, reading: Reading) -> tuple[str, ...]:
    memo = reading.memos["column"]
    if node.mem_id not in memo:
        row = node.parent
        if node.tag not in _CELLS or row is None or row.parent is None or row.parent.parent is None:
            return ()
        memo.update(_headers(row.parent.parent))
    headers: tuple[str, ...] = memo.setdefault(node.mem_id, ())
    return headers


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


def _headers(table: LexborNode) -> dict[int, tuple[str, ...]]:
    """Rows of `th` head the rows below them. A table without any is headed by its first row of several cells."""
    headers: dict[int, tuple[str, ...]] = {}
    titles: dict[int, tuple[str, ...]] = {}
    spanning = table.css_first("[colspan], [rowspan]") is not None
    busy_until: dict[int, int] = {}
    heading = False
    rows = [(section.tag == "thead", row) for section in table.iter() for row in section.iter() if row.tag == "tr"]
    for number, (in_head, row) in enumerate(rows):
        cells = [cell for cell in row.iter() if cell.tag in _CELLS]
        spans = _spans(cells, number, busy_until) if spanning else None
        if len(cells) > 1 and (in_head or not titles or all(cell.tag == "th" for cell in cells)):
            above = titles if heading else {}
            titles, heading = dict(above), in_head or cells[-1].tag == "th"
            for at, cell in enumerate(cells):
                headers[cell.mem_id] = ()
                text = (reader_text(cell) or cell.attrs.get("title") or "")[:60]
                for place in spans[at] if spans else (at,):
                    titles[place] = (text, *(f"{group} {text}" for group in above.get(place, ())[:1])) if text else ()
            continue
        heading = False
        for at, cell in enumerate(cells):
            headers[cell.mem_id] = titles.get(spans[at].start if spans else at, ())
    return headers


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
