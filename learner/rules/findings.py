"""All that a rule finds on a page of a site: its records, where it leads, and what it says of its list."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property

from selectolax.lexbor import LexborNode

from learner.dataset.page.document import Page
from learner.dataset.page.text import reader_text
from learner.dataset.record import Extraction, Record, SlotPath, Unreached, walk
from learner.rules import blank_pages, pagers
from learner.rules.links import Links, path_of
from learner.rules.pagers import address_of, label_of
from learner.rules.rule_set import Part, RuleSet, Template
from learner.rules.totals import rows_of_grid


class Findings:
    """What a rule finds on a page at one moment. Each part is worked out when it is first asked for."""

    def __init__(
        self,
        rules: RuleSet,
        page: Page,
        part: Part | None = None,
        *,
        is_detail: bool = False,
        is_sublist: bool = False,
        link: Callable[[str | None], str | None] | None = None,
        extraction: Extraction | None = None,
    ) -> None:
        """`is_detail` and `is_sublist` say by what link the page was reached. `link` spells an address for asking."""
        self._rules, self.page, self.spelt = rules, page, link or (lambda url: url)
        self._is_detail, self._is_sublist = is_detail, is_sublist
        if extraction is None:
            path = None if is_detail else path_of(page.url) or None
            index = next((one for one in rules.templates if one.links and one.links.path == path), None)
            extraction = (
                Extraction(page.name, page.url, template=index.name)
                if index
                else rules.extract(page, part, is_detail=is_detail)
            )
        self.extraction = extraction
        self.records, self.template = self.extraction.records, rules.template_of(self.extraction)
        self.links = (self.extraction.fits and self.template.links) or Links()
        self.number = 1
        """Its number among the pages that clicks have led to."""

    def typed(self, records: list[Record]) -> list[Record]:
        """Records that were not read off the page, converted as its own are."""
        return self._rules.typed(records, self.page)

    @property
    def dialog_template(self) -> Template | None:
        """The template of what its controls open, if there is just one that can be."""
        dialogs = [one for one in self._rules.templates if one.part == "dialog"]
        return dialogs[0] if len(dialogs) == 1 else None

    @cached_property
    def details(self) -> tuple[str | None, ...]:
        """The detail page of each record. On a page without records, its detail pages."""
        if not self._reads_details or not (self.links.detail or self.links.rest):
            return ()
        return tuple(map(self.spelt, self.links.detail_pages(self.page, self.records)))

    @cached_property
    def openers(self) -> list[LexborNode | None]:
        """As `details`, the controls that have to be clicked."""
        is_taught = self._reads_details and self.links.clicks_details
        nodes = self.links.detail_controls(self.page, self.records) if is_taught else []
        return [None if node is None or address_of(self.page, node) else node for node in nodes]

    @property
    def _reads_details(self) -> bool:
        return len(self._rules.templates) > 1  # or no detail page was labelled

    @cached_property
    def next_control(self) -> LexborNode | None:
        # On a detail page, rel=next leads to another record and not to more of this one.
        is_list = not self._is_detail or self.links.next or len(self.records) > 1 or self.template.part == "nested"
        return self.links.next_control(self.page, self.number) if is_list else None

    @cached_property
    def next(self) -> str | None:
        return self.spelt(address_of(self.page, self.next_control)) if self.next_control else None

    @cached_property
    def lists(self) -> tuple[str, ...]:
        """A list that was reached as one of several may lead to more, by what any index was taught."""
        indexes = (one.links for one in self._rules.templates if one.links and one.is_index and self._is_sublist)
        found = (url for links in (self.links, *indexes) if links.lists for url in links.list_pages(self.page))
        return tuple(filter(None, map(self.spelt, dict.fromkeys(found))))

    @cached_property
    def total(self) -> int | None:
        """The number of records that the page says its list has."""
        stated = self.links.total.on(self.page) if self.links.total else None
        if stated is None and len(self.records) > 1 and b"aria-rowcount" in self.page.utf8:
            return rows_of_grid(self.anchors[0])
        return stated

    @cached_property
    def anchors(self) -> list[LexborNode]:
        """A node of each record or, on a page without records, each detail link."""
        if not self.records:
            return [node or self.page.root for node in self.links.detail_controls(self.page, ())]
        places = [[value.source.node for _, value in one.walk() if value.source] for one in self.records]
        shared = {node.mem_id for node in places[0]} & {node.mem_id for node in places[-1]} if places[1:] else set()
        return [next((node for node in nodes if node.mem_id not in shared), self.page.root) for nodes in places]

    @property
    def size(self) -> int:
        return max(len(self.records), len(self.details), len(self.openers)) or len(self.lists)

    @cached_property
    def slots(self) -> frozenset[SlotPath]:
        return frozenset(slot for slot, _ in walk(self.records))

    @cached_property
    def content(self) -> object:
        """Equal for two views of a page that give the same."""
        return [record.plain() for record in self.records], self.details, self.next, self.lists, self.total

    @property
    def needs_tab(self) -> bool:
        """Whether there is something to click or to scroll."""
        has_button = self.next_control is not None and self.next is None
        return bool(has_button or self.links.more or self.links.scroll or any(self.openers))

    def sign_of_more(self) -> tuple[str, str | None] | None:
        """On a list that leads no further: what suggests that it goes on, in words and with its address."""
        if len(self.records) < 2 and len(self.details) < 2 and not self.links.next:
            return None
        page, taught = self.page, self.links.next
        renamed = [one for one in taught.placed(page) if not pagers.BACK.search(label_of(one))] if taught else []
        renamed = [one for one in renamed if label_of(one) not in (pagers.NUMBER, "") and one.tag in ("a", "button")]
        for node in (*pagers.signs_of_more(page), *renamed):
            return f"its pager goes on with “{reader_text(node)[:40] or label_of(node)}”", address_of(page, node)
        return (f"it says “{words}”", None) if (words := pagers.stated_pages(page)) else None

    def unreached(self, *, check_next: bool) -> Unreached | None:
        """The records of its list that the rule does not get to, for a page that is read outside a crawl."""
        links, count, norms = self.links, len(self.records), self.template.norms
        if (links.scroll or links.more) and not links.next and (self.total or 0) > count:
            return Unreached("scroll", f"it shows {count:,} of {self.total:,} records; `crawl` gets them all")
        is_full = check_next and links.next and norms and count >= norms.most and count < (self.total or count + 1)
        if is_full and not self.next_control and (sign := self.sign_of_more()):
            return Unreached("next", f"the link to its next page is no longer found, though {sign[0]}")
        return None

    @cached_property
    def says_nothing_found(self) -> bool:
        """Whether the page says that its list is empty. Words that pages with records show too do not count."""
        standing = Counter[str]()
        for template in self._rules.templates:
            standing |= Counter(template.profile.notices)
        return self.is_of_site and blank_pages.says_nothing_found(self.page, standing.elements())

    @cached_property
    def shows_trouble(self) -> bool:
        """Whether a page without records reads like a refusal or an error."""
        body = self.page.tree.body
        return bool(body and blank_pages.TROUBLE.search(reader_text(body))) and not self.says_nothing_found

    @cached_property
    def is_of_site(self) -> bool:
        """Whether the page has the site's frame, which a robot check or a proxy's error lacks."""
        return self.extraction.fits or any(one.profile.has_frame(self.page) for one in self._rules.templates)
