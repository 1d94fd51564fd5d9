"""Guesses where a list page says how many records the list has."""

import re

from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator, locate
from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import TEXT, attribute_text, reader_text
from learner.learners.proposing.cells import Row, shown_nodes

_NUMBER = r"(?<![\d.,])(?P<total>\d{1,3}(?:[,. ]\d{3})+|\d{1,9})(?![\d+]|[.,]\d)"
_RANGE = re.compile(rf"(?<!\d)(?P<first>\d+) ?(?:[-–]|[^\W\d]{{1,3}} ) ?(?P<last>\d+) \D{{1,20}}{_NUMBER}")
_COUNT = re.compile(
    rf"(?i){_NUMBER} (?:result|item|entries|records|rows|matches|hits|ergebnis|treffer|einträge|résultat|risultat"
    r"|результат|件|条)"
)
_ROUGHLY = re.compile(r"(?i)\b(?:about|over|around|approx|more than|up to|top|show|per|ungefähr|etwa|environ)\b|~")
_KEY = re.compile(r"(?i)(?:^|[._])(?:total|count|(?:total|num)_?(?:count|results|items|found|rows)|rows_count)$")


def stated_total(page: Page, rows: list[Row], *, goes_on: bool) -> Locator | None:
    """The one number outside the rows that is said to be their total. `goes_on` says that the list has more pages."""
    outline, shown = outline_of(page), shown_nodes(page)
    inside = {node for row in rows for node in row.nodes()}
    texts = (node for node, tag in enumerate(outline.tags) if tag == TEXT and shown[node] and node not in inside)
    found: dict[int, Locator] = {}
    for node in texts:
        if not any(map(str.isdigit, outline.nodes[node].text_content or "")):
            continue
        for element in (outline.up(node, steps) for steps in (1, 2)):
            text = reader_text(outline.nodes[element]) if outline.ends[element] - element < 20 else ""
            written = _total_in(text, attribute_text(outline.nodes[element], "itemprop"), len(rows))
            total = int(re.sub(r"\D", "", written or "0"))
            if written and total >= len(rows) + goes_on:
                found.setdefault(
                    total, locate(page, outline.nodes[element], written, before=text[: text.rfind(written)])
                )
                break
    return found.popitem()[1] if len(found) == 1 else None


def _total_in(text: str, key: str, rows: int) -> str | None:
    if text.isdecimal():
        return text if _KEY.search(key) and len(text) < 10 else None
    if len(text) > 120:
        return None
    if (found := _RANGE.search(text)) and int(found["last"]) - int(found["first"]) + 1 == rows:
        return found["total"]
    return found["total"] if (found := _COUNT.search(text)) and not _ROUGHLY.search(text) else None
