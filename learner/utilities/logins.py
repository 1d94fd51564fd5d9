"""Removes the `user:password@` from every address in a text, such as HTML, CSS, JSON or a message."""

import re

import stringzilla

from learner.utilities.byte_search import offsets

_SLASH = r"(?:\\{0,3}/|&#x2f;|&#0?47;|&sol;|\\u002f)"
_COLON = r"(?::|&#x3a;|&#0?58;|&colon;|\\u003a)"
_AT = r"(?:@|&#x40;|&#0?64;|\\u0040)"
_NOT_A_PORT = r"(?!\d{1,5}(?:[',&]|%2[67c]))"
"""In a script, `['http://shop.example:80','ann@mail.example']` has no login."""
_LOGIN = (
    rf"(?ai)(?<![\w/])({_SLASH}{{2}})[\w.%+~!$*@\u00c0-\u04ff-]*+{_COLON}{_NOT_A_PORT}"
    rf"""(?:(?!{_SLASH})(?:&#\w+;|\\u|[^\s?#\\"<>`]))*{_AT}"""
    # An address that is itself in a query, as in "?next=https%3A%2F%2Fann%3Asecret%40shop.example".
    rf"|(%2f%2f|//)(?>[\w.+~!*-]|%25|%40)*+%3a{_NOT_A_PORT}(?:[\w.+~!*'()-]|%(?!2[023f]|3[cef]|0))*%40"
)
_AT_SIGNS = (b"@", b"%40", b"x40;", b"X40;", b"#64;", b"#064;", b"u0040", b"U0040")
_WORD_ENDS = b' \n"<>'
_MAY_HAVE_LOGIN = re.compile(rb"//[^/:%&\\]*+[:%&\\]|/[\\&]|%2[fF]|&(?:#|[sS][oO])|\\[uU]")
"""Two slashes and then a colon, or part of an escaped spelling of them."""


def without_logins(text: str) -> str:
    """The text without its logins. A user without a password, as in `ssh://git@host`, stays."""
    body = text.encode(errors="surrogatepass")
    return text if (edited := bytes_without_logins(body)) is body else edited.decode(errors="surrogatepass")


def bytes_without_logins(text: bytes) -> bytes:
    """The same for UTF-8. Every page passes here, so only the words with an at sign are searched."""
    pieces: list[bytes] = []
    copied = end = 0
    for at in offsets(text, *_AT_SIGNS):
        if at < end:
            continue
        start = max(stringzilla.find_last_of(text, _WORD_ENDS, end, at) + 1, end)
        end = found if (found := stringzilla.find_first_of(text, _WORD_ENDS, at)) >= 0 else len(text)
        if _MAY_HAVE_LOGIN.search(text, start, end):
            word, logins = re.subn(_LOGIN, r"\1\2", text[start:end].decode(errors="surrogateescape"))
            if logins:
                pieces += text[copied:start], word.encode(errors="surrogateescape")
                copied = end
    return b"".join(pieces) + text[copied:] if pieces else text
