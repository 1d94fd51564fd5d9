"""Learns where a template's pages state their total."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from learner.dataset.annotation import Click
from learner.dataset.browsing.controls import ancestors
from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator
from learner.dataset.page.text import UNSEEN, attribute_text, reader_text
from learner.progress import Monitor
from learner.rules.totals import Total, numbers_in

_LEVELS = 3
_LONGEST = 400
_COUNTING = re.compile(r"(?i)count|total|result|found|hits|pagin|summary|info")


def learn_total(clicks: list[tuple[Page, Click]], monitor: Monitor) -> Total | None:
    """The description that reads each page's total, and that says most about it."""
    stated = [(page, click, number) for page, click in clicks if (number := _number_of(page, click)) is not None]
    candidates = {total: rank for page, click, number in stated for total, rank in _candidates(page, click, number)}
    right = {total: sum(total.on(page) == number for page, _, number in stated) for total in candidates}
    best = max(candidates, key=lambda total: (right[total], candidates[total]), default=None)
    if clicks and not (best and right[best]):
        monitor.warn(f"{clicks[0][0].name}: the total was not learnt, as its number is not on the page, or not alone")
        return None
    return best


def _number_of(page: Page, click: Click) -> int | None:
    """In words such as "1 to 20 of 310", the total is the largest number."""
    text = click.quote if isinstance(click, Locator) else click
    return max((number for number, *_ in numbers_in(Page("<p>" + text.replace("<", " ")).root)), default=None)


def _candidates(page: Page, click: Click, number: int) -> Iterator[tuple[Total, tuple[int, ...]]]:
    for start in _holders(page, click, number):
        for level, element in enumerate([start, *ancestors(start)][:_LEVELS]):
            if len(reader_text(element)) > _LONGEST:
                break
            names = [
                (name, word) for name in ("itemprop", "id", "class") for word in attribute_text(element, name).split()
            ]
            names = [one for one in names if not re.search(r"\d{3}", one[1])][:3]
            for _, before, after in (one for one in numbers_in(element) if one[0] == number):
                for name, word in [*names, *[("", "")] * bool(before or after)]:
                    is_key = name == "itemprop"
                    rank = is_key, bool(after), bool(before), -level, bool(_COUNTING.search(word)), bool(name)
                    yield Total(element.tag or "", name, word, *(("", "") if is_key else (before, after))), rank


def _holders(page: Page, click: Click, number: int) -> list[LexborNode]:
    """The innermost elements that show the number."""
    element = click.element(page) if isinstance(click, Locator) else page.tree.body
    digits = str(number)[-3:]
    texts = (one for one in element.traverse(include_text=True) if one.is_text_node) if element else ()
    found = (one.parent for one in texts if digits in (one.text_content or ""))
    return [one for one in found if one and one.tag not in UNSEEN and any(n == number for n, *_ in numbers_in(one))][
        :50
    ]
