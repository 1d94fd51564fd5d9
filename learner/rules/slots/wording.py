"""Explains a rule in words that someone who has never written a selector can check against the page."""

from collections.abc import Iterator

from learner.dataset.record import SlotPath
from learner.features.condition import Condition
from learner.features.nearby_text import ELLIPSIS
from learner.rules.rule import Clause, Explanation
from learner.rules.slots.cut import SPACE, Cut, Edge, class_of
from learner.rules.slots.level import Boundary, Level
from learner.rules.slots.objects import Objects
from learner.rules.slots.selector import INLINE, TEXT_NODE, Selector
from learner.rules.slots.slot_rule import FIRST, SPARE, SlotRule, Way

_NOUNS = {
    TEXT_NODE: "piece of text", "-text": "piece of text", INLINE: "piece of a line", "a": "link",
    "address": "address block", "article": "article", "aside": "side panel", "b": "bold part", "br": "line break",
    "blockquote": "quotation", "body": "page's body", "figcaption": "caption", "input": "form field",
    "button": "button", "caption": "caption", "dd": "definition", "del": "struck-out part", "div": "block",
    "dl": "definition list", "dt": "term", "font": "styled part", "footer": "footer", "form": "form",
    "h1": "main heading", "head": "page's head", "header": "header", "hr": "dividing line", "i": "italic part",
    "img": "image", "label": "label", "li": "list item", "main": "main area", "meta": "metadata tag", "nav": "menu",
    "ol": "numbered list", "p": "paragraph", "script": "data block", "section": "section", "small": "small print",
    "span": "phrase", "table": "table", "tbody": "table body", "td": "table cell", "th": "header cell",
    "thead": "table head", "time": "time", "title": "page title", "tr": "table row", "ul": "list",
    **{f"h{level}": f"level-{level} heading" for level in range(2, 7)},
}  # fmt: skip

_PHRASES = {
    "class": "named {}",
    "classes": "named exactly {}",
    "id": "with the id {}",
    "id stem": "with an id that begins with {}",
    "link": "with {} in its address",
    "text": "that says {}",
    "after": "right after the label {}",
    "listed after": "after the label {}",
    "before": "right before the text {}",
    "heading": "under the heading {}",
    "begins": "that begins with {}",
    "column": "in the column {}",
    "word": "with {} in its text",
}
_PLACEMENTS = {
    "inside": "",
    "after": ", in the record or after it, up to the next one",
    "before": ", in the record or before it, back to the previous one",
    "column": ", in the record's column of the table",
    "shared": ", shared by the records that follow it",
}
_TOKEN_CLASSES = {"capitalised": "a capitalised word", "currency": "a currency sign", "integer": "a whole number"}


def explanations(level: Level, path: SlotPath) -> Iterator[Explanation]:
    if level.objects:
        yield from _object_explanations(level.objects, path)
    if lines := level.lines:
        part = "line" if lines.separator == "\n" else f"part between {_quoted(lines.separator)} signs"
        marks = " and ".join(_tokens(mark.left) for mark in lines.marks)
        sentence = f"one record for each {part} {f'with {marks} ' * bool(marks)}in the {_described(lines.selector)}"
        yield Explanation(path, (Clause(FIRST, sentence, _conditions(lines.selector)),))
        for slot, cut in lines.cuts.items():
            yield Explanation((*path, slot), (Clause(FIRST, f"of the record's text, {_cut(cut)}"),))
    if level.records:
        yield Explanation(path, tuple(_record_clauses(level.records)))
    for rule in level.slots:
        yield Explanation((*path, rule.slot), tuple(_slot_clauses(rule)))
    for slot, nested in level.nested.items():
        yield from explanations(nested, (*path, slot))


def _object_explanations(objects: Objects, path: SlotPath) -> Iterator[Explanation]:
    route = " › ".join(filter(None, (objects.type, *objects.keys))) or "object"
    yield Explanation(path, (Clause(FIRST, f"one record for each {route} in the page's embedded data"),))
    for slot, keys in objects.slots.items():
        yield Explanation((*path, slot), (Clause(FIRST, f"the {' › '.join(keys)} of the record"),))
    for slot, nested in objects.nested.items():
        yield from _object_explanations(nested, (*path, slot))


def _record_clauses(boundary: Boundary) -> Iterator[Clause]:
    for role, selectors in ((FIRST, boundary.first), (SPARE, boundary.spare)):
        for selector in selectors:
            sentence = f"one record for each {_described(selector)}"
            own = (boundary.css, boundary.xpath) if selector is boundary.first[0] else ()
            yield Clause(role, sentence + (_REBUILT if role == SPARE else ""), _conditions(selector), *own)


_REBUILT = " (only if the site is rebuilt)"


def _slot_clauses(rule: SlotRule) -> Iterator[Clause]:
    for role, ways in ((FIRST, rule.first), (SPARE, rule.spare)):
        for way in ways:
            sentence = _sentence(way, "each" if rule.count.startswith("many") else "the")
            own = (rule.css, rule.xpath) if way is rule.first[0] else ()
            yield Clause(role, sentence + (_REBUILT if way.only_if_rebuilt else ""), _conditions(way.selector), *own)


def _sentence(way: Way, article: str) -> str:
    source, node = way.source, f"{article} {_described(way.selector)}"
    if source.kind == "json":
        owner = f"the {source.name}" if source.name else "the data"
        read = f"the {' › '.join(source.keys)} of {owner} in {node}"
    elif source.kind == "image" or (source.kind == "attribute" and source.name in ("href", "src")):
        read = f"the address of {node}"
    elif source.kind == "attribute":
        read = f"the {_quoted(source.name)} attribute of {node}"
    elif source.kind == "text":
        read = node if way.selector.tag == TEXT_NODE else f"the text of {node}"
    else:
        read = f"the text from {node} to the end of its {'line' if source.kind == 'line' else 'block'}"
    return read + _PLACEMENTS[way.placement] + (f"; of that, {_cut(way.cut)}" if way.cut else "")


def _noun(tag: str) -> str:
    return _NOUNS.get(tag, f"<{tag}> element")


def _a(noun: str) -> str:
    return f"the {noun}" if noun.startswith("page") else f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _quoted(text: str) -> str:
    return f"“{text.strip(ELLIPSIS)}”"


def _ordinal(place: int) -> str:
    names = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
    number = abs(place)
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    name = names[number - 1] if 0 < number <= len(names) else f"{number}{ending}"
    return name if place > 0 else "last" if place == -1 else f"{name}-last"


def _described(selector: Selector) -> str:
    """The node, then each ancestor of which something is asked, from the inside out."""
    parts = []
    for up in sorted({0, *(condition.up for condition in selector.conditions)}):
        own = [one for one in selector.conditions if one.up == up and one.relation != "ancestor"]
        plain = {one.feature: one for one in own if one.relation == "self" and not one.negated}
        noun = _noun(plain["tag"].value) if up and "tag" in plain else "part" if up else _noun(selector.tag)
        if "column" in plain and noun == "part":
            noun = "cell"
        phrases = [_phrase(one) for one in own if one is not plain.get("tag") and one is not plain.get("record")]
        if not up:
            parts.append(" ".join([noun, " and ".join(phrases)]).strip())
        else:
            holder = "the record" if "record" in plain else _a(noun)
            parts.append(f"{'directly in' if up == 1 else 'within'} {holder} {' and '.join(phrases)}".strip())
    return ", ".join(parts + [_phrase(one) for one in selector.conditions if one.relation == "ancestor"])


def _phrase(condition: Condition) -> str:
    quality, negated = _quality(condition), condition.negated
    if condition.relation == "self":
        if not negated:
            return (
                f"that is {quality}" if condition.feature in ("tag", "position", "grid column", "record") else quality
            )
        return f"that is not {quality}" if not quality.startswith(("with", "that")) else f"but not one {quality}"
    subject = {"tag": "", "column": "a cell "}.get(condition.feature, "something ")
    verb = {"ancestor": "inside", "descendant": "holding", "previous": "following", "next": "followed by"}
    return f"{'not ' * negated}{verb[condition.relation]} {subject}{quality}"


def _quality(condition: Condition) -> str:
    feature, value = condition.feature, condition.value
    if feature == "tag":
        return _a(_noun(value))
    if feature == "record":
        return "the record"
    if feature == "position":
        return f"the {_ordinal(int(value)) if value.removeprefix('-').isdecimal() else value} of its kind"
    if feature == "grid column":
        return f"in column {value} of a grid"
    if feature == "shape":
        return f"with {value} in it"
    if feature == "attribute":
        name, _, text = value.partition("=")
        return f"marked {name}={_quoted(text)}" if text else f"with a {_quoted(name)} attribute"
    return _PHRASES[feature].format(_quoted(value))


def _conditions(selector: Selector) -> tuple[str, ...]:
    return (f"node.tag = {selector.tag}", *map(_formal, selector.conditions))


def _formal(condition: Condition) -> str:
    steps = ["node", *["parent"] * condition.up, *[condition.relation] * (condition.relation != "self")]
    test = f"{'≠' if condition.negated else '='} {condition.value!r}"
    if condition.feature == "record":
        return f"{'.'.join(steps)} is {'not ' * condition.negated}the record"
    return f"{'.'.join(steps)}.{condition.feature.replace(' ', '_')} {test}"


def _cut(cut: Cut) -> str:
    starts, ends = (
        " or else ".join(_edge(edge, is_start) for edge in edges)
        for edges, is_start in ((cut.starts, True), (cut.ends, False))
    )
    split = f", split at each {' or '.join(_quoted(one.strip() or one) for one in cut.separators)}"
    return f"the part from {starts} to {ends}{split if cut.separators else ''}"


def _edge(edge: Edge, is_start: bool) -> str:
    if not edge.left and not edge.right:
        return "its start" if is_start else "its end"
    sides = [f"{word} {_tokens(tokens)}" for word, tokens in (("after", edge.left), ("before", edge.right)) if tokens]
    return "just " + " and ".join(sides) + (f" (the {_ordinal(edge.nth)} time)" if edge.nth != 1 else "")


def _tokens(tokens: tuple[str, ...]) -> str:
    parts: list[str] = []
    literal = ""
    for token in (*tokens, None):
        kind = class_of(token) if token else None
        if token is None or kind:
            parts += [_quoted(literal.strip())] * bool(literal.strip())
            parts += [_TOKEN_CLASSES.get(kind, f"a {kind}")] if kind else []
            literal = ""
        else:
            literal += SPACE * (token.isascii() and token.isalpha() and literal[-1:].isalpha()) + token
    return " then ".join(parts) or "a space"
