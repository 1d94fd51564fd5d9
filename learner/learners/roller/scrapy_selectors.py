"""XPath and CSS equivalents of a rule for Scrapy, kept only where they give the rule's values on every example.

Scrapy parses with lxml, whose tree is not always a browser's, so they are tested on that tree.
"""

import re
from collections.abc import Iterator, Sequence
from operator import eq
from typing import Any, NamedTuple

from cssselect import HTMLTranslator, SelectorError
from lxml import etree
from msgspec.structs import replace

from learner.dataset.page.document import Page
from learner.dataset.record import Record
from learner.features import css
from learner.features.condition import Condition
from learner.features.nearby_text import ELLIPSIS
from learner.rules.slots.level import Level
from learner.rules.slots.rule import SlotsRule
from learner.rules.slots.selector import INLINE, TEXT_NODE, Selector
from learner.rules.slots.slot_rule import SlotRule, Way
from learner.rules.slots.source import IMAGE_ATTRIBUTES

_NAME = re.compile(r"[A-Za-z][\w-]*", re.ASCII)
_BEFORE = "preceding-sibling::node()[normalize-space()]"
_HEADER_CELLS = "ancestor::table[1]/*[self::thead or position() < 3]/descendant-or-self::tr[position() < 3]/*"
_LONG_LIST = 300
"""libxml2 walks a sibling axis to its end, which would be quadratic in a list longer than this."""
_AXES = {
    "ancestor": "ancestor::*",
    "descendant": "descendant::*",
    "previous": "preceding-sibling::*[1]",
    "next": "following-sibling::*[1]",
}


class ScrapyQuery(NamedTuple):
    """A selector as it is shown, and the XPath by which it is tested."""

    shown: str
    xpath: str


RootRecords = tuple[Any, list[Record]]
"""An lxml element, and the records that the rule finds in it."""


def with_selectors(rule: SlotsRule, pages: Sequence[Page]) -> SlotsRule:
    """The rule with XPath and CSS added. Those of slots and of nested records are relative to their record."""
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    roots = (etree.fromstring(page.html.encode(errors="replace"), parser) for page in pages)
    scopes = [(root, rule.extract(page)) for root, page in zip(roots, pages, strict=True) if root is not None]
    return replace(rule, top=_level(rule.top, scopes, "//"))


def _level(level: Level, scopes: list[RootRecords], start: str) -> Level:
    boundary, records = level.records, [(root, found[0] if found else Record()) for root, found in scopes]
    if boundary:
        if any(selector.tag == TEXT_NODE for selector in boundary.first):
            return level
        queries = _queries(boundary.first, start, "")
        if any(len(found) > _LONG_LIST for _, found in scopes):
            queries = {kind: query for kind, query in queries.items() if "-sibling::" not in query.xpath}
        counts = [len(found) for _, found in scopes]
        working = {k: q for k, q in queries.items() if [len(_run(q, root) or ()) for root, _ in scopes] == counts}
        if not working:
            return level
        query, start = next(iter(working.values())), ".//"
        working = {k: q for k, q in working.items() if all(_run(q, root) == _run(query, root) for root, _ in scopes)}
        records = [pair for root, found in scopes for pair in zip(_run(query, root) or (), found, strict=True)]
        boundary = replace(boundary, **{kind: query.shown for kind, query in working.items()})
    slots = tuple(_slot(rule, records, start) for rule in level.slots)
    if boundary and level.slots and not any(rule.xpath or rule.css for rule in slots):
        return level  # only their values show that the records are the right ones
    nested = {
        slot: _level(inner, [(root, record.nested.get(slot, [])) for root, record in records], start)
        for slot, inner in level.nested.items()
    }
    return replace(level, records=boundary, slots=slots, nested=nested)


def _slot(rule: SlotRule, records: list[tuple[Any, Record]], start: str) -> SlotRule:
    if any(way.cut or way.placement != "inside" or way.source != rule.first[0].source for way in rule.first):
        return rule
    wanted = [[value.found_at.quote for value in record.values.get(rule.slot, [])] for _, record in records]
    verified: dict[str, str] = {}
    for kind, query in _value_queries(rule.first, start):
        found = (_texts(query, root) for root, _ in records)
        if kind not in verified and all(map(eq, found, wanted)):
            verified[kind] = query.shown
    return replace(rule, **verified)


def _value_queries(ways: Sequence[Way], start: str) -> Iterator[tuple[str, ScrapyQuery]]:
    source, selectors = ways[0].source, [way.selector for way in ways]
    if source.kind in ("attribute", "image"):
        for name in filter(_NAME.fullmatch, IMAGE_ATTRIBUTES if source.kind == "image" else [source.name]):
            yield from _queries(selectors, start, f"/@{name}", f"::attr({name})").items()
    elif source.kind != "json" and selectors[0].tag == TEXT_NODE:
        yield from _queries(selectors, start, "").items()
    elif source.kind == "text":
        yield from _queries(selectors, start, "/text()", "::text").items()
        yield from _queries(selectors, start, "/text()", "::text", several=True).items()
        if whole := _queries(selectors, start, "").get("xpath"):
            yield "xpath", ScrapyQuery(*[f"normalize-space({whole.xpath})"] * 2)


def _queries(
    selectors: Sequence[Selector], start: str, step: str, pseudo: str = "", *, several: bool = False
) -> dict[str, ScrapyQuery]:
    queries = {}
    if all(paths := [_xpath(selector, several) for selector in selectors]):
        queries["xpath"] = ScrapyQuery(*[" | ".join(f"{start}{path}{step}" for path in paths)] * 2)
    if all(not selector.query.rest and selector.tag not in (TEXT_NODE, INLINE) for selector in selectors):
        plain = [re.sub(r"\*?:is\((\w+), \w+\)", r"\1", one.query.css) for one in selectors]
        try:
            path = " | ".join(HTMLTranslator().css_to_xpath(one) + step for one in plain)
        except SelectorError:
            return queries
        queries["css"] = ScrapyQuery(", ".join(one + pseudo for one in plain), path)
    return queries


def _run(query: ScrapyQuery, root: Any) -> Any:
    try:
        return root.xpath(query.xpath)
    except (etree.XPathError, ValueError):
        return None


def _texts(query: ScrapyQuery, root: Any) -> list[str] | None:
    found = _run(query, root)
    if found is None:
        return None
    texts = [found] if isinstance(found, str) else found
    if not all(isinstance(one, str) for one in texts):
        return None
    return [text for one in texts if (text := " ".join(one.split()))]


def _xpath(selector: Selector, several: bool) -> str | None:
    # lxml makes up no `tbody`, and a relative path is inside the record already.
    needed = (c for c in selector.conditions if c.feature != "record" and (c.feature, c.value) != ("tag", "tbody"))
    predicates = [_predicate(condition, several) for condition in needed]
    if selector.tag == TEXT_NODE:
        node = "text()[normalize-space()]"
    elif _NAME.fullmatch(selector.tag):
        node = selector.tag if len(css.spellings(selector.tag)) == 1 else f"*[{_is(selector.tag)}]"
    else:
        return None
    # A position must be the first predicate, or it counts only the siblings that the others have left.
    ordered = sorted(filter(None, predicates), key=lambda one: not re.fullmatch(r"\d+|last\(\).*", one))
    return node + "".join(f"[{one}]" for one in ordered) if all(predicates) else None


def _is(tag: str) -> str:
    return " or ".join(f"self::{one}" for one in css.spellings(tag))


def _predicate(condition: Condition, several: bool) -> str | None:
    steps = ["parent::*"] * condition.up + ([_AXES[condition.relation]] if condition.relation != "self" else [])
    if condition.feature == "position" and condition.relation == "self":
        test: str | None = _position(int(condition.value), bare=not steps and not condition.negated)
    else:
        test = _test(condition, several)
    if test and steps:
        test = f"{'/'.join(steps)}[{test}]"
    return f"not({test})" if test and condition.negated else test


def _position(position: int, *, bare: bool) -> str:
    if bare:
        return str(position) if position > 0 else "last()" if position == -1 else f"last() - {-position - 1}"
    return f"count({'preceding' if position > 0 else 'following'}-sibling::*) = {abs(position) - 1}"


def _test(condition: Condition, several: bool) -> str | None:
    feature, value = condition.feature, condition.value.strip(ELLIPSIS)
    if "'" in value:
        return None
    if feature == "tag":
        return _is(value) if _NAME.fullmatch(value) else None
    if feature == "attribute":
        name, _, text = value.partition("=")
        return (f"@{name}='{text}'" if text else f"@{name}") if _NAME.fullmatch(name) else None
    says = f"contains(., '{value}')" if ELLIPSIS in condition.value else f"normalize-space()='{value}'"
    header = f"{_HEADER_CELLS}[{says}]"
    tests = {
        "class": f"contains(concat(' ', normalize-space(@class), ' '), ' {value} ')",
        "id": f"@id='{value}'",
        "id stem": f"starts-with(@id, '{value}')",
        "link": f"contains(@href | @src, '{value}')",
        "text": f"text()[{says}]",
        "after": f"{_BEFORE}[1][{says}]",
        "listed after": f"{_BEFORE}{'' if several else '[1]'}[{says}]",
        "heading": f"{_BEFORE}[{says}]",
        "before": f"following-sibling::node()[normalize-space()][1][{says}]",
        "begins": f"starts-with(normalize-space(), '{value}')",
        "word": f"contains(., '{value}')",
        "column": f"count(preceding-sibling::*) = count(({header})[1]/preceding-sibling::*) and {header}",
    }
    return tests.get(feature)
