"""Turns bytes into text: w3lib follows what a page declares, and chardet guesses the encoding of the rest."""

from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

_GUESSED_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "iso8859-2", "koi8-r", "euc_jp", "gb18030", "big5"),
    *("cp874", "cp932", "cp949", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
)
"""Those that pages and spreadsheets are saved in. Among all that chardet knows, short texts match rare ones."""
_WEIGHTS: dict[str | None, float] = {"Windows-1252": 1.5}
"""The commonest older encoding wins a close call, such as "£14" against the Polish "Ł14"."""


def decode_page(body: bytes, content_type: str | None = None) -> str:
    """Decodes HTML by its byte-order mark, else its header, else its `meta` element, else its bytes."""
    declared = http_content_type_encoding(content_type) or html_body_declared_encoding(body)
    return html_to_unicode(content_type, body)[1] if declared else decode_text(body)


def decode_text(body: bytes) -> str:
    """Decodes text by its byte-order mark, else its bytes. It is not HTML, so no `meta` element in it counts."""
    import chardet

    guesses = chardet.detect_all(
        body.replace(b"<", b" "),
        ignore_threshold=True,
        max_bytes=len(body) + 1,
        include_encodings=_GUESSED_ENCODINGS,
        prefer_superset=True,
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * _WEIGHTS.get(guess["encoding"], 1))
    return body.decode(best["encoding"] or "utf-8", "replace")
