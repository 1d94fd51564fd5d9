"""Guesses a page's links before any click: to the next page, to detail pages, and to load more; and its total."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from selectolax.lexbor import LexborNode

from learner.dataset.annotation import LinkLabels
from learner.dataset.page.document import Page
from learner.dataset.page.locator import locate
from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import attribute_text, reader_text
from learner.dataset.record import Record, Value
from learner.learners.template_profiles import class_names
from learner.learners.total_proposals import propose_total
from learner.rules import pagers
from learner.rules.pagers import ANCHORS, BUTTONS, address_of, label_of

_NEXT_KEY = re.compile(r"(?i)(?:^|\.)next(?:_?page)?(?:[_.]?(?:url|link|href))?$")
"""The key of the next page's address in a JSON document."""


def propose_links(page: Page, records: Sequence[Record] = ()) -> LinkLabels:
    """The likely links of a page, as a user would click them. `records` are its labelled or extracted records."""
    anchors = [node for node in page.tree.css(ANCHORS) if address_of(page, node)]
    following = [
        *(node for node in pagers.declared_next(page) if node.tag == "a"),
        *(node for node in reversed(anchors) if pagers.NEXT.fullmatch(label_of(node))),
        *(node for node in anchors if node.parent and _NEXT_KEY.search(attribute_text(node.parent, "itemprop"))),
        *sorted(pagers.signs_of_more(page), key=lambda node: not pagers.says_next(node)),
    ]
    buttons = [node for node in page.tree.css(BUTTONS) if pagers.MORE.fullmatch(label_of(node))]
    return LinkLabels(
        link_value(page, following[0]).locator if following else None,
        tuple(locate(page, node, attribute="href") for node in _likely_details(page, anchors, records)),
        # Several such buttons each unfold one record's text.
        link_value(page, buttons[0]).locator if len(buttons) == 1 else None,
        total=propose_total(page, len(records), goes_on=bool(following or buttons)) if len(records) > 1 else None,
    )


def _likely_details(page: Page, anchors: list[LexborNode], records: Sequence[Record]) -> list[LexborNode]:
    """The likeliest column of detail links: they differ from row to row, match the records and have the most text."""
    if len(records) == 1:
        return []
    menus = {node.mem_id for node in page.tree.css("nav a, footer a, aside a")}
    columns = defaultdict(list)
    for node in anchors:
        if node.mem_id not in menus:
            columns[column_of(page, node)].append(node)
    texts = {value.text for record in records for _, value in record.walk()}

    def worth(column: list[LexborNode]) -> tuple[int, bool, int]:
        uses = Counter(address_of(page, node) for node in column)
        own = [reader_text(node) for node in column if uses[address_of(page, node)] == 1]
        return sum(text in texts for text in own), 0 < len(own) == len(records), sum(min(len(text), 60) for text in own)

    def is_tag(node: LexborNode) -> bool:
        """One of several like links in one record."""
        beside = node.parent.iter() if node.parent else ()
        return sum(one.tag == "a" and one.attrs.get("class") == node.attrs.get("class") for one in beside) > 1

    several = (column for column in columns.values() if len(column) > 1 and 2 * sum(map(is_tag, column)) <= len(column))
    best = max(several, key=worth, default=[])
    is_likely = any(worth(best)[:2]) if records else len(best) > 2 and worth(best)[2] > 5 * len(best)
    return best if is_likely else []


def column_of(page: Page, node: LexborNode) -> Hashable:
    """A key that is equal for the links in the same position of each row of a list."""
    outline = outline_of(page)
    if (at := outline.index.get(node.mem_id)) is None:
        return None
    classes = tuple(tuple(class_names(outline, outline.up(at, steps))[:1]) for steps in range(4))
    return outline.paths[at], outline.ranks[at], classes


def link_value(page: Page, node: LexborNode) -> Value:
    """A control as a value to learn: its address or, without one, what it says."""
    attribute: str | None = "href"
    if not address_of(page, node):
        named = (name for name in ("aria-label", "value", "title", "alt", "id", "class") if attribute_text(node, name))
        attribute = None if reader_text(node) else next(named, None)
    locator = locate(page, node, attribute=attribute)
    return Value(locator.quote, locator=locator)
