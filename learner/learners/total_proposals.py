"""Guesses where a list page says how many records the list has."""

import re
from collections import Counter

from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator, locate
from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.page.text import BLOCKS, TEXT, attribute_text, reader_text

_LINE = 10
"""The most nodes on each side of a number that are read with it."""
_NUMBER = r"(?<![\d.,])(?P<total>\d{1,3}(?:[,. ]\d{3})+|\d{1,9})(?![\d+]|[.,]\d)"
_RANGE = re.compile(rf"(?<!\d)(?P<first>\d+) ?(?:[-–]|[^\W\d]{{1,3}} ) ?(?P<last>\d+) \D{{1,20}}{_NUMBER}")
_COUNT = re.compile(
    rf"(?i){_NUMBER} (?:result|item|entries|records|rows|matches|hits|ergebnis|treffer|einträge|résultat|risultat"
    r"|результат|件|条)"
)
_ROUGHLY = re.compile(r"(?i)\b(?:about|over|around|approx|more than|up to|top|show|per|ungefähr|etwa|environ)\b|~")
_KEY = re.compile(r"(?i)(?:^|[._])(?:total|count|(?:total|num)_?(?:count|results|items|found|rows)|rows_count)$")


def propose_total(page: Page, rows: int, *, goes_on: bool) -> Locator | None:
    """The one number that is said to be the total of a list, of which the page shows some rows and which may go on."""
    outline = outline_of(page)
    texts = (node for node, tag in enumerate(outline.tags) if tag == TEXT and outline.veils[node] < 0)
    stated: dict[int, tuple[str, str]] = {}
    for node in (node for node in texts if any(map(str.isdigit, outline.nodes[node].text_content or ""))):
        for element in (outline.up(node, steps) for steps in (1, 2)):
            is_small = outline.ends[element] - element < 20
            text = reader_text(outline.nodes[element]) if is_small else _line_around(outline, element, node)
            if written := _total_in(text, attribute_text(outline.nodes[element], "itemprop"), rows):
                stated[element] = written, text[: text.rfind(written)]
                break
    # What stands at one place in many records, or in many filters, counts something else.
    places = Counter(outline.paths[element] for element in stated)
    totals = {int(re.sub(r"\D", "", stated[one][0])): one for one in stated if places[outline.paths[one]] <= 2}
    found = [element for total, element in totals.items() if total >= rows + goes_on]
    if len(found) != 1:
        return None
    written, before = stated[found[0]]
    return locate(page, outline.nodes[found[0]], written, before=before)


def _line_around(outline: Outline, element: int, node: int) -> str:
    """The line of a large element, such as a form, in which the text node stands between its neighbours."""
    near = range(max(node - _LINE, element), min(node + _LINE, outline.ends[element]))
    breaks = [one for one in near if outline.tags[one] in BLOCKS]
    start, end = (
        max((one for one in breaks if one < node), default=near.start),
        min((one for one in breaks if one > node), default=near.stop),
    )
    texts = (
        one
        for one in range(start, end)
        if outline.tags[one] == TEXT and element in (outline.up(one, 1), outline.up(one, 2))
    )
    return " ".join(reader_text(outline.nodes[one]) for one in texts)


def _total_in(text: str, key: str, rows: int) -> str | None:
    if text.isdecimal():
        return text if _KEY.search(key) and len(text) < 10 else None
    if len(text) > 120:
        return None
    if (found := _RANGE.search(text)) and int(found["last"]) - int(found["first"]) + 1 == rows:
        return found["total"]
    return found["total"] if (found := _COUNT.search(text)) and not _ROUGHLY.search(text) else None
