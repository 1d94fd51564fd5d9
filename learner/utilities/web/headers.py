"""Request headers as people copy them from a browser's tools. They are secrets, so no message quotes them."""

import re

from learner.errors import RollerError

MAX_CHARACTERS = 32_000

_BARE_COOKIES = re.compile(r"[^\s:=;]+=")
_REQUEST_LINE = re.compile(r"[A-Z]+ \S+ HTTP/[\d.]+")
_COOKIE_JAR_LINE = re.compile(r"\S+\t(?:TRUE|FALSE)\t/")
_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def headers_in(text: str) -> dict[str, str]:
    """From lines of `Name: value`. A cookie may come without its header's name."""
    if len(text) > MAX_CHARACTERS:
        raise RollerError(f"The cookies and headers are longer than {MAX_CHARACTERS:,} characters.")
    headers: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, text.replace("\ufeff", "").splitlines()), 1):
        if _COOKIE_JAR_LINE.match(line):
            raise RollerError(
                f"Line {number} of the headers is from a cookies.txt, which may hold other sites' cookies. "
                "Give this site's as one line, such as “Cookie: id=123; lang=en”."
            )
        if not line or line.startswith(("#", ":")) or _REQUEST_LINE.fullmatch(line):
            continue
        name, colon, value = ("cookie", ":", line) if _BARE_COOKIES.match(line) else line.partition(":")
        name, value = name.strip().lower(), value.strip()
        if not (colon and value and _NAME.fullmatch(name)):
            raise RollerError(f"Line {number} of the headers is not of the form “Name: value”, as in “Cookie: id=123”.")
        headers[name] = f"{headers[name]}; {value}" if name == "cookie" and name in headers else value
    return headers
