"""Recognises a site's sign-in page, which it sends in place of the one that was asked for."""

import re
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

_SIGN_IN_URL = re.compile(
    r"(?i)(?:^|[^a-z])(?:log[-_]?[io]n|sign[-_]?[io]n|sso|oauth2?|authorize|anmeld\w+)(?![a-z])"
    r"|^auth\.|/auth/?(?:#|$)"
)
_BUTTON = "button, input[type=submit i], input[type=image i]"
_LITTLE_TEXT = 400


def is_sign_in_url(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_SIGN_IN_URL.search(f"{parts.hostname}{parts.path}#{parts.fragment.partition('?')[0]}"))


def has_sign_in_cue(tree: LexborHTMLParser) -> bool:
    """Whether a page offers to sign in, as pages do only for a visitor who has not."""
    links = tree.css("a[href*=log i], a[href*=sign i], a[href*=anmeld i], a[href*=auth i]")
    paths = (re.split("[?#]", link.attrs["href"] or "")[0].rstrip("/").rpartition("/")[2] for link in links)
    return tree.css_first("input[type=password i]") is not None or any(map(_SIGN_IN_URL.search, paths))


def is_sign_in_page(html: str, url: str, asked: str) -> bool:
    """Whether the page at `url` stands in for the one at `asked`. Many other pages have a sign-in box too."""
    if is_sign_in_url(asked) and (urlsplit(asked).path == urlsplit(url).path or "password" not in html):
        return False
    tree = LexborHTMLParser(html)
    if is_sign_in_url(url):  # some ask for the name alone at first
        return tree.css_first("input, button") is not None
    tree.strip_tags(["script", "style", "nav", "header", "footer", "aside"], recursive=True)
    if len(tree.css("input[type=password i]")) != 1 or not tree.css_first(_BUTTON):
        return False
    if len(tree.css("form table, form ul")) < 2:  # some frameworks put a form around the whole page
        tree.strip_tags(["form"], recursive=True)
    return len("".join(tree.body.text().split()) if tree.body else "") < _LITTLE_TEXT
