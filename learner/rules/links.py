"""Where a page leads: to the next page, to its records' detail pages, or to more records in the same page."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import urldefrag

from msgspec import Struct
from selectolax.lexbor import LexborNode

from learner.dataset.page.document import Page
from learner.dataset.page.text import attribute_text, reader_text
from learner.dataset.record import Record
from learner.rules.rule import Clause
from learner.rules.slots.rule import SlotsRule
from learner.utilities.urls import is_route

LINK = "(link)"
"""The slot that holds the link, in the rules below."""
ANCHORS = "a[href], area[href]"
BUTTONS = "button, a, input[type=button i], input[type=submit i], [role=button]"
NUMBER = "#"
_PAGER_LEVELS = 3


def label_of(node: LexborNode) -> str:
    """What a link or a button says, with "#" for each number."""
    image = node.css_first("img")
    named = (
        attribute_text(one, name) for one in (node, image) if one for name in ("aria-label", "title", "alt", "value")
    )
    return re.sub(r"\d+", NUMBER, reader_text(node) or next(filter(None, named), "")).casefold()


def address_of(page: Page, node: LexborNode) -> str | None:
    """Where a link leads, unless that is a script, a mailbox or a place in the same page."""
    link = attribute_text(node, "href")
    if not link or (link.startswith("#") and not is_route(link)) or re.match(r"(?i)(?!https?:)[a-z][a-z+.-]*:", link):
        return None
    address = page.resolve(link)
    return address if is_route(address) else address.partition("#")[0]


def declared_next(page: Page) -> list[LexborNode]:
    return [node for node in page.tree.css("a[rel~=next i][href], link[rel~=next i][href]") if address_of(page, node)]


class Control(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A link or a button of which a page has one.

    The first page of a list has no "previous" link, so examples often cannot teach a rule to avoid it. What the
    control says can, and the rule chooses among the controls that say the same.
    """

    rule: SlotsRule
    labels: tuple[str, ...] = ()

    def find(self, page: Page, kinds: str) -> list[LexborNode]:
        found = [value.found_at.node for record in self.rule.extract(page) for value in record.values.get(LINK, ())]
        found = [node if node.is_element_node else node.parent for node in found]
        if not self.labels:
            return found
        saying = [node for node in (*page.tree.css(kinds), *found) if label_of(node) in self.labels]
        chosen = {node.mem_id for node in found}
        return [node for node in saying if node.mem_id in chosen] or saying


class Links(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    next: Control | None = None
    detail: SlotsRule | None = None
    """Finds the records again, each with its link."""
    more: Control | None = None
    scroll: bool = False

    def next_page(self, page: Page) -> str | None:
        if self.next is None:
            nodes = declared_next(page)[:1]
        elif self.next.labels == (NUMBER,):
            nodes = list(next_in_pagers(page))
        else:
            nodes = self.next.find(page, ANCHORS)
        addresses = {address_of(page, node) for node in nodes or declared_next(page)[:1]} - {None}
        return addresses.pop() if len(addresses) == 1 else None

    def detail_pages(self, page: Page, records: Sequence[Record]) -> list[str | None]:
        """The address for each record, or None where it is in doubt. Without records, all the addresses."""
        linked = self.detail.extract(page) if self.detail else []
        addresses = [
            address_of(page, one.values[LINK][0].found_at.node) if LINK in one.values else None for one in linked
        ]
        if not records:
            return addresses
        ours, theirs = [_facts(record) for record in records], [_facts(record) for record in linked]
        if ours == theirs:
            return addresses
        holders = defaultdict(list)
        for number, facts in enumerate(theirs):
            for fact in facts:
                holders[fact].append(number)
        owners = ({holders[fact][0] for fact in facts if len(holders[fact]) == 1} for facts in ours)
        return [
            addresses[number] if len(some) == 1 and 2 * len(facts & theirs[number := min(some)]) > len(facts) else None
            for facts, some in zip(ours, owners, strict=True)
        ]

    def explain(self) -> Iterator[tuple[str, list[Clause]]]:
        for title, control in (("next page", self.next), ("load more", self.more)):
            if control and control.labels == (NUMBER,):
                yield title, [Clause("first", "The link whose number is one more than the current page's.")]
            elif control:
                says = [Clause("says", " or ".join(f'"{label}"' for label in control.labels))] if control.labels else []
                yield title, [*says, *_clauses(control.rule)]
        if self.detail:
            yield "detail page", _clauses(self.detail)
        if self.scroll:
            yield "endless scroll", [Clause("first", "Scroll to the end until no more records come.")]


def next_in_pagers(page: Page) -> Iterator[LexborNode]:
    """In a row of page numbers, the link after the one number that leads nowhere else."""
    here = urldefrag(page.url or "").url
    numbered = [(node, text) for node in page.tree.css(ANCHORS) if (text := reader_text(node)).isdecimal()]
    for node, text in numbered[-200:]:
        pager = node.parent
        for _ in range(_PAGER_LEVELS):
            if pager is None or len(words := pager.text(separator=" ").split()) > 60:
                break
            if len(text) < 9 and str(int(text) - 1) in words:
                earlier = [one for one in pager.css(ANCHORS) if reader_text(one) == str(int(text) - 1)]
                if all(address_of(page, one) in (None, here) or "aria-current" in one.attributes for one in earlier):
                    yield node
                break
            pager = pager.parent


def _facts(record: Record) -> set[tuple[tuple[str, ...], str]]:
    return {(slot, value.text) for slot, value in record.walk() if slot != (LINK,)}


def _clauses(rule: SlotsRule) -> list[Clause]:
    return [clause for one in rule.explain() if one.slot == (LINK,) for clause in one.clauses]
