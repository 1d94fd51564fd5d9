"""Turns bytes into text: w3lib follows what a page declares, and chardet guesses the encoding of the rest."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import lru_cache

import stringzilla
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

_GUESSED_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "iso8859-2", "koi8-r", "euc_jp", "gb18030", "big5"),
    *("cp874", "cp932", "cp949", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
)
"""Those that pages and spreadsheets are saved in. Among all that chardet knows, short texts match rare ones."""
_WEIGHTS: dict[str | None, float] = {"Windows-1252": 1.5}
"""The commonest older encoding wins a close call, such as "£14" against the Polish "Ł14"."""
_ONE_IF_NOT_ASCII = bytes(byte > 127 for byte in range(256))
_MARGIN = 40


def decode_page(body: bytes, content_type: str | None = None) -> str:
    """Decodes HTML by its byte-order mark, else its header, else its `meta` element, else its bytes."""
    return decode_page_with_utf8(body, content_type)[0]


def decode_page_with_utf8(body: bytes, content_type: str | None) -> tuple[str, bytes]:
    """The text, and the same in UTF-8. For most pages that is `body` itself, which saves encoding it."""
    declared = http_content_type_encoding(content_type) or html_body_declared_encoding(body)
    same_in_ascii = declared is not None and declared.startswith(("cp125", "iso8859")) and body.isascii()
    if (same_in_ascii or declared in (None, "utf-8")) and (text := _as_utf8(body)) is not None:
        return text, body.removeprefix(BOM_UTF8)
    text = html_to_unicode(content_type, body)[1] if declared else decode_text(body)
    return text, text.encode(errors="ignore")


def _as_utf8(body: bytes) -> str | None:
    """Text in an older encoding is next to never valid UTF-8. UTF-16 can be, but it has zero bytes."""
    try:
        return None if 0 in body else body.removeprefix(BOM_UTF8).decode()
    except UnicodeDecodeError:
        return None


def decode_text(body: bytes) -> str:
    """Decodes text by its byte-order mark, else its bytes. It is not HTML, so no `meta` element in it counts."""
    if (text := _as_utf8(body)) is not None:
        return text
    sample = body if 0 in body else b" ".join(_non_ascii_passages(body))
    return body.decode(_guessed_encoding(sample), "replace")


@lru_cache(maxsize=1)  # often the sample is the same "©" in the footer of page after page
def _guessed_encoding(sample: bytes) -> str:
    import chardet

    guesses = chardet.detect_all(
        sample.replace(b"<", b" "),
        ignore_threshold=True,
        max_bytes=len(sample) + 1,
        include_encodings=_GUESSED_ENCODINGS,
        prefer_superset=True,
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * _WEIGHTS.get(guess["encoding"], 1))
    return best["encoding"] or "utf-8"


def _non_ascii_passages(body: bytes) -> Iterator[bytes]:
    """Each with a few words around it. A whole page is slow to judge, and its markup makes it pass for English."""
    marks, end = stringzilla.translate(body, _ONE_IF_NOT_ASCII), 0
    while (start := marks.find(1, end)) >= 0:
        gap = stringzilla.find(marks, bytes(2 * _MARGIN), start)
        end = gap + _MARGIN if gap >= 0 else len(body)
        yield body[max(start - _MARGIN, 0) : end]
