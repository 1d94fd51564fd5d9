"""Features of the text in and around a node that may belong to the template: labels, headings and units."""

import re
from collections.abc import Callable, Container
from functools import lru_cache

from selectolax.lexbor import LexborNode

from learner.dataset.page.text import UNSEEN, reader_text
from learner.features.reading import Reading

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
ELLIPSIS = "…"
_REACH = 40
"""Nodes looked at in search of a neighbouring text."""
_ROW_TAGS = frozenset({"tr", "li", "body", "head"})
_LABEL_LENGTH = 50
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_CONNECTIVE = re.compile(r"\W*(?:(?:and|et|und|y|e|и|or)\W*|\([^()]*\)\W*)?")
_NOISE = re.compile(r"^[^\w…]+|(?:\(s\)|(?<=\w\w\w)s)?\W*$")
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_TOKEN = re.compile(r"[\u3041-\u9fff]{1,2}|[^\W\d_]+|[^\w\s]")
_WORD = re.compile(r"[^\W\d_]+")
_COLON = re.compile(r"[^:：]{1,40}[:：]")


@lru_cache(maxsize=4096)
def label_key(text: str) -> str:
    """The form in which labels are compared: "Genres:" equals "genre", and "Reviews (12)" equals "Reviews (3)"."""
    return _NOISE.sub("", _DIGITS.sub("0", text.lower())) or text


def is_label(text: str) -> bool:
    return text.endswith((":", "："))


def neighbouring_text(
    node: LexborNode, *, forward: bool, within: Container[str | None] = _ROW_TAGS
) -> LexborNode | None:
    """The nearest text node with a letter or a digit before, or after, the node. It does not leave the node's row."""
    at, depth, entering = node, 0, False
    for _ in range(_REACH):
        if entering and (inner := at.first_child if forward else at.last_child) is not None and at.tag not in UNSEEN:
            at, depth = inner, depth + 1
        elif (beside := at.next if forward else at.prev) is not None:
            at = beside
        elif (parent := at.parent) is None or (not depth and parent.tag in within):
            break
        else:
            at, depth, entering = parent, depth and depth - 1, False
            continue
        entering = (text := at.text_content) is None
        if text and not text.isspace() and _LETTER_OR_DIGIT.search(text):
            return at
    return None


def edge_text(node: LexborNode, *, first: bool) -> str:
    """The first or the last text in the node that is not blank."""
    at, depth = node, 0
    for _ in range(_REACH):
        if (text := at.text_content) and not text.isspace():
            return " ".join(text.split())
        if (step := at.first_child if first else at.last_child) is not None and at.tag not in UNSEEN:
            at, depth = step, depth + 1
            continue
        while depth and (step := at.next if first else at.prev) is None:
            assert at.parent is not None
            at, depth = at.parent, depth - 1
        if not depth or step is None:
            break
        at = step
    return ""


def label_forms(text: str) -> tuple[str, ...]:
    """A text as a label for what follows it: all of it, and its last word."""
    if not (words := text.split()):
        return ()
    whole = " ".join(words[-_LABEL_LENGTH:])
    last = (ELLIPSIS + words[-1][-_LABEL_LENGTH:],) if len(words) > 1 else ()
    return (whole, *last) if len(whole) <= _LABEL_LENGTH else last


def label_word(label: str) -> str:
    """The longest word that every spelling of the label has, in lower case."""
    return max(_WORD.findall(label_key(label)), key=len, default="")


def label_test(label: str) -> Callable[[str], bool]:
    """Tests whether a text is the label or ends in it. Most texts fail on its word alone."""
    key, word = label_key(label), label_word(label)
    return lambda text: word in text.lower() and key in map(label_key, label_forms(text))


def _text_before(node: LexborNode, reading: Reading) -> str:
    memo = reading.memos["text before"]
    text: str | None = memo.get(node.mem_id)
    if text is None:
        found = neighbouring_text(node, forward=False)
        text = memo[node.mem_id] = (found and found.text_content) or ""
    return text


def after(node: LexborNode, reading: Reading) -> tuple[str, ...]:
    return label_forms(_text_before(node, reading))


def after_test(label: str) -> Callable[[LexborNode, Reading], bool]:
    is_the_label = label_test(label)
    return lambda node, reading: is_the_label(_text_before(node, reading))


def listed_after(node: LexborNode, reading: Reading) -> tuple[str, ...]:
    """The text before the run of like siblings that the node is in: "Tags:" for each of "Tags: oak, gift and steel"."""
    return after(first_of_run(node, reading), reading)


def listed_after_test(label: str) -> Callable[[LexborNode, Reading], bool]:
    is_the_label = label_test(label)
    return lambda node, reading: is_the_label(_text_before(first_of_run(node, reading), reading))


def first_of_run(node: LexborNode, reading: Reading) -> LexborNode:
    """The first of the like siblings that lead up to the node with nothing but commas or "and" between them."""
    memo = reading.memos["first of run"]
    first: LexborNode | None = memo.get(node.mem_id)
    if first is not None:
        return first
    first, sibling = node, node.prev
    while sibling is not None:
        text = sibling.text_content
        if text is not None and text.isspace():
            pass
        elif sibling.tag_id == node.tag_id and (
            text is not None or sibling.attributes.get("class") == node.attributes.get("class")
        ):
            if is_label(edge_text(sibling, first=False)):
                break
            first = memo.get(sibling.mem_id, sibling)
            if sibling.mem_id in memo:
                break
        elif not _CONNECTIVE.fullmatch((edge_text(sibling, first=False) if text is None else text)[:80]):
            break
        sibling = sibling.prev
    memo[node.mem_id] = first
    return first


def before(node: LexborNode, _: Reading) -> tuple[str, ...]:
    following = neighbouring_text(node, forward=True)
    text = " ".join((following.text_content or "").split()) if following else ""
    return (text,) if 0 < len(text) <= _LABEL_LENGTH else ()


def heading(node: LexborNode, reading: Reading) -> tuple[str, ...]:
    """The nearest heading among the earlier siblings of the node and of its ancestors."""
    memo, passed = reading.memos["heading"], []
    found: tuple[str, ...] = ()
    at: LexborNode | None = node
    while at is not None:
        if at.mem_id in memo:
            found = memo[at.mem_id]
            break
        passed.append(at.mem_id)
        sibling = at.prev
        if sibling is not None and sibling.tag in HEADINGS:
            text = reader_text(sibling)
            found = (text,) if 0 < len(text) <= _LABEL_LENGTH else ()
            break
        at = sibling or at.parent
    memo.update(dict.fromkeys(passed, found))
    return found


def begins(node: LexborNode, _: Reading) -> tuple[str, ...]:
    """The openings of the node's text: up to a colon, all of its first text node, and its first word or sign."""
    text = edge_text(node, first=True)
    forms = [match[0] for match in (_COLON.match(text),) if match]
    if 0 < len(text) <= _LABEL_LENGTH:
        forms.append(text)
    if token := _TOKEN.match(text):
        forms.append(token[0] + ELLIPSIS * 2)
    return tuple(forms)


def words(node: LexborNode, _: Reading) -> tuple[str, ...]:
    """The words and signs at both ends of the node's text."""
    first, last = edge_text(node, first=True), edge_text(node, first=False)
    return tuple(dict.fromkeys(_TOKEN.findall(first[:80])[:8] + _TOKEN.findall(last[-40:])[-3:]))


def shape(node: LexborNode, _: Reading) -> tuple[str, ...]:
    text = edge_text(node, first=True)
    digits = sum(map(len, _DIGITS.findall(text[:60])))
    if not digits:
        kind = "words" if _LETTER_OR_DIGIT.search(text) else "nothing"
    else:
        kind = "a number" if 3 * digits >= len(text[:60]) else "words and numbers"
    return (
        kind,
        "a long text" if len(text) > 70 else "a short text",
        *(("digits",) if digits else ()),
        *(("letters",) if kind.startswith("words") else ()),
    )
