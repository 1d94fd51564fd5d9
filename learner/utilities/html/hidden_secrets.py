"""Takes the secrets that steps typed out of a page that shows them again, as in "Welcome, ann@example.org"."""

import re
from collections.abc import Collection
from html import escape
from urllib.parse import quote, quote_plus

from msgspec.structs import replace

from learner.utilities.html.snapshot import Snapshot

MASK = "•••"
_SHORTEST = 3
_TEXTS_AND_VALUES = re.compile(
    r"""(?<=>)[^<]+|\s(?:value|title|alt|content|data-[\w-]+|aria-label)=(?:"[^"]*"|'[^']*')"""
)


def masked(text: str, secrets: Collection[str]) -> str:
    """The text with a mask for each secret that stands in it as a whole word, as it is or escaped."""
    forms = {
        form(one) for one in secrets if len(one) >= _SHORTEST for form in (str, escape, _as_text, quote, quote_plus)
    }
    pattern = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    return re.sub(rf"(?<![\w/-])(?:{pattern})(?![\w/-])", MASK, text) if forms else text


def without_secrets(snapshot: Snapshot, secrets: Collection[str]) -> Snapshot:
    """Classes and paths stay as they are: a user may be called "admin"."""
    if not secrets:
        return snapshot
    html = _TEXTS_AND_VALUES.sub(lambda found: masked(found[0], secrets), snapshot.html)
    return replace(snapshot, html=_in_queries(html, secrets), url=snapshot.url and _in_queries(snapshot.url, secrets))


def _in_queries(text: str, secrets: Collection[str]) -> str:
    return re.sub(r"""[?&;][\w.-]+=[^&"'<>\s#]+""", lambda found: masked(found[0], secrets), text)


def _as_text(secret: str) -> str:
    return escape(secret, quote=False)
