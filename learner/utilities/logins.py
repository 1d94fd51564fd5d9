"""Removes the `user:password@` from every address in a text, such as HTML, CSS, JSON or a message."""

import re
from collections.abc import Iterator

_SLASH = r"(?:\\{0,3}/|&#x2f;|&#0?47;|&sol;|\\u002f)"
_COLON = r"(?::|&#x3a;|&#0?58;|&colon;|\\u003a)"
_AT = r"(?:@|&#x40;|&#0?64;|\\u0040)"
_NOT_A_PORT = r"(?!\d{1,5}(?:[',&]|%2[67c]))"
"""In a script, `['http://shop.example:80','ann@mail.example']` has no login."""
_LOGIN = (
    rf"(?<![\w/])({_SLASH}{{2}})[\w.%+~!$*@\u00c0-\u04ff-]*+{_COLON}{_NOT_A_PORT}"
    rf"""(?:(?!{_SLASH})(?:&#\w+;|\\u|[^\s?#\\"<>`]))*{_AT}"""
    # An address that is itself in a query, as in "?next=https%3A%2F%2Fann%3Asecret%40shop.example".
    rf"|(%2f%2f|//)(?>[\w.+~!*-]|%25|%40)*+%3a{_NOT_A_PORT}(?:[\w.+~!*'()-]|%(?!2[023f]|3[cef]|0))*%40"
)
_ESCAPED_AT = re.compile(r"4[0;](?:(?<=%40)|(?<=&#[xX]40)|(?<=\\u0040)|(?<=[#0]64;))")
"""It starts from the digit that all spellings share, which takes one fast pass over a page."""


def without_logins(text: str) -> str:
    """The text without its logins. A user without a password, as in `ssh://git@host`, stays."""
    pieces: list[str] = []
    copied = searched = 0
    for at in sorted(_at_signs(text)):  # every page passes here, so only the words with an at sign are searched
        if at < searched:
            continue
        start, end = max(text.rfind(" ", searched, at), searched), text.find(" ", at)
        searched = end if end >= 0 else len(text)
        for login in re.compile(_LOGIN, re.ASCII | re.IGNORECASE).finditer(text, start, searched):
            pieces.append(text[copied : login.start()] + (login[1] or login[2]))
            copied = login.end()
    return "".join(pieces) + text[copied:] if pieces else text


def _at_signs(text: str) -> Iterator[int]:
    at = -1
    while (at := text.find("@", at + 1)) >= 0:
        yield at
    yield from (found.start() for found in _ESCAPED_AT.finditer(text))
