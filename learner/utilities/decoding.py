"""Turns bytes into text, as a browser does. w3lib does it all, with the detector of Firefox."""

import re

from w3lib.encoding import html_encoding, html_to_unicode

_WESTERN_SITE = "https://example.uk/"
"""The detector takes the likely encoding from an address's country. Told none, it reads "£14" as the Polish "Ł14"."""
_HAS_COUNTRY = re.compile(r"\w+://[^/?#]*\.[a-z]{2}(?:[:/?#]|$)")


def decode_page(body: bytes, content_type: str | None = None, url: str | None = None) -> str:
    """By its byte-order mark, else its header, else its `meta` element, else its bytes."""
    return html_to_unicode(content_type, body, url=url if url and _HAS_COUNTRY.match(url) else _WESTERN_SITE)[1]


def decode_text(body: bytes) -> str:
    """By its byte-order mark, else its bytes. It is not HTML, so w3lib is shown no `meta` element in it."""
    return decode_page(body, "charset=" + html_encoding(None, body.replace(b"<", b" "), url=_WESTERN_SITE))
