"""Reads a page's pager without any teaching: its links and buttons, their words and their numbers."""

import re
from collections.abc import Iterator
from urllib.parse import urldefrag

from selectolax.lexbor import LexborNode

from learner.dataset.browsing.controls import ancestors, is_disabled
from learner.dataset.page.document import Page
from learner.dataset.page.text import attribute_text, is_hidden, reader_text
from learner.utilities.urls import is_route

ANCHORS = "a[href], area[href]"
BUTTONS = "button, a, input[type=button i], input[type=submit i], input[type=image i], [role=button]"
CONTROLS = f"{BUTTONS}, area[href]"
NUMBER = "#"

NEXT = re.compile(
    r"\W*(?:(?:go to )?(?:the )?next(?: page| #| results)?|older(?: posts| entries)?|weiter|nächste(?: seite)?"
    r"|(?:page )?suivante?|siguiente|próxim[ao]|successiv[ao]|volgende|далее|следующая|下一页|下一頁|后页|次へ"
    r"|次のページ|다음)\W*|[›>→]"
)
MORE = re.compile(
    r"\W*(?:(?:load|show|view|see) (?:# )?more.{0,20}|mehr (?:laden|anzeigen)|(?:voir|charger) plus|ver más)"
)
BACK = re.compile(
    r"[‹<←«]|prev|back|newer|first|zurück|vorher|précéd|anterior|preced|vorige|назад|пред|上一|前|이전|首页"
)
_PAGE_OF = re.compile(r"(?i)\b(?:page|seite|p[aá]gina)\s(\d{1,6})\s?(?:of|von|sur|de|di|van|/)\s?(\d{1,6})\b")
_CURRENT = re.compile(r"(?i)(?<![a-z])(?:active|current|selected)\b")
_PAGER_LEVELS = 3
_PAGER_WORDS = 60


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


def is_usable(node: LexborNode) -> bool:
    """Whether the markup lets a person use a control."""
    return not is_disabled(node) and not any(map(is_hidden, (node, *ancestors(node))))


def declared_next(page: Page) -> list[LexborNode]:
    declared = page.tree.css("a[rel~=next i][href], link[rel~=next i][href]")
    return [node for node in declared if address_of(page, node) and not is_disabled(node)]


def says_next(node: LexborNode) -> bool:
    names = label_of(node), attribute_text(node, "aria-label").casefold(), attribute_text(node, "title").casefold()
    return any(map(NEXT.fullmatch, names))


def next_in_pagers(page: Page, current: int | None = None) -> Iterator[LexborNode]:
    """In a row of page numbers, the control after the current one. `current` is for rows that do not mark that."""
    controls = [(node, reader_text(node) or attribute_text(node, "value")) for node in page.tree.css(CONTROLS)]
    numbered = [(node, text) for node, text in controls if (text.isdecimal() and len(text) < 9) or text in ("...", "…")]
    for node, text in numbered[-200:]:
        for pager, words in _around(node):
            # Some pagers show ten numbers at a time, and dots that lead to the next ten.
            before = str(int(text) - 1) if text.isdecimal() else words[-2] if words[1:][-1:] == [text] else ""
            if before.isdecimal() and before in words:
                earlier = [one for one in pager.css(CONTROLS) if reader_text(one) == before]
                is_after = all(_is_current(page, one) for one in earlier)
                if before == str(current) and not (is_after or address_of(page, node)):
                    is_after = _marks_none(page, pager, words)
                is_last = text.isdecimal() or node.mem_id == pager.css(CONTROLS)[-1].mem_id
                if is_after and is_last and not _is_current(page, node):
                    yield node
                break


def signs_of_more(page: Page) -> Iterator[LexborNode]:
    """The controls that seem to lead to a further page. A button needs numbers near it, as galleries have one."""
    yield from filter(is_usable, next_in_pagers(page))
    for node in page.tree.css(CONTROLS):
        if says_next(node) and is_usable(node):
            address = address_of(page, node)
            is_postback = attribute_text(node, "href").startswith("javascript:__") or node.tag == "input"
            has_numbers = any(word.isdecimal() for _, words in _around(node) for word in words)
            if address != urldefrag(page.url or "").url and (address or is_postback or has_numbers):
                yield node


def stated_pages(page: Page) -> str | None:
    """Words such as "Page 2 of 9", unless they are those of the last page."""
    found = _PAGE_OF.search(reader_text(page.tree.body)) if page.tree.body else None
    return found[0] if found and int(found[1]) < int(found[2]) else None


def _around(node: LexborNode) -> Iterator[tuple[LexborNode, list[str]]]:
    """The small elements around a control, each with its words."""
    for _, pager in zip(range(_PAGER_LEVELS), ancestors(node), strict=False):
        if len(words := pager.text(separator=" ").split()) > _PAGER_WORDS:
            return
        yield pager, words


def _is_current(page: Page, node: LexborNode) -> bool:
    address = address_of(page, node)
    for one in filter(None, (node, node.parent)):
        if one.attributes.get("aria-current", "false") != "false" or _CURRENT.search(attribute_text(one, "class")):
            return True
    is_dead = node.tag == "a" and attribute_text(node, "href") in ("", "#") and not _has_script(node)
    return address == urldefrag(page.url or "").url or is_disabled(node) or (is_dead and _others_lead_on(page, node))


def _marks_none(page: Page, pager: LexborNode, words: list[str]) -> bool:
    """Whether every number of a pager is a control that can be used."""
    numbers = [one for one in pager.css(CONTROLS) if reader_text(one).isdecimal()]
    return len(numbers) == sum(map(str.isdecimal, words)) and not any(_is_current(page, one) for one in numbers)


def _has_script(node: LexborNode) -> bool:
    return any(name.startswith(("on", "data-")) for name in node.attributes)


def _others_lead_on(page: Page, node: LexborNode) -> bool:
    others = (one for pager, _ in _around(node) for one in pager.css("a"))
    return any(attribute_text(one, "href") not in ("", "#") for one in others)
