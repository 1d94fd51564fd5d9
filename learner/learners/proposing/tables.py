"""The ways to read pages of one template as a table: by one of their lists, or with a row for each page."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import sqrt

from learner.dataset.page import embedded_json
from learner.dataset.page.document import Page
from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import TEXT, reader_text
from learner.learners.discovery.similarity import similarity
from learner.learners.proposing.cells import Column, Row, shown_nodes, spread, title_of
from learner.learners.proposing.columns import find_columns
from learner.learners.proposing.lists import find_lists, is_menu

_ONE_TEMPLATE = 0.3
_LIST_PAGES = 3
_DETAIL_PAGES = 10
_BROAD = 1.5
"""The breadth from which a list is more than a run of paragraphs or links."""
_FIELDS = 5
"""The number of values outside its lists from which a page is itself a record."""
_ENOUGH_ROWS = 60
"""The number of rows from which no further page of a list is read."""


@dataclass(eq=False)
class Table:
    """Rows of one kind, with their columns."""

    rows: list[Row]
    prominence: float = 1.0
    """For a list, its score as a share of the main list's."""
    breadth: float = 0.0

    @property
    def is_list(self) -> bool:
        return self.rows[0].tops != (0,)

    @property
    def has_records(self) -> bool:
        """Whether it is a list that is more than a menu."""
        return self.is_list and not is_menu(self.rows)

    @cached_property
    def columns(self) -> list[Column]:
        return find_columns(self.rows)

    @property
    def _has_folded_parts(self) -> bool:
        """Whether it is a list whose rows have more to show when they are opened."""
        outline, shown = outline_of(self.rows[0].page), shown_nodes(self.rows[0].page)
        return self.is_list and sum(outline.tags[node] == TEXT and not shown[node] for node in self.rows[0].nodes()) > 1

    @cached_property
    def readings(self) -> list[Column]:
        """The columns that a slot may take, each followed by its parts."""
        usual = [one for one in self.columns if self.is_list or 3 * len(one.by_row) >= len(self.rows)]
        usual += find_columns(self.rows, hidden=True) if self._has_folded_parts else []
        plain = [one for one in usual if one.form == "plain" and not one.alternative]

        def is_marked_up(part: Column) -> bool:
            """Whether the page has the part as a text of its own, which is a surer border than a cut."""
            return any(len(one.by_row) >= len(part.by_row) and part.repeats(one) for one in plain)

        return [
            one
            for column in usual
            for one in (column, *(part for part in column.parts if not (column.joins and is_marked_up(part))))
        ]


def by_template(pages: Sequence[Page]) -> list[list[Page]]:
    groups: list[list[Page]] = []
    for page in pages:
        alike = (group for group in groups if any(similarity(page, other) >= _ONE_TEMPLATE for other in group[:3]))
        if group := next(alike, None):
            group.append(page)
        else:
            groups.append([page])
    return groups


def page_table(pages: Sequence[Page]) -> Table:
    return Table([Row(page) for page in pages[:_DETAIL_PAGES]])


def list_tables(pages: Sequence[Page]) -> Iterator[Table]:
    """A table for each list of the first page that has some, the main list first, with its rows on further pages."""
    pages = pages[:_LIST_PAGES]
    start = next((at for at, page in enumerate(pages) if find_lists(page)), None)
    if start is None:
        return
    lists = find_lists(pages[start])
    for found in lists:
        rows = list(found.rows)
        for page in pages[start + 1 :]:
            if len(rows) < _ENOUGH_ROWS:
                rows += next((other.rows for other in find_lists(page) if other.place == found.place), [])
        yield Table(rows, found.score / lists[0].score, found.breadth)


def main_table(pages: Sequence[Page]) -> Table:
    """The main list, unless the pages are each about one thing, to which their lists only add."""
    titles = {re.sub(r"\d+", "", title_of(page)) for page in pages}
    for table in list_tables(pages):
        if table.prominence < 0.1 or len(table.rows) < 3 or _is_of_properties(table, pages) or _is_of_lines(table):
            continue
        share, fields = _share_and_fields(table, pages)
        if len(pages) == 1 and share >= (0.04 if table.breadth > _BROAD else 0.12):
            needed = _FIELDS - 1 + 5 * share if table.breadth > _BROAD else _FIELDS - 1
            fills_page = table.breadth > _BROAD and share > (0.3 if table.breadth > 2 * _BROAD else 0.55)
            is_record = _declares_subject(pages[0]) or (
                not fills_page and (_labels_outside(table) >= needed or _is_aside(table))
            )
            return page_table(pages) if is_record else table
        if share >= 0.5:
            is_grid = outline_of(table.rows[0].page).tags[table.rows[0].tops[0]] == "tr" and table.breadth > 3 * _BROAD
            allowed = 2 * _FIELDS if is_grid else _FIELDS if table.breadth > _BROAD else 2
            if share > 0.85 and _has_headlines(table):
                return table
            is_record = fields >= allowed or _is_aside(table)
            return page_table(pages) if is_record and 2 * len(titles) > len(pages) else table
    return page_table(pages)


def _is_aside(table: Table) -> bool:
    """Whether the list is only a few rows, such as reviews or tags, beside a headline with labelled facts."""
    page = table.rows[0].page
    rows = sum(row.page is page for row in table.rows)
    return rows <= _FIELDS and bool(page.tree.css_first("h1")) and _labels_outside(table) >= max(2, rows / 2)


def _declares_subject(page: Page) -> bool:
    """Whether the page's JSON-LD describes the thing that its main heading names."""
    headings = {reader_text(one) for one in page.tree.css("h1")}
    documents = map(embedded_json.document, page.tree.css('script[type="application/ld+json"]'))
    things = (one for data in documents for pointer, one in embedded_json.descendants(data) if pointer.count("/") < 3)
    named = (
        one for one in things if isinstance(one, dict) and embedded_json.leaf_text(one.get("name")) in headings - {""}
    )
    return any(not re.search("Page|List|Site|Organization|Article|None", str(one.get("@type"))) for one in named)


def _labels_outside(table: Table) -> int:
    """How many labels with a value the page has once each, outside the list."""
    outline, texts = outline_of(table.rows[0].page), _texts(table.rows[0].page)
    inside, counts = {node for row in table.rows for node in row.nodes()}, Counter(texts.values())
    labels = 0
    for (node, text), (following, value) in pairwise(texts.items()):
        is_label = text.endswith((":", "：")) or value.startswith(":") or outline.tags[outline.parents[node]] == "dt"
        is_label |= outline.tags[outline.parents[node]] == "th" and "td" in outline.tags[node:following]
        is_field = not {"input", "select", "textarea"}.isdisjoint(outline.tags[node:following])
        is_alone = node not in inside and counts[text] == 1 and len(text) < 40
        labels += is_label and is_alone and not is_field and not value.endswith(":")
    return labels


def _has_headlines(table: Table) -> bool:
    """Whether each row has a heading with a link, as the entries of an index have and comments do not."""
    rows = spread(table.rows, 8)
    tops = ([outline_of(row.page).nodes[top] for top in row.tops] for row in rows)
    return (
        sum(any(top.css_first(":is(h2, h3, h4) a, a :is(h2, h3, h4)") for top in some) for some in tops) > len(rows) / 2
    )


def _is_of_lines(table: Table) -> bool:
    """Whether the rows are the same few lines on each of several pages, and so the parts of one record."""
    counts = Counter(row.page for row in table.rows)
    is_steady = len(counts) > 2 and len(set(counts.values())) == 1
    return is_steady and table.breadth <= _BROAD and max(counts.values()) < _FIELDS


def _is_of_properties(table: Table, pages: Sequence[Page]) -> bool:
    """Whether the rows begin with labels, so that they are the slots of one record."""
    page = table.rows[0].page
    outline, texts = outline_of(page), _texts(page)
    rows = [[node for node in row.nodes() if node in texts] for row in spread(table.rows, 30) if row.page is page]
    others = [set(_texts(other).values()) for other in pages[:3] if other is not page]

    def is_property(nodes: list[int]) -> bool:
        first = texts[nodes[0]]
        if len(nodes) > 4 or not any(map(str.isalpha, first)):
            return False
        if others:
            return all(first in other for other in others)
        return (
            first.endswith((":", "："))
            if len(nodes) > 2
            else outline.tags[outline.parents[nodes[0]]] in ("th", "dt") or first.endswith((":", "："))
        )

    varied = len({texts[nodes[0]] for nodes in rows if nodes}) > len(rows) // 2
    return varied and sum(is_property(nodes) for nodes in rows if nodes) >= 0.7 * len(rows)


def _share_and_fields(table: Table, pages: Sequence[Page]) -> tuple[float, int]:
    """The list's share of the text that is the page's own, and how many single values of its own stand beside it."""
    page = table.rows[0].page
    outline, texts = outline_of(page), _texts(page)
    others = [set(_texts(other).values()) for other in pages[:4] if other is not page]
    own = {node: text for node, text in texts.items() if not others or not all(text in other for other in others)}
    inside = {node for row in table.rows if row.page is page for node in row.nodes()}
    weights = {node: sqrt(len(text)) for node, text in own.items()}
    share = sum(weights[node] for node in own if node in inside) / (sum(weights.values()) or 1)
    places = {node: (outline.paths[node], outline.nodes[outline.parents[node]].attrs.get("class")) for node in texts}
    counts = Counter(places[node] for node in own)
    fields = [node for node, text in own.items() if node not in inside and counts[places[node]] < 3 and len(text) > 2]
    return share, len({own[node] for node in fields}) if others else 0


def _texts(page: Page) -> dict[int, str]:
    """The texts that a reader sees, outside the page's menus and margins."""
    outline, shown = outline_of(page), shown_nodes(page)
    texts, skip_to = {}, 0
    for node, tag in enumerate(outline.tags):
        if node >= skip_to and tag in ("nav", "footer", "aside", "select"):
            skip_to = outline.ends[node]
        elif node >= skip_to and tag == TEXT and shown[node]:
            texts[node] = (outline.nodes[node].text_content or "").strip()
    return texts
