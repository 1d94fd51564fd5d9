"""Where a page leads: to more of its list, to further lists, or to the rest of its records."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct
from selectolax.lexbor import LexborNode

from learner.dataset.page.document import Page
from learner.dataset.record import Record
from learner.rules import pagers
from learner.rules.pagers import ANCHORS, CONTROLS, NUMBER, address_of, is_usable, label_of
from learner.rules.rule import Clause
from learner.rules.slots.rule import SlotsRule
from learner.rules.totals import Total

LINK = "(link)"
"""The slot that holds the link, in the rules below."""


def form_of(url: str) -> str:
    """What the addresses of one kind of page tend to share."""
    parts = urlsplit(url.replace("#!", "#").replace("/#/", "/").replace("#/", "/"))
    steps = parts.path.strip("/").split("/")
    section = steps[0] if len(steps) > 1 and not re.search(r"\d", steps[0]) else ""
    names = "&".join(sorted({name for name, _ in parse_qsl(parts.query)}))
    return f"{section}{'/*' * len(steps)}{''.join(steps[-1].partition(';')[0].partition('.')[1:])}?{names}"


def path_of(url: str | None) -> str:
    return (url or "").split("/", 3)[-1].rstrip("/") or "/" if url else ""


def _nodes(records: Sequence[Record]) -> Iterator[LexborNode]:
    for value in (value for record in records for value in record.values.get(LINK, ())):
        yield node if (node := value.found_at.node).is_element_node else node.parent


class Control(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A link or a button of which a page has one.

    The first page of a list has no "previous" link, so examples often cannot teach a rule to avoid it. What the
    control says can, and the rule chooses among the controls that say the same.
    """

    rule: SlotsRule
    labels: tuple[str, ...] = ()
    form: str = ""
    """A link in its place that says something else will do, if its address has this form."""

    def placed(self, page: Page) -> list[LexborNode]:
        """What stands in its place, whatever that says."""
        return list(filter(is_usable, _nodes(self.rule.extract(page))))

    def find(self, page: Page) -> list[LexborNode]:
        placed = self.placed(page)
        if not self.labels:
            return placed
        saying = [one for one in (*page.tree.css(CONTROLS), *placed) if label_of(one) in self.labels and is_usable(one)]
        chosen = {node.mem_id for node in placed}
        alike = [one for one in placed if self.form and form_of(address_of(page, one) or "") == self.form]
        return [node for node in saying if node.mem_id in chosen] or saying or alike


class Links(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The taught links of a template."""

    next: Control | None = None
    detail: SlotsRule | None = None
    """Finds the records again, each with its link or button."""
    more: Control | None = None
    scroll: bool = False
    rest: Control | None = None
    """On a page of one record, the link to more of it, such as all its reviews."""
    lists: SlotsRule | None = None
    total: Total | None = None
    clicks_details: bool = False
    """Whether `detail` finds controls without an address, which open a dialog or a page by script."""
    path: str = ""
    """The page that was taught to lead to lists. It gives no records, even if it looks like one of them."""
    lists_start: str = ""
    """How the paths of the lists begin. Their menu may hold other links too."""

    def next_control(self, page: Page, current: int | None = None) -> LexborNode | None:
        """The link or button to the next page. One that was not taught is only ever a link."""
        if self.next is None:
            return next(iter(pagers.declared_next(page)), None)
        if self.next.labels == (NUMBER,):
            nodes = list(pagers.next_in_pagers(page, current))
        else:
            nodes = self.next.find(page) or list(filter(pagers.says_next, self.next.placed(page)))
        nodes = nodes or pagers.declared_next(page)[:1]
        if not nodes and self.next.labels:
            nodes = [one for one in page.tree.css(ANCHORS) if pagers.says_next(one) and is_usable(one)]
            nodes = [one for one in nodes if _differs_in_numbers_only(address_of(page, one), page.url)]
        linked = {address: node for node in nodes if (address := address_of(page, node))}
        return None if len(linked) > 1 else next(iter(linked.values()), nodes[-1] if nodes else None)

    def next_page(self, page: Page) -> str | None:
        return address_of(page, node) if (node := self.next_control(page)) else None

    def detail_controls(self, page: Page, records: Sequence[Record]) -> list[LexborNode | None]:
        """The link or button of each record, or None where it is in doubt. Without records, all of them."""
        linked = self.detail.extract(page) if self.detail else []
        nodes = [next(_nodes([one]), None) for one in linked]
        if not records:
            return nodes
        ours, theirs = [_facts(record) for record in records], [_facts(record) for record in linked]
        if ours == theirs:
            return nodes
        holders = defaultdict(list)
        for number, facts in enumerate(theirs):
            for fact in facts:
                holders[fact].append(number)
        owners = ({holders[fact][0] for fact in facts if len(holders[fact]) == 1} for facts in ours)
        shared = set.intersection(*ours) if len(ours) > 1 else set()
        return [
            nodes[number]
            if len(some) == 1 and 2 * len(facts & theirs[number := min(some)] - shared) > len(facts - shared)
            else None
            for facts, some in zip(ours, owners, strict=True)
        ]

    def detail_pages(self, page: Page, records: Sequence[Record]) -> list[str | None]:
        if self.rest and len(records) == 1:
            addresses = {address_of(page, node) for node in self.rest.find(page)} - {None}
            return [addresses.pop() if len(addresses) == 1 else None]
        return [address_of(page, node) if node else None for node in self.detail_controls(page, records)]

    def list_pages(self, page: Page) -> list[str]:
        """The links to further lists, with those that are nested below them."""
        nodes = list(_nodes(self.lists.extract(page))) if self.lists else []
        items = (node.parent for node in nodes if node.parent and node.parent.tag == "li")
        nodes += [one for item in items for one in item.css("li > a[href]")]
        urls = dict.fromkeys(filter(None, (address_of(page, node) for node in nodes)))
        return [url for url in urls if (path := path_of(url)).startswith(self.lists_start) and path != self.path]

    def explain(self) -> Iterator[tuple[str, list[Clause]]]:
        for title, control in (("next page", self.next), ("load more", self.more), ("rest of the record", self.rest)):
            if control and control.labels == (NUMBER,):
                yield title, [Clause("first", "The link whose number is one more than the current page's.")]
            elif control:
                says = [Clause("says", " or ".join(f'"{label}"' for label in control.labels))] if control.labels else []
                yield title, [*says, *_clauses(control.rule)]
        if self.detail:
            yield "click for details" if self.clicks_details else "detail page", _clauses(self.detail)
        if self.lists:
            yield "further lists", _clauses(self.lists)
        if self.scroll:
            yield "endless scroll", [Clause("first", "Scroll to the end until no more records come.")]
        if self.total:
            yield "total", [Clause("first", self.total.in_words())]


def _differs_in_numbers_only(url: str | None, here: str | None) -> bool:
    """Whether a link leads to another page of this list, and not to the next article or month."""
    if not url or not here or url == here:
        return False
    return re.sub(r"\d+", "", url).startswith(re.sub(r"\d+|\?.*|(?:index)?\.\w+$", "", here).rstrip("/"))


def _facts(record: Record) -> set[tuple[tuple[str, ...], str]]:
    return {(slot, value.text) for slot, value in record.walk() if slot != (LINK,)}


def _clauses(rule: SlotsRule) -> list[Clause]:
    return [clause for one in rule.explain() if one.slot == (LINK,) for clause in one.clauses]
