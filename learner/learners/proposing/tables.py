"""The ways to read pages of one template as a table: by one of their lists, or with a row for each page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt

from learner.dataset.page.document import Page
from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import TEXT
from learner.learners.discovery.similarity import similarity
from learner.learners.proposing.cells import Column, Row
from learner.learners.proposing.columns import find_columns
from learner.learners.proposing.lists import find_lists

_ONE_TEMPLATE = 0.3
_LIST_PAGES = 3
_DETAIL_PAGES = 10
_ENOUGH_ROWS = 60
"""The number of rows from which no further page of a list is read."""


@dataclass(eq=False)
class Table:
    """Rows of one kind, with their columns."""

    rows: list[Row]
    prominence: float = 1.0
    """For a list, its score as a share of the main list's."""

    @property
    def is_list(self) -> bool:
        return self.rows[0].tops != (0,)

    @cached_property
    def columns(self) -> list[Column]:
        return find_columns(self.rows)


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
        yield Table(rows, found.score / lists[0].score)


def main_table(pages: Sequence[Page]) -> Table:
    """The main list if it holds much of what is each page's own, and else the pages themselves."""
    for table in list_tables(pages):
        if table.prominence < 0.1:
            break
        if list_share(table, pages) >= 0.5:
            return table
    return page_table(pages)


def list_share(table: Table, pages: Sequence[Page]) -> float:
    """The share of the table's rows in the text that is not the same on all the pages."""
    others = [set(_texts(page).values()) for page in pages[:4]]
    common = set.intersection(*others) if len(others) > 1 else set()
    inside = {(row.page, node) for row in table.rows for node in row.nodes()}
    weights: Counter[bool] = Counter()
    for page in {row.page for row in table.rows}:
        for node, text in _texts(page).items():
            if text not in common:
                weights[(page, node) in inside] += round(sqrt(len(text)))
    return weights[True] / (weights.total() or 1) * (1 if len(pages) > 1 else 3.5)


def _texts(page: Page) -> dict[int, str]:
    outline = outline_of(page)
    shown = (node for node, tag in enumerate(outline.tags) if tag == TEXT and outline.veils[node] < 0)
    shown = (node for node in shown if outline.tags[outline.parents[node]] != "option")
    return {node: (outline.nodes[node].text_content or "").strip() for node in shown}
