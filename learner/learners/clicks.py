"""Finds what a link label points at, and what that says of the example pages."""

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from learner.dataset.annotation import Annotation, Click
from learner.dataset.browsing import controls
from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator
from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import reader_text
from learner.rules.pagers import CONTROLS, NUMBER, address_of, is_usable, label_of
from learner.rules.rule_set import Part


def clicked(page: Page, click: Click) -> LexborNode | None:
    """The link or button that a locator is in, or that has an address or a text. Scripts make any element one."""
    outline = outline_of(page)
    nodes = [node for node in page.tree.css(CONTROLS) if node.mem_id in outline.index]
    if isinstance(click, Locator):
        if (element := click.element(page)) is None:
            return None
        numbers, inside = {node.mem_id for node in nodes}, element.css(CONTROLS)
        around = (one for one in (element, *controls.ancestors(element)) if one.mem_id in numbers)
        return next(around, inside[0] if len(inside) == 1 else element)
    wanted = " ".join(click.split())
    name = controls.comparable(wanted)
    fitting = [one for one in nodes if address_of(page, one) == page.resolve(wanted).partition("#")[0]]
    fitting = fitting or [one for one in nodes if name in map(controls.comparable, controls.names_of(page, one))]
    fitting = fitting or [one for one in nodes if label_of(one) == re.sub(r"\d+", NUMBER, wanted).casefold()]
    fitting = fitting or [one for one in controls.with_text(page, wanted) if one.mem_id in outline.index]
    return max(
        fitting,
        key=lambda one: (is_usable(one), _has_box(page, one), label_of(one) != NUMBER, bool(reader_text(one))),
        default=None,
    )


def _has_box(page: Page, node: LexborNode) -> bool:
    return page.rendering is None or page.rendering.rows[page.number(node)] is not None


def parts_of(labelled: Sequence[tuple[Page, Annotation]]) -> dict[Page, Part]:
    """The pages that show a part of another page's record. They share much of its markup, but not its rule."""
    leading = [(page, one, one.links.detail[0]) for page, one in labelled if one.links and one.links.detail]
    opening = [one for page, one, click in leading if (node := clicked(page, click)) and not address_of(page, node)]
    listed = {slot for one in opening for record in one.records for slot in (*record.values, *record.nested)}
    parts: dict[Page, Part] = {}
    for page, annotation in labelled if leading else ():
        if len(annotation.records) == 1 and not any(annotation is one for one in opening):
            (record,) = annotation.records
            if not record.values and any(one.values for _, some, _ in leading for one in some.records):
                parts[page] = "nested"
            elif opening and {*record.values, *record.nested} - listed:
                parts[page] = "dialog"
    return parts
