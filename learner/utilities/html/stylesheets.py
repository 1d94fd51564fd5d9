"""Finds and replaces the addresses in CSS."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from tinycss2.ast import LiteralToken
from tinycss2.serializer import serialize_string_value

_MAY_REFER = re.compile(r"url\(|src\(|@import|image-set\(|\\", re.IGNORECASE)
_GAP = "\0"  # the tokeniser replaces any that the text has
_NOTHING = "data:,"


class CssReference(NamedTuple):
    """A link to a resource: an image, a font or another style sheet."""

    link: str
    is_sheet: bool = False


def css_references(css: str) -> tuple[CssReference, ...]:
    return _split(css)[1] if _MAY_REFER.search(css) else ()


def rewrite_css(css: str, replace: Callable[[CssReference], str | None]) -> str:
    """Replace every address. One replaced by None loads nothing, and leaves the rest of its declaration valid."""
    if not _MAY_REFER.search(css):
        return css
    texts, references = _split(css)
    links = [f'url("{serialize_string_value(replace(reference) or _NOTHING)}")' for reference in references]
    return "".join(text + link for text, link in zip(texts, [*links, ""], strict=True))


@lru_cache(maxsize=64)  # a site's pages share their sheets, and tokenising is slow
def _split(css: str) -> tuple[tuple[str, ...], tuple[CssReference, ...]]:
    references: list[CssReference] = []
    try:
        tokens = tinycss2.parse_component_value_list(css, skip_comments=True)
        _cut_out(tokens, references, strings_are_links=False)
        return tuple(tinycss2.serialize(tokens).split(_GAP)), tuple(references)
    except RecursionError:  # hundreds of open brackets: not a style sheet
        return ("",), ()


def _cut_out(tokens: list[Any], references: list[CssReference], *, strings_are_links: bool) -> None:
    at_rule = None
    for place, token in enumerate(tokens):
        link = _link_in(token, strings_are_links or at_rule == "import")
        if link is not None and at_rule != "namespace":
            references.append(CssReference(link.strip(), at_rule == "import"))
            tokens[place] = LiteralToken(0, 0, _GAP)
        elif token.type == "function":
            _cut_out(token.arguments, references, strings_are_links=token.lower_name.endswith("image-set"))
        elif token.type.endswith("block"):
            _cut_out(token.content, references, strings_are_links=False)

        if token.type == "at-keyword":
            at_rule = token.lower_value
        elif token.type != "whitespace" and not (token.type == "ident" and at_rule == "namespace"):
            at_rule = None


def _link_in(token: Any, strings_are_links: bool) -> str | None:
    if token.type == "url" or (token.type == "string" and strings_are_links):
        return str(token.value)
    if token.type == "function":
        if token.lower_name in ("url", "src"):
            return next((str(argument.value) for argument in token.arguments if argument.type == "string"), "")
        if strings_are_links and token.lower_name == "var":  # it could stand for any address
            return ""
    return None
