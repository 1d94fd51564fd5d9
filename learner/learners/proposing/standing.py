"""How a column stands among the others of its table: evidence that holds whichever slot is looked for."""

from collections import Counter
from collections.abc import Iterable
from math import log

from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import TEXT, reader_text
from learner.learners.proposing.cells import Column, spread
from learner.learners.proposing.descriptions import share_of_title
from learner.learners.proposing.lists import centrality
from learner.learners.proposing.tables import Table
from learner.learners.proposing.text_kinds import kind_of, usual_kind


def standings(table: Table) -> dict[Column, dict[str, float]]:
    """For each reading of the table, its amount of each kind of evidence."""
    natural = [one for one in table.readings if not one.alternative and one.variety and one.form != "unseen"]
    natural = [one for one in natural if not one.is_split and not one.joins and 2 * len(one.by_row) > len(table.rows)]
    counts = Counter(map(_sort_of, {tuple(one.texts): one for one in natural}.values()))
    headline = None if table.is_list else headline_of(natural)
    own = (one for one in natural if one.form != "heading")
    first_words = next((one for one in own if one.variety > 0.7 and _sort_of(one) == "words"), None)

    def standing(column: Column) -> dict[str, float]:
        first = column.cells[0]
        return {
            "base": 1,
            "first words": column is first_words,
            "crowd": log(max(counts[_sort_of(column)], 1)),
            "far": 0 if headline is None else (2 - nearness(column, headline)) / 1.5,
            "margin": not table.is_list and centrality(outline_of(first.page), first.first) < 1,
            "one of many": column.among > 2,
            "titled link": column.kind == "link" and _is_titled(column),
            "gaps": 1 - len(column.by_row) / len(table.rows),
            "alternative": column.alternative,
            "joined": column.joins,
            "unseen": bool(first.attribute) and column.kind == "text",
            "heading": column.form == "heading",
            "far heading": column.distance,
            "struck": column.is_struck,
        }

    return {one: standing(one) for one in table.readings}


def _sort_of(column: Column) -> str:
    kind = usual_kind(column.texts[:30])[0]
    return column.kind if column.kind != "text" else "code" if kind == "number" else kind


def _is_titled(links: Column) -> bool:
    """Whether the links have words of their own, as against a steady "More" or an icon."""
    texts = [reader_text(outline_of(cell.page).nodes[cell.first]) for cell in spread(links.cells, 8)]
    return 2 * len({text for text in texts if kind_of(text) == "words"}) > len(texts)


def headline_of(columns: Iterable[Column]) -> Column | None:
    """The column that names what the pages are about."""
    best = max(columns, key=headline_worth, default=None)
    return best if best and headline_worth(best) > 0.1 else None


def headline_worth(column: Column) -> float:
    if column.kind != "text" or column.form in ("unseen", "part"):
        return 0.0
    cells = [some[0] for some in column.by_row.values()]
    return (column.is_in_h1 + sum(map(share_of_title, cells)) / len(cells)) / 2 * column.variety


def nearness(column: Column, headline: Column | None) -> float:
    """From 2, for a value beside the headline, down to 0.5."""
    row = next((row for row in column.by_row if headline and row in headline.by_row), None)
    if headline is None or row is None or column.form == "unseen":
        return 1.0
    ours, theirs = column.by_row[row][0], headline.by_row[row][0]
    texts = outline_of(ours.page).tags[min(ours.first, theirs.first) : max(ours.first, theirs.first)].count(TEXT)
    return 0.5 + 1.5 / (1 + texts / (40 if ours.first > theirs.first else 10))
